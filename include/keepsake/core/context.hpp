#pragma once

#include <concepts>
#include <type_traits>
#include <vector>  // Also for std::addressof: <memory> would make the light header a third larger.

#include <keepsake/detail/core/type_id.hpp>

namespace keepsake {

/// The objects that adapters and `.construct` may consult during one call, found by type:
/// `{.context = {music, items}}`. It refers to them, so they must outlive the call.
///
/// Between shared libraries a type is known by its name, here and in a scene, so give different types different names.
/// A type in an unnamed namespace or a function matches only itself. Clang without RTTI, or for MSVC, shows that a type
/// is local to a function only if it is a class with a `noexcept` move assignment. There, put other local types in an
/// unnamed namespace.
class context {
public:
    context() = default;

    template <class... Objects>
        requires(sizeof...(Objects) > 0 && (std::is_class_v<Objects> && ...) &&
                 (!std::same_as<std::remove_const_t<Objects>, context> && ...))
    context(Objects&... objects) {
        (add(objects), ...);
    }

    /// Adds `object`, in front of any earlier one of its type.
    template <class T>
        requires std::is_class_v<T>
    void add(T& object) {
        entries_.push_back({detail::type_id_of<T>(), std::addressof(object), std::is_const_v<T>});
    }

    /// The object of exactly this type, or null. It may have been added in another shared library.
    template <class T>
        requires std::is_class_v<T>
    [[nodiscard]] const T* find() const noexcept {
        const entry* const found = entry_of(detail::type_id_of<T>());
        return found != nullptr ? static_cast<const T*>(found->object) : nullptr;
    }

    /// The same for a constructor that keeps a `T*`. It is null, too, if the object was added as const.
    template <class T>
        requires std::is_class_v<T>
    [[nodiscard]] T* find_mutable() const noexcept {
        const entry* const found = entry_of(detail::type_id_of<T>());
        return found != nullptr && !found->is_const ? static_cast<T*>(const_cast<void*>(found->object)) : nullptr;
    }

private:
    struct entry {
        detail::type_id type;
        const void* object;
        bool is_const;
    };

    [[nodiscard]] const entry* entry_of(detail::type_id type) const noexcept {
        for (auto at = entries_.rbegin(); at != entries_.rend(); ++at) {
            if (at->type == type) return std::addressof(*at);
        }
        return nullptr;
    }

    std::vector<entry> entries_;
};

}  // namespace keepsake
