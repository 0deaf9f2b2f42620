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
#define KEEPSAKE_TIMES_0(f)
#define KEEPSAKE_TIMES_1(f) f()
#define KEEPSAKE_TIMES_2(f) f() f()
#define KEEPSAKE_TIMES_3(f) f() f() f()
#define KEEPSAKE_TIMES_4(f) f() f() f() f()
#define KEEPSAKE_TIMES_5(f) f() f() f() f() f()
#define KEEPSAKE_TIMES_6(f) f() f() f() f() f() f()
#define KEEPSAKE_TIMES_7(f) f() f() f() f() f() f() f()
#define KEEPSAKE_BRACES_1() {},
#define KEEPSAKE_BRACES_5() {}, {}, {}, {}, {},
#define KEEPSAKE_BRACES_25() KEEPSAKE_BRACES_5() KEEPSAKE_BRACES_5() KEEPSAKE_BRACES_5() KEEPSAKE_BRACES_5() KEEPSAKE_BRACES_5()
#define KEEPSAKE_TAKES(a, b, c)                                                                         \
    template <> struct braces<(a) * 25 + (b) * 5 + (c)> {                                               \
        template <class T, class... More> static constexpr bool takes = requires {                      \
            T{KEEPSAKE_TIMES_##a(KEEPSAKE_BRACES_25) KEEPSAKE_TIMES_##b(KEEPSAKE_BRACES_5)              \
              KEEPSAKE_TIMES_##c(KEEPSAKE_BRACES_1) More{}...}; };                                      \
    };
#define KEEPSAKE_TAKES_5(a, b) \
    KEEPSAKE_TAKES(a, b, 1) KEEPSAKE_TAKES(a, b, 2) KEEPSAKE_TAKES(a, b, 3) KEEPSAKE_TAKES(a, b, 4) KEEPSAKE_TAKES(a, b, 5)
#define KEEPSAKE_TAKES_25(a) \
    KEEPSAKE_TAKES_5(a, 0) KEEPSAKE_TAKES_5(a, 1) KEEPSAKE_TAKES_5(a, 2) KEEPSAKE_TAKES_5(a, 3) KEEPSAKE_TAKES_5(a, 4)
KEEPSAKE_TAKES_25(0) KEEPSAKE_TAKES_25(1) KEEPSAKE_TAKES_25(2) KEEPSAKE_TAKES_25(3)
KEEPSAKE_TAKES_25(4) KEEPSAKE_TAKES_25(5) KEEPSAKE_TAKES_25(6) KEEPSAKE_TAKES_25(7)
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

/// Becomes anything but a union of which `Refuses::has` holds. If that conversion were missing, or on Clang deleted, it
/// would go on to the union's first member.
template <class Refuses> struct to_all_but {
    template <class U>
        requires(!std::is_union_v<U> || !Refuses::template has<U>)
    operator U() const&& {
        only_for_unevaluated_use();
    }

private:
    template <class U>
        requires(std::is_union_v<U> && Refuses::template has<U>)
    operator U() const&& {
        only_for_unevaluated_use();
    }
};
struct no_union {
    template <class U> static constexpr bool has = false;
};

/// Whether a member of `T` is a union of which `Which::has` holds, be it anonymous or not.
template <class T, class Which>
concept has_union = !takes_count<T, initializer_count<T>, to_all_but<Which>> &&
                    takes_count<T, initializer_count<T>, to_all_but<no_union>>;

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
