#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/schema/outline.hpp>
#include <keepsake/json/convert.hpp>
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

/// Whether the union `field` of a struct takes a save that has this selector and this arm. A name that is gone is
/// reported in its own right.
inline bool selects(const type_outline& types, const outline_node& holder, const outline_part& field,
                    const outline_case& saved) {
    const outline_node& selector = types[holder.find(field.selector)->node];
    const outline_node& arms = types[inside_optionals(types, field.node)];
    const outline_part* const named =
        selector.kind == shape::enumeration ? enumerator_at(selector, saved.selector) : nullptr;
    const bool is_gone =
        selector.kind == shape::enumeration && named == nullptr && saved.selector.as_string() != nullptr;
    return is_gone || arms.find(saved.arm) == nullptr || std::ranges::any_of(field.cases, [&](const outline_case& one) {
               return arms.find(one.arm) == arms.find(saved.arm) &&
                      (named != nullptr ? enumerator_at(selector, one.selector) == named
                                        : one.selector == saved.selector);
           });
}

inline std::string other_arm(const outline_part& field, const outline_case& saved) {
    return concat({"a save whose ", in_quotes(field.selector), " is ", to_json(saved.selector).value_or({}), " holds ",
                   in_quotes(saved.arm), ", which that value does not select"});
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

/// What a field holds after a load of a file that lacks it, as far as that is known.
inline std::optional<value> default_of(const type_outline& types, const outline_part& field, std::size_t depth = 0) {
    const outline_node& node = types[field.node];
    // A struct cannot hold itself, but one in a snapshot that was edited by hand can.
    if (!field.initial.empty() || node.kind != shape::record || depth > types.size()) return stated_default(field);
    value members = value::object();
    for (const outline_part& part : node.parts) {
        if (auto initial = default_of(types, part, depth + 1)) members[part.name] = std::move(*initial);
    }
    return members;
}

/// Whether this is what a member of the type holds if it is given no initialiser.
inline bool is_blank(const type_outline& types, const outline_node& node, const value& json) {
    if (json.is_null()) return true;
    const auto part_is_blank = [&](std::size_t i, const value& inner) {
        return is_blank(types, types[node.parts[i % node.parts.size()].node], inner);
    };
    const std::string text = as_key(json);
    switch (node.kind) {
        case shape::optional:
        case shape::free_form: return false;
        case shape::boolean: return json == value(false);
        case shape::character: return json == value(0) || text == std::string(1, '\0');
        case shape::string:
            if (node.unit == time_unit) return text.starts_with("1970-01-01T00:00:00");
            return node.unit == bitset_unit ? text.find('1') == std::string::npos : text.empty();
        case shape::bytes:
            return from_value<std::vector<std::byte>>(json).value_or({}) ==
                   std::vector<std::byte>(node.size.value_or(0));
        case shape::enumeration: return json == value(0) || (node.find(text) != nullptr && node.find(text)->bits == 0);
        case shape::record:
            return std::ranges::all_of(node.parts, [&](const outline_part& part) {
                return default_of(types, part).value_or(json[part.name]) == json[part.name];
            });
        case shape::variant:
            if (!node.key_name.empty())
                return json[node.key_name] == value(node.parts[0].name) && part_is_blank(0, json);
            return json.contains(node.parts[0].name) && part_is_blank(0, json[node.parts[0].name]);
        case shape::map: return (node.form == map_form::parallel ? json[node.key_name] : json).size() == 0;
        case shape::sequence:
        case shape::tuple:
            if (json.as_array() == nullptr || node.parts.empty() || (node.kind == shape::sequence && !node.size)) {
                return json.size() == 0;
            }
            for (std::size_t i = 0; i < json.size(); ++i) {
                if (!part_is_blank(i, (*json.as_array())[i])) return false;
            }
            return true;
        default: return json == value(0);
    }
}

/// Tells whether a value of an old type and one of a new type mean the same, whatever was renamed or added.
struct same_meaning {
    const type_outline& before;
    const type_outline& after;
    /// Two members that have no initialiser are alike whatever that makes them, as 0 and null.
    bool blanks_alike = false;

    bool operator()(std::size_t from, const value& was, std::size_t to, const value& is) const {
        const outline_node& old = before[from];
        const outline_node& now = after[to];
        if (blanks_alike && is_blank(before, old, was) && is_blank(after, now, is)) return true;
        if (old.wraps() && !was.is_null()) return (*this)(old.parts[0].node, was, to, is);
        if (now.wraps() && !is.is_null()) return (*this)(from, was, now.parts[0].node, is);
        if (old.kind == shape::enumeration && now.kind == old.kind) return same_enumerator(old, was, now, is);
        if (old.unit == bitset_unit && now.unit == bitset_unit) return set_bits(was) == set_bits(is);
        if (was == is || (is_empty(was) && is_empty(is))) return true;
        if (old.kind == shape::floating && old.size == 32U) return reads_alike<float>(was, is);
        if (old.kind == shape::floating) return reads_alike<double>(was, is);
        if (now.kind == shape::character) return reads_alike<char>(was, is);
        if (now.kind == shape::bytes) {
            const auto bytes = [](const value& json) { return from_value<std::vector<std::byte>>(json).value_or({}); };
            return same_elements(bytes(was), bytes(is), now, std::equal_to());
        }
        if (old.kind != now.kind || was.type() != is.type()) return false;
        // What a migration makes of it is checked in its own right.
        if (is_behind(with_marks({}, old), now)) return true;
        if (old.is_shared() && was.as_object() != nullptr) return same_members(old, was, now, is);
        if (old.kind == shape::map) return same_entries(old, was, now, is);
        if (old.parts.empty() || now.parts.empty() || was.as_array() == nullptr) return false;
        return same_elements(*was.as_array(), *is.as_array(), now, [&](const value& a, const value& b) {
            const auto i = static_cast<std::size_t>(&a - was.as_array()->data());
            return (*this)(old.parts[i % old.parts.size()].node, a, now.parts[i % now.parts.size()].node, b);
        });
    }

private:
    /// Compares values of a type that each dialect spells in its own way.
    template <class T> static bool reads_alike(const value& was, const value& is) {
        const auto native = [](const value& json) {
            const result<T> read = from_value<T>(json);
            return read ? to_json(*read).value_or({}) : std::string();
        };
        return native(was) == native(is);
    }

    /// An array of any length may have grown.
    template <class List, class Equal>
    static bool same_elements(const List& was, const List& is, const outline_node& now, Equal equal) {
        return (was.size() == is.size() || (now.any_length && was.size() < is.size())) &&
               std::equal(was.begin(), was.end(), is.begin(), equal);
    }

    /// Whether it is an empty list, map or run of bytes, in any layout.
    static bool is_empty(const value& json) {
        return json == value("") || json == value(value::array()) || json == value(value::object());
    }

    static std::string_view set_bits(const value& json) {
        const std::string_view text = json.as_string() != nullptr ? *json.as_string() : std::string_view();
        return text.substr((std::min)(text.find('1'), text.size()));
    }

    static bool same_enumerator(const outline_node& old, const value& was, const outline_node& now, const value& is) {
        const outline_part* const named = enumerator_at(old, was);
        const outline_part* const match = named != nullptr ? now.find(named->name) : nullptr;
        // An enumerator that is gone is reported in its own right.
        return match != nullptr ? match == enumerator_at(now, is) : named != nullptr || was == is;
    }

    [[nodiscard]] bool same_entries(const outline_node& old, const value& was, const outline_node& now,
                                    const value& is) const {
        const auto same = [&](const value& a, const value& b) {
            return (*this)(old.parts[1].node, a, now.parts[1].node, b);
        };
        if (old.form != now.form || old.form == map_form::parallel || was.size() != is.size()) return false;
        if (const value::object* const members = was.as_object()) {
            return std::ranges::all_of(*members, [&](const value::member& one) {
                return is.contains(one.key) && same(one.value, is[one.key]);
            });
        }
        return was.as_array() != nullptr &&
               same_elements(*was.as_array(), *is.as_array(), now, [&](const value& a, const value& b) {
                   if (old.form == map_form::keyed) return same(a, b);
                   return a[old.key_name] == b[now.key_name] && same(a[old.value_name], b[now.value_name]);
               });
    }

    [[nodiscard]] bool same_members(const outline_node& old, const value& was, const outline_node& now,
                                    const value& is) const {
        return std::ranges::all_of(old.parts, [&](const outline_part& part) {
            const outline_part* const match = now.find(part.name);
            if (match == nullptr) return true;
            if (!old.key_name.empty()) {
                if (was[old.key_name] != value(part.name)) return true;
                return is[now.key_name] == value(match->name) && (*this)(part.node, was, match->node, is);
            }
            if (!was.contains(part.name)) return true;
            if (!is.contains(match->name)) return old.kind == shape::record;
            return (*this)(part.node, was[part.name], match->node, is[match->name]);
        });
    }
};

}  // namespace keepsake::detail::guard
