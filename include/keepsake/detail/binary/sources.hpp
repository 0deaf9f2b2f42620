#pragma once

// The bodies that the holes of a text lead to.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/holes.hpp>
#include <keepsake/detail/binary/text.hpp>
#include <keepsake/detail/json/value/lazy_read.hpp>

namespace keepsake::detail::bin {

/// A root that reads into an object which is already there.
inline root_reader in_place(const read_table& type) {
    return {[](void* object) { return object; }, [](void*) {}, nullptr, &type};
}

struct source {
    /// Empty if the bytes are the caller's.
    std::string own;
    body in{own};
};

/// Bodies by number, and their holes as text.
class source_list : public hole_contents, public std::enable_shared_from_this<source_list> {
public:
    explicit source_list(const limits& for_text) : bounds(for_text) {}

    limits bounds;
    std::map<std::size_t, std::shared_ptr<const source>> bodies;

    /// Null if the hole is none of these.
    [[nodiscard]] const node* type_of(const hole& part) const {
        const auto found = bodies.find(part.source);
        if (found == bodies.end()) return nullptr;
        const body& in = found->second->in;
        return part.offset <= in.bytes.size() && part.size <= in.bytes.size() - part.offset ? in.type(part.type)
                                                                                            : nullptr;
    }

    /// With no plan, the text has no holes. `types` may be null.
    [[nodiscard]] result<std::string> text_of(const hole& part, const hole_plan* plan, match* types = nullptr,
                                              bool may_be_one_hole = false) const {
        const node* const type = type_of(part);
        if (type == nullptr) return make_diagnostic(errc::invalid_state, "the text is of another load");
        const body& in = bodies.find(part.source)->second->in;
        const write_options spelling{.limits = {bounds.max_depth, bounds.max_size, 0}};
        std::string text;
        result<void> made = transcoder<const hole_plan, match>(in, text, spelling, plan)
                                .run(*type, in.bytes.substr(part.offset, part.size), types, may_be_one_hole);
        return {std::move(made), std::move(text)};
    }

    result<void> fill_in(std::string& json) const override {
        std::string filled;
        std::size_t done = 0;
        result<void> outcome;
        each_hole(json, [&](std::size_t offset, std::string_view mark) {
            const auto text = text_of(hole::from(mark), nullptr);
            outcome = text && filled.size() > bounds.max_size ? size_error(bounds.max_size) : text.status();
            if (outcome && offset >= done) filled.append(json, done, offset - done).append(*text);
            done = offset + mark.size();
            return static_cast<bool>(outcome);
        });
        if (outcome) json = std::move(filled.append(json, done));
        return outcome;
    }

    [[nodiscard]] value open(std::string_view mark) const override {
        const hole part = hole::from(mark);
        const hole_plan plan{part.source};
        auto text = text_of(part, &plan);
        if (std::optional<value> lazy = text ? read_lazily(*text, bounds, shared_from_this()) : std::nullopt)
            return std::move(unread_part(*lazy)->open());
        // Equal keys, of which the writer has warned, are for the reader.
        value whole;
        if (text && fill_in(*text) &&
            read_document(in_place(*table_of<value, read_operations>), &whole, *text, {.limits = bounds}))
            return whole;
        faults.overflowed = true;
        return mark[0] == '[' ? value(value::array()) : value(value::object());
    }
};

/// Those of one load: the save, and what each migration through structs has made.
class load_sources final : public text_holes {
public:
    explicit load_sources(const limits& for_text) : all(for_text) {}
    load_sources(const load_sources&) = delete;
    load_sources& operator=(const load_sources&) = delete;

    source_list all;
    const holes_of_load entry{this};
    /// The migrations of the save's root, if they run before it is read.
    std::span<const step_pair> root_steps;

    /// Gives the hole that is all of the data. `bytes` are borrowed, unless they are empty and `own` is given.
    result<hole> add(std::string_view bytes, std::string own = {}) {
        const std::shared_ptr<source> added(bytes.empty() ? new source{std::move(own)} : new source{{}, body(bytes)});
        if (const result<void> opened = added->in.open(); !opened) return opened.error();
        const body& in = added->in;
        all.bodies.emplace(count_, added);
        return hole{hole::whole, count_++, in.number_of(*in.root), in.offset(in.data),
                    in.bytes.size() - in.offset(in.data)};
    }

    /// The whole of a body, for a migration.
    result<void> cut_loosely(std::string& json, const result<hole>& root) const {
        if (!root) return root.error();
        const hole_plan plan{root->source};
        auto text = all.text_of(*root, &plan, nullptr, true);
        if (text) json = std::move(*text);
        return text.status();
    }

    /// Makes the types that a root may hold known to `table_for` and to `convert`.
    void learn(const unpack_table& root) {
        for (std::vector<const unpack_table*> open{&root}; !open.empty();) {
            const unpack_table& type = *open.back();
            open.pop_back();
            if (!tables_.emplace(type.operations.json, &type).second) continue;
            steps_.insert(steps_.end(), type.operations.steps.begin(), type.operations.steps.end());
            open.insert(open.end(), type.parts, type.parts + type.part_count);
        }
    }

    [[nodiscard]] const unpack_table* table_for(const read_table& type) const {
        const auto found = tables_.find(&type);
        return found != tables_.end() ? found->second : nullptr;
    }

    /// Of a body that is there.
    matches& known(std::size_t number) { return known_.try_emplace(number, all.bodies[number]->in).first->second; }

    std::shared_ptr<const hole_contents> share(std::string_view json) override {
        const auto shared = std::make_shared<source_list>(all.bounds);
        each_hole(json, [&](std::size_t, std::string_view mark) {
            const auto found = all.bodies.find(hole::from(mark).source);
            if (found != all.bodies.end()) shared->bodies.emplace(found->first, lasting(found->second));
            return true;
        });
        return shared;
    }

    result<void> convert(step_function step, std::string& json, const read_options& options,
                         json_style style) override {
        const step_function of_root = twin_in(root_steps, step);
        const step_function twin = of_root != nullptr ? of_root : twin_in(steps_, step);
        std::size_t bytes = 0;
        each_hole(json, [&](std::size_t, std::string_view mark) { return bytes += hole::from(mark).size, true; });
        if (twin == nullptr || bytes < worth_a_body || style.dialect != dialect::native ||
            style.enums == enum_style::numbers) {
            result<void> filled = all.fill_in(json);
            return filled ? step(json, options, style) : std::move(filled);
        }
        result<void> outcome = twin(json, options, style);
        if (!outcome) return outcome;
        // No other text leads to them.
        if (of_root != nullptr) known_.clear(), all.bodies.clear(), copy_.reset();
        return followed_by(outcome, cut_loosely(json, add({}, std::exchange(json, {}))));
    }

private:
    /// Writing a schema and matching it costs as much as this many bytes do as text.
    static constexpr std::size_t worth_a_body = 2048;

    static step_function twin_in(std::span<const step_pair> steps, step_function step) {
        const auto found = std::ranges::find(steps, step, &step_pair::json);
        return found != steps.end() ? found->binary : nullptr;
    }

    /// A migration may keep a value beyond the load, when the caller's bytes are gone.
    std::shared_ptr<const source> lasting(const std::shared_ptr<const source>& from) {
        if (!from->own.empty()) return from;
        if (!copy_) {
            const std::shared_ptr<source> made(new source{std::string(from->in.bytes)});
            static_cast<void>(made->in.open());
            copy_ = made;
        }
        return copy_;
    }

    std::size_t count_ = 0;
    std::shared_ptr<const source> copy_;
    std::map<std::size_t, matches> known_;
    std::map<const read_table*, const unpack_table*> tables_;
    std::vector<step_pair> steps_;
};

}  // namespace keepsake::detail::bin
