#pragma once

#include <functional>
#include <string>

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

}  // namespace keepsake
