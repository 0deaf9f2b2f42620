#pragma once

// A file with no header keeps its data version in the body: in the game's own field, or else in one added for it.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

inline constexpr std::string_view added_version_key = "$version";

struct plain_version {
    int number = 1;
    bool added = false;
    /// The place of the whole member if it was added, and otherwise of its number. Size 0 if there is none.
    std::size_t offset = 0;
    std::size_t size = 0;
};

/// `json` has passed `check_syntax`.
inline plain_version find_plain_version(std::string_view json, std::string_view key) {
    plain_version found;
    if (key.empty() && json.find(added_version_key) == std::string_view::npos) return found;
    if (json_cursor(json).skip_comments().peek() != '{') return found;
    for (json_items member(json); !found.added && member.next();) {
        const bool added = member.key == added_version_key;
        const auto number = integer_of<int>(member.value);
        if (!number || (!added && (key.empty() || member.key != key))) continue;
        const std::string_view place = added ? member.whole : member.value;
        // A field that the game never set is 0.
        found = {(std::max)(*number, 1), added, static_cast<std::size_t>(place.data() - json.data()), place.size()};
    }
    return found;
}

/// Whether a build that looks under the default key would take `json` for a later version than 1.
inline bool seems_later(std::string_view json) {
    if (json.find("\"version\"") == std::string_view::npos || json_cursor(json).peek() != '{') return false;
    return integer_of<int>(member_of(json, "version")).value_or(1) > 1;
}

/// Makes `json` load as `version`, so that a migration never runs on data that has been through it.
inline result<void> set_plain_version(std::string& json, const data_version& version) {
    const plain_version found = find_plain_version(json, version.key);
    const std::string number = std::to_string(version.number);
    // A load takes the first added key out, so one that is the game's own needs another in front of it.
    const bool misleads = found.added ? !version.is_in_body : version.is_undeclared && seems_later(json);
    if (found.number == version.number && !misleads) return {};
    if (found.size != 0 && !found.added) {
        json.replace(found.offset, found.size, number);
        return {};
    }
    std::string copy;
    const std::string_view blanked = blank_lenient_syntax(json, copy);
    const std::string_view root = after_space(blanked);
    if (!root.starts_with('{')) {
        return error{.code = errc::type_mismatch, .detail = "in a plain file, only an object can hold a version"};
    }
    const std::string_view members = after_space(root.substr(1));
    // It goes ahead of any comments, which belong to the first member, and is indented as that is.
    const std::string_view gap = root.substr(1, root.size() - 1 - members.size());
    const std::size_t line = gap.find_last_not_of(" \t");
    const std::string_view indent = copy.empty() || line == std::string_view::npos ? gap : gap.substr(line);
    json.insert(json.size() - root.size() + 1, concat({indent, "\"", added_version_key, indent.empty() ? "\":" : "\": ",
                                                       number, members.starts_with('}') ? "" : ","}));
    return {};
}

}  // namespace keepsake::detail
