#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/guard/defaults.hpp>
#include <keepsake/detail/guard/guarded_type.hpp>
#include <keepsake/detail/guard/shared_parts.hpp>
#include <keepsake/detail/schema/struct_part.hpp>
#include <keepsake/detail/table/alternatives.hpp>

// Made-up saves. A migration cannot be looked into, but it can be given saves that differ in one place.

namespace keepsake::detail::guard {

// In the unity dialect, an object of a class hierarchy is a row of a table at the end of the root. Migrations and the
// reader get it there, as in a real save. The guard compares saves with each object where its pointer is.

/// Holds the `type` of a row whose `data` stands in place.
inline constexpr std::string_view row_key = "(a row)";

/// The tag that a row's type stands for, which need not name the assembly, nor the namespace.
inline std::string row_tag(const outline_node& variant, const value& type) {
    std::string name = as_key(type["class"]);
    const std::string full = as_key(type["ns"]).empty() ? name : concat({as_key(type["ns"]), ".", name});
    for (const std::string& tag : {concat({full, ", ", as_key(type["asm"])}), full}) {
        if (variant.find(tag) != nullptr) return tag;
    }
    return name;
}

template <class Visit> void each_inside(value& json, Visit visit) {
    if (value::array* const list = json.as_array()) {
        for (value& element : *list) visit(element);
    } else if (value::object* const object = json.as_object()) {
        for (value::member& member : *object) visit(member.value);
    }
}

inline void move_to_rows(value& json, value::array& rows) {
    if (surely_lacks(json, row_key)) return;
    each_inside(json, [&rows](value& inner) { move_to_rows(inner, rows); });
    if (!json.contains(row_key)) return;
    const value id = 1000 + rows.size();
    value type = std::move(json[row_key]);
    json.erase(row_key);
    rows.emplace_back(value::object{{"rid", id}, {"type", std::move(type)}, {"data", std::move(json)}});
    json = object_with("rid", id);
}

/// The save as a file has it.
inline value with_table(value save) {
    value::array rows;
    move_to_rows(save, rows);
    if (!rows.empty() && save.as_object() != nullptr)
        save[table_key] = value::object{{"version", 2}, {"RefIds", std::move(rows)}};
    return save;
}

/// A row goes to the first pointer that names it.
inline void move_from_rows(value& json, std::map<std::string, value>& rows) {
    if (surely_lacks(json, "rid")) return;
    if (json == object_with("rid", -2)) json = value();
    if (json.size() == 1 && json.contains("rid")) {
        if (auto row = rows.extract(as_key(json["rid"]))) {
            json = std::move(row.mapped()["data"]);
            json[row_key] = std::move(row.mapped()["type"]);
        }
    }
    each_inside(json, [&rows](value& inner) { move_from_rows(inner, rows); });
}

inline value without_table(value save) {
    const value::array* const table = std::as_const(save)[table_key]["RefIds"].as_array();
    if (table == nullptr) return save;
    std::map<std::string, value> rows;
    for (const value& row : *table) rows.emplace(as_key(row["rid"]), row);
    save.erase(table_key);
    move_from_rows(save, rows);
    return save;
}

/// One use of a node in a save.
struct place {
    std::size_t node{};
    /// The index of a part at each level.
    std::vector<std::size_t> route{};
    std::string path{};
    /// The index of the place that holds this one. The root has its own.
    std::size_t parent{};
};

/// Parents come first, and a type that holds itself is entered `levels` times. Empty if there are more than `most`.
inline std::vector<place> places_of(const type_outline& types, std::size_t levels, std::size_t most) {
    std::vector<place> places(1);
    for (std::size_t at = 0; at < places.size(); ++at) {
        const place here = places[at];
        const outline_node& node = types[here.node];
        std::size_t entered = 0;
        for (std::size_t above = at; above != 0;) {
            above = places[above].parent;
            if (places[above].node == here.node) ++entered;
        }
        if (entered == levels || node.kind == shape::enumeration) continue;
        // The key of a keyed map is a field of its value.
        for (std::size_t i = node.form == map_form::keyed ? 1 : 0; i < node.parts.size(); ++i) {
            places.push_back({node.parts[i].node, here.route, part_path(here.path, node, i), at});
            places.back().route.push_back(i);
        }
        if (places.size() > most) return {};
    }
    return places;
}

/// A key that no struct has. Where it turns up after a migration, the object that held it is.
inline constexpr std::string_view marker_key = "(a made-up key)";

/// How many objects in `json` have the id "1".
inline std::size_t count_ids(value json) {
    if (surely_lacks(json, "$id")) return 0;
    std::size_t count = std::as_const(json)["$id"] == value("1") ? 1 : 0;
    each_inside(json, [&count](value& inner) { count += count_ids(std::move(inner)); });
    return count;
}

class sampler {
public:
    sampler(const type_outline& types, dialect spelling, shared_parts& shared)
        : types_(types), dialect_(spelling), shared_(shared) {}

    /// A save with `leaf` at the end of `route`, or without that field. `alias` is written for the last part's name.
    [[nodiscard]] value save_with(std::span<const std::size_t> route, const std::optional<value>& leaf,
                                  const std::string& alias = {}, std::size_t at = 0) const {
        if (route.empty()) return leaf.value_or(value());
        const outline_node& node = types_[at];
        const outline_part& part = node.parts[route[0]];
        // A second element shows a migration that stops after the first. Doubling at every level would never end.
        const bool in_key =
            node.form == map_form::keyed && route.size() > 1 && types_[part.node].parts[route[1]].name == node.key_name;
        const std::size_t copies = route.size() < 8 && !in_key ? 2 : 1;
        value json = around(node, route[0], route.size() == 1 && !alias.empty() ? alias : part.name,
                            save_with(route.subspan(1), leaf, alias, part.node), copies, true, 0);
        if (route.size() == 1 && !leaf) json.erase(part.name);
        return json;
    }

    /// A value with every field. If `filled`, its outermost lists, maps and optionals hold something.
    [[nodiscard]] value whole(const outline_node& node, bool filled = true, std::size_t depth = 0) const {
        // A struct cannot hold itself, but one in a snapshot that was edited by hand can.
        if (depth > types_.size()) return {};
        if (node.kind == shape::record) return around(node, no_index, {}, {}, 1, filled, depth);
        if (node.kind == shape::free_form) return value::object();
        // Only a null pointer fits an open hierarchy with no classes.
        if (node.is_hierarchy && node.parts.empty()) return {};
        if (const value::array values = scalars(node); !values.empty() && !node.wraps()) return values[0];
        if (node.kind == shape::reference) return whole(types_[node.parts[0].node], filled, depth + 1);
        const bool fixed = node.kind == shape::variant || node.kind == shape::tuple || node.size;
        if (node.parts.empty() || (!fixed && !filled)) return empty(node);
        const bool inside = filled && fixed && !node.size;
        return around(node, 0, node.parts[0].name, whole(types_[node.parts[0].node], inside, depth + 1), 1, inside,
                      depth);
    }

    /// A list or a map with those of the two elements that are given. In a map, each has its own key, if there are two.
    [[nodiscard]] value collection(const outline_node& node, const value* first, const value* second) const {
        value json = empty(node);
        const value::array keys = node.kind == shape::map ? two_of(types_[node.parts[0].node], 0) : value::array(2);
        if (first != nullptr) add(json, node, keys[0], *first);
        if (second != nullptr && (keys.size() > 1 || first == nullptr)) add(json, node, keys.back(), *second);
        return json;
    }

    static value empty(const outline_node& node) {
        if (node.wraps()) return {};
        if (node.kind != shape::map || node.form == map_form::entries || node.form == map_form::keyed) {
            return value::array();
        }
        if (node.form == map_form::automatic) return value::object();
        return value::object{{node.key_name, value::array()}, {node.value_name, value::array()}};
    }

    /// Different values of a node that has no parts, the smallest first: a migration may index or multiply with them.
    [[nodiscard]] value::array scalars(const outline_node& node) const {
        const auto spelt = [this](const auto& object) { return to_value(object, {.dialect = dialect_}).value_or({}); };
        const auto bytes = [&](std::byte each) { return spelt(std::vector<std::byte>(node.size.value_or(1), each)); };
        switch (node.kind) {
            case shape::boolean: return {true, false};
            case shape::reference: return {value(), object_with("$ref", "1")};
            case shape::integer: return {1, 2, 100, (std::min<std::uint64_t>)(node.range.max, 30000)};
            case shape::floating: return {1, 2, 100, 30000};
            case shape::character: return {spelt('1'), spelt('2')};
            case shape::bytes: return {bytes(std::byte{1}), bytes(std::byte{2})};
            case shape::string:
                if (node.unit == time_unit) return {"2001-01-01T00:00:00Z", "2002-02-02T00:00:00Z"};
                return {"1", node.unit == bitset_unit ? "0" : "2"};
            case shape::enumeration: {
                value::array values;
                for (const outline_part& part : node.parts) values.push_back(enumerator_json(node, part));
                if (values.empty()) values.emplace_back(1);
                if (values.size() == 1) values.push_back(unnamed_number(node));
                return values;
            }
            default: return {};
        }
    }

private:
    /// An initialiser is more likely to be accepted by a migration or an adapter, unless it is a zero or holds nothing.
    [[nodiscard]] value field(const outline_part& part, bool filled, std::size_t depth) const {
        const outline_node& node = types_[part.node];
        // Only this goes with every value of a selector.
        if (!part.selector.empty()) return {};
        if (const auto known = fields_.find({&part, filled}); known != fields_.end()) return known->second;
        std::optional<value> made = stated_default(part);
        if (!made || is_blank(types_, node, *made)) made = whole(node, filled, depth);
        return fields_[{&part, filled}] = shared_.share(*std::move(made));
    }

    /// A value of `node` whose part `index` is `inner`.
    [[nodiscard]] value around(const outline_node& node, std::size_t index, const std::string& name, value inner,
                               std::size_t copies, bool filled, std::size_t depth) const {
        const auto part = [&](std::size_t i) {
            return i == index ? inner : whole(types_[node.parts[i].node], filled, depth + 1);
        };
        value json = value::object();
        switch (node.kind) {
            case shape::record:
                for (std::size_t i = 0; i < node.parts.size(); ++i) {
                    if (i != index) json[node.parts[i].name] = field(node.parts[i], filled, depth + 1);
                    if (i == index) json[name] = inner;
                }
                if (index != no_index) select(json, node.parts[index], inner);
                return with_marks(std::move(json), node);
            case shape::variant:
                if (node.key_name.empty() && !node.has_rows) return object_with(name.c_str(), std::move(inner));
                inner[node.has_rows ? row_key : node.key_name] = node.has_rows ? row_type(name) : value(name);
                return inner;
            case shape::sequence: return value::array(node.size.value_or(copies), inner);
            case shape::tuple:
                json = value::array();
                for (std::size_t i = 0; i < node.parts.size(); ++i) json.as_array()->push_back(part(i));
                return json;
            case shape::map:
                if (index == 1 && copies == 2) return collection(node, &inner, &inner);
                json = empty(node);
                add(json, node, node.form == map_form::keyed ? value() : part(0), part(1));
                return json;
            default: return inner;
        }
    }

    /// If a field is a union, gives its struct a selector that names the arm which it `holds`.
    static void select(value& holder, const outline_part& field, const value& holds) {
        const auto is_held = [&holds](const outline_case& one) { return holds.contains(one.arm); };
        const auto found = std::ranges::find_if(field.cases, is_held);
        if (found != field.cases.end()) holder[field.selector] = found->selector;
    }

    /// Two values that differ, or one if the type seems to have no more.
    [[nodiscard]] value::array two_of(const outline_node& node, std::size_t depth) const {
        value::array values = scalars(node);
        if (!values.empty()) values.resize(node.kind == shape::enumeration && node.parts.size() == 1 ? 1 : 2);
        if (!values.empty()) return values;
        if (node.parts.empty() || depth > 8) return value::array(1, whole(node, false));
        for (value& inner : two_of(types_[node.parts[0].node], depth + 1)) {
            values.push_back(around(node, 0, node.parts[0].name, std::move(inner), 1, false, 0));
        }
        return values;
    }

    /// A keyed map's element keeps its own key if `key` is null.
    static void add(value& json, const outline_node& node, const value& key, value element) {
        if (node.kind != shape::map || node.form == map_form::keyed) {
            if (!key.is_null()) element[node.key_name] = key;
            json.as_array()->push_back(std::move(element));
        } else if (node.form == map_form::entries) {
            json.as_array()->emplace_back(value::object{{node.key_name, key}, {node.value_name, std::move(element)}});
        } else if (node.form == map_form::parallel) {
            json[node.key_name].as_array()->push_back(key);
            json[node.value_name].as_array()->push_back(std::move(element));
        } else {
            json[as_key(key)] = std::move(element);
        }
    }

    const type_outline& types_;
    dialect dialect_;
    shared_parts& shared_;
    mutable std::map<std::pair<const outline_part*, bool>, value> fields_;
};

/// Migrations that run one after another, with no struct between them.
struct stretch {
    const type_outline* from{};
    std::vector<erased_step> steps{};
    const type_outline* to{};
    /// The table of `to`. Null if the last step returns that struct, which leaves nothing to go wrong in reading it.
    const outline_table* read{};
    /// The steps are a `.versioned()` type's, which leave its marks to the reader.
    bool of_object{};
    /// Set if the first step takes the struct `from`, and so sees nothing but whole values.
    std::optional<struct_part<outline_table>> taken{};
    /// The last step returns a struct that has properties or adapters of the game's.
    bool hides_output{};

    [[nodiscard]] bool takes_struct() const { return taken.has_value(); }

    /// Whether the struct that the first step takes is given nothing of the value at the end of `route`.
    [[nodiscard]] bool passes_over(std::span<const std::size_t> route, const context& with) const {
        if (!taken) return false;
        struct_part part = *taken;
        for (std::size_t node = 0; !part.is_passed_over();) {
            const outline_table& type = *part.type;
            if (type.kind == shape::adapted) {
                part = part.inner(type.part(0));
                continue;
            }
            if (route.empty()) return false;
            const outline_part& next = (*from)[node].parts[route[0]];
            const alternatives all(type, with);
            if (type.kind == shape::variant && route[0] >= all.count()) return false;
            part = part.inner(all[type.kind == shape::record ? type.names->find(next.name) : route[0]]);
            node = next.node;
            route = route.subspan(1);
        }
        return true;
    }

    [[nodiscard]] result<value> migrate(const value& save, const read_options& reading) const {
        result<value> made = with_table(save);
        for (const erased_step& step : steps) {
            const value old = std::exchange(*made, {});
            result<void> said;
            // A step may throw at a made-up save that it would never meet in a game, which is a refusal like any other.
            if (!ignoring_exceptions(
                    [&] { said = read_as_slices(*made, with_steps(input_of(old), {&step, 1}, 0), reading); }))
                return error{.code = errc::migration_failed, .detail = "it threw an exception"};
            if (!said) return said.error();
        }
        if (of_object && made->as_object() != nullptr) *made = with_marks(std::move(*made), (*to)[0]);
        return without_table(*std::move(made));
    }
};

}  // namespace keepsake::detail::guard
