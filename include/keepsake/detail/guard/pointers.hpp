#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/outline_queries.hpp>

namespace keepsake::detail::guard {

/// Adds the node `at`, and all that it holds, to `found`. It does not go into a node that is there already.
inline void add_held(const type_outline& types, std::size_t at, std::set<std::size_t>& found) {
    if (!found.insert(at).second || types[at].kind == shape::enumeration) return;
    for (const outline_part& part : types[at].parts) add_held(types, part.node, found);
}

/// Whether a value may hold an id, a reference or a row, which mean nothing once they are in a `value`.
inline bool holds_links(const type_outline& types, std::size_t at) {
    std::set<std::size_t> held;
    add_held(types, at, held);
    return std::ranges::any_of(held, [&](std::size_t node) {
        return types[node].has_identity || types[node].has_rows || types[node].kind == shape::reference;
    });
}

/// Finds the old pointers that would no longer lead to their objects. A type has no name in a snapshot, so a pointer
/// keeps its type if it still takes whatever its objects now load as.
struct pointer_check {
    /// An old node, and the new one that it loads as.
    using node_pair = std::pair<std::size_t, std::size_t>;

    /// Each with the path where it was first met.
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
    template <class Fail> void check(const type_outline& before, const type_outline& after, Fail fail) const {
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
