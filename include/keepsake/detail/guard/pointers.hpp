#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/outline_queries.hpp>

namespace keepsake::detail::guard {

/// Whether a value may hold an id, a reference or a row, which mean nothing once they are in a `value`.
inline bool holds_links(const type_outline& types, std::size_t at, std::set<std::size_t>& seen) {
    const outline_node& node = types[at];
    if (node.kind == shape::enumeration || !seen.insert(at).second) return false;
    return node.has_identity || node.has_rows || node.kind == shape::reference ||
           std::ranges::any_of(node.parts,
                               [&](const outline_part& part) { return holds_links(types, part.node, seen); });
}

/// A type has no name in a snapshot. A pointer keeps its type if it still takes whatever its objects now load as.
struct pointer_check {
    struct pointer {
        std::size_t from;
        std::size_t to;
        std::string path;
    };

    /// Each old struct, and a new one that it loads as.
    std::set<std::pair<std::size_t, std::size_t>> structs{};
    std::vector<pointer> pointers{};

    static constexpr const char* cause = "the pointer is now of another type than objects that it may name";

    [[nodiscard]] std::set<std::string> retyped(const type_outline& before, const type_outline& after) const {
        std::set<std::string> paths;
        for (const pointer& one : pointers) {
            for (const auto& [from, to] : structs) {
                // One that has lost its identity is reported in its own right.
                if (after[to].has_identity && std::ranges::count(before[one.from].targets, from) != 0 &&
                    std::ranges::count(after[one.to].targets, to) == 0) {
                    paths.insert(one.path);
                }
            }
        }
        return paths;
    }
};

}  // namespace keepsake::detail::guard
