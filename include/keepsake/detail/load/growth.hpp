#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/load/fill.hpp>

// How a list or a set grows as it is read. Allocation is half the time of a read, so a vector's capacity is guessed; a
// wrong guess costs only time or spare room, and both are bounded. Moving elements is much code, so it stands once for
// each type, out of line.

namespace keepsake::detail {

template <class T>
concept has_capacity = requires(T& items) { items.reserve(items.capacity()); };

// NOLINTNEXTLINE(bugprone-sizeof-expression): an element may well be a pointer, to an asset.
template <class T> inline constexpr std::size_t element_size = sizeof(typename T::value_type);

/// From this many bytes on, a list grows by a forecast and not by doubling.
inline constexpr std::size_t long_list_bytes = 32768;

/// How much text a list has taken so far, and how much is left. Zeros ask for no forecast.
struct list_progress {
    std::size_t used;
    std::size_t left;
};

/// The capacity for a full vector to grow to.
std::size_t next_capacity(std::size_t size, std::size_t each, list_progress text);

template <class T> void reserve_up_to(T& items, std::size_t count) {
    items.reserve((std::min)(count, most_elements(items)));
}

/// For a list whose type is not known to the caller.
template <class T> void reserve_erased(void* list, std::size_t count) { reserve_up_to(*static_cast<T*>(list), count); }

template <class T> KEEPSAKE_NOINLINE void grow(T& items, list_progress text) {
    // An arena never gets a wrong guess back.
    reserve_up_to(items, next_capacity(items.size(), element_size<T>, uses_arena<T> ? list_progress{} : text));
}

template <class T, class... From>
KEEPSAKE_INLINE void append(T& items, [[maybe_unused]] list_progress text, From&&... from) {
    if constexpr (has_capacity<T>) {
        if (items.size() == items.capacity()) grow(items, text);
        KEEPSAKE_ASSUME(items.size() != items.capacity());
    }
    items.emplace_back(std::forward<From>(from)...);
}

template <class T> KEEPSAKE_NOINLINE void append_blank(T& items, list_progress text) {
    emplace_blank<typename T::value_type>([&](auto&&... from) { detail::append(items, text, std::move(from)...); });
}

template <class T> KEEPSAKE_COLD void remove_last(T& items) { items.pop_back(); }

/// Adds one element, which `read(element&)` fills, to a container that is not full. If that fails, nothing is added.
template <class T, class Read>
KEEPSAKE_INLINE bool add_element(T& items, [[maybe_unused]] list_progress text, Read read) {
    using element = typename T::value_type;
    if constexpr (set_like<T> || std::is_scalar_v<element>) {
        element next = blank<element>();
        if (!read(next)) return false;
        if constexpr (set_like<T>) {
            items.insert(items.end(), std::move(next));
        } else {
            detail::append(items, text, next);
        }
    } else {
        append_blank(items, text);
        if (!read(items.back())) {
            remove_last(items);
            return false;
        }
    }
    return true;
}

template <class T> KEEPSAKE_COLD void shrink(T& items) { items.shrink_to_fit(); }

/// Gives back the room of a forecast that was too high.
template <class T> KEEPSAKE_INLINE void trim_forecast([[maybe_unused]] T& items) {
    if constexpr (has_capacity<T> && !uses_arena<T> && requires { items.shrink_to_fit(); }) {
        if (items.size() > long_list_bytes / element_size<T> && items.capacity() / 2 > items.size()) shrink(items);
    }
}

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE std::size_t next_capacity(std::size_t size, std::size_t each, list_progress text) {
    // Most lists in a save are short, and growing one from nothing costs three allocations before it holds four.
    if (size == 0) return each <= 48 ? 8 : (std::max)(std::size_t{1}, std::size_t{384} / each);
    if (size * each <= long_list_bytes || text.used == 0) return size * 2;
    // Aims at the size that the list has if it fills the text, so that the last copy is small. The list may end with
    // its next element, so no step is more than 3. A forecast that falls short costs a copy of nearly all of it, so the
    // margin is that of a sample of `size`.
    const double margin = 1.03 + 2.0 / static_cast<double>(std::size_t{1} << (std::bit_width(size) / 2));
    double growth = margin * (1 + static_cast<double>(text.left) / static_cast<double>(text.used));
    while (growth > 3) growth /= 2.75;
    return static_cast<std::size_t>(static_cast<double>(size) * (std::max)(growth, 1.25)) + 1;
}

#endif

}  // namespace keepsake::detail
