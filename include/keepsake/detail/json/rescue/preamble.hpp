#pragma once

// The writer starts an object with its id, its tag and its versions: its *preamble*. Without its tag an object does not
// load, and without a version it is migrated again. The game chooses their keys, so these rules go by the values.

#include <cstddef>
#include <string_view>

#include <keepsake/detail/json/rescue/head.hpp>

namespace keepsake::detail {

/// A class and its bases seldom have more versions than this.
inline constexpr std::size_t most_versions = 3;

/// Whether the damage may have begun before the end of the object's preamble. A list of numbers under plain keys is
/// taken for data, unless `is_tagged` says that the object's tag stands outside it.
inline bool may_end_in_preamble(const open_value& object, bool is_tagged, bool is_root) {
    bool has_preamble = is_tagged || object.count == 0;
    std::size_t position = 0;
    for (json_items member(object.text); member.next();) {
        const bool is_tag = position == 0 && member.value.starts_with('"');
        if (!is_tag && member.value.find_first_not_of("0123456789") != std::string_view::npos) return false;
        // A mistake at the root costs the whole save, so there it takes a key such as "$sword" to suspect another
        // version.
        if (!is_tag && is_root && (!member.key.starts_with('$') || member.key == "$version")) return false;
        has_preamble = has_preamble || is_tag || member.key.starts_with('$');
        if (member.key != "$id" && ++position > most_versions) return false;
    }
    const char next = object.value_start;
    return has_preamble && (next == '\0' || is_digit(next) || (next == '"' && position == 0));
}

/// Whether two objects have the same keys and differ in each of their first two values, which a tag that is followed
/// by a version would not.
inline bool start_with_data(std::string_view first, std::string_view second) {
    json_items a(first);
    json_items b(second);
    std::size_t position = 0;
    while (a.next()) {
        if (!b.next() || a.key != b.key) return false;
        if (a.key != "$id" && ++position <= 2 && (a.value == b.value || a.key.starts_with('$'))) return false;
    }
    return position != 0 && !b.next();
}

/// Whether earlier items of `parent` show that the key which `object` ends with is neither a tag nor a version.
inline bool has_plain_siblings(const open_value& parent, const open_value& object) {
    if (object.last_key == R"("$id")") return false;
    std::string_view previous;
    for (json_items item(parent.text); item.next();) {
        if (value_under(item.value, object.last_key).empty()) continue;
        if (start_with_data(previous, item.value)) return true;
        previous = item.value;
    }
    return false;
}

}  // namespace keepsake::detail
