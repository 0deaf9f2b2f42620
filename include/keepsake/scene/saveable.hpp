#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/scene/component.hpp>

namespace keepsake {
namespace detail {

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

struct scene_object;

}  // namespace detail

class scene;

/// Keeps an object in a scene's saves for as long as it lives. It may outlive the scene.
/// With no `object_options.owner`, it stays where the `add` statement put it, or goes to a `std::vector<saveable>`.
/// After any other move, saves and loads fail, as its components may have moved with it.
///
/// To pass a handle around while its components stay put, give their object as `owner`, or pass the `result` of `add`.
/// A handle that is kept apart from its components cannot see them move or end. So keep those in a `std::map` or behind
/// a `unique_ptr`, and drop the handle first.
class [[nodiscard]] saveable {
public:
    saveable() = default;
    saveable(saveable&& other) noexcept { take(other, false); }
    saveable& operator=(saveable&& other) noexcept;
    ~saveable();

    /// For `std::vector<saveable>`.
    explicit saveable(detail::as_element /*tag*/) noexcept : place_(place::element) {}
    saveable(detail::as_element tag, saveable&& other) noexcept : saveable(tag) { take(other, false); }

    /// True while the object is registered.
    explicit operator bool() const noexcept;

    /// Empty for a handle that holds nothing.
    [[nodiscard]] std::string_view id() const noexcept;

    /// Adds a component after the others.
    result<void> attach(const component& part);

    /// Leaves the object out of later saves, as the destructor does.
    void unregister();

    /// Unregisters an object that is gone for good. Saves remember that of a placed one, so that it stays gone.
    /// If it throws `std::bad_alloc`, nothing has changed.
    void destroy();

    /// Unregisters an object whose level is being unloaded. Its state stays in later saves, until `scene::claim` gives
    /// it back. After a failure it is still registered. During a load, the loaded save's state is what stays.
    result<void> unload(const write_options& options = {});

    /// Follows an owner that has moved, with the components that are members of it. Until then, an object whose handle
    /// has moved out of its owner makes saves and loads fail. They go on failing if a capture function refers to the
    /// old owner.
    template <class Owner>
        requires std::is_class_v<Owner>
    void rebind(Owner& owner) {
        follow(std::addressof(owner));
    }

private:
    friend scene;

    /// What is known of where this handle lies. A move does not pass it on.
    enum class place : std::uint8_t { unknown, element, named_result, temporary_result };

    explicit saveable(std::shared_ptr<detail::scene_object> object)
        : object_(std::move(object)), place_(place::named_result) {}

    friend void on_unwrap(saveable& handle, detail::unwrapping how) noexcept {
        handle.place_ = how.is_temporary ? place::temporary_result : place::named_result;
    }

    void follow(const detail::owner_address& owner);
    void take(saveable& other, bool is_assignment) noexcept;
    void note_move_without_owner(saveable& from, bool is_assignment) noexcept;

    std::shared_ptr<detail::scene_object> object_;
    /// In a temporary result, the object that was taken from it. The result ends with its statement.
    std::weak_ptr<detail::scene_object> given_;
    place place_ = place::unknown;
};

}  // namespace keepsake

/// A vector of handles and a vector of objects that hold handles make the same moves. Only the allocator can tell a
/// handle which of the two it is in.
template <>
class std::vector<keepsake::saveable>  // NOLINT(cert-dcl58-cpp): it is for a type of this library.
    : public std::vector<keepsake::saveable, keepsake::detail::handle_allocator<keepsake::saveable>> {
public:
    using std::vector<keepsake::saveable, keepsake::detail::handle_allocator<keepsake::saveable>>::vector;
};

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/scene/saveable-inl.hpp>
#endif
