#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/member_names.hpp>

// After bindings.hpp, which has the rest of PFR: Clang's modules show its headers only through their first includer.
// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <boost/pfr/core_name.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

// With KEEPSAKE_USE_PFR, an ordinary aggregate is bound and named by Boost.PFR's public API. What PFR would answer with
// a raw error is not ordinary, and stays with our own code.

namespace keepsake::detail {

template <class T, std::size_t... I> struct pfr_members {
    static constexpr std::size_t count = sizeof...(I);

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie(Object& object) {
        const auto members = boost::pfr::structure_tie(object);
        return detail::tie_addresses(__builtin_addressof(std::get<I>(members))...);
    }

    static consteval std::array<printed_name, count> printed() {
        return {printed_name{boost::pfr::get_name<I, T>().data(), boost::pfr::get_name<I, T>().size()}...};
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        const auto members = tie(fake_object<T>());
        const auto sought = __builtin_addressof(fake_object<T>().*Pointer);
        return {detail::same_member(sought, detail::tied_address<I>(members))...};
    }
};

/// A struct that takes one initializer for each member, so it has no base, no reference and no C array to speak of.
template <class T>
concept flat_struct = std::is_class_v<T> && std::is_aggregate_v<T> && initializer_count<T> != 0 &&
                      initializer_count<T> <= most_bindings && takes_count<T, 0> && !has_base<T>() &&
                      count_members<T>(std::make_index_sequence<initializer_count<T>>{}) == initializer_count<T>;

/// Whether `test` holds for the type of each member. False if one is a bit-field.
template <flat_struct T, class Test> constexpr bool all_members(Test test) {
    using tied = decltype(bindings<initializer_count<T>>::tie(std::declval<T&>()));
    if constexpr (std::is_same_v<tied, without_address>) {
        return false;
    } else {
        return [test]<class Indices, class... Members>(const tied_members<Indices, Members...>*) {
            return (test(std::type_identity<Members>()) && ...);
        }(static_cast<const tied*>(nullptr));
    }
}

template <class T, int Depth> constexpr bool surely_copies();

template <class T, int Depth> inline constexpr bool arguments_copy = false;
template <template <class...> class Template, class... Arguments, int Depth>
inline constexpr bool arguments_copy<Template<Arguments...>, Depth> = (surely_copies<Arguments, Depth>() && ...);

/// PFR counts a struct that claims to be copyable by copying its members, and a vector claims that whatever it holds.
/// `Depth` ends the search in a recursive type.
template <class T, int Depth> constexpr bool surely_copies() {
    if constexpr (std::is_trivially_copyable_v<T>) {
        return true;
    } else if constexpr (Depth == 0 || !std::is_copy_constructible_v<T>) {
        return false;
    } else if constexpr (flat_struct<T>) {
        return all_members<T>(
            []<class Member>(std::type_identity<Member>) { return surely_copies<Member, Depth - 1>(); });
    } else if constexpr (requires(T& holder) {
                             typename T::value_type;
                             requires requires { holder.begin(); } || requires { holder.has_value(); };
                         }) {
        return surely_copies<std::remove_const_t<typename T::value_type>, Depth - 1>();
    } else if constexpr (
        requires { std::tuple_size<T>::value; } || requires(T& held) { held.valueless_by_exception(); }) {
        return arguments_copy<T, Depth - 1>;
    } else {
        return false;
    }
}

/// Whether Boost.PFR can bind and name the members of `T`. It takes references, which a packed struct does not give.
template <class T> constexpr bool suits_pfr() {
    if constexpr (!flat_struct<T>) {
        return false;
    } else if constexpr (!all_members<T>([]<class Member>(std::type_identity<Member>) {
                             return !std::is_array_v<Member> && alignof(Member) <= alignof(T);
                         })) {
        return false;
    } else if constexpr (std::is_copy_constructible_v<T> && !surely_copies<T, 8>()) {
        return false;
    } else {
        return boost::pfr::tuple_size_v<T> == initializer_count<T>;
    }
}

}  // namespace keepsake::detail
