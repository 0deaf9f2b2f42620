#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <keepsake/detail/guard/snapshot.hpp>

// Which types take every value of which others. Only the node itself is judged here, not its parts. What is not known
// to be safe is not.

namespace keepsake::detail::guard {

constexpr bool holds(integer_range wide, integer_range narrow) {
    return wide.min <= narrow.min && wide.max >= narrow.max;
}

/// Older saves of an array of any length may be shorter still.
inline bool fits_length(const outline_node& old, const outline_node& now) {
    const auto length = [](const outline_node& node) {
        return node.kind == shape::tuple ? node.parts.size() : node.size;
    };
    if (!length(now)) return true;
    return now.any_length ? length(old) && length(old) <= length(now) : length(old) == length(now) && !old.any_length;
}

inline bool fits_capacity(const outline_node& old, const outline_node& now) {
    const auto most = old.kind == shape::tuple ? old.parts.size() : old.size ? old.size : old.capacity;
    return !now.capacity || (most && most <= now.capacity);
}

inline bool fits_list(const outline_node& old, const outline_node& now) {
    const bool is_list = old.kind == shape::sequence || old.kind == shape::tuple ||
                         (old.kind == shape::map && old.form == map_form::keyed);
    return is_list && fits_length(old, now) && (!now.sorted || old.sorted) && (!now.unique || old.unique);
}

inline bool fits(const type_outline& before, const outline_node& old, const outline_node& now) {
    const bool is_number = old.kind == shape::integer || (old.kind == shape::enumeration && old.by_number);
    if (now.kind == shape::free_form) {
        return !now.only_objects || old.only_objects || old.kind == shape::record || old.kind == shape::variant ||
               (old.kind == shape::map && (old.form == map_form::automatic || old.form == map_form::parallel));
    }
    if (!fits_capacity(old, now)) return false;
    // A bare count may become a duration or the reverse: only its author knows what it counted.
    if (!old.unit.empty() && !now.unit.empty() && old.unit != now.unit) return false;
    switch (now.kind) {
        case shape::integer: return is_number && holds(now.range, old.range);
        case shape::floating: {
            const std::int64_t exact = std::int64_t{1} << (now.size == 32U ? 24U : 53U);
            if (old.kind == shape::integer) return holds({-exact, static_cast<std::uint64_t>(exact)}, old.range);
            return old.kind == now.kind && old.size <= now.size;
        }
        case shape::string:
            if (old.kind == shape::enumeration) return !old.by_number && !old.flags && now.unit.empty() && !now.size;
            if (old.tick != 0 && now.tick != 0 && old.tick % now.tick != 0) return false;
            return old.kind == now.kind && (now.unit.empty() || now.unit == old.unit) &&
                   (!now.size || (old.size && old.size <= now.size));
        case shape::bytes: {
            const bool small_numbers = old.kind == shape::sequence &&
                                       before[old.parts[0].node].kind == shape::integer &&
                                       holds({0, 255}, before[old.parts[0].node].range);
            return (old.kind == now.kind || small_numbers) && fits_length(old, now);
        }
        case shape::enumeration:
            if (old.kind == shape::integer) return !now.closed && holds(now.range, old.range);
            return old.kind == now.kind && (old.closed || holds(now.range, old.range));
        case shape::sequence:
        case shape::tuple: return fits_list(old, now);
        case shape::map: return old.kind == now.kind && (old.unique || !now.unique);
        case shape::variant:
            // A row's tag is not in its object.
            return old.kind == now.kind && (now.is_hierarchy || !old.has_rows);
        case shape::reference:
            // Only a shared pointer takes an object, and only a raw one names an object that no shared pointer owns.
            return old.kind == now.kind && (old.wraps() ? now.wraps() : old.is_weak || (!now.is_weak && !now.wraps()));
        default: return old.kind == now.kind;
    }
}

/// A map reads an object, and an entry list with the default names unless it declares others.
inline bool reads_other_layout(const outline_node& old, const outline_node& now) {
    if (now.form == map_form::keyed) return false;
    // Parallel lists would take an old map's key for the name of a list.
    if (old.form == map_form::automatic) return now.form != map_form::parallel;
    return old.form == map_form::entries && now.form != map_form::entries &&
           old.key_name == default_entries::key_name && old.value_name == default_entries::value_name;
}

/// A type as a message calls it.
inline std::string in_words(const outline_node& node) {
    std::string text = node.sorted ? "set" : type_name(node);
    if ((node.sorted || node.kind == shape::map) && !node.unique) text.insert(0, "multi");
    if (node.kind == shape::reference) text.insert(0, node.wraps() ? "shared " : node.is_weak ? "weak " : "raw ");
    if (node.is_hierarchy) text = "class hierarchy";
    if (node.only_objects) text += " object";
    if (node.kind == shape::enumeration) text += " : " + integer_name(node.range);
    if (node.kind == shape::tuple) text += " of " + std::to_string(node.parts.size());
    if (node.size && node.kind != shape::floating)
        text += (node.any_length ? " of up to " : " of ") + std::to_string(*node.size);
    if (node.capacity > 0U) text += " of up to " + std::to_string(*node.capacity);
    if (!node.unit.empty()) text += concat({" in units of ", node.unit});
    if (node.tick > finest_tick) text += concat({" (whole ", std::to_string(node.tick / 1'000'000), " ms)"});
    if (node.kind == shape::map) text += concat({" as ", form_names[static_cast<std::size_t>(node.form)]});
    if (node.kind == shape::map && !node.key_name.empty()) {
        text += concat({"<", node.key_name, node.value_name.empty() ? "" : ", ", node.value_name, ">"});
    }
    return text;
}

inline std::string change_of_type(const outline_node& old, const outline_node& now) {
    return concat({"it was ", in_words(old), " and is now ", in_words(now)});
}

/// Values of the old type that the new one would not take. Empty if that is so of any value.
inline value::array values_that_do_not_fit(const outline_node& old, const outline_node& now) {
    value::array values;
    if (old.unit != now.unit && !old.unit.empty() && !now.unit.empty()) return values;
    if (old.kind == shape::floating) {
        values.emplace_back(now.kind == old.kind ? 0.1234567890123 : 0.5);
    } else if (old.tick != 0 && now.tick != 0) {
        values.emplace_back("2001-02-02T01:01:01.111111Z");
    } else if (old.kind == shape::string && now.kind == old.kind && now.size) {
        values.emplace_back(std::string(*now.size + 1, '1'));
    } else if (old.kind == shape::enumeration) {
        for (const outline_part& part : old.parts) {
            const std::string number = as_key(enumerator_number(old, part.bits));
            std::uint64_t bits = 0;
            if (!old.by_number || to_integer(number, now.range, bits) != integer_fit::fits) {
                values.push_back(enumerator_json(old, part));
            }
        }
        if (now.kind == old.kind || values.empty()) values.assign(1, unnamed_number(old));
    } else if (old.kind == shape::integer && now.kind != shape::string && now.kind != shape::boolean) {
        // What is no integer has a range of 0 to 0. The least integer is a power of two, which a float holds.
        if (old.range.max > now.range.max || now.closed) values.emplace_back(old.range.max);
        if (old.range.min < now.range.min && now.kind != shape::floating) values.emplace_back(old.range.min);
    }
    return values;
}

/// Finds the old pointers that would no longer lead to their objects. A type has no name in a snapshot, so a pointer
/// keeps its type if it still takes whatever its objects now load as.
struct pointer_check {
    /// An old node, and the new one that it loads as.
    using node_pair = std::pair<std::size_t, std::size_t>;

    /// Each pair has the path where it was first met.
    std::map<node_pair, std::string> structs{};
    std::map<node_pair, std::string> pointers{};

    /// Calls `fail(path, cause, fix)` for each pointer of another type.
    template <class Fail> void check_types(const type_outline& before, const type_outline& after, Fail fail) const {
        for (const auto& [pointer, path] : pointers) {
            const auto is_missed = [&, nodes = pointer](const auto& object) {
                const auto [from, to] = object.first;
                // A struct that has lost its identity is reported on its own.
                return (after[to].has_identity || after[to].kind == shape::free_form) &&
                       before[nodes.first].points_to(from) && !after[nodes.second].points_to(to);
            };
            if (std::ranges::any_of(structs, is_missed))
                fail(path, "the pointer is now of another type than objects that it may name", "keep the old type");
        }
    }

    /// The same, and also for each object that pointers can no longer name.
    template <class Fail> void compare(const type_outline& before, const type_outline& after, Fail fail) const {
        check_types(before, after, fail);
        for (const auto& [nodes, path] : structs) {
            if (!after[nodes.second].is_temporary || before[nodes.first].is_temporary ||
                !is_pointed_to(before, nodes.first))
                continue;
            fail(path, "pointers may name this object, and a property or an adapter now holds it by value",
                 "hold it by a pointer there");
        }
    }
};

}  // namespace keepsake::detail::guard
