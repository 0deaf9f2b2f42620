#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/reflect/parts.hpp>

// The order in which the elements of sets and maps are written, and the check that their keys stay apart.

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

/// The sort is stable. It makes one pass for each byte in which the keys differ.
void radix_sort(std::vector<keyed_item<std::uint64_t>>& items);

template <class Model>
KEEPSAKE_INLINE char* write_value(writer& w, char* p, const typename Model::type& value, std::size_t depth);

template <class Model>
concept numbered = Model::kind == shape::integer || Model::kind == shape::enumeration;

/// The key of an element of a map, or the element of a set.
template <class Container, class Element> const auto& key_in(const Element& item) {
    if constexpr (map_like<Container>) {
        return item.first;
    } else {
        return item;
    }
}

/// What the elements of an unordered container are sorted by: the key itself where that is plain, else its JSON.
template <class Model> auto sort_key(const writer& w, const typename Model::type& key, std::size_t depth) {
    if constexpr (Model::kind == shape::string) {
        return std::string_view(key.data(), key.size());
    } else if constexpr (numbered<Model>) {
        return rank_of(key);
    } else {
        std::string text;
        writer scratch(text, w.options);
        scratch.is_trial = true;
        scratch.links = w.links;
        // Any error comes up again when the key is written in earnest.
        static_cast<void>(scratch.finish(write_value<Model>(scratch, scratch.start(), key, depth)));
        return text;
    }
}

/// A set or a map that is sorted by address, as one keyed by assets is.
template <class T>
concept ordered_by_address =
    is_instance<typename T::key_compare, std::less> &&
    (std::is_pointer_v<typename T::key_type> || is_instance<typename T::key_type, std::shared_ptr>);

/// Calls `visit(element)` for each element of a container, in an order that depends on no hash or address.
template <class KeyModel, class Container, class Visit>
KEEPSAKE_INLINE void visit_in_stable_order(const writer& w, const Container& items, std::size_t depth, Visit visit) {
    if constexpr (unordered<Container> || ordered_by_address<Container>) {
        using element = typename Container::value_type;
        const auto key_of = [&](const element& item) { return sort_key<KeyModel>(w, key_in<Container>(item), depth); };
        using entry = keyed_item<decltype(key_of(std::declval<const element&>()))>;
        std::vector<entry> order;
        order.reserve(items.size());
        for (const element& item : items)
            order.push_back({key_of(item), static_cast<const void*>(std::addressof(item))});
        [[maybe_unused]] const auto by_key = [](const entry& a, const entry& b) { return a.key < b.key; };
        if constexpr (numbered<KeyModel>) {
            radix_sort(order);
        } else if constexpr (map_like<Container> && !unique_keys<Container>) {
            std::stable_sort(order.begin(), order.end(), by_key);
        } else {
            std::sort(order.begin(), order.end(), by_key);
        }
        for (const entry& next : order) visit(*static_cast<const element*>(next.item));
    } else {
        for (const auto& item : items) visit(item);
    }
}

// Keys that differ in a set or a map can be written alike, through an adapter or a skipped member. They would load as
// one.

/// Whether different values are sure to be written differently. `Levels` ends the search in a recursive type.
template <class Model, int Levels = 3> constexpr bool keeps_values_apart() {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (Levels == 0 || kind == shape::adapted || kind == shape::map || kind == shape::variant) {
        return false;
    } else if constexpr (kind == shape::optional && !is_instance<T, std::optional>) {
        return true;  // Pointers to equal objects load as different pointers.
    } else if constexpr (kind == shape::optional || kind == shape::sequence || kind == shape::tuple ||
                         kind == shape::record) {
        if constexpr (kind == shape::record) {
            if (!fields_of<T>::lists_every_member) return false;
        }
        return []<class... Parts>(type_list<Parts...>) {
            return (keeps_values_apart<Parts, Levels - 1>() && ...);
        }(parts_of<Model>());
    } else {
        return true;
    }
}

/// `text` holds the keys side by side, and `ends` where each one ends.
void refuse_equal_texts(writer& w, const char* p, std::string_view text, const std::vector<std::size_t>& ends);

/// Fails the write if two keys are written alike in a set or a map with unique keys, which is to stand at `p`.
template <class Key, class Container>
KEEPSAKE_INLINE void refuse_equal_keys([[maybe_unused]] writer& w, [[maybe_unused]] const char* p,
                                       [[maybe_unused]] const Container& items, [[maybe_unused]] std::size_t depth) {
    if constexpr (!keeps_values_apart<Key>()) {
        if (items.size() < 2 || w.is_trial || w.failed()) return;
        std::string text;
        std::vector<std::size_t> ends;
        writer trial(text, w.options);
        trial.is_trial = true;
        trial.links = w.links;
        char* at = trial.start();
        for (const auto& item : items) {
            at = write_value<Key>(trial, trial.room(at), key_in<Container>(item), depth + 1);
            ends.push_back(trial.offset(at));
        }
        // Any error comes up again when the key is written in earnest.
        if (!trial.failed()) refuse_equal_texts(w, p, text, ends);
    }
}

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

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void refuse_equal_texts(writer& w, const char* p, std::string_view text,
                                                        const std::vector<std::size_t>& ends) {
    std::vector<std::string_view> keys;
    keys.reserve(ends.size());
    std::size_t start = 0;
    for (const std::size_t end : ends) {
        keys.push_back(text.substr(start, end - start));
        start = end;
    }
    std::sort(keys.begin(), keys.end());
    const auto twice = std::adjacent_find(keys.begin(), keys.end());
    if (twice == keys.end()) return;
    w.fail(p, errc::lossy_value,
           concat({"two keys are both written as ", excerpt(*twice),
                   ", so only one would read back; make the key's adapter or description keep them apart"}));
}

#endif

}  // namespace keepsake::detail
