#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/json/writer/radix_sort.hpp>
#include <keepsake/detail/reflect/model.hpp>

namespace keepsake::detail {

template <class Model>
KEEPSAKE_INLINE char* write_value(writer& w, char* p, const typename Model::type& value, std::size_t depth);

template <class Model>
concept numbered = Model::kind == shape::integer || Model::kind == shape::enumeration;

/// What the elements of an unordered container are sorted by: the key itself where that is plain, else its JSON.
template <class Model> auto sort_key(const writer& w, const typename Model::type& key, std::size_t depth) {
    if constexpr (Model::kind == shape::string) {
        return std::string_view(key);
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
        const auto key_of = [&](const element& item) {
            if constexpr (map_like<Container>) {
                return sort_key<KeyModel>(w, item.first, depth);
            } else {
                return sort_key<KeyModel>(w, item, depth);
            }
        };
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

}  // namespace keepsake::detail
