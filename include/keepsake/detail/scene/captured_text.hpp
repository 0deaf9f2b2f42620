#pragma once

// The text of `scene::capture` has no header, so from version 2 on its first member is its version.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/typed/root_type.hpp>

namespace keepsake::detail {

/// `body` is as a scene wrote it. The new member is indented as the first one is.
inline void add_leading_version(std::string& body, int number) {
    const std::string_view indent = std::string_view(body).substr(1, body.find('"') - 1);
    body.insert(1, concat({indent, R"("$version":)", indent.empty() ? "" : " ", std::to_string(number), ","}));
}

struct version_member {
    int number;
    /// It includes the comma.
    std::string_view text;
};

/// `json` can be any text.
inline std::optional<version_member> leading_version(std::string_view json) {
    json_cursor cursor(after_bom(json));
    if (cursor.next() != "{") return std::nullopt;
    const std::string_view from_key = cursor.rest();
    if (cursor.next() != R"("$version")" || cursor.next() != ":") return std::nullopt;
    const int number = integer_of<int>(cursor.next()).value_or(0);
    if (number < 1 || cursor.peek() != ',') return std::nullopt;
    return version_member{number, from_key.substr(0, from_key.size() - cursor.rest().size() + 1)};
}

/// Text with no version can be of any. That does not matter if no step would change it.
inline result<void> check_needs_no_step(std::string_view json, const root_type& type, const read_options& options) {
    for (std::size_t i = 0; i < type.steps.size(); ++i) {
        if (!type.steps[i]) continue;
        std::string stepped, before, after;
        result<void> ran = write_as_json(stepped, with_steps(json, type.steps.subspan(i, 1), 0), options);
        if (lacks_memory(ran)) return ran;
        if (ran) compact_into(before, json), compact_into(after, stepped);
        if (ran && before == after) continue;
        const int from = type.version({}).oldest + static_cast<int>(i);
        return error{
            .code = errc::migration_failed,
            .detail = concat({"the text has no version, and may need the migration from version ", std::to_string(from),
                              "; call set_version<T>(n), with the version n that "
                              "captured it"})};
    }
    return {};
}

/// Reads a body through the migrations. A version of its own outranks that of the header.
inline result<void> read_marked(save_file file, const root_type& type, body_reader read, const read_options& options) {
    if (const auto member = leading_version(file.body)) {
        file.header.version = member->number;
        // It is blanked, so that an error's line and column stay true.
        const auto first = file.body.begin() + (member->text.data() - file.body.data());
        std::replace_if(first, first + std::ssize(member->text), [](char c) { return c != '\n'; }, ' ');
    }
    if (const int known = type.version({}).number; file.header.version > known) {
        return error{.code = errc::too_new,
                     .expected = concat({"version ", std::to_string(known), " or older"}),
                     .found = concat({"version ", std::to_string(file.header.version)})};
    }
    return read_save(file, type, read, options);
}

/// `unmarked` is the version of a text that has none, if the game has said.
inline result<void> read_captured(std::string_view json, const root_type& type, std::optional<int> unmarked,
                                  body_reader read, const read_options& options) {
    if (unmarked || leading_version(json))
        return read_marked({.header = {.version = unmarked.value_or(1)}, .body = std::string(json)}, type, read,
                           options);
    result<void> unambiguous = check_needs_no_step(json, type, options);
    if (lacks_memory(unambiguous)) return unambiguous;
    result<void> loaded = read_body(read, json, options);
    const bool is_not_json = failed_with(loaded, errc::syntax) || failed_with(loaded, errc::empty_input) ||
                             failed_with(loaded, errc::unexpected_end);
    return unambiguous || is_not_json ? loaded : unambiguous;
}

}  // namespace keepsake::detail
