#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/defaults.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

// The snapshot file. Games keep it in their repositories, so every later release must read every format.

namespace keepsake::detail::guard {

/// One spelling in which saves of a data version exist. A version has several if its spelling changed on the way.
struct edition {
    int version{};
    type_outline types{};
    /// Where a plain file gives its version. Empty if the file has a header.
    std::string version_key{};
    /// Where the sizes of its classes were taken. If it is empty, the file does not get them.
    std::string platform{};
    /// From revision 2 on it has capacities, and says which objects are temporary. A build that does not know this key
    /// drops it together with those facts.
    int revision = 1;
};
using snapshot = std::vector<edition>;

inline constexpr int latest_revision = 2;
inline constexpr int format_with_sizes = 3;
inline constexpr int latest_snapshot_format = 3;
inline constexpr limits snapshot_limits{.max_depth = 1024};

/// The names are in the order of `shape`. Numbers are named by their size instead.
inline constexpr std::array<std::string_view, shape_count> shape_names{
    "",     "bool",  "",    "",       "char",    "string", "bytes",   "enum", "optional",
    "list", "tuple", "map", "struct", "variant", "",       "pointer", "any"};
static_assert(shape_names[static_cast<std::size_t>(shape::free_form)] == "any");
inline constexpr std::array<std::string_view, 4> form_names{"object", "entry_list", "parallel_lists", "keyed_by"};

inline constexpr std::array<std::pair<std::string_view, bool outline_node::*>, 14> node_switches{
    {{"set", &outline_node::sorted},
     {"unique", &outline_node::unique},
     {"unknown_keys", &outline_node::keeps_unknown_keys},
     {"only_objects", &outline_node::only_objects},
     {"by_number", &outline_node::by_number},
     {"flags", &outline_node::flags},
     {"closed", &outline_node::closed},
     {"fallback", &outline_node::has_fallback},
     {"any_length", &outline_node::any_length},
     {"identity", &outline_node::has_identity},
     {"temporary", &outline_node::is_temporary},
     {"weak", &outline_node::is_weak},
     {"subclasses", &outline_node::is_hierarchy},
     {"rows", &outline_node::has_rows}}};
inline constexpr std::array<std::pair<std::string_view, std::string outline_node::*>, 3> node_texts{
    {{"unit", &outline_node::unit}, {"key", &outline_node::key_name}, {"value", &outline_node::value_name}}};

inline std::string integer_name(integer_range range) {
    return concat({range.min < 0 ? "int" : "uint", std::to_string(std::popcount(range.max) + (range.min < 0 ? 1 : 0))});
}

inline std::string type_name(const outline_node& node) {
    if (node.kind == shape::integer) return integer_name(node.range);
    if (node.kind == shape::floating) return node.size == 32U ? "float" : "double";
    return std::string(shape_names[static_cast<std::size_t>(node.kind)]);
}

constexpr std::string_view parts_key(shape kind) {
    return kind == shape::record        ? "fields"
           : kind == shape::variant     ? "tags"
           : kind == shape::enumeration ? "names"
                                        : "of";
}

struct outline_writer {
    const type_outline& types;
    bool with_sizes;
    /// These are found first, as a pointer may name a struct that comes after it.
    node_paths paths = held_by(types, 0);
    /// The earliest format that can describe the outline. A build that knows no later one then leaves it alone.
    int format = 1;

    /// A shared type is spelt out where it is first met, and named by that path elsewhere.
    value write(std::size_t index, const std::string& path) {
        const outline_node& node = types[index];
        if (node.is_shared() && paths[index] != path) return value::object{{"same_as", paths[index]}};
        value out = value::object{{"type", type_name(node)}};
        if (node.kind == shape::enumeration) out["underlying"] = integer_name(node.range);
        if (node.kind == shape::map) out["layout"] = form_names[static_cast<std::size_t>(node.form)];
        if (node.size && node.kind != shape::floating) out["size"] = *node.size;
        if (node.capacity) out["capacity"] = *node.capacity;
        for (const auto& [key, member] : node_texts) {
            if (!(node.*member).empty()) out[key] = node.*member;
        }
        if (node.tick != 0) out["tick_ns"] = node.tick;
        for (const auto& [key, member] : node_switches) {
            if (node.*member) out[key] = true;
        }
        for (const outline_mark& mark : node.marks)
            out["versions"][mark.key] = value::object{{"current", mark.current}, {"unmarked", mark.unmarked}};
        if (node.kind == shape::reference || node.has_identity || node.is_hierarchy || node.any_length ||
            !node.marks.empty() || (node.kind == shape::variant && node.find(other_tag) != nullptr))
            format = (std::max)(format, 2);
        if (const auto& bytes = node.bytes; bytes && with_sizes) {
            out["bytes"] = value::object{{"used", bytes->used}, {"listed", bytes->listed}, {"entries", bytes->entries}};
            format = format_with_sizes;
        }
        value::array targets;
        for (const std::size_t target : node.targets) {
            if (types[target].is_shared()) targets.emplace_back(paths[target]);
        }
        if (!targets.empty()) out["to"] = std::move(targets);
        if (node.parts.empty()) return out;
        value parts = value::array();
        for (std::size_t i = 0; i < node.parts.size(); ++i) {
            value part = write_part(node, i, path);
            (node.is_shared() ? parts[node.parts[i].name] : parts.as_array()->emplace_back()) = std::move(part);
        }
        out[parts_key(node.kind)] = std::move(parts);
        return out;
    }

private:
    value write_part(const outline_node& node, std::size_t index, const std::string& path) {
        const outline_part& part = node.parts[index];
        value out = node.kind == shape::enumeration ? object_with("number", enumerator_number(node, part.bits))
                                                    : write(part.node, part_path(path, node, index));
        if (!part.aliases.empty()) out["aliases"] = value::array(part.aliases.begin(), part.aliases.end());
        if (part.required) out["required"] = true;
        if (part.drop_unknown) out["drop_unknown"] = true;
        if (part.added_later) out["added_later"] = true;
        if (!part.selector.empty()) out["selected_by"] = part.selector;
        for (const outline_case& one : part.cases) {
            value& values = out["when"][one.arm];
            if (values.is_null()) values = value::array();
            values.as_array()->push_back(one.selector);
        }
        if (auto initial = stated_default(part)) out["default"] = std::move(*initial);
        return out;
    }
};

/// Puts a field on one line where it fits, so that a change to one field is a change to one line.
inline void lay_out_snapshot(std::string& out, const value& json, std::string_view key, const std::string& margin) {
    const std::string line = to_json(json, {.limits = snapshot_limits}).value_or({});
    const bool is_list = json.as_array() != nullptr;
    const bool has_names = json.contains("fields") || json.contains("names") || json.contains("tags") ||
                           key == "fields" || key == "names" || key == "tags";
    if (json.size() == 0 || key == "default" || (line.size() <= 100 && !has_names && !margin.empty())) {
        out += line;
        return;
    }
    out += is_list ? '[' : '{';
    auto next = is_list ? value::object::const_iterator() : json.as_object()->begin();
    for (std::size_t i = 0; i < json.size(); ++i) {
        out += concat({i == 0 ? "\n  " : ",\n  ", margin});
        if (is_list) {
            lay_out_snapshot(out, (*json.as_array())[i], {}, margin + "  ");
        } else {
            const value::member& member = *next++;
            out += concat({"\"", member.key, "\": "});
            lay_out_snapshot(out, member.value, member.key, margin + "  ");
        }
    }
    out += concat({"\n", margin, is_list ? "]" : "}"});
}

inline std::string write_snapshot(const snapshot& editions) {
    value::array list;
    int format = 1;
    for (const edition& one : editions) {
        outline_writer outline{one.types, !one.platform.empty()};
        value root = outline.write(0, "");
        format = (std::max)(format, outline.format);
        value& entry = list.emplace_back(value::object{{"version", one.version}});
        if (one.revision != 1) entry["revision"] = one.revision;
        if (!one.version_key.empty()) entry["version_key"] = one.version_key;
        if (outline.format == format_with_sizes) entry["platform"] = one.platform;
        entry["root"] = std::move(root);
    }
    std::string text;
    lay_out_snapshot(text, value::object{{"keepsake_snapshot", format}, {"shapes", std::move(list)}}, {}, "");
    return text + "\n";
}

class outline_reader {
public:
    type_outline types;
    /// Where the first thing that makes no sense is.
    std::optional<std::string> fault;

    void read_root(const value& json) {
        read(json, "");
        for (const auto& [at, path] : targets_) {
            require(indices_.contains(path), path);
            types[at].targets.push_back(indices_[path]);
        }
    }

private:
    std::size_t read(const value& json, const std::string& path) {
        if (const std::string* const first = json["same_as"].as_string()) {
            require(indices_.contains(*first), path);
            return indices_[*first];
        }
        const std::size_t at = types.size();
        outline_node node = read_node(json, path);
        types.emplace_back();
        if (node.is_shared()) indices_[path] = at;
        const value& parts = json[parts_key(node.kind)];
        require(parts.is_null() || parts.type() == (node.is_shared() ? value::kind::object : value::kind::array), path);
        if (const value::object* const named = parts.as_object()) {
            for (const value::member& member : *named) read_part(node, member.key, member.value, path);
        } else if (const value::array* const listed = parts.as_array()) {
            for (const value& element : *listed) read_part(node, {}, element, path);
        }
        if (node.kind == shape::optional || node.kind == shape::sequence) require(node.parts.size() == 1, path);
        if (node.kind == shape::map) require(node.parts.size() == 2, path);
        if (node.kind == shape::reference) require(node.parts.size() <= 1, path);
        if (const value::array* const targets = json["to"].as_array()) {
            for (const value& target : *targets) targets_.emplace_back(at, as_key(target));
        }
        if (node.kind == shape::variant) require(!node.parts.empty() || node.is_hierarchy, path);
        types[at] = std::move(node);
        return at;
    }

    void require(bool sound, const std::string& path) {
        if (!sound && !fault) fault = path;
    }

    static bool read_range(std::string_view name, integer_range& range) {
        for (const integer_range known : {range_of<std::int8_t>, range_of<std::int16_t>, range_of<std::int32_t>,
                                          range_of<std::int64_t>, range_of<std::uint8_t>, range_of<std::uint16_t>,
                                          range_of<std::uint32_t>, range_of<std::uint64_t>, range_of<bool>}) {
            if (name != integer_name(known)) continue;
            range = known;
            return true;
        }
        return false;
    }

    template <std::size_t N>
    std::size_t index_in(const std::array<std::string_view, N>& names, std::string_view name, const std::string& path) {
        const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        require(index != N && !name.empty(), path);
        return index % N;
    }

    outline_node read_node(const value& json, const std::string& path) {
        const auto text = [&json](std::string_view key) { return json[key].get<std::string>().value_or(""); };
        outline_node node;
        node.size = json["size"].get<std::size_t>();
        node.capacity = json["capacity"].get<std::size_t>();
        node.tick = json["tick_ns"].get<std::int64_t>().value_or(0);
        if (const std::string name = text("type"); read_range(name, node.range)) {
            node.kind = shape::integer;
        } else if (name == "float" || name == "double") {
            node.kind = shape::floating;
            node.size = name == "float" ? 32 : 64;
        } else {
            node.kind = static_cast<shape>(index_in(shape_names, name, path));
        }
        if (node.kind == shape::enumeration) require(read_range(text("underlying"), node.range), path);
        if (node.kind == shape::map) node.form = static_cast<map_form>(index_in(form_names, text("layout"), path));
        for (const auto& [key, member] : node_texts) node.*member = text(key);
        for (const auto& [key, member] : node_switches) node.*member = json[key] == value(true);
        if (const value* const bytes = json.find("bytes")) {
            const auto count = [&](std::string_view key) {
                const auto number = (*bytes)[key].get<std::uint32_t>();
                require(number.has_value(), path);
                return number.value_or(0);
            };
            node.bytes = {.used = count("used"), .listed = count("listed"), .entries = count("entries")};
        }
        if (const value::object* const marks = json["versions"].as_object()) {
            for (const auto& [key, mark] : *marks) {
                node.marks.push_back(
                    {key, mark["current"].get<int>().value_or(0), mark["unmarked"].get<int>().value_or(0)});
                require(node.marks.back().current > 0 && node.marks.back().unmarked > 0, path);
            }
        }
        return node;
    }

    void read_part(outline_node& node, const std::string& name, const value& json, const std::string& path) {
        outline_part& part = node.parts.emplace_back();
        part.name = name;
        if (node.kind == shape::enumeration) {
            const std::string_view number = json["number"].number_text();
            require(is_number(number) && to_integer(number, node.range, part.bits) == integer_fit::fits, path);
        } else {
            part.node = read(json, part_path(path, node, node.parts.size() - 1));
        }
        if (const value::array* const aliases = json["aliases"].as_array()) {
            for (const value& alias : *aliases) part.aliases.push_back(alias.get<std::string>().value_or(""));
        }
        part.required = json["required"] == value(true);
        part.drop_unknown = json["drop_unknown"] == value(true);
        part.added_later = json["added_later"] == value(true);
        part.selector = json["selected_by"].get<std::string>().value_or("");
        if (const value::object* const arms = json["when"].as_object()) {
            for (const auto& [arm, values] : *arms) {
                require(values.as_array() != nullptr, path);
                for (std::size_t i = 0; values.as_array() != nullptr && i != values.size(); ++i)
                    part.cases.push_back({(*values.as_array())[i], arm});
            }
        }
        if (const value* const initial = json.find("default")) part.initial = to_json(*initial).value_or({});
    }

    std::map<std::string, std::size_t> indices_;
    std::vector<std::pair<std::size_t, std::string>> targets_;
};

inline result<snapshot> read_snapshot(std::string_view text) {
    const auto json = from_json<value>(text, {.duplicate_keys = key_policy::reject, .limits = snapshot_limits});
    if (!json) return json.error();
    const auto format = (*json)["keepsake_snapshot"].get<int>();
    if (!format) return error{errc::foreign_file, "this is not a snapshot: it has no \"keepsake_snapshot\" key"};
    if (*format > latest_snapshot_format) return error{errc::too_new, "a newer keepsake wrote this snapshot"};
    const value::array* const list = (*json)["shapes"].as_array();
    if (list == nullptr || list->empty()) return error{errc::damaged, "the snapshot lists no shapes"};
    snapshot editions;
    for (const value& entry : *list) {
        outline_reader reader;
        reader.read_root(entry["root"]);
        const auto version = entry["version"].get<int>();
        if (version.value_or(0) < 1 || reader.fault) {
            return error{.code = errc::damaged,
                         .detail = "the snapshot makes no sense here; take it from version control again",
                         .path = reader.fault.value_or("")};
        }
        editions.push_back({*version, std::move(reader.types), entry["version_key"].get<std::string>().value_or(""),
                            entry["platform"].get<std::string>().value_or(""),
                            entry["revision"].get<int>().value_or(1)});
    }
    return editions;
}

}  // namespace keepsake::detail::guard
