#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <keepsake/detail/scene/access.hpp>

namespace keepsake {

/// The parts of a restore, in order. The game loads its level between the first two.
enum class restore_phase : std::uint8_t { before_scene, after_scene, effects, ready };

/// The first use of a component's name in a scene fixes these. Later uses may leave them unset.
struct component_options {
    /// Who wrote the data, such as a mod. Unset: `core`.
    std::string module{};
    /// Unset: `after_scene`.
    std::optional<restore_phase> phase{};
};

/// One part of an object's state, under a name that must stay the same between releases of the game.
/// In one scene a name always stands for one type, and it cannot hold a `#`.
///
/// An object's second component of one name is saved as `Name#1`, so their order matters. A mod should give its names a
/// prefix. A restore gives the fields that the file lacks their initialisers, and replaces a container, an optional or
/// a variant whole, with any skipped fields inside it.
///
/// Each component has ids of its own. If two share an object with identity, a save fails with `errc::lossy_value`, as
/// each would load its own copy. So do `unload` and `claim` where they would split it. Kept data counts too, so take a
/// shared object away from one that is about to be unloaded.
class component {
public:
    /// Refers to `state`, which must stay where it is while the object is registered. A restore leaves its skipped
    /// fields alone.
    template <readable T, class Binary = detail::binary_codec_of<T>>
    component(std::string name, T& state, component_options options = {})
        : component(std::move(name), type_of<T, Binary>(), {std::addressof(state), &detail::direct_access<T>},
                    std::move(options)) {}

    /// `capture()` returns the data to save. `restore(data)` returns nothing, or a `result<void>` whose warnings join
    /// those of the load and whose error ends it half way.
    template <std::invocable Capture, std::move_constructible Restore,
              class Data = std::remove_cvref_t<std::invoke_result_t<Capture&>>,
              class Binary = detail::binary_codec_of<Data>>
        requires(!std::same_as<Restore, component_options>)
    component(std::string name, Capture capture, Restore restore, component_options options = {})
        : component(std::move(name), type_of<Data, Binary>(),
                    own(detail::function_pair<Capture, Restore>{std::move(capture), std::move(restore)}),
                    std::move(options)) {}

protected:
    component(std::string name, const detail::data_type& type, detail::component_target target,
              component_options options)
        : name_(std::move(name)), options_(std::move(options)), type_(&type), target_(std::move(target)) {}

    template <class Functions> static detail::component_target own(Functions functions) {
        const auto owned = std::make_shared<Functions>(std::move(functions));
        return {owned.get(), &Functions::access, owned};
    }

private:
    friend detail::scene_registry;

    template <class T, class Binary> static const detail::data_type& type_of() {
        static_assert(!detail::features_of<detail::model_of<T>>.entities,
                      "keepsake: a load renumbers entities, and only in an entt_component; save this data in one of "
                      "its pools, or mark the entity with a tag component");
        return detail::data_type_of<T, Binary>;
    }

    std::string name_;
    component_options options_;
    const detail::data_type* type_;
    detail::component_target target_;
};

}  // namespace keepsake
