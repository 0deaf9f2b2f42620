#pragma once

#include <concepts>
#include <cstddef>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/reflect/layouts.hpp>

// Whatever has a container's functions is stored as its elements. This finds those that hold more than that.

namespace keepsake::detail {

template <class T, template <class...> class... Templates>
inline constexpr bool is_instance_of_any = (is_instance<T, Templates> || ...);

template <class T>
concept standard_container =
    is_instance_of_any<T, std::vector, std::deque, std::list, std::set, std::multiset, std::map, std::multimap,
                       std::unordered_set, std::unordered_multiset, std::unordered_map, std::unordered_multimap>;

template <class T, class Inner>
concept iterates_like = std::same_as<decltype(std::declval<T&>().begin()), typename Inner::iterator> ||
                        std::same_as<decltype(std::declval<T&>().begin()), typename Inner::const_iterator>;

/// The size of the largest of these whose iterators `T` hands out, or 0.
template <class T, class... Inner> constexpr std::size_t size_of_iterated() {
    std::size_t most = 0;
    ((most = iterates_like<T, Inner> && sizeof(Inner) > most ? sizeof(Inner) : most), ...);
    return most;
}

/// The size of the standard container that `T` wraps or derives from, or 0 if its iterators show none.
template <class T> constexpr std::size_t size_of_inner_container() {
    using item = std::remove_cv_t<typename T::value_type>;
    if constexpr (map_like<T>) {
        using key = typename T::key_type;
        using mapped = typename T::mapped_type;
        using hashed = std::conditional_t<std::is_default_constructible_v<std::hash<key>>,
                                          std::unordered_map<key, mapped>, std::map<key, mapped>>;
        return size_of_iterated<T, std::map<key, mapped>, hashed, std::vector<item>>();
    } else {
        using hashed = std::conditional_t<std::is_default_constructible_v<std::hash<item>>, std::unordered_set<item>,
                                          std::set<item>>;
        return size_of_iterated<T, std::vector<item>, std::deque<item>, std::list<item>, std::set<item>, hashed,
                                std::string>();
    }
}

/// What a container may add to the one inside it without holding data: a vtable pointer, an allocator, a comparison.
template <class T> constexpr std::size_t size_of_machinery() {
    std::size_t size = std::is_polymorphic_v<T> ? sizeof(void*) : 0;
    if constexpr (requires { requires !std::is_empty_v<typename T::allocator_type>; }) {
        size += sizeof(typename T::allocator_type);
    }
    // A sorted list holds its comparison beside the list, where a tree holds an empty one for nothing.
    if constexpr (requires { typename T::key_compare; }) {
        constexpr bool is_list = requires(T& sorted) { sorted.begin() + 1; };
        if (is_list || !std::is_empty_v<typename T::key_compare>) size += sizeof(typename T::key_compare);
    }
    return (size + alignof(T) - 1) / alignof(T) * alignof(T);
}

struct to_container {
    template <container U> operator U() const&& { only_for_unevaluated_use(); }
};

/// Whether `T` is seen to have members besides its elements, and its description does not excuse them.
template <class T> constexpr bool has_more_than_elements() {
    if constexpr (!container<T> || standard_container<T> || described_by_elements<T>) {
        return false;
    } else if constexpr (size_of_inner_container<T>() != 0) {
        return sizeof(T) > size_of_inner_container<T>() + size_of_machinery<T>();
    } else if constexpr (std::is_aggregate_v<T>) {
        // Two members that are no containers are an array and how much of it is in use.
        return takes_braces<T, 3> ||
               (takes_braces<T, 2> && (takes_at<T, to_container, 0> || takes_at<T, to_container, 1>));
    } else {
        return false;
    }
}

}  // namespace keepsake::detail
