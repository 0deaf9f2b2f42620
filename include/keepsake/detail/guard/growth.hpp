#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/losses.hpp>
#include <keepsake/guard/report.hpp>

// Finds what no save would hold: a member of a class that has grown while its `members(...)` has not, and the name of
// an enumerator that lies outside the range in which names are looked for.

namespace keepsake::detail::guard {

/// Builds that agree on these numbers are taken to lay out every class alike.
inline std::string this_platform() {
    std::string sizes;
    for (const std::size_t size :
         {sizeof(void*), sizeof(long), alignof(std::int64_t), sizeof(std::string), sizeof(std::vector<int>),
          sizeof(std::deque<int>), sizeof(std::map<int, int>), sizeof(std::function<void()>), std::size_t{CHAR_MAX}}) {
        sizes += concat({sizes.empty() ? "" : ".", std::to_string(size)});
    }
    return sizes;
}

inline bool outgrew_its_list(const class_size& was, const class_size& is) {
    const std::size_t added = is.entries - (std::min)(is.entries, was.entries);
    // Nothing says how much storage is behind a new property.
    if (is.used <= was.used || (added != 0 && is.has_property)) return false;
    // A listed member that is new, or has changed, may bring padding on both sides.
    const bool list_changed = is.entries != was.entries || is.listed != was.listed;
    const std::size_t padding = list_changed ? 2 * (is.alignment - 1) * (std::max)(added, std::size_t{1}) : 0;
    return is.used + was.listed > was.used + is.listed + padding;
}

/// Pairs the classes of two outlines by their paths. A migration may have put another class at a path, so one that
/// lacks a field of the old is not judged.
struct growth_check {
    const type_outline& before;
    const type_outline& after;
    verdict& out;
    std::set<std::pair<std::size_t, std::size_t>> seen{};

    void compare(std::size_t from, std::size_t to, const std::string& path) {
        from = inside_optionals(before, from);
        to = inside_optionals(after, to);
        const outline_node& old = before[from];
        const outline_node& now = after[to];
        if (old.kind != now.kind || old.kind == shape::enumeration || !seen.insert({from, to}).second) return;
        bool has_all = true;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const placed = i < now.parts.size() ? &now.parts[i] : nullptr;
            const outline_part* const part = old.is_shared() ? now.find(old.parts[i].name) : placed;
            if (part != nullptr) compare(old.parts[i].node, part->node, part_path(path, old, i));
            has_all = has_all && part != nullptr;
        }
        if (!has_all || !old.bytes || !now.bytes || !outgrew_its_list(*old.bytes, *now.bytes)) return;
        out.lose(true, path,
                 concat({"the class has grown from ", std::to_string(old.bytes->used), " to ",
                         std::to_string(now.bytes->used),
                         " bytes, by more than its members(...) has, so a new member would not be ",
                         "saved; list it, with .skip() if it is not to be saved"}));
    }
};

/// An enumerator whose name was missed is saved as a number, which the guard cannot watch.
inline void check_enum_names(guard_report& report, const type_outline& types) {
    std::string unsure;
    for (const auto& [at, path] : held_by(types, 0)) {
        const outline_node& node = types[at];
        if (node.seems_to_miss_names) {
            report.problems.push_back(
                {.code = errc::unnamed_value,
                 .detail = "this enum seems to have enumerators past the range in which names "
                           "are looked for; give its enumeration(...) a .range() that holds them, or an "
                           "enumerator<...> for each one outside it",
                 .path = path});
        } else if (node.may_miss_names) {
            unsure += concat({unsure.empty() ? "" : ", ", path});
        }
    }
    if (unsure.empty()) return;
    report.warnings.push_back({.code = errc::unnamed_value,
                               .detail = concat({"enumerators outside -128 to 127 would not be guarded at ", unsure,
                                                 "; make these enums 8 bits wide, or give each a .range()"})});
}

}  // namespace keepsake::detail::guard
