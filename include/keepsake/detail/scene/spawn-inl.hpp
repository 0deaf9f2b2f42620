#pragma once

#include <keepsake/detail/scene/staged.hpp>
#include <keepsake/scene/spawn.hpp>

namespace keepsake {

KEEPSAKE_ONCE spawn_request::spawn_request(const detail::saved_object& object, detail::staged_scene& staged)
    : id(object.id), prefab(object.prefab), object_(&object), staged_(&staged) {}

KEEPSAKE_ONCE const void* spawn_request::parsed(std::string_view key, detail::type_id type) const {
    for (const detail::saved_component& part : staged_->components_of(*object_)) {
        if (part.parsed != nullptr && part.kind->type->id == type && part.key() == key) return part.parsed;
    }
    return nullptr;
}

}  // namespace keepsake
