#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/scene/component.hpp>

namespace keepsake {
namespace detail {

/// Any object's address, type and extent.
struct owner_address {
    void* address = nullptr;
    type_id type;
    std::size_t size = 0;

    owner_address() = default;
    template <class T>
        requires std::is_class_v<T> && (!std::is_const_v<T>)
    owner_address(T* owner) : address(owner), type(type_id_of<T>()), size(sizeof(T)) {}

    [[nodiscard]] std::size_t offset_of(const void* part) const {
        return reinterpret_cast<std::uintptr_t>(part) - reinterpret_cast<std::uintptr_t>(address);
    }
    [[nodiscard]] bool contains(const void* part) const { return offset_of(part) < size; }
};

}  // namespace detail

struct object_options {
    /// Makes this a spawned object, which a load brings back through this prefab's factory. Empty for a placed one.
    std::string prefab{};
    /// The game's object, `&wolf`: what `scene::find` and an `object_ref` give.
    detail::owner_address owner{};
    /// Takes the object out of the game, when a load finds that it should not exist. It is already unregistered.
    std::function<void()> remove{};
};

namespace detail {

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
};

struct scene_object {
    /// Null once it is unregistered.
    scene_registry* registry;
    std::string id;
    std::vector<live_component> components;
    /// Its owner was moved from, so its components' addresses are stale.
    bool moved;
    object_options options;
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

struct kept_object {
    std::string prefab;
    std::vector<kept_component> components;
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

/// `json` is one valid value. Every token is kept as it is spelled.
inline kept_component keep_component(std::string key, std::string_view module, std::string_view json) {
    kept_component kept{std::move(key), std::string(module), {}, 0};
    kept.nesting = compact_into(kept.json, json);
    return kept;
}

}  // namespace detail
}  // namespace keepsake
