#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>

namespace keepsake {

/// A struct or class that is saved field by field: a plain aggregate, or one with `record(...)` or `members(...)`.
template <class T>
concept has_fields = detail::model_of<std::remove_cvref_t<T>>::kind == detail::shape::record;

/// Calls `visit(key, member)` for each saved field, in file order. `key` is the `std::string_view` in the file, and
/// lasts for ever. `member` is the member itself, before any adapter, and is const if the object is. Skipped members
/// and the one that keeps unknown keys are no fields.
template <has_fields T, class Visit> void for_each_field(T&& object, Visit&& visit) {
    using type = std::remove_cvref_t<T>;
    using fields = detail::fields_of<type>;
    [[maybe_unused]] const auto members = fields::tie(object);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        // Not a fold, which Clang limits to 256 operands.
        [[maybe_unused]] const bool visited[]{
            true,
            (static_cast<void>(visit(detail::field_names<type>.name(I), fields::template get<I>(members))), true)...};
    }(detail::field_indices<type>{});
}

}  // namespace keepsake
