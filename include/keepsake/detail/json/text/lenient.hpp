#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail {

/// The text with spaces in place of comments and trailing commas, so that every offset still holds. It views `copy`,
/// which must be empty, only if there were any.
KEEPSAKE_NOINLINE inline std::string_view blank_lenient_syntax(std::string_view text, std::string& copy) {
    const auto blank = [&](const char* first, std::size_t size) {
        if (copy.empty()) copy = text;
        std::fill_n(copy.begin() + (first - text.data()), size, ' ');
    };
    const char* const end = text.data() + text.size();
    const char* open_comma = nullptr;
    bool after_value = false;
    for (const char* p = text.data(); p != end;) {
        const char c = *p;
        if (c == '/') {
            const std::size_t size = comment_size({p, static_cast<std::size_t>(end - p)});
            if (size == 0) break;
            blank(p, size);
            p += size;
            continue;
        }
        if (!is_space(c)) {
            if ((c == ']' || c == '}') && open_comma != nullptr) blank(open_comma, 1);
            open_comma = c == ',' && after_value ? p : nullptr;
            after_value = c != ',' && c != '[' && c != '{' && c != ':';
        }
        p = c == '"' ? skip_string(p, end) : p + 1;
    }
    return copy.empty() ? text : copy;
}

}  // namespace keepsake::detail
