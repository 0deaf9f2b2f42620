#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/detail/schema/outline.hpp>

namespace keepsake::detail::guard {

using namespace schema;

inline std::string below(std::string pointer, std::string_view key) {
    append_pointer_key(pointer, key);
    return pointer;
}

/// The path of a part for a message: a JSON Pointer with `*` for any element, and the tag for an alternative.
inline std::string part_path(const std::string& path, const outline_node& node, std::size_t index) {
    if (node.is_shared()) return below(path, node.parts[index].name);
    if (node.kind == shape::tuple) return below(path, std::to_string(index));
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

}  // namespace keepsake::detail::guard
