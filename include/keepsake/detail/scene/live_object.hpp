#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/kept_data.hpp>
#include <keepsake/scene/object.hpp>

namespace keepsake::detail {

/// What a component's name stands for.
struct component_kind {
    std::string name;
    std::string module;
    restore_phase phase;
    const data_type* type;
    std::size_t index;
    /// `"Name":{"module":"core","data":`, which is written and predicted in one piece.
    std::string opening;
    /// Made on first use.
    mutable std::shared_ptr<const data_schema> own_schema{};

    [[nodiscard]] const data_schema& schema() const {
        if (!own_schema) own_schema = std::make_shared<data_schema>(bin::make_header(*type->facts));
        return *own_schema;
    }

    /// Whether it has generated code that takes data of that schema, which is null for JSON.
    [[nodiscard]] bool has_code_for(const data_schema* stored) const {
        return stored != nullptr && type->code != nullptr && stored->header() == schema().header();
    }
};

struct live_component {
    const component_kind* kind;
    /// How many of its kind come before it on its object.
    std::uint32_t ordinal;
    component_target target;

    /// Where in the game the data is. 0 for functions that do not show it.
    [[nodiscard]] std::uintptr_t place() const {
        return target.functions ? target.access->captured(target.address)
                                : reinterpret_cast<std::uintptr_t>(target.address);
    }
};

/// Why a handle can move without its components: it is on its way from `add`, or comes from a vector of handles.
enum class handle_freedom : std::uint8_t { none, until_statement_ends, until_assigned };

struct scene_object {
    /// Null once it is unregistered.
    scene_registry* registry;
    std::string id;
    std::vector<live_component> components;
    /// What holds its components was moved from, or may have been, so their addresses are stale.
    bool moved;
    object_options options;
    handle_freedom freedom = handle_freedom::none;
    /// Links the objects that a sweep is about to release.
    std::shared_ptr<scene_object> next_dead{};

    [[nodiscard]] bool spawned() const { return !options.prefab.empty(); }
};

/// How many objects a body has around a component's data.
inline constexpr std::size_t data_depth = 4;

inline std::string component_key(const component_kind& kind, std::uint32_t ordinal) {
    return ordinal == 0 ? kind.name : kind.name + '#' + std::to_string(ordinal);
}

/// The JSON Pointer of an object or, with a key, of one of its components.
KEEPSAKE_COLD inline std::string saveable_path(std::string_view id, std::string_view key = {}) {
    std::string path = "/saveables";
    append_pointer_key(path, id);
    if (!key.empty()) append_pointer_key(path, key);
    return path;
}

}  // namespace keepsake::detail
