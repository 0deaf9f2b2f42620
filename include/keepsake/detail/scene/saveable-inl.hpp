#pragma once

#include <algorithm>
#include <cstddef>

#include <keepsake/detail/scene/leave.hpp>
#include <keepsake/scene/saveable.hpp>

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
