#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/guard/sample.hpp>

// If two saves differ in one value, then what a migration makes of them differs wherever that value has gone.

namespace keepsake::detail::guard {

/// Where a migration has put a value: a place where one migrated save differs from another.
struct destination {
    /// The node that reads it, inside any optional. A key that no field has is read by none.
    std::optional<std::size_t> node{};
    /// The field that it is, if it is one.
    const outline_part* field{};
    /// What the first save has there, unless it lacks the key.
    std::optional<value> json{};
    std::string pointer{};
    /// It is the key of an object, where a number is written as text.
    bool is_key{};
    bool is_optional{};
    /// The fields of its struct for which the first save has no key.
    std::vector<const outline_part*> unset{};
    /// The fields on the way to it.
    std::vector<const outline_part*> through{};
    /// The reference that reads it, if one does.
    std::optional<std::size_t> reference{};
    /// The unknown tag under which `.otherwise` keeps it.
    std::string kept_as{};
    bool in_collection{};
    /// It is in a set, or in the key of a map that holds each key once.
    bool in_unique{};

    [[nodiscard]] bool same_reader(const destination& other) const {
        return node == other.node && field == other.field;
    }
    [[nodiscard]] bool holds(const value& sent) const { return json == (is_key ? value(as_key(sent)) : sent); }
};

struct destination_finder {
    const type_outline& types;
    std::vector<destination>& found;

    static const outline_part* reached(const outline_node& node, std::string_view name) {
        if (const outline_part* const exact = node.find(name)) return exact;
        for (const outline_part& part : node.parts) {
            if (equal_ignoring_case(part.name, name)) return &part;
        }
        return nullptr;
    }

    static std::vector<const outline_part*> unset_in(const outline_node& node, const value& json) {
        std::vector<const outline_part*> fields;
        fields.reserve(node.parts.size());
        for (const outline_part& part : node.parts) fields.push_back(&part);
        for (const value::member& member : *json.as_object()) std::erase(fields, reached(node, member.key));
        return fields;
    }

    /// Adds each place where `a` and `b`, which the node `index` reads, differ.
    void walk(std::size_t index, const value& a, const value& b, const std::string& at,
              const outline_part* field = nullptr) {
        if (a == b) return;
        const bool is_optional = types[index].wraps();
        while (types[index].kind == shape::optional) index = types[index].parts[0].node;
        const auto reference = types[index].kind == shape::reference ? std::optional(index) : std::nullopt;
        index = inside_optionals(types, index);
        const outline_node& node = types[index];
        const bool objects = a.as_object() != nullptr && !(reference && a.contains("$ref")) && b.as_object() != nullptr;
        const std::size_t first = found.size();
        bool entered = false;
        if (node.kind == shape::record && objects) {
            members(node, a, b, at);
            entered = a.contains(marker_key) == b.contains(marker_key);
        } else if (node.kind == shape::variant && objects) {
            entered = alternative(node, a, b, at);
        } else if (node.kind == shape::map) {
            entered = entries(node, a, b, at);
        } else if ((node.kind == shape::sequence || node.kind == shape::tuple) && !node.parts.empty()) {
            entered = elements(a, b, at, [&](std::size_t i, const value& x, const value& y, const std::string& to) {
                walk(node.parts[i % node.parts.size()].node, x, y, to);
            });
        }
        for (destination& inner : std::span(found).subspan(first)) {
            const bool keys_it =
                node.form == map_form::keyed && inner.field != nullptr && inner.field->name == node.key_name;
            inner.through.push_back(field);
            inner.in_collection = inner.in_collection || node.kind == shape::sequence || node.kind == shape::map;
            inner.in_unique = inner.in_unique || (node.unique && (keys_it || node.kind == shape::sequence));
        }
        if (!entered)
            found.push_back({.node = index,
                             .field = field,
                             .json = a,
                             .pointer = at,
                             .is_optional = is_optional,
                             .reference = reference});
    }

    void members(const outline_node& node, const value& a, const value& b, const std::string& at) {
        for (const auto& [key, ours] : *a.as_object()) {
            const value* const theirs = b.find(key);
            if (key == marker_key || key == row_key || (key == "$id" && node.has_identity) ||
                (theirs != nullptr && *theirs == ours))
                continue;
            const outline_part* const part = reached(node, key);
            if (part == nullptr) {
                found.push_back({.pointer = child_pointer(at, key)});
            } else if (theirs == nullptr) {
                found.push_back({inside_optionals(types, part->node), part, ours, child_pointer(at, key)});
            } else {
                walk(part->node, ours, *theirs, child_pointer(at, key), part);
                if (!found.empty() && found.back().field == part) found.back().unset = unset_in(node, a);
            }
        }
        for (const value::member& theirs : *b.as_object()) {
            const outline_part* const part = a.contains(theirs.key) ? nullptr : reached(node, theirs.key);
            if (part != nullptr) found.push_back({inside_optionals(types, part->node), part});
        }
    }

    bool alternative(const outline_node& node, const value& a, const value& b, const std::string& at) {
        const bool wrapped = node.key_name.empty() && !a.contains(row_key);
        const auto tag_of = [&](const value& json) {
            if (json.contains(row_key)) return row_tag(node, json[row_key]);
            return wrapped && json.size() == 1 ? json.as_object()->begin()->key : as_key(json[node.key_name]);
        };
        const std::string tag = tag_of(a);
        const outline_part* const part = reached(node, tag);
        if (part == nullptr && node.find(other_tag) != nullptr) {
            found.push_back({.node = node.find(other_tag)->node, .pointer = at, .kept_as = tag});
            return true;
        }
        if (part == nullptr || tag != tag_of(b)) return false;
        walk(part->node, wrapped ? a[tag] : a, wrapped ? b[tag] : b, wrapped ? child_pointer(at, tag) : at);
        return true;
    }

    template <class Visit> static bool elements(const value& a, const value& b, const std::string& at, Visit visit) {
        if (a.as_array() == nullptr || b.as_array() == nullptr || a.size() != b.size()) return false;
        for (std::size_t i = 0; i < a.size(); ++i) {
            visit(i, (*a.as_array())[i], (*b.as_array())[i], child_pointer(at, std::to_string(i)));
        }
        return true;
    }

    /// A map reads layouts other than its own, so this goes by what the JSON is.
    bool entries(const outline_node& node, const value& a, const value& b, const std::string& at) {
        const bool named = node.form == map_form::entries;
        const auto side = [&](std::size_t part) {
            return [this, &node, part](std::size_t, const value& x, const value& y, const std::string& to) {
                const std::size_t first = found.size();
                walk(node.parts[part].node, x, y, to);
                for (destination& inner : std::span(found).subspan(first))
                    inner.in_unique = inner.in_unique || (part == 0 && node.unique);
            };
        };
        if (a.as_object() == nullptr || b.as_object() == nullptr) {
            if (node.form == map_form::keyed) return elements(a, b, at, side(1));
            const std::string_view key = named ? node.key_name : default_entries::key_name;
            const std::string_view mapped = named ? node.value_name : default_entries::value_name;
            return elements(a, b, at, [&](std::size_t i, const value& x, const value& y, const std::string& to) {
                side(0)(i, x[key], y[key], child_pointer(to, key));
                side(1)(i, x[mapped], y[mapped], child_pointer(to, mapped));
            });
        }
        if (node.form == map_form::parallel && a.contains(node.key_name)) {
            return elements(a[node.key_name], b[node.key_name], child_pointer(at, node.key_name), side(0)) &&
                   elements(a[node.value_name], b[node.value_name], child_pointer(at, node.value_name), side(1));
        }
        if (a.size() != b.size()) return false;
        auto theirs = b.as_object()->begin();
        for (const auto& [key, ours] : *a.as_object()) {
            if (key != theirs->key) {
                found.push_back({.node = node.parts[0].node,
                                 .json = value(key),
                                 .pointer = child_pointer(at, key),
                                 .is_key = true,
                                 .in_unique = node.unique});
            }
            walk(node.parts[1].node, ours, (theirs++)->value, child_pointer(at, key));
        }
        return true;
    }
};

}  // namespace keepsake::detail::guard
