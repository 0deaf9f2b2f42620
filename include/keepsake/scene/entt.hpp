#pragma once

/// Opt-in: an EnTT registry as one component of a scene's object.

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/scene/entt_access.hpp>
#include <keepsake/scene.hpp>

namespace keepsake {

/// One type of EnTT component to save, and its name in the file.
template <readable Component, detail::fixed_string Name> struct entt_pool {
    using type = Component;
    static constexpr std::string_view name = Name.view();
};

/// A component that saves every entity that has one of the `Pools`, each an `entt_pool`.
///
/// A restore destroys those entities and creates the saved ones anew. Every `entt::entity` in their components then
/// names the new entity, or is null if the one it named had been destroyed. A save fails if one names a live entity
/// that is not saved. A registry takes one such component.
template <class... Pools>
    requires(sizeof...(Pools) > 0 && (std::convertible_to<decltype(Pools::name), std::string_view> && ...))
component entt_component(std::string name, entt::registry& registry, component_options options = {}) {
    return detail::entt_component<Pools...>(std::move(name), registry, std::move(options));
}

}  // namespace keepsake
