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

#include <keepsake/detail/guard/outline_queries.hpp>

// A class that grows while its `members(...)` does not has a member that no save holds.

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
class growth_check {
public:
    growth_check(const type_outline& before, const type_outline& after) : before_(before), after_(after) {
        compare(0, 0, "");
    }

    std::vector<error> problems;

private:
    void compare(std::size_t from, std::size_t to, const std::string& path) {
        from = inside_optionals(before_, from);
        to = inside_optionals(after_, to);
        const outline_node& old = before_[from];
        const outline_node& now = after_[to];
        if (old.kind != now.kind || old.kind == shape::enumeration || !seen_.insert({from, to}).second) return;
        bool has_all = true;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const placed = i < now.parts.size() ? &now.parts[i] : nullptr;
            const outline_part* const part = old.is_shared() ? now.find(old.parts[i].name) : placed;
            if (part != nullptr) compare(old.parts[i].node, part->node, part_path(path, old, i));
            has_all = has_all && part != nullptr;
        }
        if (!has_all || !old.bytes || !now.bytes || !outgrew_its_list(*old.bytes, *now.bytes)) return;
        problems.push_back(
            {.code = errc::lossy_value,
             .detail = concat({"the class has grown from ", std::to_string(old.bytes->used), " to ",
                               std::to_string(now.bytes->used),
                               " bytes, by more than its members(...) has, so a new member would not be ",
                               "saved; list it, with .skip() if it is not to be saved"}),
             .path = path});
    }

    const type_outline& before_;
    const type_outline& after_;
    std::set<std::pair<std::size_t, std::size_t>> seen_;
};

}  // namespace keepsake::detail::guard
