#pragma once

#include <concepts>
#include <cstddef>
#include <deque>
#include <iterator>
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

template <class T> using iterator_of = decltype(std::declval<T&>().begin());

template <template <class...> class Template, class... Arguments>
Template<Arguments...>* to_instance(Template<Arguments...>* derived);

/// The size of the `Template` that `T` publicly derives from, whatever its arguments, or 0.
template <class T, template <class...> class Template> constexpr std::size_t size_of_base() {
    if constexpr (requires(T* derived) { to_instance<Template>(derived); }) {
        return sizeof(*to_instance<Template>(std::declval<T*>()));
    } else {
        return 0;
    }
}

template <template <class...> class... Templates> struct template_list {
    template <class T> static constexpr bool has = (is_instance<T, Templates> || ...);
    template <class T> static constexpr std::size_t size_of_base_in = (size_of_base<T, Templates>() + ...);
};
using standard_containers =
    template_list<std::vector, std::deque, std::list, std::set, std::multiset, std::map, std::multimap,
                  std::unordered_set, std::unordered_multiset, std::unordered_map, std::unordered_multimap>;

template <class T>
concept standard_container = standard_containers::has<T>;

/// Some iterators name their container, with its allocator.
template <class Iterator> inline constexpr std::size_t size_of_named_container = 0;
template <template <class, class> class Iterator, class Pointer, standard_container Inner>
inline constexpr std::size_t size_of_named_container<Iterator<Pointer, Inner>> = sizeof(Inner);

/// The size of the standard container in `T`, where its very type shows, or 0.
template <class T> constexpr std::size_t size_of_known_container() {
    constexpr std::size_t base = standard_containers::size_of_base_in<T>;
    return base != 0 ? base : size_of_named_container<iterator_of<T>>;
}

template <class T, class Inner>
concept iterates_like = std::same_as<iterator_of<T>, typename Inner::iterator> ||
                        std::same_as<iterator_of<T>, typename Inner::const_iterator>;

/// A hash table's iterators may differ by whether its hash can throw.
template <bool NeverThrows> struct any_hash {
    template <class Key> std::size_t operator()(const Key& /*key*/) const noexcept(NeverThrows) { return 0; }
};

/// A list that hands out pointers, keeps its elements elsewhere, and shows no sign of managing their memory itself.
template <class T>
concept wraps_a_vector = std::contiguous_iterator<iterator_of<T>> && !std::is_aggregate_v<T> &&
                         !std::is_trivially_destructible_v<T> && !requires { typename T::allocator_type; } &&
                         !requires(T& list) { list.capacity(); } && !requires(T& list) { list.max_size(); };

/// The size of the largest of these whose iterators `T` hands out, or 0.
template <class T, class... Inner> constexpr std::size_t size_of_iterated() {
    std::size_t most = 0;
    ((most = iterates_like<T, Inner> && sizeof(Inner) > most ? sizeof(Inner) : most), ...);
    return most;
}

/// The size of the standard container that `T` wraps or derives from, or 0 if its iterators show none.
template <class T> constexpr std::size_t size_of_inner_container() {
    using item = std::remove_cv_t<typename T::value_type>;
    if constexpr (size_of_known_container<T>() != 0) {
        return size_of_known_container<T>();
    } else if constexpr (std::is_trivially_destructible_v<T>) {
        // It holds none, though Emscripten's libc++ gives an array the iterators of a vector.
        return 0;
    } else if constexpr (map_like<T>) {
        using key = typename T::key_type;
        using mapped = typename T::mapped_type;
        return size_of_iterated<T, std::map<key, mapped>, std::unordered_map<key, mapped, any_hash<true>>,
                                std::unordered_map<key, mapped, any_hash<false>>, std::vector<item>>();
    } else {
        constexpr std::size_t size = size_of_iterated<T, std::vector<item>, std::deque<item>, std::list<item>,
                                                      std::set<item>, std::unordered_set<item, any_hash<true>>,
                                                      std::unordered_set<item, any_hash<false>>, std::string>();
        return size == 0 && wraps_a_vector<T> ? sizeof(std::vector<item>) : size;
    }
}

template <class Part> struct to_exactly {
    template <std::same_as<Part> U> operator U() const&& { only_for_unevaluated_use(); }
};

/// The room that `T` may give to a `Part` beside its container. An aggregate shows whether it has one.
template <class T, class Part> constexpr std::size_t size_of_part() {
    if constexpr (std::is_aggregate_v<T>) {
        return takes_at<T, to_exactly<Part>, 0> || takes_at<T, to_exactly<Part>, 1> ? sizeof(Part) : 0;
    } else {
        return sizeof(Part);
    }
}

/// What a container may add to the one inside it without holding data: a vtable pointer, an allocator, a comparison.
template <class T> constexpr std::size_t size_of_machinery() {
    constexpr bool is_counted = size_of_known_container<T>() != 0;
    std::size_t size = std::is_polymorphic_v<T> ? sizeof(void*) : 0;
    if constexpr (!is_counted && requires { requires !std::is_empty_v<typename T::allocator_type>; }) {
        size += sizeof(typename T::allocator_type);
    }
    if constexpr (!is_counted && requires { requires !std::is_empty_v<typename T::hasher>; }) {
        size += sizeof(typename T::hasher);
    }
    // A sorted list holds its comparison beside the list, where a tree holds an empty one for nothing.
    if constexpr (requires { typename T::key_compare; }) {
        using compare = typename T::key_compare;
        if constexpr (requires(T& sorted) { sorted.begin() + 1; }) {
            size += size_of_part<T, compare>();
        } else if constexpr (!is_counted && !std::is_empty_v<compare>) {
            size += sizeof(compare);
        }
    }
    return (size + alignof(T) - 1) / alignof(T) * alignof(T);
}

/// A general-purpose container of another library, whose other members serve its elements, as a hash table's buckets
/// do.
template <class T>
concept manages_its_memory =
    standard_containers::size_of_base_in<T> == 0 && !std::is_aggregate_v<T> && requires(const T& items) {
        { items.get_allocator() } -> std::convertible_to<typename T::allocator_type>;
    };

/// A list that has room for a fixed number of elements within itself.
template <class T>
concept inline_list = std::contiguous_iterator<iterator_of<T>> && !std::is_aggregate_v<T> &&
                      requires { requires T::max_size() <= sizeof(T) / sizeof(typename T::value_type); };

/// The most that such a list needs: its elements and their count.
template <class T> constexpr std::size_t size_of_inline_list() {
    const auto padded = [](std::size_t size) { return (size + alignof(T) - 1) / alignof(T) * alignof(T); };
    return padded(T::max_size() * sizeof(typename T::value_type)) + padded(sizeof(std::size_t));
}

/// A list that has its first elements within itself, and the rest elsewhere, such as a `small_vector<T, 4>`.
template <class T> inline constexpr bool is_small_list = false;
template <template <class, std::size_t, class...> class List, class T, std::size_t N, class... Rest>
inline constexpr bool is_small_list<List<T, N, Rest...>> = list_like<List<T, N, Rest...>>;

/// A set or a map whose elements keep their addresses when they come out of a node. Abseil's flat and B-tree containers
/// have nodes too, but each of those holds its element by value, and so is larger than it and aligned like it.
template <class T, class Node = typename T::node_type, class Element = typename T::value_type>
inline constexpr bool has_true_nodes =
    standard_containers::size_of_base_in<T> != 0 ||
    sizeof(Node) <= sizeof(Element) ||  // NOLINT(bugprone-sizeof-expression): it may well be a pointer.
    (alignof(Node) > alignof(Element) && std::is_empty_v<typename T::allocator_type>);

struct to_container {
    template <container U> operator U() const&& { only_for_unevaluated_use(); }
};

/// Whether `T` is seen to have members besides its elements, and its description does not excuse them.
template <class T> constexpr bool has_more_than_elements() {
    if constexpr (!container<T> || standard_container<T> || described_by_elements<T>) {
        return false;
    } else if constexpr (manages_its_memory<T>) {
        return false;
    } else if constexpr (inline_list<T>) {
        return sizeof(T) > size_of_inline_list<T>() + size_of_machinery<T>();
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

/// Only writing calls this, so that a migration can still read what older builds saved of such a type.
template <class T> constexpr auto check_only_elements() {
    static_assert(!has_more_than_elements<T>(),
                  "keepsake: this type has a container's functions, so its other members would be lost; give "
                  "describe<T> record() or members(...) to save them, or elements_only if they need no saving");
}

}  // namespace keepsake::detail
