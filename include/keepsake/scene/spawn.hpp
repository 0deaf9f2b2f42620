#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/scene/snapshot.hpp>

namespace keepsake {
namespace detail {
class scene_restore;
}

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
        for (const detail::saved_component& part : components_) {
            if (part.parsed != nullptr && part.kind->type->id == detail::type_id_of<T>() && part.key() == key) {
                return static_cast<const T*>(part.parsed);
            }
        }
        return nullptr;
    }

private:
    friend detail::scene_restore;

    spawn_request(const detail::saved_object& object, std::span<const detail::saved_component> components)
        : id(object.id), prefab(object.prefab), components_(components) {}

    std::span<const detail::saved_component> components_;
};

/// What a load did.
struct restore_report {
    /// Live objects that were given data, spawned ones among them.
    std::size_t restored = 0;
    std::size_t spawned = 0;
    std::size_t removed = 0;
};

namespace detail {

/// Shared, so that a factory can replace itself while it runs.
using spawn_function = std::shared_ptr<std::function<result<void>(const spawn_request&)>>;

template <class Factory> spawn_function erase_factory(Factory factory) {
    if constexpr (std::is_null_pointer_v<Factory>) {
        return nullptr;
    } else {
        return std::make_shared<spawn_function::element_type>(
            [factory = std::move(factory)](const spawn_request& request) mutable {
                return call_for_status(factory, request);
            });
    }
}

}  // namespace detail

/// A function of a `const spawn_request&` that returns nothing or a `result<void>`, or `nullptr` for none.
template <class Factory>
concept spawn_factory = std::invocable<Factory&, const spawn_request&> || std::is_null_pointer_v<Factory>;

}  // namespace keepsake
