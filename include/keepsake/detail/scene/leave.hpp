#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include <keepsake/detail/scene/registry.hpp>

namespace keepsake::detail {

/// Data that is kept for a spawned object, such as a mod's, would bring it back.
inline void leave_scene(const std::shared_ptr<scene_object>& object) {
    if (!object || object->registry == nullptr) return;
    if (object->spawned()) object->registry->kept.erase(object->id);
    object->registry->unregister(*object);
}

KEEPSAKE_COLD inline error not_registered() {
    return {.code = errc::invalid_state, .detail = "the object is not registered"};
}

/// Puts what a save would hold of a live object among the kept data.
inline result<void> keep_state(scene_registry& registry, const scene_object& object, const write_options& options) {
    const calling_game scope(registry);
    kept_object captured;
    result<void> status;
    std::string json;
    for (std::size_t i = 0; i < object.components.size() && object.registry != nullptr; ++i) {
        const live_component part = object.components[i];
        std::string key = component_key(*part.kind, part.ordinal);
        writer w(json, options);
        result<void> written = w.finish(part.target.access->write(w, w.start(), part.target.address, data_depth));
        written.annotate([&](diagnostic& note) { note.path.insert(0, saveable_path(object.id, key) + "/data"); });
        if (!written) return written;
        status.warn(written.warnings());
        captured.components.push_back(keep_component(std::move(key), part.kind->module, json));
    }
    if (object.registry == nullptr) return status;
    if (const auto before = registry.kept.find(object.id); before != registry.kept.end()) {
        for (const kept_component& older : before->second.components) {
            if (!captured.has(older.key)) {
                captured.components.push_back(older);
            } else {
                status.warn({.code = errc::unclaimed_data,
                             .detail = concat({"it", never_claimed}),
                             .path = saveable_path(object.id, older.key)});
            }
        }
    }
    captured.prefab = object.options.prefab;
    registry.kept.insert_or_assign(object.id, std::move(captured));
    return status;
}

}  // namespace keepsake::detail
