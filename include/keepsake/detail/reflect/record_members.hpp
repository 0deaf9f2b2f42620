#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/member_names.hpp>
#include <keepsake/detail/reflect/member_pointer.hpp>
#include <keepsake/detail/reflect/pfr.hpp>
#include <keepsake/reflect/describe_record.hpp>

// Where a record's members come from: reflection, or a full list. Each source has `count`, `printed()` for their names,
// `tie(object)`, and `matches<Pointer>()`, which says of each member whether it is that one.

namespace keepsake::detail {

template <class T, auto... Pointers> struct listed_members {
    static constexpr std::size_t count = sizeof...(Pointers);

    static consteval std::array<printed_name, count> printed() { return {print_pointed<T, Pointers>()...}; }

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie([[maybe_unused]] Object& object) {
        return detail::tie_addresses(__builtin_addressof(object.*Pointers)...);
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        return {detail::same_member(Pointer, Pointers)...};
    }
};

/// What a type has after a `static_assert`.
using no_members = listed_members<void>;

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

template <class T, std::size_t... I> constexpr auto reflect_counted(std::index_sequence<I...> indices) {
    if constexpr (has_base<T>()) {
        static_assert(never<T>,
                      "keepsake: a struct with a base class needs every member listed: describe<T>::value = "
                      "members(field<&T::a>, ...)");
        return no_members{};
    } else if constexpr (has_c_array<T>(decltype(indices){})) {
        static_assert(never<T>,
                      "keepsake: a struct with a C array needs every member listed: describe<T>::value = "
                      "members(field<&T::a>, ...); or use std::array");
        return no_members{};
    } else if constexpr (sizeof...(I) > max_members) {
        static_assert(never<T>,
                      "keepsake: reflection stops at 200 members (a long C array counts as many); group some into a "
                      "nested struct, or list them all with members(...)");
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
    } else {
        return reflect_counted<T>(std::make_index_sequence<initializer_count<T>>{});
    }
}

template <class T> inline constexpr std::size_t flat_size = 1;
template <class T, std::size_t N> inline constexpr std::size_t flat_size<T[N]> = N * flat_size<T>;

/// No member pointer can name a reference, so a list is not asked for those.
template <class T, std::size_t... Place>
constexpr std::size_t count_references(std::index_sequence<Place...> /*places*/) {
    if constexpr (initializer_count<T> == uncountable) {
        return (std::size_t{} + ... + std::size_t{!takes_at<T, to_anything, Place>});
    } else {
        return 0;
    }
}

template <class T, std::size_t Bases, std::size_t Listed> constexpr bool takes_more_than() {
    if constexpr (Listed > 32768) {
        return false;
    } else {
        return takes_count<T, Bases + Listed + 1, fill_for<T>>;
    }
}

/// How many members of `Owner` itself a list has, and how many initializers they take. A repeated one counts once.
template <class Owner, auto... Pointers> struct listed_in {
    template <auto Pointer> static constexpr std::size_t first_place() {
        const std::array<bool, sizeof...(Pointers)> same{detail::same_member(Pointer, Pointers)...};
        std::size_t place = 0;
        while (!same[place]) ++place;
        return place;
    }

    static constexpr std::size_t sum(const std::array<std::size_t, sizeof...(Pointers)>& sizes) {
        const std::array<std::size_t, sizeof...(Pointers)> places{
            (std::is_same_v<owner_of<Pointers>, Owner> ? first_place<Pointers>() : uncountable)...};
        std::size_t total = 0;
        for (std::size_t i = 0; i != places.size(); ++i) total += places[i] == i ? sizes[i] : 0;
        return total;
    }

    static constexpr std::size_t members = sum({(void(Pointers), 1)...});
    static constexpr std::size_t initializers = sum({flat_size<member_type_of<Pointers>>...});
};

/// Whether the list has every member that the aggregate `Owner` itself declares.
template <class Owner, auto... Pointers> constexpr bool lists_all_of() {
    using listed = listed_in<Owner, Pointers...>;
    constexpr std::size_t count = place_count<Owner>;
    if constexpr (count <= listed::initializers && count <= max_members) {
        return true;
    } else if constexpr (count <= max_members) {
        return count <=
               count_bases<Owner>() + count_references<Owner>(std::make_index_sequence<count>{}) + listed::initializers;
    } else if constexpr (constexpr std::size_t parts = count_bases<Owner>() + listed::members;
                         parts < most_braces && takes_braces<Owner, parts>) {
        return !takes_braces<Owner, parts + 1>;
    } else {
        // A member has no default constructor, or there are very many. Each element costs the compiler time.
        return !takes_more_than<Owner, count_bases<Owner>(), listed::initializers>();
    }
}

template <class T, auto... Pointers> constexpr bool covers();

template <class T, auto... Pointers> struct to_uncovered_base_of {
    template <class U>
        requires std::is_base_of_v<U, T> && (!std::is_same_v<U, T>) && (!covers<U, Pointers...>())
    operator U() const&& {
        only_for_unevaluated_use();
    }
};

template <class T, class Probe, std::size_t... Place>
constexpr bool has_such_base(std::index_sequence<Place...> /*places*/) {
    return (base_is_at<T, Probe, Place> || ...);
}

/// Whether the list has all of `T` and its bases. Of a class that cannot be asked, any one member will do.
template <class T, auto... Pointers> constexpr bool covers() {
    if constexpr (std::is_empty_v<T>) {
        return true;
    } else if constexpr (!std::is_aggregate_v<T>) {
        return (std::is_base_of_v<owner_of<Pointers>, T> || ...);
    } else {
        constexpr auto places = std::make_index_sequence<count_bases<T>()>{};
        return lists_all_of<T, Pointers...>() && !has_such_base<T, to_uncovered_base_of<T, Pointers...>>(places);
    }
}

template <class T, auto... Pointers> constexpr auto list_members() {
    static_assert(
        ((!std::is_aggregate_v<T> || covers<T, Pointers...>()) && ... && covers<owner_of<Pointers>, Pointers...>()),
        "keepsake: members(...) leaves out a member of this struct or its base; list it, with .skip() if it "
        "is not saved (a bit-field needs an adapter)");
    return listed_members<T, Pointers...>{};
}

template <class T, bool FullList, class Make, class... Fields>
constexpr auto choose_members(const record_description<FullList, Make, Fields...>& /*description*/) {
    if constexpr (!(std::is_base_of_v<owner_of<Fields::pointer>, T> && ...)) {
        static_assert(never<T>, "keepsake: a field<...> in this describe<T> is a member of another type");
        return no_members{};
    } else if constexpr (FullList) {
        return list_members<T, Fields::pointer...>();
    } else {
        return reflect_members<T>();
    }
}

template <class T> constexpr auto find_members() {
    if constexpr (described_record<T>) {
        return choose_members<T>(describe<T>::value);
    } else {
        return reflect_members<T>();
    }
}

template <class T> using members_of = decltype(find_members<T>());

}  // namespace keepsake::detail
