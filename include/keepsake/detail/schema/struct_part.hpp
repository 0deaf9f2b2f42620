#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/schema/game_code.hpp>
#include <keepsake/detail/table/type_table.hpp>

// Which parts of the struct that a step takes can be given a made-up value.

namespace keepsake::detail::schema {

inline constexpr std::string_view needs_game_code =
    "the guard gives no made-up value to a property, an adapter, a comparison, or an object whose destructor might see "
    "it";

inline result<void> refuse_game_code() {
    return error{.code = errc::invalid_value, .detail = std::string(needs_game_code)};
}

/// A type in one of its places in that struct. The operations of a `Table` have its `game_code`.
template <class Table> struct struct_part {
    const Table* type;
    /// It is never moved or destroyed.
    bool is_kept;

    [[nodiscard]] struct_part inner(const Table& part) const {
        return {&part, is_kept && type->operations.code.leaves_parts_in_place};
    }

    /// Whether it is given no made-up value.
    [[nodiscard]] bool is_passed_over() const {
        const game_code& code = type->operations.code;
        if (code.runs_on_load || (code.may_run_on_destruction && !is_kept)) return true;
        // Keys that are left blank would be taken for repeats.
        if ((type->kind == shape::map || type->sorted) && inner(type->part(0)).has_part_passed_over(4)) return true;
        if (type->form == map_form::keyed && inner(type->part(1)).is_passed_over_within(type->key_field)) return true;
        // A struct that can be made has initialisers for such members.
        if (type->kind == shape::record && !code.lacks_blank) return false;
        for (std::size_t i = 0; i != type->part_count; ++i) {
            if (type->part(i).operations.code.lacks_blank && inner(type->part(i)).is_passed_over()) return true;
        }
        return false;
    }

private:
    [[nodiscard]] bool is_passed_over_within(std::size_t field) const {
        return is_passed_over() || (field != no_index && inner(type->part(field)).is_passed_over());
    }

    /// `levels` ends the search in a recursive type.
    [[nodiscard]] bool has_part_passed_over(int levels) const {
        bool found = levels == 0 || type->operations.code.runs_on_load || type->operations.code.may_run_on_destruction;
        for (std::size_t i = 0; !found && i != type->part_count; ++i)
            found = inner(type->part(i)).has_part_passed_over(levels - 1);
        return found;
    }
};

}  // namespace keepsake::detail::schema
