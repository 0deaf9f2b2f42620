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

struct to_anything_or_reference : to_anything {
    template <class U> operator U&() const& { only_for_unevaluated_use(); }
};

template <class T, class Fill, std::size_t... I> constexpr bool takes(std::index_sequence<I...> /*count*/) {
    return requires { T{(void(I), Fill{})...}; };
}

template <class T, class Fill, class Probe, std::size_t Place, std::size_t... I>
constexpr bool takes_among(std::index_sequence<I...> /*count*/) {
    return requires { T{std::conditional_t<I == Place, Probe, Fill>{}...}; };
}

template <class T, std::size_t N, class Fill = to_anything>
inline constexpr bool takes_count = takes<T, Fill>(std::make_index_sequence<N>{});

/// Whether `T` takes `{}` this many times. Unlike an initializer, that stands for a whole C array. No pack expands to
/// empty braces, so each count is spelled out.
template <class T, std::size_t N> inline constexpr bool takes_braces = false;

// clang-format off
#define KEEPSAKE_BRACES_0
#define KEEPSAKE_BRACES_1 {},
#define KEEPSAKE_BRACES_2 {}, {},
#define KEEPSAKE_BRACES_3 {}, {}, {},
#define KEEPSAKE_BRACES_4 {}, {}, {}, {},
#define KEEPSAKE_BRACES_5 {}, {}, {}, {}, {},
#define KEEPSAKE_BRACES_6 {}, {}, {}, {}, {}, {},
#define KEEPSAKE_BRACES_7 {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_BRACES_8 {}, {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_BRACES_16 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8
#define KEEPSAKE_BRACES_24 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8
#define KEEPSAKE_BRACES_32 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8 KEEPSAKE_BRACES_8
#define KEEPSAKE_BRACES_40 KEEPSAKE_BRACES_32 KEEPSAKE_BRACES_8
#define KEEPSAKE_BRACES_48 KEEPSAKE_BRACES_32 KEEPSAKE_BRACES_16
#define KEEPSAKE_BRACES_56 KEEPSAKE_BRACES_32 KEEPSAKE_BRACES_24
#define KEEPSAKE_TAKES(a, b) \
    template <class T> inline constexpr bool takes_braces<T, (a) + (b)> = requires { T{KEEPSAKE_BRACES_##a KEEPSAKE_BRACES_##b}; };
#define KEEPSAKE_TAKES_8(a)                                                             \
    KEEPSAKE_TAKES(a, 1) KEEPSAKE_TAKES(a, 2) KEEPSAKE_TAKES(a, 3) KEEPSAKE_TAKES(a, 4) \
    KEEPSAKE_TAKES(a, 5) KEEPSAKE_TAKES(a, 6) KEEPSAKE_TAKES(a, 7) KEEPSAKE_TAKES(a, 8)
KEEPSAKE_TAKES_8(0) KEEPSAKE_TAKES_8(8) KEEPSAKE_TAKES_8(16) KEEPSAKE_TAKES_8(24)
KEEPSAKE_TAKES_8(32) KEEPSAKE_TAKES_8(40) KEEPSAKE_TAKES_8(48) KEEPSAKE_TAKES_8(56)
inline constexpr std::size_t most_braces = 64;
// clang-format on

/// The most initializers that `T` takes, given that it takes `Low` and not `High`.
template <class T, class Fill, std::size_t Low, std::size_t High> constexpr std::size_t most_initializers() {
    constexpr std::size_t next = Low * 2 + 4 < High ? Low * 2 + 4 : (Low + High) / 2;
    if constexpr (Low + 1 == High) {
        return Low;
    } else if constexpr (takes_count<T, next, Fill>) {
        return most_initializers<T, Fill, next, High>();
    } else {
        return most_initializers<T, Fill, Low, next>();
    }
}

inline constexpr std::size_t uncountable = ~std::size_t{};

template <class T, class Fill, std::size_t Least = 0> constexpr std::size_t count_initializers() {
    if constexpr (Least > max_members) {
        return uncountable;
    } else if constexpr (takes_count<T, Least, Fill>) {
        return most_initializers<T, Fill, Least, max_members + 2>();
    } else {
        return count_initializers<T, Fill, Least + 1>();
    }
}

/// Bases, members and the elements of C arrays, up to `max_members + 1`; `uncountable` with a reference member.
template <class T> inline constexpr std::size_t initializer_count = count_initializers<T, to_anything>();

template <class T>
using fill_for = std::conditional_t<initializer_count<T> == uncountable, to_anything_or_reference, to_anything>;

/// The same with reference members.
template <class T> inline constexpr std::size_t place_count = count_initializers<T, fill_for<T>>();

/// Whether `Probe` will do as the initializer at `Place`. The later ones are given too, as a member may need one.
template <class T, class Probe, std::size_t Place>
inline constexpr bool takes_at = takes_among<T, fill_for<T>, Probe, Place>(
    std::make_index_sequence<(Place < place_count<T> && place_count<T> != uncountable ? place_count<T> : Place + 1)>{});

/// Whether the initializer at `Place` is a base that `Probe` converts to. Bases come first.
template <class T, class Probe, std::size_t Place>
concept base_is_at = takes_at<T, Probe, Place> && !takes_at<T, to_nothing, Place>;

template <class T> constexpr bool has_base() { return base_is_at<T, to_base_of<T>, 0>; }

template <class T, std::size_t Found = 0> constexpr std::size_t count_bases() {
    if constexpr (base_is_at<T, to_base_of<T>, Found>) {
        return count_bases<T, Found + 1>();
    } else {
        return Found;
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
