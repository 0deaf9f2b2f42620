#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/generated.hpp>
#include <keepsake/detail/binary/schema_builder.hpp>

namespace keepsake::detail::bin {

/// How a type of the file is read into a type of the game's.
struct plan {
    enum class way : std::uint8_t {
        /// It is for the general reader.
        none,
        /// An integer or an enum whose every value the other type has too, as the same number.
        number,
        enumerator,
        bytes,
        /// A value with no parts, which the general reader is called for.
        scalar,
        /// The game's type is an adapter or an optional around what the file has.
        held,
        /// The file has an optional.
        optional,
        /// The file has a pointer, or the object that a shared one of the game's is to own.
        pointer,
        owned,
        record,
        elements,
        map,
        variant
    };

    const node& from;
    const read_table& to;
    way how = way::none;
    /// The generated code for `to`, where the source file has it, and whether it takes the data as it is.
    const unpack_operations* generated = nullptr;
    bool fits = false;
    /// For each part of `from`, or each enumerator, the one of `to`, or `no_index`.
    std::vector<std::size_t> targets{};
    std::vector<plan*> parts{};
};

/// Makes plans as the data asks for them, and each once.
class plans {
public:
    /// `fast` may be null.
    plans(const body& in, const fast_readers* fast) : in_(in) {
        if (fast != nullptr) learn(*fast);
    }

    KEEPSAKE_INLINE plan& of(const node& from, const read_table& to) {
        if (last_ == nullptr || &last_->from != &from || &last_->to != &to) last_ = &find(from, to);
        return *last_;
    }

    /// Null unless a step returns that type.
    [[nodiscard]] fast_step::writer writer_of(type_id made) const {
        const auto found = std::ranges::find(writers_, made, &fast_step::makes);
        return found != writers_.end() ? (*found)->write : nullptr;
    }

    /// The plan of a part that has a target.
    KEEPSAKE_INLINE plan& part(plan& whole, std::size_t index) {
        plan*& found = whole.parts[index];
        if (found == nullptr) {
            found =
                &find(whole.how == way::held || whole.how == way::owned ? whole.from : in_.part(whole.from, index),
                      whole.how == way::optional || whole.how == way::pointer ? whole.to
                                                                              : whole.to.part(whole.targets[index]));
        }
        return *found;
    }

    /// The plan of an alternative that is read into a registered class. Plans may outlast a registry, so they do not
    /// remember which class has a tag.
    plan& part(plan& variant, std::size_t index, const subclass_code& added) {
        plan*& found = variant.parts[index];
        if (found == nullptr || &found->to != added.read) {
            const fast_step reads[]{{added.binary.table}};
            learn({reads});
            found = &find(in_.part(variant.from, index), *added.read);
        }
        return *found;
    }

private:
    using way = plan::way;

    /// Notes the generated code of some types and of all their parts.
    void learn(const fast_readers& fast) {
        std::vector<const unpack_table*> open;
        const auto add = [&](const fast_readers& some) {
            for (const fast_step& step : some.steps) {
                if (step.reads != nullptr) open.push_back(step.reads);
                if (step.write != nullptr) writers_.push_back(&step);
            }
        };
        add(fast);
        while (!open.empty()) {
            const unpack_table& type = *open.back();
            open.pop_back();
            if (!generated_.emplace(type.operations.json, &type.operations).second) continue;
            open.insert(open.end(), type.parts, type.parts + type.part_count);
            add(type.operations.migrations);
        }
    }

    KEEPSAKE_NOINLINE plan& find(const node& from, const read_table& to) {
        const auto [at, is_new] = known_.try_emplace({&from, &to}, plan{from, to});
        plan& made = at->second;
        // Only the reader may meet an `after_load` inside an adapter that its root could not tell of.
        if (!is_new || to.operations.has_early_hooks) return made;
        if (const auto code = generated_.find(&to); code != generated_.end()) made.generated = code->second;
        made.fits = made.generated != nullptr && fits(from, {made.generated->layout});
        made.how = way_of(made);
        made.parts.resize(made.targets.size());
        return made;
    }

    /// An enum may have gained names, so long as the old ones keep their numbers.
    bool fits(const node& root, stored_type root_type) {
        std::vector<std::pair<const node*, stored_type>> open{{&root, root_type}};
        std::set<std::pair<const node*, stored_type>> seen;
        while (!open.empty()) {
            const auto [from, to] = open.back();
            open.pop_back();
            if (from->kind >= form::enumeration && !seen.emplace(from, to).second) continue;
            if (comparisons_left_ == 0) return false;
            --comparisons_left_;
            const definition own = define(to);
            const bool may_grow = own.kind == form::enumeration;
            if (own.kind != from->kind || own.detail != from->detail || own.label != from->label) return false;
            if (may_grow ? from->count() > own.items.size() : from->count() != own.items.size()) return false;
            for (std::size_t i = 0, k = 0; i != from->count(); ++i, ++k) {
                const std::uint64_t number = from->numbers[i];
                while (own.kind == form::enumeration && k != own.items.size() && own.items[k].number < number) ++k;
                if (k == own.items.size() || own.items[k].name != from->names[i].text) return false;
                if (own.items[k].type.table == nullptr && own.items[k].number != number) return false;
                if (own.items[k].type.table != nullptr) open.emplace_back(&in_.part(*from, i), own.items[k].type);
            }
        }
        return true;
    }

    way way_of(plan& made) const {
        const node& from = made.from;
        const read_table& to = made.to;
        if (from.kind == form::json) return way::none;
        if (from.kind == form::pointer && to.kind != shape::adapted)
            return made.targets = {0}, to.kind == shape::reference ? way::pointer : way::none;
        if (from.kind == form::optional && to.kind != shape::adapted) {
            // A null inside an optional empties it.
            made.targets = {0};
            const form inner = in_.part(from, 0).kind;
            return inner != form::optional && inner != form::pointer ? way::optional : way::none;
        }
        if (to.kind == shape::reference) return made.targets = {0}, to.part_count != 0 ? way::owned : way::none;
        if (to.kind == shape::adapted || to.kind == shape::optional) return made.targets = {0}, way::held;
        if (from.kind <= form::enumeration) return way_of_scalar(made);
        if (from.kind == form::record) return to.kind == shape::record && match_fields(made) ? way::record : way::none;
        if (from.kind == form::variant) {
            if (to.kind != shape::variant || to.tag_key != from.label) return way::none;
            match_names(made, *to.names, to.other);
            return way::variant;
        }
        if (from.kind == form::map) return made.targets = {0, 1}, is_same_map(from, to) ? way::map : way::none;
        if (to.kind != shape::sequence &&
            (to.kind != shape::tuple || from.kind != form::tuple || from.count() != to.length))
            return way::none;
        for (std::size_t i = 0; i != from.count(); ++i) made.targets.push_back(to.kind == shape::tuple ? i : 0);
        return way::elements;
    }

    static way way_of_scalar(plan& made) {
        const node& from = made.from;
        const read_table& to = made.to;
        if (to.kind == shape::integer && is_integer(from.kind)) {
            const bool has_sign = to.range.min < 0;
            if (to.size == from.size ? has_sign == is_signed(from.kind)
                                     : to.size > from.size && (has_sign || !is_signed(from.kind)))
                return way::number;
        }
        if (to.kind == shape::enumeration && from.kind == form::enumeration && (from.detail & enum_as_numbers) == 0) {
            if (made.fits && !to.enumerators->settings.closed && to.enumerators->max != 1) return way::number;
            return match_names(made, to.enumerators->names, no_index), way::enumerator;
        }
        if (to.kind == shape::bytes && from.kind == form::bytes) return way::bytes;
        return to.kind <= shape::enumeration || to.takes_any_json ? way::scalar : way::none;
    }

    static void match_names(plan& made, const name_table& names, std::size_t but) {
        for (const name_entry& name : made.from.names) {
            const std::size_t target = names.find_written(name.text);
            made.targets.push_back(target != but ? target : no_index);
        }
    }

    /// False if the reader would have more to say of the whole than that keys are unknown.
    static bool match_fields(plan& made) {
        const name_table& names = *made.to.names;
        std::vector<bool> given(names.count);
        for (const name_entry& field : made.from.names) {
            const std::size_t target = names.find(field.text);
            if (target != name_table::none ? given[target] : names.find_ignoring_case(field.text) != name_table::none)
                return false;
            if (target != name_table::none) given[target] = true;
            made.targets.push_back(target);
        }
        for (std::size_t i = 0; i != names.count; ++i) {
            const type_version* const mark = made.to.part(i).version;
            if (!given[i] && (mark != nullptr ? mark->unmarked != mark->current : made.to.flags[i].required))
                return false;
        }
        const bool has_unknown = std::ranges::count(made.targets, no_index) != 0;
        return !(has_unknown && made.to.keeps_unknown_keys) && (made.to.has_identity || !made.from.has_id());
    }

    /// The reader takes some objects for parallel lists, by the type of their keys.
    [[nodiscard]] bool is_same_map(const node& from, const read_table& to) const {
        return to.kind == shape::map && to.form != map_form::keyed && from.detail == map_detail(to) &&
               from.names[0].text == to.names->name(0) && from.names[1].text == to.names->name(1) &&
               (in_.part(from, 0).kind == form::string) == (to.part(0).unadapted().kind == shape::string);
    }

    const body& in_;
    std::map<const read_table*, const unpack_operations*> generated_;
    std::vector<const fast_step*> writers_;
    std::map<std::pair<const node*, const read_table*>, plan> known_;
    plan* last_ = nullptr;
    /// A schema that is made to be slow to compare only loses the generated code.
    std::size_t comparisons_left_ = std::size_t{1} << 20U;
};

}  // namespace keepsake::detail::bin
