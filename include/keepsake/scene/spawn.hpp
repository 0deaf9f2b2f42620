#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/scene/access.hpp>

namespace keepsake {
namespace detail {
class scene_restore;
class staged_scene;
struct saved_object;
}  // namespace detail

/// An object that is in the save and not in the scene. It lasts for the call that is given it.
class spawn_request {
public:
    /// The id to register the new object under.
    std::string id;
    /// Empty for a placed object.
    std::string prefab;

    /// The data that the component with this key is about to get. Null if the save has none, or if the name has not
    /// been declared or registered with a `T`.
    template <readable T> [[nodiscard]] const T* find(std::string_view key) const {
        return static_cast<const T*>(parsed(key, detail::type_id_of<T>()));
    }

private:
    friend detail::scene_restore;

    spawn_request(const detail::saved_object& object, detail::staged_scene& staged);
    [[nodiscard]] const void* parsed(std::string_view key, detail::type_id type) const;

    const detail::saved_object* object_;
    detail::staged_scene* staged_;
};

/// What a load did.
struct restore_report {
    /// Live objects that were given data, spawned ones among them.
    std::size_t restored = 0;
    std::size_t spawned = 0;
    std::size_t removed = 0;
};

/// A function of a `const spawn_request&` that returns nothing or a `result<void>`, or `nullptr` for none.
template <class Factory>
concept spawn_factory = std::invocable<Factory&, const spawn_request&> || std::is_null_pointer_v<Factory>;

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/scene/spawn-inl.hpp>
#endif
