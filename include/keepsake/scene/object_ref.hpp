#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <keepsake/scene/scene.hpp>

namespace keepsake {

/// A reference to another object's `object_options.owner`, saved as its id or as `null`.
///
/// It is looked up at each use, so it never dangles: it is null while no live object with a `T` as its owner has the
/// id. To read one outside a scene's load, put the scene in the context.
/// A load warns with `errc::broken_reference` if the object is not live, not kept and not marked as destroyed.
template <class T> class object_ref {
public:
    object_ref() = default;
    object_ref(const scene& world, std::string_view id) : registry_(world.resolver()), id_(id) {}

    /// Empty for a reference to nothing.
    [[nodiscard]] const std::string& id() const noexcept { return id_; }

    [[nodiscard]] T* get() const {
        return registry_ ? static_cast<T*>(scene::owner_of(*registry_, id_, detail::type_id_of<T>())) : nullptr;
    }
    explicit operator bool() const { return get() != nullptr; }

    /// Each aborts with a message if the object is not there.
    T& operator*() const {
        T* const target = get();
        if (target == nullptr) detail::abort_with("a null object_ref was used: " + printable(detail::in_quotes(id_)));
        return *target;
    }
    T* operator->() const { return std::addressof(**this); }

    bool operator==(const object_ref& other) const noexcept { return id_ == other.id_; }

private:
    friend describe<object_ref>;

    struct by_id {
        static std::optional<std::string> save(const object_ref& reference) {
            return reference.id_.empty() ? std::nullopt : std::optional(reference.id_);
        }

        static result<object_ref> load(std::optional<std::string> id, const context& with) {
            object_ref loaded;
            if (!id || id->empty()) return loaded;
            loaded.registry_ = scene::resolver_for(*id, with);
            loaded.id_ = std::move(*id);
            if (loaded.registry_) return loaded;
            return error{.code = errc::missing_context,
                         .detail = "an object_ref needs its scene; pass {.context = {scene}}"};
        }
    };

    std::shared_ptr<const detail::scene_registry> registry_;
    std::string id_;
};

template <class T> struct describe<object_ref<T>> {
    static constexpr typename object_ref<T>::by_id value{};
};

}  // namespace keepsake
