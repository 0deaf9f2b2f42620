#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail {

/// Puts valid `json` in `out` without white space, comments or trailing commas. Returns how deep it nests.
std::size_t compact_into(std::string& out, std::string_view json);

/// Lays out compact JSON with one item a line. As a pass of its own it costs the typed writers no code and no time.
result<void> indent(std::string& out, std::string_view compact, const write_options& options);

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE std::size_t compact_into(std::string& out, std::string_view json) {
    out.clear();
    out.reserve(json.size());
    std::size_t depth = 0;
    std::size_t deepest = 0;
    for (json_cursor cursor(json); !cursor.skip_comments().at_end(); out += cursor.next()) {
        const char c = cursor.peek();
        if (c == '[' || c == '{') deepest = (std::max)(deepest, ++depth);
        if (c != ']' && c != '}') continue;
        --depth;
        if (out.ends_with(',')) out.pop_back();
    }
    return deepest;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE result<void> indent(std::string& out, std::string_view compact,
                                                    const write_options& options) {
    const std::size_t step = options.dialect == dialect::unity ? 4 : 2;
    writer w(out, options);
    char* p = w.start();
    std::size_t width = 0;
    const auto new_line = [&] {
        p = options.crlf ? put(w.room(p, width), "\r\n") : put(w.room(p, width), "\n");
        std::memset(p, ' ', width);
        p += width;
    };
    for (json_cursor cursor(compact); !cursor.at_end() && !w.failed(); p = w.room(p)) {
        const char c = cursor.peek();
        if (const std::string_view lexeme = cursor.next(); lexeme.size() > 1) {
            p = w.append(p, lexeme);
            continue;
        }
        if (c == ']' || c == '}') {
            width -= step;
            new_line();
        }
        *p++ = c;
        if (c == ':') *p++ = ' ';
        if (c == ',') new_line();
        if (c != '[' && c != '{') continue;
        if (cursor.peek() == ']' || cursor.peek() == '}') {
            *p++ = cursor.next()[0];
        } else {
            width += step;
            new_line();
        }
    }
    return w.finish(p);
}

#endif

}  // namespace keepsake::detail
