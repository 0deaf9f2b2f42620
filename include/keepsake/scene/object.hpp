#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/scene/component.hpp>

namespace keepsake {

struct object_options {
    /// Makes this a spawned object, which a load brings back through this prefab's factory. Empty for a placed one.
    std::string prefab{};
    /// The game's object, `&wolf`: what `scene::find` and an `object_ref` give.
    detail::owner_address owner{};
    /// Takes the object out of the game, when a load finds that it should not exist. It is already unregistered.
    std::function<void()> remove{};
};

namespace detail {

/// What a read must allow for kept data to fit its type. The data is never rewritten to fit, so this is saved with it.
/// `unchecked` data was read leniently while its type was not known.
enum class allowance : std::uint8_t { none, unchecked, lenient, salvage };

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

}  // namespace detail
}  // namespace keepsake
