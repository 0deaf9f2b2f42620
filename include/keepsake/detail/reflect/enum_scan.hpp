#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <magic_enum/magic_enum.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

// C++20 cannot list an enum's names, so values are tried one by one, and each try costs the compiler time. The search
// starts around zero and at round numbers, and goes on for as long as it finds names.
//
// The only header that uses magic_enum::detail. The public way to set a range is a specialization, which is the user's.

namespace keepsake::detail {

/// The values from `low` to `high`. There are none by default.
struct value_range {
    int low = 0;
    int high = -1;

    [[nodiscard]] constexpr std::int64_t size() const { return std::int64_t{high} - low + 1; }
    [[nodiscard]] constexpr bool has(int value) const { return low <= value && value <= high; }
};

/// The most values in one range.
inline constexpr int longest_scan = 4096;

/// The values from `low` to `high` that fit both `E` and an `int`.
template <class E> constexpr value_range range_within(std::int64_t low, std::int64_t high) {
    using limits = std::numeric_limits<std::underlying_type_t<E>>;
    const auto most = static_cast<std::int64_t>((std::min<std::uint64_t>)(+(limits::max)(), INT_MAX));
    low = (std::max<std::int64_t>)({low, static_cast<std::int64_t>(+(limits::min)()), INT_MIN});
    high = (std::min)(high, most);
    return low <= high ? value_range{static_cast<int>(low), static_cast<int>(high)} : value_range{};
}

constexpr std::size_t count_casts(const char* printed) {
    std::size_t casts = 0;
    for (const char* at = printed; *at != '\0'; ++at) {
        if (*at == ')' && (at[1] == '-' || (at[1] >= '0' && at[1] <= '9'))) ++casts;
    }
    return casts;
}

#if defined(__GNUC__) || defined(__clang__)
template <class E> constexpr bool has_cast_in_name() { return count_casts(__PRETTY_FUNCTION__) != 0; }

/// Whether the compiler prints each of these as a cast of a number, as GCC and Clang do where there is no name.
template <auto First, auto... Rest> constexpr bool print_as_numbers() {
    return count_casts(__PRETTY_FUNCTION__) == 1 + sizeof...(Rest) && !has_cast_in_name<decltype(First)>();
}
#else
template <auto... Values> constexpr bool print_as_numbers() { return false; }
#endif

/// True if none of `Count` values from `First` on has a name. Asking for them all at once is far quicker than a scan.
template <class E, int First, int Count> constexpr bool is_nameless() {
    if constexpr (Count > 0 && Count <= 128 && requires { E{std::underlying_type_t<E>{}}; }) {
        for (int i = 0; i < Count; ++i) {
            const auto custom = magic_enum::customize::enum_name<E>(static_cast<E>(First + i));
            if (custom.first != magic_enum::customize::default_tag.first) return false;
        }
        return []<int... I>(std::integer_sequence<int, I...> /*steps*/) {
            return print_as_numbers<static_cast<E>(First + I)...>();
        }(std::make_integer_sequence<int, Count>{});
    } else {
        return false;
    }
}

/// The enumerators in a range, ascending. Most enums have only a few, from zero on.
template <class E, int Low, int High> constexpr auto scan() {
    constexpr bool has_zero = Low >= -128 && Low <= 0 && High >= 0;
    constexpr int kept = High > 127 ? 127 : 23;
    if constexpr (is_nameless<E, Low, has_zero ? -Low : 0>()) {
        return scan<E, 0, High>();
    } else if constexpr (is_nameless<E, kept + 1, has_zero ? High - kept : 0>()) {
        return scan<E, Low, kept>();
    } else if constexpr (Low <= High) {
        return magic_enum::detail::values<E, magic_enum::detail::enum_subtype::common,
                                          static_cast<std::size_t>(High - Low) + 1, Low>();
    } else {
        return std::array<E, 0>{};
    }
}
template <class E, int Low, int High> inline constexpr auto enumerators_in = scan<E, Low, High>();

template <class E>
inline constexpr auto single_bit_enumerators =
    magic_enum::detail::values<E, magic_enum::detail::enum_subtype::flags, sizeof(E) * 8, 0>();

template <auto Enumerator> constexpr std::string_view enumerator_name() { return magic_enum::enum_name<Enumerator>(); }

template <class E> constexpr bool fits_enum(std::integral auto value) {
    using limits = std::numeric_limits<std::underlying_type_t<E>>;
    return std::cmp_greater_equal(value, +(limits::min)()) && std::cmp_less_equal(value, +(limits::max)());
}

template <class E, auto Value> constexpr bool has_name_at() {
    if constexpr (fits_enum<E>(Value)) {
        return magic_enum::detail::is_valid<E, static_cast<std::underlying_type_t<E>>(Value)>();
    } else {
        return false;
    }
}

/// A search ends after this many values with no name.
inline constexpr int scan_step = 64;

/// How far a search gets from `Edge`, upwards if `Direction` is 1 and downwards if it is -1, within `Room` values.
template <class E, int Edge, int Direction, int Room> constexpr int search_from() {
    constexpr std::int64_t edge = Edge;
    constexpr value_range next =
        Direction > 0 ? range_within<E>(edge + 1, edge + scan_step) : range_within<E>(edge - scan_step, edge - 1);
    constexpr int reached = Direction > 0 ? next.high : next.low;
    if constexpr (next.size() == 0 || Room < scan_step) {
        return Edge;
    } else if constexpr (enumerators_in<E, next.low, next.high>.empty()) {
        return reached;
    } else {
        return search_from<E, reached, Direction, Room - scan_step>();
    }
}

/// Where an enum with no `.range()` is searched first. Most end far from either edge, and cost no more than that.
template <class E> constexpr value_range range_around_zero() {
    constexpr value_range start = sizeof(E) == 1 ? range_within<E>(-128, 255)
                                                 : range_within<E>(magic_enum::detail::range_min<E>::value,
                                                                   magic_enum::detail::range_max<E>::value);
    constexpr const auto& found = enumerators_in<E, start.low, start.high>;
    constexpr int room = longest_scan - static_cast<int>(start.size());
    value_range all = start;
    if constexpr (sizeof(E) != 1 && !found.empty()) {
        constexpr auto first = static_cast<int>(found.front());
        constexpr auto last = static_cast<int>(found.back());
        if constexpr (first < 0 && first - start.low < scan_step) all.low = search_from<E, start.low, -1, room>();
        if constexpr (start.high - last < scan_step) all.high = search_from<E, start.high, 1, room>();
    }
    return all;
}

/// Where people start a group of enumerators. Each is tried, and so is the value after it.
using group_starts = std::integer_sequence<int, -1000, -500, -300, -200, 150, 200, 250, 0x100, 300, 400, 500, 0x200,
                                           600, 700, 800, 900, 1000, 0x400, 2000, 3000, 4000, 0x1000, 5000, 6000, 7000,
                                           8000, 9000, 10000, 20000, 0x10000, 100000>;

template <class E, int Start, int Low, int High> constexpr value_range group_at() {
    if constexpr (value_range{Low, High}.has(Start)) {
        return {};
    } else if constexpr (!has_name_at<E, Start>() && !has_name_at<E, Start + 1>()) {
        return {};
    } else if constexpr (Start > 0 && (Start & (Start - 1)) == 0 && !has_name_at<E, Start + 1>()) {
        // One flag of many, which is found with the other single bits.
        return {};
    } else {
        return {search_from<E, Start, -1, 1024>(), search_from<E, Start, 1, 1024>()};
    }
}

/// The groups beyond the range from `Low` to `High`: ascending and apart, and how many there are.
template <class E, int Low, int High, int... Starts>
constexpr auto find_groups(std::integer_sequence<int, Starts...> /*starts*/) {
    std::array<value_range, sizeof...(Starts)> groups{};
    std::size_t count = 0;
    for (value_range next : {group_at<E, Starts, Low, High>()...}) {
        if (next.size() == 0) continue;
        if (next.high > High) next.low = (std::max)(next.low, High + 1);
        if (next.low < Low) next.high = (std::min)(next.high, Low - 1);
        if (count != 0 && next.low <= groups[count - 1].high) {
            groups[count - 1].low = (std::min)(groups[count - 1].low, next.low);
            groups[count - 1].high = (std::max)(groups[count - 1].high, next.high);
        } else {
            groups[count++] = next;
        }
    }
    return std::pair(groups, count);
}

/// The values that people give to "none" or "unknown", beside the largest.
using marker_values = std::integer_sequence<int, 0xFF, 999, 9999, 0xFFFF, -999>;

template <class E> inline constexpr auto largest_value = +(std::numeric_limits<std::underlying_type_t<E>>::max)();

template <class E, auto... Values> constexpr auto enumerators_among() {
    using number = std::underlying_type_t<E>;
    std::array<E, (std::size_t{} + ... + std::size_t{has_name_at<E, Values>()})> found{};
    std::size_t count = 0;
    ((has_name_at<E, Values>() ? void(found[count++] = std::bit_cast<E>(static_cast<number>(Values))) : void()), ...);
    return found;
}

template <class E, int... Markers> constexpr auto find_markers(std::integer_sequence<int, Markers...> /*markers*/) {
    return enumerators_among<E, Markers..., largest_value<E>>();
}
template <class E> inline constexpr auto marker_enumerators = find_markers<E>(marker_values{});

/// True if no group, marker or bit past 127 has a name. Asking for them all at once is far quicker than the search.
template <class E, int... Starts, int... Markers, std::size_t... Bits>
constexpr bool has_no_far_names(std::integer_sequence<int, Starts...> /*starts*/,
                                std::integer_sequence<int, Markers...> /*markers*/,
                                std::index_sequence<Bits...> /*bits*/) {
    using number = std::underlying_type_t<E>;
    // Only an enum with a fixed type can be given any value.
    if constexpr (requires { E{number{}}; }) {
        constexpr auto at = [](int value) { return static_cast<E>(fits_enum<E>(value) ? value : 128); };
        return print_as_numbers<at(Starts)..., at(Starts + 1)..., at(Markers)..., static_cast<E>(largest_value<E>),
                                static_cast<E>(static_cast<number>(std::uint64_t{128} << Bits))...>();
    } else {
        return false;
    }
}
template <class E> constexpr bool has_no_far_names() {
    return has_no_far_names<E>(group_starts{}, marker_values{}, std::make_index_sequence<sizeof(E) * 8 - 7>{});
}

}  // namespace keepsake::detail
