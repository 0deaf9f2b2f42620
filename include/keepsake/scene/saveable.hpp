#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/scene/registry.hpp>

namespace keepsake {

class scene;

/// Keeps an object in a scene's saves for as long as it lives. It may outlive the scene.
class [[nodiscard]] saveable {
public:
    saveable() = default;
    saveable(saveable&& other) noexcept { take(other); }
    saveable& operator=(saveable&& other) noexcept {
        if (this == &other) return *this;
        const std::shared_ptr<detail::scene_object> replaced = std::move(object_);
        take(other);
        leave(replaced);
        return *this;
    }
    ~saveable() { unregister(); }

    /// True while the object is registered.
    explicit operator bool() const noexcept { return object_ && object_->registry != nullptr; }

    /// Empty for a handle that holds nothing.
    [[nodiscard]] std::string_view id() const noexcept { return object_ ? object_->id : std::string_view(); }

    /// Adds a component after the others.
    result<void> attach(const component& part) {
        return detail::or_out_of_memory([&]() -> result<void> {
            if (!*this) return not_registered();
            return object_->registry->attach(*object_, part);
        });
    }

    /// Leaves the object out of later saves, as the destructor does.
    void unregister() { leave(std::exchange(object_, nullptr)); }

    /// Unregisters an object that is gone for good. Saves remember that of a placed one, so that it stays gone.
    /// If it throws `std::bad_alloc`, nothing has changed.
    void destroy() {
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

    /// Unregisters an object whose level is being unloaded. Its state stays in later saves, until `scene::claim` gives
    /// it back. After a failure it is still registered. During a load, the loaded save's state is what stays.
    result<void> unload(const write_options& options = {}) {
        return detail::or_out_of_memory([&]() -> result<void> {
            if (!*this) return not_registered();
            if (object_->moved) return detail::scene_registry::moved_error(*object_);
            const std::shared_ptr<detail::scene_object> object = object_;
            detail::scene_registry& registry = *object->registry;
            const bool marked = !object->spawned() && registry.destroyed.contains(object->id);
            result<void> status =
                registry.kept_is_pending || marked ? result<void>() : keep(registry, *object, options);
            if (status && object->registry != nullptr) registry.unregister(*object);
            return status;
        });
    }

    /// Follows an owner that has moved, with the components that are members of it. Until then, an object whose handle
    /// has moved out of its owner makes saves and loads fail.
    template <class Owner>
        requires std::is_class_v<Owner>
    void rebind(Owner& owner) {
        if (!*this) return;
        detail::owner_address& before = object_->options.owner;
        if (before.type != detail::type_id_of<Owner>())
            detail::abort_with("rebind() needs the type of object_options.owner");
        for (detail::live_component& part : object_->components) {
            void*& address = part.target.address;
            if (part.target.functions || !before.contains(address)) continue;
            address = reinterpret_cast<std::byte*>(std::addressof(owner)) + before.offset_of(address);
        }
        before = std::addressof(owner);
        object_->registry->set_moved(*object_, false);
    }

private:
    friend scene;

    explicit saveable(std::shared_ptr<detail::scene_object> object) : object_(std::move(object)) {}

    void take(saveable& other) noexcept {
        object_ = std::move(other.object_);
        if (!*this) return;
        const detail::owner_address& owner = object_->options.owner;
        if (owner.contains(this) || owner.contains(&other))
            object_->registry->set_moved(*object_, !owner.contains(this));
    }

    /// Data that is kept for a spawned object, such as a mod's, would bring it back.
    static void leave(const std::shared_ptr<detail::scene_object>& object) {
        if (!object || object->registry == nullptr) return;
        if (object->spawned()) object->registry->kept.erase(object->id);
        object->registry->unregister(*object);
    }

    KEEPSAKE_COLD static error not_registered() {
        return {.code = errc::invalid_state, .detail = "the object is not registered"};
    }

    static result<void> keep(detail::scene_registry& registry, const detail::scene_object& object,
                             const write_options& options) {
        const detail::calling_game scope(registry);
        std::vector<detail::kept_component> captured;
        result<void> status;
        std::string json;
        for (std::size_t i = 0; i < object.components.size() && object.registry != nullptr; ++i) {
            const detail::live_component part = object.components[i];
            std::string key = component_key(*part.kind, part.ordinal);
            detail::writer w(json, options);
            result<void> written =
                w.finish(part.target.access->write(w, w.start(), part.target.address, detail::data_depth));
            written.annotate(
                [&](diagnostic& note) { note.path.insert(0, detail::saveable_path(object.id, key) + "/data"); });
            if (!written) return written;
            status.warn(written.warnings());
            captured.push_back(detail::keep_component(std::move(key), part.kind->module, json));
        }
        if (object.registry == nullptr) return status;
        if (const auto before = registry.kept.find(object.id); before != registry.kept.end()) {
            const auto count = static_cast<std::ptrdiff_t>(captured.size());
            for (const detail::kept_component& older : before->second.components) {
                const auto same = [&](const detail::kept_component& fresh) { return fresh.key == older.key; };
                if (std::none_of(captured.begin(), captured.begin() + count, same)) {
                    captured.push_back(older);
                } else {
                    status.warn({.code = errc::unclaimed_data,
                                 .detail = detail::concat({"it", detail::never_claimed}),
                                 .path = detail::saveable_path(object.id, older.key)});
                }
            }
        }
        registry.kept.insert_or_assign(object.id, detail::kept_object{object.options.prefab, std::move(captured)});
        return status;
    }

    std::shared_ptr<detail::scene_object> object_;
};

}  // namespace keepsake
