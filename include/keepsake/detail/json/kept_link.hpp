#pragma once

#include <memory>
#include <string>

#include <keepsake/detail/reflect/lineage.hpp>

namespace keepsake::detail {

/// Ids are given anew by each save. So an object with an id, or a reference, that is kept as a `value` carries what it
/// stood for when it was loaded.
struct kept_link {
    /// Another object than this one, if there is one: a live one, or a kept one, which `kept` then holds.
    identity target{};
    std::shared_ptr<const kept_link> kept{};
    /// Of a target that is shared.
    std::weak_ptr<void> owner{};
    bool is_shared = false;
    /// Whether the value has the object's members, and not only its id.
    bool has_content = false;
    /// Of one that came from Unity's table of references.
    std::string tag{};
};

}  // namespace keepsake::detail
