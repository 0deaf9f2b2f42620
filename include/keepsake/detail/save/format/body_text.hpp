#pragma once

// These are the small questions about JSON text that only the store asks.

#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

#include <keepsake/json/text.hpp>

namespace keepsake::detail {

inline std::string_view after_space(std::string_view text) { return json_cursor(text).rest(); }

/// `text` without the bytes that a download, a flash card or an old editor fills a file up with.
inline std::string_view before_padding(std::string_view text) {
    constexpr std::string_view filler(" \t\r\n\x1A\xFF\0", 7);
    const std::size_t end = text.find_last_not_of(filler) + 1;
    return text.substr(0, text.size() - after_space(text.substr(end)).size());
}

/// Whether there is nothing but white space and comments.
inline bool is_blank_text(std::string_view text) {
    json_cursor cursor(after_bom(text));
    while (comment_size(cursor.rest()) != 0) cursor.next();
    return cursor.at_end();
}

/// False only if lists and objects nest at most `max_depth` deep. Quicker than `check_syntax`.
inline bool may_nest_deeper(std::string_view text, std::size_t max_depth) {
    std::size_t depth = 0;
    for (json_cursor cursor(text); !cursor.at_end();) {
        const char c = cursor.next()[0];
        if (c == '/' || ((c == '{' || c == '[') && ++depth > max_depth)) return true;
        if (c == '}' || c == ']') --depth;
    }
    return false;
}

/// The text of an object's member, or an empty one.
inline std::string_view member_of(std::string_view object, std::string_view key, bool any_case = false) {
    for (json_items member(object); member.next();) {
        if (any_case ? equal_ignoring_case(member.key, key) : member.key == key) return member.value;
    }
    return {};
}

template <class Integer> std::optional<Integer> integer_of(std::string_view lexeme) {
    Integer number{};
    const auto [end, failure] = std::from_chars(lexeme.data(), lexeme.data() + lexeme.size(), number);
    return failure == std::errc() && end == lexeme.data() + lexeme.size() ? std::optional(number) : std::nullopt;
}

}  // namespace keepsake::detail
