#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/scene/component.hpp>

namespace keepsake {

namespace detail {
struct scene_object;
}
class scene;

/// Keeps an object in a scene's saves for as long as it lives. It may outlive the scene.
class [[nodiscard]] saveable {
public:
    saveable() = default;
    saveable(saveable&& other) noexcept { take(other, false); }
    saveable& operator=(saveable&& other) noexcept;
    ~saveable() { unregister(); }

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

    explicit saveable(std::shared_ptr<detail::scene_object> object) : object_(std::move(object)) {}

    void follow(const detail::owner_address& owner);
    void take(saveable& other, bool is_assignment) noexcept;
    /// Notes that this is where `add` returns the handle.
    void mark_as_new() noexcept;

    std::shared_ptr<detail::scene_object> object_;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/scene/leave.hpp>

namespace keepsake {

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

KEEPSAKE_ONCE void saveable::mark_as_new() noexcept { object_->made_at = reinterpret_cast<std::uintptr_t>(this); }

KEEPSAKE_ONCE void saveable::take(saveable& other, bool is_assignment) noexcept {
    object_ = std::move(other.object_);
    if (!*this) return;
    const detail::owner_address& owner = object_->options.owner;
    if (owner.address == nullptr) {
        object_->registry->note_move({object_.get(), reinterpret_cast<std::uintptr_t>(&other),
                                      reinterpret_cast<std::uintptr_t>(this), is_assignment});
    } else if (owner.contains(this) || owner.contains(&other)) {
        object_->registry->set_moved(*object_, !owner.contains(this));
    }
}

}  // namespace keepsake
#endif
