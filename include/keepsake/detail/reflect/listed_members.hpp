#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/member_names.hpp>
#include <keepsake/detail/reflect/member_pointer.hpp>

// The members that `members(...)` lists, and the check that it forgets none.

namespace keepsake::detail {

inline constexpr std::size_t no_index = ~std::size_t{};

template <std::size_t Count> constexpr std::size_t first_match(const std::array<bool, Count>& matches) {
    for (std::size_t i = 0; i != Count; ++i) {
        if (matches[i]) return i;
    }
    return no_index;
}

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

/// A type has these members once a `static_assert` has failed for it, so that no further error follows.
using no_members = listed_members<void>;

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
        return first_match(std::array<bool, sizeof...(Pointers)>{detail::same_member(Pointer, Pointers)...});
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

/// Converts to any base of `T` that neither the listed `Bases` nor the listed members account for.
template <class T, class Bases, auto... Pointers> struct to_unlisted_base_of;
template <class T, class... Bases, auto... Pointers> struct to_unlisted_base_of<T, type_list<Bases...>, Pointers...> {
    template <class U>
        requires std::is_base_of_v<U, T> && (!std::is_same_v<U, T>) && (!(std::is_base_of_v<U, Bases> || ...)) &&
                 (!covers<U, Pointers...>())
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
        return lists_all_of<T, Pointers...>() &&
               !has_such_base<T, to_unlisted_base_of<T, type_list<>, Pointers...>>(places);
    }
}

/// Whether the list has every member of `T` and its bases, as far as they are aggregates.
template <class T, auto... Pointers> constexpr bool list_covers() {
    return ((!std::is_aggregate_v<T> || covers<T, Pointers...>()) && ... && covers<owner_of<Pointers>, Pointers...>());
}

}  // namespace keepsake::detail
