// A JSON tree that may repeat keys, and its bytes as JSON and in the format of docs/spec/binary.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace worlds {

struct node {
    /// A whole scalar, or the bracket that opens a list or an object. No string needs an escape.
    std::string token;
    std::vector<node> items{};
    /// Its key, if it stands in an object.
    std::string key{};
    /// The member of a planned object that it is, or is an element of. `field` is empty for any other node.
    std::size_t owner = 0;
    std::string field{};

    [[nodiscard]] bool is_object() const { return token == "{"; }
    [[nodiscard]] bool is_list() const { return token == "["; }
    [[nodiscard]] bool is_string() const { return token[0] == '"'; }
    [[nodiscard]] std::string unquoted() const { return token.substr(1, token.size() - 2); }

    node& add(std::string item_key, node item) {
        item.key = std::move(item_key);
        return items.emplace_back(std::move(item));
    }
};

inline node string_node(const std::string& text) { return {'"' + text + '"'}; }

inline node object_node(std::string key, node member) {
    node made{"{"};
    made.add(std::move(key), std::move(member));
    return made;
}

/// Appends `root` and all that is inside it to `all`.
inline void collect(node& root, std::vector<node*>& all) {
    all.push_back(&root);
    for (node& item : root.items) collect(item, all);
}

inline void print(const node& value, std::string& out) {
    out += value.token;
    if (!value.is_object() && !value.is_list()) return;
    for (const node& item : value.items) {
        if (&item != value.items.data()) out += ',';
        if (value.is_object()) out.append("\"").append(item.key).append("\":");
        print(item, out);
    }
    out += value.is_object() ? '}' : ']';
}

inline std::string json_of(const node& value) {
    std::string out;
    print(value, out);
    return out;
}

/// Gives each node the type that its content suggests, so the bytes are those of structs that have since changed. As in
/// the library's own bytes, a member of the root that has tags or pointers in it is JSON.
class binary_encoder {
public:
    explicit binary_encoder(const node& root) {
        const std::size_t type = write(root, true);
        bytes = "\x89KSB\x01" + run(count(type) + definitions_) + data_;
    }

    std::string bytes;

private:
    enum built_in : std::size_t { int32 = 8, string = 12, json = 14, first_defined = 15 };
    enum form : char { list = 18, tuple = 20, record = 22 };

    static std::string count(std::size_t number) {
        std::string out;
        for (; number >= 128; number /= 128) out += static_cast<char>(128 + number % 128);
        return out + static_cast<char>(number);
    }
    static std::string run(const std::string& content) { return count(content.size()) + content; }

    static bool has_links(const node& value) {
        for (const node& item : value.items) {
            if (item.key == "$type" || item.key == "$ref" || item.key == "$id" || item.key == "rid") return true;
            if (has_links(item)) return true;
        }
        return false;
    }

    static bool is_record(const node& value) {
        std::set<std::string> keys;
        for (const node& item : value.items) keys.insert(item.key);
        return value.is_object() && !keys.empty() && keys.size() == value.items.size();
    }

    std::size_t define(form kind, std::size_t item_count, const std::string& items) {
        const std::string definition = static_cast<char>(kind) + count(0) + run("") + count(item_count) + items;
        const auto [known, is_new] = types_.emplace(definition, first_defined + types_.size());
        if (is_new) definitions_ += definition;
        return known->second;
    }

    /// Appends a value to the data, and returns its type.
    std::size_t write(const node& value, bool is_root = false) {
        if (value.is_string()) return data_ += run(value.unquoted()), string;
        if (value.is_list()) return write_list(value);
        if (is_record(value)) return write_record(value, is_root);
        if (value.token.find_first_not_of("-0123456789") != std::string::npos) return write_json(value);
        const auto bits = static_cast<std::uint32_t>(std::stoi(value.token));
        for (unsigned shift = 0; shift < 32; shift += 8) data_ += static_cast<char>(bits >> shift);
        return int32;
    }

    std::size_t write_json(const node& value) { return data_ += run(json_of(value)), json; }

    std::size_t write_record(const node& value, bool is_root) {
        std::string fields;
        for (const node& item : value.items)
            fields += run(item.key) + count(is_root && has_links(item) ? write_json(item) : write(item));
        return define(record, value.items.size(), fields);
    }

    /// A list whose elements differ in type is a tuple.
    std::size_t write_list(const node& value) {
        const std::size_t start = data_.size();
        std::set<std::size_t> types;
        std::string elements;
        for (const node& item : value.items) elements += run("") + count(*types.insert(write(item)).first);
        if (types.size() > 1) return define(tuple, value.items.size(), elements);
        data_.insert(start, count(value.items.size()));
        return define(list, 1, types.empty() ? run("") + count(int32) : run("") + count(*types.begin()));
    }

    std::map<std::string, std::size_t> types_;
    std::string definitions_;
    std::string data_;
};

}  // namespace worlds
