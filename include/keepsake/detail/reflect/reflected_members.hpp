#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/member_names.hpp>
#include <keepsake/detail/reflect/member_pointer.hpp>
#include <keepsake/detail/reflect/pfr.hpp>

// The members of an aggregate, found with no list.

namespace keepsake::detail {

template <class T, std::size_t... I> struct reflected_members {
    static constexpr std::size_t count = sizeof...(I);

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie(Object& object) {
        if constexpr (count <= most_bindings) {
            return bindings<count>::tie(object);
        } else {
            return detail::tie_with_pfr<I...>(object);
        }
    }

    static consteval std::array<printed_name, count> printed() {
        [[maybe_unused]] constexpr auto members = tie(fake_object<T>());
        return {print_member<T, detail::as_argument(detail::tied_address<I>(members))>()...};
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        [[maybe_unused]] const auto members = tie(fake_object<T>());
        [[maybe_unused]] const auto sought = __builtin_addressof(fake_object<T>().*Pointer);
        return {detail::same_member(sought, detail::tied_address<I>(members))...};
    }
};

// Names go into files, so a compiler that prints or compares members in some other way must stop here.
struct self_test {
    int first;
    int second_2;
};
template <class Members> consteval bool passes_self_test() {
    const auto names = member_names<Members>::all();
    const auto same = Members::template matches<&self_test::second_2>();
    return names[0] == "first" && names[1] == "second_2" && !same[0] && same[1];
}
static_assert(passes_self_test<reflected_members<self_test, 0, 1>>() &&
                  passes_self_test<listed_members<self_test, &self_test::first, &self_test::second_2>>(),
              "keepsake: this compiler names members in a way that is not known; use GCC, Clang or MSVC");

template <class Members, class T> using tied_type = decltype(Members::tie(std::declval<T&>()));

template <class T, std::size_t... I> constexpr auto reflect_counted(std::index_sequence<I...> /*members*/) {
    if constexpr (sizeof...(I) > max_members) {
        static_assert(never<T>,
                      "keepsake: reflection stops at 200 members; group some into a nested struct, or list them all "
                      "with members(...)");
        return no_members{};
    } else if constexpr (sizeof...(I) == 0 && !std::is_empty_v<T>) {
        static_assert(never<T>, "keepsake: reflection cannot see this struct's members; list them with members(...)");
        return no_members{};
    } else if constexpr (std::is_void_v<tied_type<reflected_members<T, I...>, T>>) {
        static_assert(never<T>,
                      "keepsake: with Boost.PFR before 1.87, reflection stops at 100 members; update it, group some "
                      "into a nested struct, or list them all with members(...)");
        return no_members{};
    } else if constexpr (std::is_same_v<tied_type<reflected_members<T, I...>, T>, without_address>) {
        static_assert(never<T>,
                      "keepsake: a bit-field cannot be reflected; make it a plain member, or give describe<T> an "
                      "adapter to a struct without one");
        return no_members{};
    } else {
        return reflected_members<T, I...>{};
    }
}

template <class T> constexpr auto reflect_members() {
    if constexpr (!std::is_aggregate_v<T>) {
        static_assert(never<T>,
                      "keepsake: record(...) is for aggregates; list every member of this class with members(...)");
        return no_members{};
    } else if constexpr (initializer_count<T> == uncountable) {
        static_assert(never<T>,
                      "keepsake: a reference member cannot be reflected; list the other members with members(...)");
        return no_members{};
    } else if constexpr (has_base<T>()) {
        static_assert(never<T>,
                      "keepsake: a struct with a base class needs every member listed: describe<T>::value = "
                      "members(field<&T::a>, ...)");
        return no_members{};
    } else if constexpr (constexpr std::size_t count =
                             count_members<T>(std::make_index_sequence<initializer_count<T>>{});
                         count == uncountable) {
        static_assert(never<T>,
                      "keepsake: beside a C array, each member needs a default constructor that is not explicit; use "
                      "std::array, or list every member with members(...)");
        return no_members{};
    } else {
        return reflect_counted<T>(std::make_index_sequence<count>{});
    }
}

}  // namespace keepsake::detail
