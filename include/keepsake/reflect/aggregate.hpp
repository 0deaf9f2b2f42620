#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

// Questions about an aggregate, asked by trying to initialize it. Boost.PFR's own counter fails on Clang for a vector
// of move-only elements, and answers C arrays and bases with raw errors.

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#endif

namespace keepsake::detail {

inline constexpr std::size_t max_members = 200;

[[noreturn]] void only_for_unevaluated_use();

struct to_anything {
    // `const&&` loses to the converting constructor of a type like optional, where a tie would be ambiguous.
    template <class U> operator U() const&& { only_for_unevaluated_use(); }
};
template <std::size_t> using initializer = to_anything;

template <class T> struct to_base_of {
    template <class U>
        requires std::is_base_of_v<U, T>
    operator U() const&& {
        only_for_unevaluated_use();
    }
};
struct to_nothing {};

template <class T, std::size_t... I> constexpr bool takes(std::index_sequence<I...> /*count*/) {
    return requires { T{initializer<I>{}...}; };
}

template <class T, class First, std::size_t... I> constexpr bool takes_first(std::index_sequence<I...> /*rest*/) {
    return requires { T{First{}, initializer<I>{}...}; };
}

template <class T, class Next, std::size_t... I> constexpr bool takes_after(std::index_sequence<I...> /*before*/) {
    return requires { T{initializer<I>{}..., Next{}}; };
}

template <class T, std::size_t N> inline constexpr bool takes_count = takes<T>(std::make_index_sequence<N>{});

/// The most initializers that `T` takes, given that it takes `Low` and not `High`.
template <class T, std::size_t Low, std::size_t High> constexpr std::size_t most_initializers() {
    constexpr std::size_t next = Low * 2 + 4 < High ? Low * 2 + 4 : (Low + High) / 2;
    if constexpr (Low + 1 == High) {
        return Low;
    } else if constexpr (takes_count<T, next>) {
        return most_initializers<T, next, High>();
    } else {
        return most_initializers<T, Low, next>();
    }
}

inline constexpr std::size_t uncountable = ~std::size_t{};

template <class T, std::size_t Least = 0> constexpr std::size_t count_initializers() {
    if constexpr (Least > max_members) {
        return uncountable;
    } else if constexpr (takes_count<T, Least>) {
        return most_initializers<T, Least, max_members + 2>();
    } else {
        return count_initializers<T, Least + 1>();
    }
}

/// Bases, members and the elements of C arrays, up to `max_members + 1`; `uncountable` with a reference member.
template <class T> inline constexpr std::size_t initializer_count = count_initializers<T>();

template <class T> constexpr bool has_base() {
    if constexpr (initializer_count<T> == 0) {
        return false;
    } else {
        constexpr auto rest = std::make_index_sequence<initializer_count<T> - 1>{};
        return takes_first<T, to_base_of<T>>(rest) && !takes_first<T, to_nothing>(rest);
    }
}

/// Whether `{}` after the first initializers uses up more than one place, as it does for an array.
template <class T, std::size_t... Before, std::size_t... After>
constexpr bool array_follows(std::index_sequence<Before...> /*before*/, std::index_sequence<After...> /*after*/) {
    return requires { T{initializer<Before>{}..., {}}; } &&
           !requires { T{initializer<Before>{}..., {}, initializer<After>{}...}; };
}

template <class T, std::size_t... I> constexpr bool has_c_array(std::index_sequence<I...> /*count*/) {
#if defined(__cpp_aggregate_paren_init)
    // Parentheses do not spread initializers over an array, so one try settles most types.
    if constexpr (requires { T(initializer<I>{}...); } && sizeof...(I) != 1) {
        return false;
    } else
#endif
    {
        return (array_follows<T>(std::make_index_sequence<I>{}, std::make_index_sequence<sizeof...(I) - I - 1>{}) ||
                ...);
    }
}

}  // namespace keepsake::detail

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#endif
