#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/schema/outline_of.hpp>

namespace keepsake::detail::schema {

class schema_builder {
public:
    schema_builder(const type_outline& types, dialect spelling) : types_(types), dialect_(spelling) {}

    value build() {
        value schema = value::object{{"$schema", "https://json-schema.org/draft/2020-12/schema"}};
        if (types_[0].is_shared()) references_[0] = "#";
        value root = spell(types_[0], "item");
        if (types_[0].has_rows) root["properties"][table_key] = table_of_rows();
        for (value::member& member : *root.as_object()) schema[member.key] = std::move(member.value);
        if (!definitions_.empty()) schema["$defs"] = std::move(definitions_);
        return schema;
    }

private:
    using object = value::object;
    using array = value::array;

    /// An open hierarchy may have no class yet.
    static value any_of(array choices) {
        if (choices.empty()) return object_with("not", object());
        return choices.size() == 1 ? std::move(choices[0]) : object_with("anyOf", std::move(choices));
    }

    static value integer(integer_range range) {
        return object{{"type", "integer"}, {"minimum", range.min}, {"maximum", range.max}};
    }

    static value text_matching(std::string pattern) {
        return object{{"type", "string"}, {"pattern", std::move(pattern)}};
    }

    /// An object with all of these members, and no other.
    static value exactly(object properties) {
        array required;
        for (const value::member& member : properties) required.emplace_back(member.key);
        return object{{"type", "object"},
                      {"properties", std::move(properties)},
                      {"required", std::move(required)},
                      {"additionalProperties", false}};
    }

    static value list_of(value items, std::optional<std::size_t> length = {}, bool or_less = false) {
        value schema = object{{"type", "array"}, {"items", std::move(items)}};
        if (length) {
            if (!or_less) schema["minItems"] = *length;
            schema["maxItems"] = *length;
        }
        return schema;
    }

    static array spellings_of(const outline_part& part) {
        array names{value(part.name)};
        names.insert(names.end(), part.aliases.begin(), part.aliases.end());
        return names;
    }

    /// A definition is named after the key under which its type is first met, as a type's own name is the compiler's.
    value use(std::size_t index, std::string_view key) {
        if (!types_[index].is_shared()) return spell(types_[index], key);
        if (!references_.contains(index)) {
            std::string stem;
            for (const char c : key) stem += is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') ? c : '_';
            std::string name = stem;
            for (int n = 2; definitions_.find(name) != nullptr; ++n) name = concat({stem, "_", std::to_string(n)});
            references_[index] = "#/$defs/" + name;
            definitions_[name] = nullptr;
            value definition = spell(types_[index], key);
            definitions_[name] = std::move(definition);
        }
        return object{{"$ref", references_[index]}};
    }

    value spell(const outline_node& node, std::string_view key) {
        const bool unity = dialect_ == dialect::unity;
        switch (node.kind) {
            case shape::boolean: return object{{"type", "boolean"}};
            case shape::integer: return integer(node.range);
            case shape::floating: return floating(node);
            case shape::character: return unity ? integer({0, 255}) : text_matching("^[\\u0000-\\u00FF]$");
            case shape::string: return string(node);
            case shape::bytes: return unity ? list_of(integer({0, 255}), node.size, node.any_length) : base64(node);
            case shape::enumeration: return enumeration(node, false);
            case shape::optional: return any_of({use(node.parts[0].node, key), object{{"type", "null"}}});
            case shape::sequence: return list_of(use(node.parts[0].node, key), node.size, node.any_length);
            case shape::reference: return reference(node, key);
            case shape::tuple: return tuple(node, key);
            case shape::map: return map(node, key);
            case shape::record: return record(node, {});
            case shape::variant: return variant(node);
            default: return node.only_objects ? object_with("type", "object") : object();
        }
    }

    [[nodiscard]] value floating(const outline_node& node) const {
        value number = object{{"type", "number"}};
        if (node.size == 32U) {
            // Halfway from the largest float to the next power of two: all below it rounds to a finite float.
            constexpr double overflow = 0x1.ffffffp127;
            number["exclusiveMinimum"] = -overflow;
            number["exclusiveMaximum"] = overflow;
        }
        if (dialect_ == dialect::unity) return number;
        return any_of({std::move(number), object{{"enum", array{"NaN", "Infinity", "-Infinity"}}}});
    }

    static value string(const outline_node& node) {
        value schema = node.unit == bitset_unit ? text_matching("^[01]*$") : object_with("type", "string");
        if (node.size) schema["maxLength"] = *node.size + (node.unit == bitset_unit ? 0 : 1);
        return schema;
    }

    static value base64(const outline_node& node) {
        value schema = text_matching("^[A-Za-z0-9+/]*={0,2}$");
        schema["contentEncoding"] = "base64";
        if (node.size) {
            if (!node.any_length) schema["minLength"] = (*node.size + 2) / 3 * 4;
            schema["maxLength"] = (*node.size + 2) / 3 * 4;
        }
        return schema;
    }

    static value flag_names(const array& names) {
        std::string one = "(";
        for (const value& name : names) {
            for (const char c : *name.as_string()) {
                if (std::string_view("^$.*+?()[]{}|/").find(c) != std::string_view::npos) one += '\\';
                one += c;
            }
            one += '|';
        }
        one += "-?[0-9]+)";
        return text_matching(concat({"^", one, "( *[|,] *", one, ")*$"}));
    }

    static value enumeration(const outline_node& node, bool as_key) {
        array names;
        array numbers;
        std::string legend;
        for (const outline_part& part : node.parts) {
            for (value& name : spellings_of(part)) names.push_back(std::move(name));
            const value number = enumerator_number(node, part.bits);
            numbers.push_back(as_key ? value(number.number_text()) : number);
            legend += concat({legend.empty() ? "" : ", ", number.number_text(), " = ", part.name});
        }
        array choices;
        if (!node.by_number && !names.empty()) {
            choices.push_back(node.flags ? flag_names(names) : object_with("enum", std::move(names)));
        }
        // A value that has no name is written as a number.
        if (!node.closed || node.flags) {
            choices.push_back(as_key ? integer_key(node.range) : integer(node.range));
        } else if (choices.empty()) {
            choices.emplace_back(object{{"enum", std::move(numbers)}});
        }
        value schema = any_of(std::move(choices));
        if (node.by_number && !legend.empty()) schema["description"] = std::move(legend);
        return schema;
    }

    static value integer_key(integer_range range) {
        return text_matching(range.min < 0 ? "^-?(0|[1-9][0-9]*)$" : "^(0|[1-9][0-9]*)$");
    }

    value tuple(const outline_node& node, std::string_view key) {
        value schema = list_of(false, node.parts.size());
        array elements;
        for (const outline_part& part : node.parts) elements.push_back(use(part.node, key));
        if (!elements.empty()) schema["prefixItems"] = std::move(elements);
        return schema;
    }

    value object_key(const outline_node& node, std::string_view key) {
        switch (node.kind) {
            case shape::enumeration: return enumeration(node, true);
            case shape::integer: return integer_key(node.range);
            case shape::boolean: return object{{"enum", array{"True", "False"}}};
            case shape::floating:
                return text_matching("^(NaN|-?(Infinity|(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][-+]?[0-9]+)?))$");
            default: return spell(node, key);
        }
    }

    value map(const outline_node& node, std::string_view key) {
        value mapped = use(node.parts[1].node, key);
        if (node.form == map_form::keyed) return list_of(std::move(mapped));
        if (node.form == map_form::automatic) {
            const outline_node& keys = types_[node.parts[0].node];
            value schema = object{{"type", "object"}, {"additionalProperties", std::move(mapped)}};
            if (keys.kind != shape::string || keys.size) schema["propertyNames"] = object_key(keys, key);
            return schema;
        }
        const auto pair = [&node](value first, value second) -> value {
            return exactly({{node.key_name, std::move(first)}, {node.value_name, std::move(second)}});
        };
        value keys = use(node.parts[0].node, concat({key, "_key"}));
        if (node.form == map_form::entries) return list_of(pair(std::move(keys), std::move(mapped)));
        return pair(list_of(std::move(keys)), list_of(std::move(mapped)));
    }

    void add_properties(object& properties, const outline_part& part) {
        value schema = use(part.node, part.name);
        if (auto initial = stated_default(part); initial && !part.required) schema["default"] = std::move(*initial);
        properties[part.name] = schema;
        schema.erase("default");
        schema["deprecated"] = true;
        for (const std::string& alias : part.aliases) properties[alias] = schema;
    }

    /// `properties` starts with the tag, for an alternative that holds its own.
    value record(const outline_node& node, object properties) {
        array required;
        array under_any_name;
        for (const value::member& tag : properties) required.emplace_back(tag.key);
        if (node.has_identity) properties["$id"] = object_with("type", "string");
        for (const outline_mark& mark : node.marks) {
            properties[mark.key] = object_with("const", mark.current);
            if (mark.unmarked != mark.current) required.emplace_back(mark.key);
        }
        for (const outline_part& part : node.parts) {
            add_properties(properties, part);
            if (part.required && part.aliases.empty()) required.emplace_back(part.name);
            if (!part.required || part.aliases.empty()) continue;
            array choices;
            for (const value& name : spellings_of(part)) choices.emplace_back(object{{"required", array(1, name)}});
            under_any_name.push_back(any_of(std::move(choices)));
        }
        value schema = object{{"type", "object"}, {"properties", std::move(properties)}};
        if (!required.empty()) schema["required"] = std::move(required);
        if (!under_any_name.empty()) schema["allOf"] = std::move(under_any_name);
        if (!node.keeps_unknown_keys) schema["additionalProperties"] = false;
        return schema;
    }

    value variant(const outline_node& node) {
        // An object in an adapter is written in place even so.
        array choices(node.has_rows ? 1 : 0, row_reference());
        const bool keeps_others = node.find(other_tag) != nullptr;
        object properties;
        array tags;
        for (const outline_part& part : node.parts) {
            if (part.name == other_tag) continue;
            for (value& tag : spellings_of(part)) tags.push_back(std::move(tag));
            if (node.key_name.empty()) {
                add_properties(properties, part);
            } else {
                choices.push_back(record(types_[part.node], {{node.key_name, object{{"enum", spellings_of(part)}}}}));
            }
        }
        if (node.key_name.empty()) {
            choices.emplace_back(object{{"type", "object"},
                                        {"properties", std::move(properties)},
                                        {"additionalProperties", keeps_others},
                                        {"minProperties", 1},
                                        {"maxProperties", 1}});
        } else if (keeps_others) {
            value other =
                exactly({{node.key_name, object{{"type", "string"}, {"not", object_with("enum", std::move(tags))}}}});
            other.erase("additionalProperties");
            choices.push_back(std::move(other));
        }
        return any_of(std::move(choices));
    }

    static value row_reference() { return exactly({{"rid", object_with("type", "integer")}}); }

    value reference(const outline_node& node, std::string_view key) {
        array choices{node.wraps() ? use(node.parts[0].node, key) : object_with("type", "null"),
                      exactly({{"$ref", object_with("type", "string")}})};
        if (types_[0].has_rows) choices.push_back(row_reference());
        return any_of(std::move(choices));
    }

    /// A row of a known class has that class's fields. One with no class is Unity's null.
    value table_of_rows() {
        std::map<std::string, array> classes{{"", array(1, exactly({}))}};
        bool keeps_others = false;
        for (const outline_node& node : types_) {
            for (const outline_part& part : node.parts) {
                if (!node.is_hierarchy) break;
                keeps_others = keeps_others || part.name == other_tag;
                if (part.name == other_tag) continue;
                const value data = use(part.node, part.name);
                for (const value& tag : spellings_of(part)) {
                    array& choices = classes[*row_type(*tag.as_string())["class"].as_string()];
                    if (std::ranges::count(choices, data) == 0) choices.push_back(data);
                }
            }
        }
        const auto row = [](value name, value data) {
            const value text = object_with("type", "string");
            return exactly({{"rid", object_with("type", "integer")},
                            {"type", exactly({{"class", std::move(name)}, {"ns", text}, {"asm", text}})},
                            {"data", std::move(data)}});
        };
        array rows;
        array known;
        for (auto& [name, choices] : classes) {
            rows.push_back(row(object_with("const", name), any_of(std::move(choices))));
            known.emplace_back(name);
        }
        if (keeps_others)
            rows.push_back(
                row(object_with("not", object_with("enum", std::move(known))), object_with("type", "object")));
        return exactly({{"version", object_with("const", 2)}, {"RefIds", list_of(any_of(std::move(rows)))}});
    }

    const type_outline& types_;
    dialect dialect_;
    std::map<std::size_t, std::string> references_;
    object definitions_;
};

KEEPSAKE_ONCE value build_schema(const outline_table& type, const write_options& options, std::optional<int> version) {
    value schema = schema_builder(outline_of(type, options), options.dialect).build();
    // Where a plain file has no version field of its own, the store adds this one.
    if (version && schema.contains("properties") && !schema["properties"].contains("$version"))
        schema["properties"]["$version"] = object_with("const", *version);
    return schema;
}

}  // namespace keepsake::detail::schema
