#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/json/writer/indent.hpp>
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

/// What a read must allow for kept data to fit its type. The data is never rewritten to fit, so this is saved with it.
/// `unchecked` data was read leniently while its type was not known.
enum class allowance : std::uint8_t { none, unchecked, lenient, salvage };
inline constexpr std::array<std::string_view, 4> allowance_names{"", "unchecked", "lenient", "salvage"};

/// Data that no live object has taken, as compact JSON.
struct kept_component {
    std::string key;
    std::string module;
    std::string json;
    std::size_t nesting;
    allowance needs = allowance::none;
};

/// `json` is one valid value. Every token is kept as it is spelled.
inline kept_component keep_component(std::string key, std::string_view module, std::string_view json) {
    kept_component kept{std::move(key), std::string(module), {}, 0};
    kept.nesting = compact_into(kept.json, json);
    return kept;
}

struct kept_object {
    std::string prefab;
    std::vector<kept_component> components;
    /// Keeps the object's entries in `scene_registry::unloaded` in force.
    std::shared_ptr<const std::string> shares{};

    [[nodiscard]] bool has(std::string_view key) const {
        return std::ranges::count(components, key, &kept_component::key) != 0;
    }
};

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
