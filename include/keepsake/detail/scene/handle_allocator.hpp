#pragma once

#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace keepsake::detail {

/// Selects the constructor of a handle that is an element of a vector, and so is no member of a game's object.
struct as_element {};

/// Tells the handles of a `std::vector<saveable>` that they are its elements.
template <class T> struct handle_allocator : std::allocator<T> {
    handle_allocator() = default;
    template <class U> handle_allocator(const std::allocator<U>& /*other*/) noexcept {}

    template <class Handle, class... Arguments>
        requires std::is_constructible_v<Handle, as_element, Arguments...>
    void construct(Handle* place, Arguments&&... arguments) noexcept(
        std::is_nothrow_constructible_v<Handle, as_element, Arguments...>) {
        ::new (static_cast<void*>(place)) Handle(as_element{}, std::forward<Arguments>(arguments)...);
    }
};

}  // namespace keepsake::detail
