#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/scene/registry.hpp>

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
        captured.components.push_back(keep_component(component_key(*part.kind, part.ordinal), part.kind->module, json));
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
