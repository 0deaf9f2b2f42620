#pragma once

#include <algorithm>
#include <cstddef>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>

// Allocation is half the time of a read, so a vector's capacity is guessed. A wrong guess costs only time or spare
// room, and both are bounded.

namespace keepsake::detail {

// NOLINTNEXTLINE(bugprone-sizeof-expression): an element may well be a pointer, to an asset.
template <class T> inline constexpr std::size_t element_size = sizeof(typename T::value_type);

template <class T>
concept has_capacity = requires(T& items) { items.reserve(items.capacity()); };

/// Most lists in a save are short, and growing one from nothing costs three allocations before it holds four.
template <class T> inline constexpr std::size_t first_capacity = std::clamp<std::size_t>(384 / element_size<T>, 1, 8);

template <class T> KEEPSAKE_INLINE void reserve_first([[maybe_unused]] T& items) {
    if constexpr (has_capacity<T>) {
        if (items.capacity() == 0) items.reserve(first_capacity<T>);
    }
}

/// From this many bytes on, a list grows by a forecast and not by doubling.
inline constexpr std::size_t long_list_bytes = 32768;

/// The next capacity for `size` elements that took `used` bytes of text, with `left` to go. It aims at the size that
/// the list has if it fills the text, in steps of 16, so that the last copy is small beside the result.
inline std::size_t forecast_capacity(std::size_t size, std::size_t used, std::size_t left) {
    double growth = 1.03 * (1 + static_cast<double>(left) / static_cast<double>(used));
    while (growth > 20) growth /= 16;
    return static_cast<std::size_t>(static_cast<double>(size) * (std::max)(growth, 1.25));
}

/// Makes room for the element at `p` of the list that opened at `list`.
template <class T>
KEEPSAKE_INLINE void reserve_ahead([[maybe_unused]] T& items, [[maybe_unused]] const char* list,
                                   [[maybe_unused]] const char* p, [[maybe_unused]] const char* end) {
    if constexpr (has_capacity<T>) {
        const std::size_t size = items.size();
        if (size != items.capacity()) return;
        std::size_t wanted = size == 0 ? first_capacity<T> : size * 2;
        // An arena never gets a wrong guess back.
        if (!uses_arena<T> && size > long_list_bytes / element_size<T>) {
            wanted = forecast_capacity(size, static_cast<std::size_t>(p - list), static_cast<std::size_t>(end - p));
        }
        items.reserve((std::max)(wanted, size + 1));
    }
}

/// Gives back the room of a forecast that was too high.
template <class T> KEEPSAKE_INLINE void trim_reserve([[maybe_unused]] T& items) {
    if constexpr (has_capacity<T> && !uses_arena<T>) {
        if (items.size() > long_list_bytes / element_size<T> && items.capacity() / 2 > items.size()) {
            items.shrink_to_fit();
        }
    }
}

}  // namespace keepsake::detail
