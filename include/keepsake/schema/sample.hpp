#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/schema/defaults.hpp>
#include <keepsake/schema/outline.hpp>

// Made-up saves. A migration that edits a `value` cannot be looked into, but it can be given a save that a change would
// harm, to see whether it touches the place.

namespace keepsake::detail::schema {

/// How to make up a save that has one particular thing in it.
struct sample_plan {
    /// The index of a part at each level.
    std::vector<std::size_t> route{};
    /// The value at the end of the route, if any value would not do.
    std::optional<value> leaf{};
    /// The alias under which the last part of the route is written.
    std::string spelling{};
    /// A key that the record at the end of the route lacks.
    std::string key{};
};

struct sample {
    value json;
    /// Where the particular thing is.
    std::string pointer;
};

class sampler {
public:
    /// Off the route, fields have their defaults.
    static sample make(const type_outline& types, const sample_plan& plan) {
        sampler maker(types, plan);
        value json = maker.along(types[0], 0);
        return {std::move(json), std::move(maker.pointer_)};
    }

private:
    sampler(const type_outline& types, const sample_plan& plan) : types_(types), plan_(plan) {}

    value along(const outline_node& node, std::size_t step) {
        if (step == plan_.route.size()) {
            value json = plan_.leaf ? *plan_.leaf : made_up(node, 0);
            if (!plan_.key.empty()) {
                json.erase(plan_.key);
                append_pointer_key(pointer_, plan_.key);
            }
            return json;
        }
        const std::size_t index = plan_.route[step];
        const outline_part& part = node.parts[index];
        const std::string& name =
            step + 1 == plan_.route.size() && !plan_.spelling.empty() ? plan_.spelling : part.name;
        if (node.kind == shape::enumeration) return node.by_number ? enumerator_number(node, part.bits) : value(name);

        const std::size_t outside = pointer_.size();
        if (node.kind == shape::record || (node.kind == shape::variant && node.key_name.empty())) {
            append_pointer_key(pointer_, name);
        } else if (node.kind == shape::sequence || node.kind == shape::tuple) {
            append_pointer_key(pointer_, std::to_string(index));
        }
        value inner = along(types_[part.node], step + 1);
        // An edit may go about a map in many ways, so any change to it counts.
        if (node.kind == shape::map) pointer_.resize(outside);
        return around(node, index, name, std::move(inner), 0);
    }

    /// A value of `node` whose part `index` is `inner`.
    value around(const outline_node& node, std::size_t index, const std::string& name, value inner, std::size_t depth) {
        const auto other = [&](std::size_t i) { return made_up(types_[node.parts[i].node], depth + 1); };
        value json;
        switch (node.kind) {
            case shape::record:
                json = made_up(node, depth);
                json.erase(node.parts[index].name);
                json[name] = std::move(inner);
                return json;
            case shape::variant:
                if (node.key_name.empty()) return value::object{{name, std::move(inner)}};
                inner[node.key_name] = name;
                return inner;
            case shape::sequence: return value::array(node.size.value_or(1), inner);
            case shape::tuple:
                json = value::array();
                for (std::size_t i = 0; i < node.parts.size(); ++i) {
                    json.as_array()->push_back(i == index ? inner : other(i));
                }
                return json;
            case shape::map: return index == 0 ? map(node, inner, other(1)) : map(node, other(0), inner);
            default: return inner;
        }
    }

    static value map(const outline_node& node, const value& key, const value& mapped) {
        if (node.form == map_form::keyed) return value::array(1, mapped);
        if (node.form == map_form::entries) {
            return value::array(1, value::object{{node.key_name, key}, {node.value_name, mapped}});
        }
        if (node.form == map_form::parallel) {
            return value::object{{node.key_name, value::array(1, key)}, {node.value_name, value::array(1, mapped)}};
        }
        return value::object{{key.get<std::string>().value_or(std::string(key.number_text())), mapped}};
    }

    /// Lists and maps get one element at the top, and none further down, which ends any recursion.
    value made_up(const outline_node& node, std::size_t depth) {
        if (depth > types_.size()) return {};
        switch (node.kind) {
            case shape::boolean: return true;
            case shape::integer:
            case shape::floating: return 1;
            case shape::character:
            case shape::string: return "1";
            case shape::bytes: return value::array(node.size.value_or(1), 1);
            case shape::enumeration:
                if (node.parts.empty()) return 0;
                return node.by_number ? enumerator_number(node, node.parts[0].bits) : value(node.parts[0].name);
            case shape::free_form: return value::object();
            case shape::record: {
                value json = value::object();
                for (const outline_part& part : node.parts) {
                    std::optional<value> initial = stated_default(part);
                    json[part.name] = initial ? std::move(*initial) : made_up(types_[part.node], depth + 1);
                }
                return json;
            }
            default:
                if (node.kind == shape::optional && depth > 0) return {};
                if (node.kind == shape::map && node.form == map_form::automatic && depth > 0) return value::object();
                const bool grows = (node.kind == shape::sequence && !node.size) || node.kind == shape::map;
                if (node.parts.empty() || (grows && depth > 0)) return value::array();
                return around(node, 0, node.parts[0].name, made_up(types_[node.parts[0].node], depth + 1), depth);
        }
    }

    const type_outline& types_;
    const sample_plan& plan_;
    std::string pointer_;
};

}  // namespace keepsake::detail::schema
