#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <keepsake/detail/guard/outline_queries.hpp>

// An object of a `.versioned()` type is migrated on its own, so the guard checks it as if it were a save's root.

namespace keepsake::detail::guard {

inline value with_marks(value object, const outline_node& node) {
    for (const outline_mark& mark : node.marks) object[mark.key] = mark.current;
    return object;
}

inline const outline_mark* mark_under(const outline_node& node, const std::string& key) {
    const auto found = std::ranges::find(node.marks, key, &outline_mark::key);
    return found != node.marks.end() ? &*found : nullptr;
}

/// The version that a reader which looks for `mark` takes the objects of `old` for.
inline int version_in(const outline_node& old, const outline_mark& mark) {
    const outline_mark* const was = mark_under(old, mark.key);
    return was != nullptr ? was->current : mark.unmarked;
}

/// Whether a reader of `now` would migrate this object.
inline bool is_behind(const value& object, const outline_node& now) {
    return std::ranges::any_of(now.marks, [&object](const outline_mark& mark) {
        return object[mark.key].get<int>().value_or(mark.unmarked) < mark.current;
    });
}

/// The outline with a copy of one node as its root. Nothing holds the copy, so a change to it touches no inner object.
inline type_outline rooted_at(type_outline types, std::size_t root) {
    const std::size_t moved = types.size();
    types.push_back(types[0]);
    for (outline_node& node : types) {
        for (outline_part& part : node.parts) part.node = part.node == 0 ? moved : part.node;
        std::ranges::replace(node.targets, std::size_t{0}, moved);
    }
    types[0] = types[root == 0 ? moved : root];
    return types;
}

/// Objects that have their own migrations ahead of them. Their old and new types are the roots.
struct old_objects {
    type_outline before;
    type_outline after;
    /// Their node in the outline of the whole save.
    std::size_t node;
    std::string path;
    /// False if they are inside the struct of an outer object's step, whose outline numbers the nodes in its own way.
    bool is_in_save = true;
};

}  // namespace keepsake::detail::guard
