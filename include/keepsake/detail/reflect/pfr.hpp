#pragma once

#include <cstddef>
#include <type_traits>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <boost/pfr/core.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/bindings.hpp>

// The only header that uses boost::pfr::detail: PFR's binder, driven by our own count of the members.

namespace keepsake::detail {

/// A tuple of references, or void if this PFR has no binding for so many: before Boost 1.87 it stops at 100.
template <std::size_t Count, class T> KEEPSAKE_INLINE constexpr auto bind_with_pfr([[maybe_unused]] T& object) {
#if defined(BOOST_PFR_USE_CPP26) && BOOST_PFR_USE_CPP26
    // The compiler can bind a pack, so PFR takes no count.
    return boost::pfr::detail::tie_as_tuple(object);
#else
    using count = boost::pfr::detail::size_t_<Count>;
    if constexpr (!std::is_void_v<decltype(boost::pfr::detail::tie_as_tuple(object, count{}))>) {
        return boost::pfr::detail::tie_as_tuple(object, count{});
    }
#endif
}

/// The members of an aggregate, one for each `I`. Void if there are too many.
template <std::size_t... I, class T> KEEPSAKE_INLINE constexpr auto tie_with_pfr([[maybe_unused]] T& object) {
    if constexpr (!std::is_void_v<decltype(detail::bind_with_pfr<sizeof...(I)>(object))>) {
        const auto members = detail::bind_with_pfr<sizeof...(I)>(object);
        return detail::tie_addresses(__builtin_addressof(boost::pfr::detail::sequence_tuple::get<I>(members))...);
    }
}

}  // namespace keepsake::detail
