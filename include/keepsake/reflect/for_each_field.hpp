#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>

namespace keepsake {
namespace detail {

template <class Model, class Visit, class Member> bool visit_field(Visit& visit, std::string_view key, Member& member) {
    if constexpr (is_union<Model>) {
        using field = typename Model::field;
        field::with_arm(field::arm_in(member), [&](auto arm) { visit(key, field::template get<arm>(member)); });
    } else if constexpr (!requires { Model::is_property; } && !is_selector<Model>) {
        visit(key, member);
    } else if constexpr (is_version<Model>) {
        return false;
    } else if constexpr (std::is_const_v<Member>) {
        const context none;
        const auto& held = Model::save(member, none);
        visit(key, held);
    } else {
        typename Model::loaded held(Model::save(member, {}));
        visit(key, held);
        if constexpr (is_selector<Model>) {
            Model::set(member, held, {});
        } else {
            static_cast<void>(Model::assign(member, std::move(held)));
        }
    }
    return true;
}

}  // namespace detail

/// A struct or class that is saved field by field: a plain aggregate, or one with `record(...)` or `members(...)`.
template <class T>
concept has_fields = detail::model_of<std::remove_cvref_t<T>>::kind == detail::shape::record;

/// Calls `visit(key, member)` for each saved field, in file order. `key` is the `std::string_view` in the file, and
/// lasts for ever. `member` is the member itself, before any adapter, and is const if the object is. Skipped members,
/// a version and the member that keeps unknown keys are no fields. Of a property it is what the getter gives, which
/// then goes to the setter unless the object is const. Of a union it is the member that it holds, if any.
template <has_fields T, class Visit> void for_each_field(T&& object, Visit&& visit) {
    using type = std::remove_cvref_t<T>;
    using fields = detail::fields_of<type>;
    [[maybe_unused]] const auto members = fields::tie(object);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        // Not a fold, which Clang limits to 256 operands.
        [[maybe_unused]] const bool visited[]{
            true, detail::visit_field<detail::field_model<type, I>>(visit, detail::field_names<type>.name(I),
                                                                    fields::template get<I>(members))...};
    }(detail::field_indices<type>{});
}

}  // namespace keepsake
