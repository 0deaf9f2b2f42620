#pragma once

/// `std::forward_list` and `std::valarray`, each as a list.

#include <algorithm>
#include <forward_list>
#include <iterator>
#include <type_traits>
#include <valarray>
#include <vector>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {

template <class T, class Allocator> struct describe<std::forward_list<T, Allocator>> : detail::built_in {
    static_assert(std::is_copy_constructible_v<T>,
                  "keepsake: a forward_list is saved through a copy of its elements; use std::list or std::vector");
    using list = std::forward_list<T, Allocator>;
    static constexpr adapter value{[](const list& items) { return std::vector<T>(items.begin(), items.end()); },
                                   [](const std::vector<T>& items) { return list(items.begin(), items.end()); }};
};

template <class T> struct describe<std::valarray<T>> : detail::built_in {
    static constexpr adapter value{
        [](const std::valarray<T>& items) { return std::vector<T>(std::begin(items), std::end(items)); },
        [](const std::vector<T>& items) {
            std::valarray<T> out(items.size());
            std::copy(items.begin(), items.end(), std::begin(out));
            return out;
        }};
};

}  // namespace keepsake
