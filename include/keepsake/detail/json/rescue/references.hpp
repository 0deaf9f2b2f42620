#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include <keepsake/detail/json/rescue/loss_log.hpp>

namespace keepsake::detail {

/// Compact JSON with null for each `{"$ref":"7"}` whose object is lost. One such pointer would fail the whole load, and
/// to leave it out would move the elements after it.
inline std::string without_broken_references(std::string_view json, loss_log& log) {
    constexpr std::string_view opening = R"({"$ref":")";
    if (log.count() == 0 || json.find(opening) == std::string_view::npos) return std::string(json);
    std::set<std::string_view> ids;
    for (json_cursor cursor(json); !cursor.at_end();) {
        if (cursor.next() == R"("$id")" && cursor.next() == ":") ids.insert(cursor.next());
    }
    const auto is_broken = [&](std::string_view rest) {
        if (!rest.starts_with(opening)) return false;
        const std::size_t end = rest.find_first_not_of("0123456789", opening.size());
        return rest.substr(end).starts_with("\"}") &&
               !ids.contains(rest.substr(opening.size() - 1, end - opening.size() + 2));
    };
    std::string mended;
    for (json_cursor cursor(json); !cursor.at_end();) {
        if (is_broken(cursor.rest())) {
            cursor.next_value();
            mended += "null";
            log.add(errc::broken_reference, "what it pointed to is lost, so it is null");
            continue;
        }
        const std::string_view piece = cursor.next();
        mended += piece;
        if (piece == "[" || piece == "{") log.path.emplace_back();
        if (piece == "]" || piece == "}") log.path.pop_back();
        if (piece == ",") ++log.path.back().index;
        if (cursor.peek() == ':') log.path.back().key = piece;
    }
    return mended;
}

}  // namespace keepsake::detail
