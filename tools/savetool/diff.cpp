#include "diff.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "json_text.hpp"
#include "print.hpp"

namespace savetool {
namespace {

bool same_scalar(std::string_view a, std::string_view b) {
    if (a.starts_with('"') && b.starts_with('"')) return ks::unquote_json(a) == ks::unquote_json(b);
    return ks::same_json_number(a, b);
}

/// An empty value stands for none.
void print_change(std::ostream& out, const std::string& path, std::string_view before, std::string_view after) {
    const char* const sign = before.empty() ? "+ " : after.empty() ? "- " : "~ ";
    out << sign << (path.empty() ? "(root)" : ks::printable(path)) << ": " << one_line(before)
        << (before.empty() || after.empty() ? "" : " -> ") << one_line(after) << '\n';
}

bool diff_objects(std::ostream& out, const std::string& path, std::string_view before, std::string_view after) {
    struct both {
        std::string_view before;
        std::string_view after;
    };
    std::map<std::string, both> members;
    std::vector<decltype(members)::iterator> order;
    const auto at = [&](const std::string& key) -> both& {
        const auto [place, is_new] = members.try_emplace(key);
        if (is_new) order.push_back(place);
        return place->second;
    };
    for (ks::json_items member(before); member.next();) at(member.key).before = member.value;
    for (ks::json_items member(after); member.next();) at(member.key).after = member.value;
    bool differ = false;
    for (const auto& place : order) {
        differ |=
            print_differences(out, ks::child_pointer(path, place->first), place->second.before, place->second.after);
    }
    return differ;
}

bool diff_lists(std::ostream& out, const std::string& path, std::string_view before, std::string_view after) {
    const auto elements = [](std::string_view list) {
        std::vector<std::string_view> all;
        for (ks::json_items element(list); element.next();) all.push_back(element.value);
        return all;
    };
    std::vector<std::string_view> old = elements(before);
    std::vector<std::string_view> now = elements(after);
    const auto alike = [](std::string_view a, std::string_view b) { return a == b || compacted(a) == compacted(b); };
    // With the ends that match set aside, one element more or less is one line, not one for each that it moved.
    const auto first = static_cast<std::size_t>(std::ranges::mismatch(old, now, alike).in1 - old.begin());
    while (old.size() > first && now.size() > first && alike(old.back(), now.back())) {
        old.pop_back();
        now.pop_back();
    }
    const std::size_t size = (std::max)(old.size(), now.size());
    old.resize(size);
    now.resize(size);
    bool differ = false;
    for (std::size_t i = first; i < size; ++i) {
        differ |= print_differences(out, ks::child_pointer(path, std::to_string(i)), old[i], now[i]);
    }
    return differ;
}

}  // namespace

bool print_differences(std::ostream& out, const std::string& path, std::string_view before, std::string_view after) {
    if (before == after || same_scalar(before, after)) return false;
    if (is_object(before) && is_object(after)) return diff_objects(out, path, before, after);
    if (is_list(before) && is_list(after)) return diff_lists(out, path, before, after);
    print_change(out, path, before, after);
    return true;
}

}  // namespace savetool
