#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

// The only header that uses boost::pfr::detail: PFR's binder and its names, driven by our own count of the members.

namespace keepsake::detail {

/// References to the `Count` members of an aggregate.
template <std::size_t Count, class T> constexpr auto tie_aggregate(T& object) {
    return boost::pfr::detail::tie_as_tuple(object, boost::pfr::detail::size_t_<Count>{});
}

/// The same kind of tuple, from a list.
template <class... Members> constexpr auto tie_listed(Members&... members) {
    return boost::pfr::detail::make_tuple_of_references(members...);
}

template <std::size_t I, class Tied> constexpr auto& tied_member(const Tied& tied) {
    return boost::pfr::detail::sequence_tuple::get<I>(tied);
}

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

template <class T, std::size_t Count, std::size_t I>
inline constexpr auto member_name_storage =
    boost::pfr::detail::name_of_field<T, boost::pfr::detail::make_clang_wrapper(std::addressof(detail::tied_member<I>(
                                             detail::tie_aggregate<Count>(boost::pfr::detail::fake_object<T>()))))>();

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class T, std::size_t Count, std::size_t I> constexpr std::string_view aggregate_member_name() {
    return {member_name_storage<T, Count, I>.data(), member_name_storage<T, Count, I>.size() - 1};
}

}  // namespace keepsake::detail
