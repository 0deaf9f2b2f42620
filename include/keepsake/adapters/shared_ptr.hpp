#pragma once

/// Opt-in, because sharing is lost: two pointers to one object load as two objects.

#include <memory>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/standard_types.hpp>

namespace keepsake::detail {

template <class T>
    requires(!std::is_array_v<T>)
struct optional_traits<std::shared_ptr<T>> {
    using element = std::remove_const_t<T>;

    /// Always a new object, as others may be looking at the old one.
    static element& fill(std::shared_ptr<T>& holder) {
        const auto fresh =
            emplace_blank<element>([](auto&&... from) { return std::make_shared<element>(std::move(from)...); });
        holder = fresh;
        return *fresh;
    }
};

}  // namespace keepsake::detail
