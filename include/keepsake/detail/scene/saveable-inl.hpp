#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/scene/registry.hpp>
#include <keepsake/scene/saveable.hpp>

namespace keepsake::detail {

/// Unregisters an object. A spawned one also loses its kept data, such as a mod's, which would bring it back.
inline void leave_scene(const std::shared_ptr<scene_object>& object) {
    if (!object || object->registry == nullptr) return;
    if (object->spawned()) object->registry->kept.erase(object->id);
    object->registry->unregister(*object);
}

KEEPSAKE_COLD inline error not_registered() {
    return {.code = errc::invalid_state, .detail = "the object is not registered"};
}

/// Writes one component as a text of its own.
inline result<void> write_alone(std::string& json, const scene_object& object, const live_component& part,
                                sharing_table& sharing, const write_options& options) {
    writer w(json, options);
    w.sharing = &sharing;
    sharing.begin_component(object, part);
    result<void> written = w.finish(part.target.access->write(w, w.start(), part.target.address, data_depth));
    written.annotate([&](diagnostic& note) {
        note.path.insert(0, saveable_path(object.id, component_key(*part.kind, part.ordinal)) + "/data");
    });
    return written;
}

/// Puts what a save would hold of a live object among the kept data.
inline result<void> keep_state(scene_registry& registry, const scene_object& object, const write_options& options) {
    const calling_game scope(registry);
    sharing_table sharing(registry.unloaded);
    kept_object captured;
    result<void> status;
    std::string json;
    for (std::size_t i = 0; i < object.components.size() && object.registry != nullptr; ++i) {
        const live_component part = object.components[i];
        result<void> written = write_alone(json, object, part, sharing, options);
        if (!written) return written;
        status.warn(written.warnings());
        captured.components.emplace_back(component_key(*part.kind, part.ordinal), part.kind->module, json);
    }
    if (object.registry == nullptr) return status;
    if (const auto before = registry.kept.find(object.id); before != registry.kept.end()) {
        for (const kept_component& older : before->second.components) {
            if (captured.has(older.key)) return never_claimed(object.id, has_kept_data);
            captured.components.push_back(older);
        }
    }
    captured.prefab = object.options.prefab;
    captured.shares = sharing.remember(registry.unloaded, object.id);
    registry.kept.insert_or_assign(object.id, std::move(captured));
    return status;
}

/// Fails if a live component holds an object that is also in an unloaded one, which a claim would give a copy.
inline result<void> check_unloaded_shares(scene_registry& registry, const read_options& given) {
    std::erase_if(registry.unloaded, [](const auto& share) { return !share.second.still_counts(); });
    if (registry.unloaded.empty()) return {};
    const calling_game scope(registry);
    const write_options options{.context = given.context, .limits = given.limits};
    std::string json;
    for (std::size_t at = 0; at < registry.order.size(); ++at) {
        const scene_object& object = *registry.order[at];
        for (std::size_t i = 0; i < object.components.size() && object.registry != nullptr; ++i) {
            const live_component part = object.components[i];
            if (!part.kind->type->has_pointers) continue;
            sharing_table sharing(registry.unloaded);
            result<void> written = write_alone(json, object, part, sharing, options);
            if (sharing.has_refused() || lacks_memory(written)) return written;
        }
    }
    return {};
}

}  // namespace keepsake::detail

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
