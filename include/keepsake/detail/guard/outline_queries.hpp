#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <keepsake/detail/schema/outline.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail::guard {

using namespace schema;

/// The path of a part for a message: a JSON Pointer with `*` for any element, and the tag for an alternative.
inline std::string part_path(const std::string& path, const outline_node& node, std::size_t index) {
    if (node.is_shared()) return child_pointer(path, node.parts[index].name);
    if (node.kind == shape::tuple) return child_pointer(path, std::to_string(index));
    if (node.wraps()) return path;
    return path + (node.kind == shape::map && index == 0 ? "/(key)" : "/*");
}

inline value enumerator_json(const outline_node& node, const outline_part& part) {
    return node.by_number ? enumerator_number(node, part.bits) : value(part.name);
}

/// A string or a number as the key of an object.
inline std::string as_key(const value& json) {
    return json.get<std::string>().value_or(std::string(json.number_text()));
}

inline const outline_part* enumerator_at(const outline_node& node, const value& json) {
    const std::string text = as_key(json);
    const auto found = std::ranges::find_if(
        node.parts, [&](const outline_part& part) { return enumerator_number(node, part.bits).number_text() == text; });
    return found == node.parts.end() ? node.find(text) : &*found;
}

/// The highest value of an enum that has no name.
inline value unnamed_number(const outline_node& node) {
    std::uint64_t bits = node.range.max;
    while (bits != 0 && enumerator_at(node, bits) != nullptr) --bits;
    return bits;
}

inline std::size_t inside_optionals(const type_outline& types, std::size_t node) {
    while (types[node].wraps()) node = types[node].parts[0].node;
    return node;
}

/// Nodes, each with the path where it is first used.
using node_paths = std::map<std::size_t, std::string>;

/// Adds the node `at`, and all that it holds, to `found`. It does not go into a node that is there already.
inline node_paths held_by(const type_outline& types, std::size_t at, node_paths found = {},
                          const std::string& path = {}) {
    const outline_node& node = types[at];
    if (!found.emplace(at, path).second || node.kind == shape::enumeration) return found;
    for (std::size_t i = 0; i < node.parts.size(); ++i)
        found = held_by(types, node.parts[i].node, std::move(found), part_path(path, node, i));
    return found;
}

/// Whether a value may hold an id, a reference or a row, which mean nothing once they are in a `value`.
inline bool holds_links(const type_outline& types, std::size_t at) {
    return std::ranges::any_of(held_by(types, at), [&](const auto& held) {
        const outline_node& node = types[held.first];
        return node.has_identity || node.has_rows || node.kind == shape::reference;
    });
}

// An object of a `.versioned()` type is migrated on its own, so the guard checks it as if it were a save's root.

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
