#pragma once

#include <concepts>
#include <type_traits>
#include <vector>  // Also for std::addressof: <memory> would make the light header a third larger.

#include <keepsake/detail/core/type_id.hpp>

namespace keepsake {

/// The objects that adapters may consult during one call, found by type: `{.context = {music, items}}`.
/// It refers to them, so they must outlive the call.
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
        entries_.push_back({detail::type_id_of<T>(), std::addressof(object)});
    }

    /// The object of exactly this type, or null. It may have been added in another shared library.
    template <class T>
        requires std::is_class_v<T>
    [[nodiscard]] const T* find() const noexcept {
        for (auto at = entries_.rbegin(); at != entries_.rend(); ++at) {
            if (at->type == detail::type_id_of<T>()) return static_cast<const T*>(at->object);
        }
        return nullptr;
    }

private:
    struct entry {
        detail::type_id type;
        const void* object;
    };
    std::vector<entry> entries_;
};

}  // namespace keepsake
