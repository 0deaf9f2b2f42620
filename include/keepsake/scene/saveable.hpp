#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/handle_allocator.hpp>
#include <keepsake/scene/component.hpp>

namespace keepsake {

namespace detail {
struct scene_object;
}
class scene;

/// Keeps an object in a scene's saves for as long as it lives. It may outlive the scene.
/// With no `object_options.owner`, it stays where the `add` statement put it, or goes to a `std::vector<saveable>`.
/// After any other move, saves and loads fail, as its components may have moved with it.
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
#include <keepsake/detail/scene/leave.hpp>

namespace keepsake {

KEEPSAKE_ONCE saveable::~saveable() {
    unregister();
    const auto given = given_.lock();
    if (given && given->freedom == detail::handle_freedom::until_statement_ends)
        given->freedom = detail::handle_freedom::none;
}

KEEPSAKE_ONCE saveable& saveable::operator=(saveable&& other) noexcept {
    if (this == &other) return *this;
    const std::shared_ptr<detail::scene_object> replaced = std::move(object_);
    take(other, true);
    detail::leave_scene(replaced);
    return *this;
}

KEEPSAKE_ONCE saveable::operator bool() const noexcept { return object_ && object_->registry != nullptr; }
KEEPSAKE_ONCE std::string_view saveable::id() const noexcept { return object_ ? object_->id : std::string_view(); }

KEEPSAKE_ONCE result<void> saveable::attach(const component& part) {
    return detail::or_out_of_memory([&]() -> result<void> {
        if (!*this) return detail::not_registered();
        return object_->registry->attach(*object_, part);
    });
}

KEEPSAKE_ONCE void saveable::unregister() { detail::leave_scene(std::exchange(object_, nullptr)); }

KEEPSAKE_ONCE void saveable::destroy() {
    if (*this && object_->registry->restoring != restore_phase::before_scene) {
        detail::scene_registry& registry = *object_->registry;
        detail::id_set mark;
        if (!object_->spawned()) mark.insert(object_->id);
        if (registry.restoring) registry.destroyed_meanwhile.insert(object_->id);
        registry.destroyed.merge(mark);
        registry.kept.erase(object_->id);
    }
    unregister();
}

KEEPSAKE_ONCE result<void> saveable::unload(const write_options& options) {
    return detail::or_out_of_memory([&]() -> result<void> {
        if (!*this) return detail::not_registered();
        if (object_->moved) return detail::scene_registry::moved_error(*object_);
        const std::shared_ptr<detail::scene_object> object = object_;
        detail::scene_registry& registry = *object->registry;
        const bool marked = !object->spawned() && registry.destroyed.contains(object->id);
        result<void> status =
            registry.kept_is_pending || marked ? result<void>() : detail::keep_state(registry, *object, options);
        if (status && object->registry != nullptr) registry.unregister(*object);
        return status;
    });
}

KEEPSAKE_ONCE void saveable::follow(const detail::owner_address& owner) {
    if (!*this) return;
    detail::owner_address& before = object_->options.owner;
    if (before.type != owner.type) detail::abort_with("rebind() needs the type of object_options.owner");
    const auto is_left_behind = [&](const detail::live_component& part) {
        return part.target.functions && part.place() - reinterpret_cast<std::uintptr_t>(before.address) < before.size;
    };
    if (before.address != owner.address && std::ranges::any_of(object_->components, is_left_behind)) {
        return object_->registry->set_moved(*object_, true);
    }
    for (detail::live_component& part : object_->components) {
        void*& address = part.target.address;
        if (part.target.functions || !before.contains(address)) continue;
        address = static_cast<std::byte*>(owner.address) + before.offset_of(address);
    }
    before = owner;
    object_->registry->set_moved(*object_, false);
}

KEEPSAKE_ONCE void saveable::note_move_without_owner(saveable& from, bool is_assignment) noexcept {
    using detail::handle_freedom;
    detail::scene_object& object = *object_;
    if (from.place_ == place::named_result || from.place_ == place::temporary_result) {
        // Any earlier move was that of the result.
        object.registry->set_moved(object, false);
    } else if (object.freedom == handle_freedom::none && place_ != place::element && !object.components.empty()) {
        object.registry->set_moved(object, true);
    }

    if (place_ == place::element) {
        object.freedom = handle_freedom::until_assigned;
    } else if (is_assignment) {
        object.freedom = handle_freedom::none;
    } else if (from.place_ == place::temporary_result) {
        object.freedom = handle_freedom::until_statement_ends;
        from.given_ = object_;
    }
}

KEEPSAKE_ONCE void saveable::take(saveable& other, bool is_assignment) noexcept {
    object_ = std::move(other.object_);
    if (!*this) return;
    const detail::owner_address& owner = object_->options.owner;
    if (owner.address == nullptr) {
        note_move_without_owner(other, is_assignment);
    } else if (owner.contains(this) || owner.contains(&other)) {
        object_->registry->set_moved(*object_, !owner.contains(this));
    }
}

}  // namespace keepsake
#endif
