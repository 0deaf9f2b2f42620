#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/output.hpp>
#include <keepsake/detail/binary/resolver.hpp>
#include <keepsake/detail/binary/sources.hpp>

// The general path. The data becomes JSON and the JSON reader loads it, so that the two formats share every policy and
// every message. Lists and maps are left out of the text where they can be, and fetched from the data in their turn.
// One that cannot be fetched is put into the text, as a migrated object is, for the reader's next round.

namespace keepsake::detail::bin {

KEEPSAKE_ONCE const char* unpack_json(unpacker& c, const char* p, const read_table& type, void* out,
                                      std::size_t depth) {
    std::string_view text;
    p = take_run(p, c.end, text);
    if (p == nullptr || after_bom(text).size() != text.size() || holes_in(text, c.options) != nullptr) return nullptr;
    read_options options = c.options;
    options.lenient = false;
    options.limits.max_depth -= depth;
    options.buffer = {text.data(), c.end};
    return is_clean(read_document(in_place(type), out, text, options)) ? p : nullptr;
}

class general_load final : public detour {
public:
    general_load(const binary_root& root, load_sources& sources, void* holder, const read_options& options,
                 const read_goal& goal)
        : root_(root), sources_(sources), holder_(holder), options_(options), goal_(goal) {
        options_.limits = sources.all.bounds;
        options_.buffer = {};
        options_.context.add(sources.entry);
        sources.learn(*root.table);
    }

    result<void> from_bytes(const hole& whole, bool is_one_hole) {
        unchecked_ = &sources_.all.bodies[whole.source]->in;
        const std::string all = whole.text(false);
        if (is_one_hole) return from_text(all, all);
        const hole_plan plan = plan_for(whole);
        const auto text = sources_.all.text_of(whole, &plan, &plan.known->of(*unchecked_->root, *root_.table), true);
        return text ? from_text(*text, all) : text.status();
    }

    /// `text` may lack the fields that the type has no use for, and `complete` does not.
    result<void> from_text(std::string_view text, std::string_view complete) {
        result<void> outcome = read_text(text);
        if (wants_all_) {
            std::string all(complete);
            stopped_ = sources_.all.fill_in(all);
            if (stopped_) outcome = read_text(all);
        }
        // A fault in the bytes outranks a value that does not fit.
        if (!outcome) check_bytes();
        if (!stopped_) return std::move(stopped_);
        outcome.annotate([](diagnostic& note) { note.line = note.column = 0; });
        return outcome;
    }

private:
    /// The root's table, but for its first step, which is how this gets between the reader and the values.
    struct entrance : read_table {
        explicit entrance(general_load& owner) : read_table(*owner.root_.json->table), load(&owner) {
            operations.read = [](reader& r, const read_table& self, void* out) {
                return static_cast<const entrance&>(self).load->enter(r, out);
            };
        }
        general_load* load;
    };

    result<void> read_text(std::string_view text) {
        const entrance table(*this);
        root_reader json = *root_.json;
        json.predict = nullptr;
        json.table = &table;
        return read_fully(json, holder_, text, options_, goal_);
    }

    hole_plan plan_for(const hole& part) {
        return {part.source, &sources_.known(part.source), root_.json->has_pointers, refused_};
    }

    bool enter(reader& r, void* out) {
        const read_table& root = *root_.json->table;
        r_ = &r;
        if (!stopped_) return stop();
        if (r.detours != nullptr && options_.lenient && !wants_all_ && references::may_be_needed(r)) {
            // A reference may lead anywhere.
            wants_all_ = true;
            return stop();
        }
        filled_.clear();
        if (!r.migrated->is_searching) opened_size_ = 0;
        next_ = std::exchange(r.detours, this);
        const bool is_whole = starts_with_hole(rest()) && hole::from(rest()).role == hole::whole;
        const bool done = is_whole || is_hole_for(root) ? fill(root, out) : root.operations.read(r, root, out);
        r.detours = next_;
        if (r.migrated->is_searching || !r.migrated->found.empty() || !stopped_) return done;
        const bool lacks_id = r.notes.failure && r.notes.failure->what.code == errc::broken_reference;
        return (done || lacks_id) && settle_unfilled() && done;
    }

    [[nodiscard]] std::string_view rest() const { return {r_->here(), r_->end()}; }

    [[nodiscard]] bool is_hole_for(const read_table& type) const {
        return type.kind != shape::adapted && type.kind != shape::optional && starts_with_hole(rest());
    }

    bool read(const read_table& type, void* out) override {
        if (is_hole_for(type)) return fill(type, out);
        return next_ != nullptr ? next_->read(type, out) : type.operations.read(*r_, type, out);
    }

    /// A hole that is read with no table, as into a `value`.
    bool is_empty(token opener) override {
        return !starts_with_hole({r_->text_at(opener), r_->end()}) || postpone(opener, nullptr);
    }

    [[nodiscard]] std::string_view mark_at(token opener) const {
        return {r_->text_at(opener), r_->text_at(opener + 1) + 1};
    }

    bool fill(const read_table& type, void* out) {
        reader& r = *r_;
        const token start = std::exchange(r.at, r.at + 2);
        const hole part = hole::from(mark_at(start));
        const node* const from = sources_.all.type_of(part);
        const unpack_table* const to = sources_.table_for(type);
        match* const types = from != nullptr && to != nullptr ? &sources_.known(part.source).of(*from, *to) : nullptr;
        if (types != nullptr && plan_for(part).can_read(*types) && !r.migrated->found.contains(*start)) {
            const body& in = sources_.all.bodies[part.source]->in;
            resolver data(in, sources_.known(part.source), in.bytes.substr(part.offset, part.size), r.options, r.notes);
            if (data.read_all(*types, out, r.depth)) {
                for (diagnostic& note : data.warnings) r.notes.add_admitted(*start, std::move(note));
                filled_.push_back(*start);
                return true;
            }
            if (std::ranges::count(refused_, to) == 0) refused_.push_back(to);
        }
        return postpone(start, types != nullptr && types->alike ? types : nullptr);
    }

    bool postpone(token opener, match* types) {
        if (stopped_ && !r_->migrated->found.contains(*opener)) stopped_ = put_in_text(*opener, mark_at(opener), types);
        return stopped_ ? r_->postpone() : stop();
    }

    /// With no types, nothing of it stays a hole.
    result<void> put_in_text(std::size_t offset, std::string_view mark, match* types) {
        const hole part = hole::from(mark);
        const hole_plan plan = types != nullptr ? plan_for(part) : hole_plan{};
        auto text = sources_.all.text_of(part, types != nullptr ? &plan : nullptr, types);
        if (!text) return text.error();
        opened_size_ += text->size();
        if (opened_size_ > options_.limits.max_size) return size_error(options_.limits.max_size);
        r_->migrated->found.emplace(offset, migrations::object{mark.size(), std::move(*text), {}});
        return {};
    }

    /// An expected hole that was not filled has not been checked. A loose one may hide the id that a pointer wants.
    bool settle_unfilled() {
        std::ranges::sort(filled_);
        each_hole({r_->begin(), r_->size()}, [&](std::size_t offset, std::string_view mark) {
            if (std::ranges::binary_search(filled_, offset)) return true;
            if (hole::from(mark).role != hole::loose) {
                check_bytes();
            } else if (root_.json->has_pointers) {
                stopped_ = put_in_text(offset, mark, nullptr);
            }
            return static_cast<bool>(stopped_);
        });
        return stopped_ ? r_->migrated->found.empty() : stop();
    }

    /// Salvage does not go on after an error with this code.
    bool stop() {
        r_->migrated->found.clear();
        return r_->fail(0, make_diagnostic(errc::too_large, {}));
    }

    void check_bytes() {
        if (unchecked_ == nullptr) return;
        result<void> checked = walker(*std::exchange(unchecked_, nullptr), options_.limits.max_depth, true).check_all();
        if (!checked) stopped_ = std::move(checked);
    }

    const binary_root& root_;
    load_sources& sources_;
    void* holder_;
    read_options options_;
    const read_goal& goal_;
    reader* r_ = nullptr;
    detour* next_ = nullptr;
    std::vector<const unpack_table*> refused_;
    /// Offsets in the text.
    std::vector<std::size_t> filled_;
    /// Of the text that this round has put in place of holes.
    std::size_t opened_size_ = 0;
    bool wants_all_ = false;
    const body* unchecked_ = nullptr;
    /// An error here ends the load.
    result<void> stopped_;
};

KEEPSAKE_ONCE result<void> unpack_document(const binary_root& root, void* holder, std::string_view bytes,
                                           const read_options& options, const read_goal& goal) {
    return or_out_of_memory([&]() -> result<void> {
        if (bytes.size() > options.limits.max_size) return too_many_bytes(options.limits.max_size);
        const std::string_view header = root.header();
        const unpack_operations& can = root.table->operations;
        const bool is_own = bytes.starts_with(header) && !(root.json->has_pointers && can.layout->operations.holds_ids);
        if (is_own && goal.type == nullptr) {
            void* const object = root.json->renew(holder);
            unpacker c{bytes.data() + bytes.size(), bytes.size(), options.limits.max_depth, options};
            if (can.read(c, bytes.data() + header.size(), object, 0) == c.end) {
                const bool has_hooks = root.json->hooks != nullptr && !goal.checks_only;
                return has_hooks ? hook_run(options).run(root.json->hooks, object) : result<void>();
            }
            root.json->discard(holder);
        }
        if (text_holes* const holes = is_binary(bytes) ? nullptr : holes_in(bytes, options))
            return general_load(root, static_cast<load_sources&>(*holes), holder, options, goal)
                .from_text(bytes, bytes);
        load_sources sources(limits_for_text(options.limits, bytes.size()));
        const result<hole> whole = sources.add(bytes);
        if (!whole) return whole.error();
        return general_load(root, sources, holder, options, goal).from_bytes(*whole, is_own && goal.type != nullptr);
    });
}

KEEPSAKE_ONCE result<void> read_with_holes(std::string_view bytes, std::span<const step_pair> steps,
                                           const read_options& options, text_reader use) {
    load_sources sources(options.limits);
    sources.root_steps = steps;
    std::string text;
    if (result<void> cut = sources.cut_loosely(text, sources.add(bytes)); !cut) return cut;
    read_options with_holes = options;
    with_holes.context.add(sources.entry);
    return use(text, with_holes);
}

}  // namespace keepsake::detail::bin
