#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

/// An integer or an enum as an unsigned number that sorts as it does.
template <class T> constexpr std::uint64_t rank_of(T key) {
    if constexpr (std::is_enum_v<T>) {
        return rank_of(static_cast<std::underlying_type_t<T>>(key));
    } else {
        return static_cast<std::uint64_t>(+key) - static_cast<std::uint64_t>(+(std::numeric_limits<T>::min)());
    }
}

template <class Key> struct keyed_item {
    Key key;
    const void* item;
};

/// Stable. It makes one pass for each byte in which the keys differ.
void radix_sort(std::vector<keyed_item<std::uint64_t>>& items);

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void radix_sort(std::vector<keyed_item<std::uint64_t>>& items) {
    // A pass costs more than sorting a few items by insertion.
    if (items.size() < 48) {
        for (auto next = items.begin(); next != items.end(); ++next) {
            for (auto at = next; at != items.begin() && at->key < at[-1].key; --at) std::iter_swap(at, at - 1);
        }
        return;
    }
    std::uint64_t differing = 0;
    for (const auto& each : items) differing |= each.key ^ items.front().key;
    std::vector<keyed_item<std::uint64_t>> sorted(items.size());
    for (unsigned shift = 0; shift < 64; shift += 8) {
        const auto byte_of = [shift](std::uint64_t key) { return static_cast<std::uint8_t>(key >> shift); };
        if (byte_of(differing) == 0) continue;
        std::array<std::size_t, 256> places{};
        for (const auto& each : items) ++places[byte_of(each.key)];
        std::size_t total = 0;
        for (std::size_t& place : places) total += std::exchange(place, total);
        for (const auto& each : items) sorted[places[byte_of(each.key)]++] = each;
        items.swap(sorted);
    }
}

#endif

}  // namespace keepsake::detail
