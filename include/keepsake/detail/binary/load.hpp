#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/holes.hpp>
#include <keepsake/detail/binary/output.hpp>
#include <keepsake/detail/binary/resolver.hpp>
#include <keepsake/detail/binary/text.hpp>

// The general path. The data becomes JSON and the JSON reader loads it, so that the two formats share every policy and
// every message. Lists and maps are left out of the text where they can be, and fetched from the data in their turn.

namespace keepsake::detail::bin {

/// A root that reads into an object which is already there.
inline root_reader in_place(const read_table& type) {
    return {[](void* object) { return object; }, [](void*) {}, nullptr, &type};
}

KEEPSAKE_ONCE const char* unpack_json(unpacker& c, const char* p, const read_table& type, void* out,
                                      std::size_t depth) {
    std::string_view text;
    p = take_run(p, c.end, text);
    if (p == nullptr || after_bom(text).size() != text.size()) return nullptr;
    read_options options = c.options;
    options.lenient = false;
    options.limits.max_depth -= depth;
    options.buffer = {text.data(), c.end};
    return is_clean(read_document(in_place(type), out, text, options)) ? p : nullptr;
}

class general_load final : public detour {
public:
    general_load(const binary_root& root, const body& in, const read_options& options)
        : root_(root), in_(in), options_(options), plan_{matches(in), root.json->has_pointers} {
        options_.limits = limits_for_text(options.limits, in.bytes.size());
        options_.buffer = {};
    }

    result<void> run(void* holder, const read_goal& goal, bool is_one_hole) {
        const entrance table(*this);
        root_reader json = *root_.json;
        json.predict = nullptr;
        json.table = &table;
        match& types = plan_.known.of(*in_.root, *root_.table);
        const write_options spelling{.limits = {options_.limits.max_depth, options_.limits.max_size, 0}};
        for (std::string text;; is_one_hole = false) {
            plan_.holes.clear();
            if (is_one_hole) {
                text = "[]" + hole_mark(0);
                plan_.holes.push_back({&types, {in_.data, in_.end}});
            } else if (result<void> made =
                           transcoder<hole_plan, match>(in_, text, spelling, &plan_).run(in_text_ ? nullptr : &types);
                       !made) {
                return made;
            }
            starts_over_ = false;
            result<void> outcome = read_fully(json, holder, text, options_, goal);
            // A fault in the bytes outranks a value that does not fit.
            if (!outcome && !is_sound()) return std::move(fault_);
            if (starts_over_) continue;
            outcome.annotate([](diagnostic& note) { note.line = note.column = 0; });
            return outcome;
        }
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

    bool enter(reader& r, void* out) {
        const read_table& root = *root_.json->table;
        if (starts_over_) return start_over(r);
        for (hole& each : plan_.holes) each.filled = false;
        if (r.detours != nullptr && options_.lenient && !in_text_ && references::may_be_needed(r)) {
            // A reference may lead anywhere.
            in_text_ = true;
            return start_over(r);
        }
        r_ = &r;
        next_ = std::exchange(r.detours, this);
        hole* const whole = hole_here();
        const bool done = whole != nullptr ? fill(*whole, root, out) : root.operations.read(r, root, out);
        r.detours = next_;
        // A hole that the reader has passed over has not been checked.
        return done && (std::ranges::all_of(plan_.holes, &hole::filled) || is_sound() || start_over(r));
    }

    hole* hole_here() {
        const std::size_t number = hole_number({r_->here(), r_->end()});
        return number < plan_.holes.size() ? &plan_.holes[number] : nullptr;
    }

    bool read(const read_table& type, void* out) override {
        if (hole* const here = type.kind != shape::adapted && type.kind != shape::optional ? hole_here() : nullptr)
            return fill(*here, type, out);
        return next_ != nullptr ? next_->read(type, out) : type.operations.read(*r_, type, out);
    }

    bool fill(hole& here, const read_table& type, void* out) {
        reader& r = *r_;
        resolver data(in_, plan_.known, here.data, r.options, r.notes);
        if (here.types->to.operations.json != &type && (type.kind == shape::adapted || type.kind == shape::optional))
            return type.operations.read(r, type, out);
        // Only forged text names a hole twice.
        if (here.filled || here.types->to.operations.json != &type || !data.read_all(*here.types, out, r.depth)) {
            plan_.refused.push_back(&here.types->to);
            return start_over(r);
        }
        for (diagnostic& note : data.warnings) r.notes.add_admitted(*r.at, std::move(note));
        here.filled = true;
        r.at = r.past_value(r.at);
        return true;
    }

    /// Salvage does not go on after an error with this code.
    bool start_over(reader& r) {
        starts_over_ = true;
        return r.fail(0, make_diagnostic(errc::too_large, {}));
    }

    bool is_sound() {
        if (!std::exchange(checked_, true)) fault_ = walker(in_, options_.limits.max_depth, true).check_all();
        return static_cast<bool>(fault_);
    }

    const binary_root& root_;
    const body& in_;
    read_options options_;
    hole_plan plan_;
    reader* r_ = nullptr;
    detour* next_ = nullptr;
    bool starts_over_ = false;
    bool in_text_ = false;
    bool checked_ = false;
    result<void> fault_;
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
        body in(bytes);
        if (result<void> opened = in.open(); !opened) return opened;
        return general_load(root, in, options).run(holder, goal, is_own && goal.type != nullptr);
    });
}

}  // namespace keepsake::detail::bin
