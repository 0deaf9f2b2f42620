#pragma once

/// `std::queue`, `stack` and `priority_queue`, each as the container inside it. They are known by what they can do, so
/// this includes none of their headers.

#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/record_members.hpp>
#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_record.hpp>

namespace keepsake {
namespace detail {

/// The standard gives the members of its container adaptors these protected names.
template <class T> struct inside : T {
    static constexpr auto items() {
        if constexpr (requires { &inside::c; }) return &inside::c;
    }
    static constexpr auto comparator() {
        if constexpr (requires { &inside::comp; }) return &inside::comp;
    }
};

/// A member pointer names the class that declares the member, so this leaves out a derived class, which may hold more.
template <class T>
concept container_adaptor = requires(T& adaptor) {
    typename T::container_type;
    adaptor.pop();
} && !std::is_final_v<T> && std::same_as<decltype(inside<T>::items()), typename T::container_type T::*>;

template <class T>
concept heap_adaptor =
    container_adaptor<T> && std::same_as<decltype(inside<T>::comparator()), typename T::value_compare T::*>;

template <class T> struct queue_adapter {
    using container = typename T::container_type;

    static const container& save(const T& queue) { return queue.*inside<T>::items(); }

    static T load(container from) {
        T queue;
        container& items = queue.*inside<T>::items();
        items = std::move(from);
        if constexpr (heap_adaptor<T>) {
            // Making a heap anew may swap equal elements, so only a list that is none gets that.
            const auto& order = queue.*inside<T>::comparator();
            if (!std::is_heap(items.begin(), items.end(), order)) std::make_heap(items.begin(), items.end(), order);
        }
        return queue;
    }
};

/// Whether a comparator is data of its own, and no function or link to other objects.
template <class T> constexpr bool is_saved_comparator() {
    if constexpr (described<T> || !std::is_aggregate_v<T>) {
        return described<T>;
    } else if constexpr (initializer_count<T> == uncountable) {
        return false;
    } else {
        return []<class Indices, class... Members>(const tied_members<Indices, Members...>* /*members*/) {
            return !(std::is_pointer_v<Members> || ...);
        }(static_cast<const tied_type<members_of<T>, T>*>(nullptr));
    }
}

template <class T> constexpr auto describe_queue() {
    if constexpr (requires { requires heap_adaptor<T> && !std::is_empty_v<typename T::value_compare>; }) {
        // A record is read in place, so a comparator that is not saved stays. It is not called, as what it looks at
        // may not be loaded yet.
        constexpr auto comparator = field<inside<T>::comparator()>.name("comparator");
        return members(field<inside<T>::items()>.name("items"),
                       is_saved_comparator<typename T::value_compare>() ? comparator : comparator.skip());
    } else {
        return queue_adapter<T>{};
    }
}

}  // namespace detail

template <detail::container_adaptor T> struct describe<T> : detail::built_in {
    static constexpr auto value = detail::describe_queue<T>();
};

}  // namespace keepsake
