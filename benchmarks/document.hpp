// The texts that are read come from here, not from a contender, so that none reads its own spelling by design.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "fields.hpp"

namespace bench {

/// A JSON tree that can be rearranged before it is printed.
struct node {
    std::string key;
    /// The whole of a scalar; "[]" or "{}" for a container.
    std::string text;
    std::vector<node> children{};
};

/// The shortest digits that read back, laid out as Python does: 0.0, 12.5, 3.2e-05.
inline std::string spell(float number) {
    const bool tiny = number != 0 && std::abs(number) < 1e-4F;
    std::array<char, 64> digits{};
    const auto format = tiny ? std::chars_format::scientific : std::chars_format::fixed;
    const std::string text(digits.data(),
                           std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

inline std::string spell(const std::string& string) {
    std::string text = "\"";
    for (const char c : string) {
        if (c == '"' || c == '\\' || c == '\n') text += '\\';
        text += c == '\n' ? 'n' : c;
    }
    return text + '"';
}

template <class T> node make_node(std::string_view key, const T& value) {
    node made{std::string(key), {}};
    if constexpr (std::is_same_v<T, bool>) {
        made.text = value ? "true" : "false";
    } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
        made.text = std::to_string(static_cast<int>(value));
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, std::string>) {
        made.text = spell(value);
    } else if constexpr (is_vector<T>) {
        made.text = "[]";
        for (const auto& element : value) made.children.push_back(make_node("", element));
    } else {
        made.text = "{}";
        for_each_field(value, [&](std::string_view name, const auto& member) {
            made.children.push_back(make_node(name, member));
        });
    }
    return made;
}

inline void sort_keys(node& tree) {
    std::ranges::stable_sort(tree.children, {}, &node::key);
    for (node& child : tree.children) sort_keys(child);
}

inline void print_node(std::string& out, const node& tree, std::size_t indent, std::size_t depth) {
    if (!tree.key.empty()) out += spell(tree.key) + (indent != 0 ? ": " : ":");
    if (tree.children.empty()) {
        out += tree.text;
        return;
    }
    char before = tree.text.front();
    for (const node& child : tree.children) {
        out += before;
        before = ',';
        if (indent != 0) out.append("\n").append(indent * (depth + 1), ' ');
        print_node(out, child, indent, depth + 1);
    }
    if (indent != 0) out.append("\n").append(indent * depth, ' ');
    out += tree.text.back();
}

/// Compact unless `indent` is given. The string has spare capacity, which the baseline takes as its padding.
inline std::string print(const node& tree, std::size_t indent = 0) {
    std::string out;
    print_node(out, tree, indent, 0);
    out.reserve(out.size() + 128);
    return out;
}

}  // namespace bench
