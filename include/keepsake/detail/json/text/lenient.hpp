#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail {

/// The text with spaces in place of comments and trailing commas, so that every offset still holds. It views `copy`,
/// which must be empty, only if there were any.
KEEPSAKE_NOINLINE inline std::string_view blank_lenient_syntax(std::string_view text, std::string& copy) {
    const auto blank = [&](std::string_view lexeme) {
        if (copy.empty()) copy = text;
        std::fill_n(copy.begin() + (lexeme.data() - text.data()), lexeme.size(), ' ');
    };
    std::string_view open_comma;
    bool after_value = false;
    for (json_cursor cursor(text); !cursor.at_end();) {
        const std::string_view lexeme = cursor.next();
        const char c = lexeme[0];
        if (c == '/') {
            if (comment_size(lexeme) == 0) break;
            blank(lexeme);
            continue;
        }
        if ((c == ']' || c == '}') && !open_comma.empty()) blank(open_comma);
        open_comma = c == ',' && after_value ? lexeme : std::string_view();
        after_value = c != ',' && c != '[' && c != '{' && c != ':';
    }
    return copy.empty() ? text : copy;
}

}  // namespace keepsake::detail
