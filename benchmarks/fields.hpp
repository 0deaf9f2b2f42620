#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/pfr.hpp>

namespace bench {

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;

template <std::size_t I, class T> inline constexpr std::string_view field_name = boost::pfr::get_name<I, T>();

/// Calls `visit(name, member)` for each member of an aggregate.
template <class T, class Visit> void for_each_field(T& object, Visit visit) {
    using type = std::remove_const_t<T>;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        (visit(field_name<I, type>, boost::pfr::get<I>(object)), ...);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<type>>{});
}

}  // namespace bench
