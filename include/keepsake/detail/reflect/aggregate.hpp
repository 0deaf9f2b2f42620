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

/// `takes<T, More...>` is whether `T` takes `{}` this many times, and then those. Unlike an initializer, `{}` stands
/// for a whole C array. No pack expands to empty braces, so each count is spelled out.
template <std::size_t Count> struct braces;

// clang-format off
#define KEEPSAKE_UNITS_OF_BRACES_1 {},
#define KEEPSAKE_UNITS_OF_BRACES_2 {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_3 {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_4 {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_5 {}, {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_6 {}, {}, {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_7 {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_8 {}, {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_9 {}, {}, {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_UNITS_OF_BRACES_10 {}, {}, {}, {}, {}, {}, {}, {}, {}, {},
#define KEEPSAKE_TENS_OF_BRACES_0
#define KEEPSAKE_TENS_OF_BRACES_1 KEEPSAKE_TENS_OF_BRACES_0 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_2 KEEPSAKE_TENS_OF_BRACES_1 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_3 KEEPSAKE_TENS_OF_BRACES_2 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_4 KEEPSAKE_TENS_OF_BRACES_3 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_5 KEEPSAKE_TENS_OF_BRACES_4 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_6 KEEPSAKE_TENS_OF_BRACES_5 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_7 KEEPSAKE_TENS_OF_BRACES_6 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_8 KEEPSAKE_TENS_OF_BRACES_7 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_9 KEEPSAKE_TENS_OF_BRACES_8 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_10 KEEPSAKE_TENS_OF_BRACES_9 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_11 KEEPSAKE_TENS_OF_BRACES_10 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_12 KEEPSAKE_TENS_OF_BRACES_11 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_13 KEEPSAKE_TENS_OF_BRACES_12 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_14 KEEPSAKE_TENS_OF_BRACES_13 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_15 KEEPSAKE_TENS_OF_BRACES_14 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_16 KEEPSAKE_TENS_OF_BRACES_15 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_17 KEEPSAKE_TENS_OF_BRACES_16 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_18 KEEPSAKE_TENS_OF_BRACES_17 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TENS_OF_BRACES_19 KEEPSAKE_TENS_OF_BRACES_18 KEEPSAKE_UNITS_OF_BRACES_10
#define KEEPSAKE_TAKES(tens, units)                                                                  \
    template <> struct braces<(tens) * 10 + (units)> {                                               \
        template <class T, class... More> static constexpr bool takes =                              \
            requires { T{KEEPSAKE_TENS_OF_BRACES_##tens KEEPSAKE_UNITS_OF_BRACES_##units More{}...}; }; \
    };
#define KEEPSAKE_TAKES_10(t)                                                                         \
    KEEPSAKE_TAKES(t, 1) KEEPSAKE_TAKES(t, 2) KEEPSAKE_TAKES(t, 3) KEEPSAKE_TAKES(t, 4) KEEPSAKE_TAKES(t, 5) \
    KEEPSAKE_TAKES(t, 6) KEEPSAKE_TAKES(t, 7) KEEPSAKE_TAKES(t, 8) KEEPSAKE_TAKES(t, 9) KEEPSAKE_TAKES(t, 10)
KEEPSAKE_TAKES_10(0) KEEPSAKE_TAKES_10(1) KEEPSAKE_TAKES_10(2) KEEPSAKE_TAKES_10(3) KEEPSAKE_TAKES_10(4)
KEEPSAKE_TAKES_10(5) KEEPSAKE_TAKES_10(6) KEEPSAKE_TAKES_10(7) KEEPSAKE_TAKES_10(8) KEEPSAKE_TAKES_10(9)
KEEPSAKE_TAKES_10(10) KEEPSAKE_TAKES_10(11) KEEPSAKE_TAKES_10(12) KEEPSAKE_TAKES_10(13) KEEPSAKE_TAKES_10(14)
KEEPSAKE_TAKES_10(15) KEEPSAKE_TAKES_10(16) KEEPSAKE_TAKES_10(17) KEEPSAKE_TAKES_10(18) KEEPSAKE_TAKES_10(19)
inline constexpr std::size_t most_braces = 200;
// clang-format on

template <class T, std::size_t N> inline constexpr bool takes_braces = braces<N>::template takes<T>;
template <class T> inline constexpr bool takes_braces<T, 0> = false;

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

/// Counts as `initializer_count` does, but counts reference members too.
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

/// The most `{}` that `T` takes, given that it takes `Low` and not `High`.
template <class T, std::size_t Low = 0, std::size_t High = most_braces + 1> constexpr std::size_t count_braces() {
    constexpr std::size_t next = (Low + High) / 2;
    if constexpr (Low + 1 == High) {
        return Low;
    } else if constexpr (takes_braces<T, next>) {
        return count_braces<T, next, High>();
    } else {
        return count_braces<T, Low, next>();
    }
}

/// Whether `T` takes `{}` this many times, and nothing after them.
template <class T, std::size_t Count>
concept ends_after = takes_braces<T, Count> && !braces<Count>::template takes<T, to_anything>;

/// Parentheses do not spread initializers over an array, so one try rules that out for most types.
template <class T, std::size_t... I>
concept plainly_counted = sizeof...(I) <= 1
#if defined(__cpp_aggregate_paren_init)
                          || requires { T(initializer<I>{}...); }
#endif
;

/// The members of a struct that takes one initializer for each `I`, with a C array as one. `uncountable` if there is an
/// array beside a member that `{}` does not initialize.
template <class T, std::size_t... I> constexpr std::size_t count_members(std::index_sequence<I...> /*initializers*/) {
    constexpr std::size_t count = sizeof...(I);
    if constexpr (plainly_counted<T, I...>) {
        return count;
    } else if constexpr (ends_after<T, count_braces<T>()>) {
        return count_braces<T>();
    } else if constexpr (count_braces<T>() == most_braces) {
        return most_braces + 1;
    } else if constexpr (count > max_members) {
        return uncountable;
    } else {
        const bool has_array =
            (array_follows<T>(std::make_index_sequence<I>{}, std::make_index_sequence<count - I - 1>{}) || ...);
        return has_array ? uncountable : count;
    }
}

}  // namespace keepsake::detail

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#endif
