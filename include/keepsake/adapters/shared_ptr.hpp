#pragma once

/// Opt-in, because sharing is lost: two pointers to one object load as two objects. A type with `.identity()` keeps
/// its sharing, and needs no such header.

#include <memory>
#include <type_traits>

#include <keepsake/detail/reflect/standard_types.hpp>

namespace keepsake::detail {

template <class T>
    requires(!std::is_array_v<T> && !has_identity<T>)
struct optional_traits<std::shared_ptr<T>> : shared_traits<T> {};

}  // namespace keepsake::detail
