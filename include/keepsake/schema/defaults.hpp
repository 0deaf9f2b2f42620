#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/json/convert.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/schema/outline.hpp>

namespace keepsake::detail::schema {

/// The initialiser that the outline gives for the field itself.
inline std::optional<value> stated_default(const outline_part& field) {
    result<value> parsed = from_json<value>(field.initial, {.lenient = true});
    if (!parsed) return std::nullopt;
    return std::move(*parsed);
}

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

/// Tells whether a value of an old type and one of a new type mean the same, whatever was renamed or added.
class same_meaning {
public:
    same_meaning(const type_outline& before, const type_outline& after) : before_(before), after_(after) {}

    bool operator()(std::size_t from, const value& was, std::size_t to, const value& is) const {
        const outline_node& old = before_[from];
        const outline_node& now = after_[to];
        if (old.kind == shape::optional && !was.is_null()) return (*this)(old.parts[0].node, was, to, is);
        if (now.kind == shape::optional && !is.is_null()) return (*this)(from, was, now.parts[0].node, is);
        if (old.kind == shape::enumeration && now.kind == old.kind) return same_enumerator(old, was, now, is);
        if (old.unit == bitset_unit && now.unit == bitset_unit) return set_bits(was) == set_bits(is);
        if (was == is || (is_empty(was) && is_empty(is))) return true;
        if (old.kind == shape::floating && old.size == 32U) return reads_alike<float>(was, is);
        if (old.kind == shape::floating) return reads_alike<double>(was, is);
        if (now.kind == shape::character) return reads_alike<char>(was, is);
        if (now.kind == shape::bytes) return reads_alike<std::vector<std::byte>>(was, is);
        if (old.kind != now.kind || was.type() != is.type()) return false;
        if (old.is_shared() && was.as_object() != nullptr) return same_members(old, was, now, is);
        if (old.kind != shape::sequence || was.as_array() == nullptr) return false;
        return std::ranges::equal(*was.as_array(), *is.as_array(), [&](const value& a, const value& b) {
            return (*this)(old.parts[0].node, a, now.parts[0].node, b);
        });
    }

private:
    /// For the types that each dialect spells in its own way.
    template <class T> static bool reads_alike(const value& was, const value& is) {
        const auto native = [](const value& json) {
            const result<T> read = from_value<T>(json);
            return read ? to_json(*read).value_or({}) : std::string();
        };
        return native(was) == native(is);
    }

    /// An empty list, map or run of bytes, in any layout.
    static bool is_empty(const value& json) {
        return json == value("") || json == value(value::array()) || json == value(value::object());
    }

    static std::string_view set_bits(const value& json) {
        const std::string_view text = json.as_string() != nullptr ? *json.as_string() : std::string_view();
        return text.substr((std::min)(text.find('1'), text.size()));
    }

    static const outline_part* enumerator_at(const outline_node& node, const value& json) {
        if (json.as_string() != nullptr) return node.find(*json.as_string());
        const auto found = std::ranges::find_if(
            node.parts, [&](const outline_part& part) { return enumerator_number(node, part.bits) == json; });
        return found == node.parts.end() ? nullptr : &*found;
    }

    static bool same_enumerator(const outline_node& old, const value& was, const outline_node& now, const value& is) {
        const outline_part* const before = enumerator_at(old, was);
        const outline_part* const after = before != nullptr ? now.find(before->name) : nullptr;
        // An enumerator that is gone is reported in its own right.
        return after != nullptr ? after == enumerator_at(now, is) : before != nullptr || was == is;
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

    const type_outline& before_;
    const type_outline& after_;
};

}  // namespace keepsake::detail::schema
