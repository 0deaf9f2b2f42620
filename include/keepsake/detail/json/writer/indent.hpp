#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/writer/output.hpp>

namespace keepsake::detail {

/// Lays out compact JSON with one item a line. As a pass of its own it costs the typed writers no code and no time.
KEEPSAKE_NOINLINE inline result<void> indent(std::string& out, std::string_view compact, const write_options& options) {
    const std::size_t step = options.dialect == dialect::unity ? 4 : 2;
    writer w(out, options);
    char* p = w.start();
    std::size_t width = 0;
    const auto new_line = [&] {
        p = put(w.room(p, width), "\n");
        std::memset(p, ' ', width);
        p += width;
    };
    const char* const end = compact.data() + compact.size();
    for (const char* from = compact.data(); from != end && !w.failed(); p = w.room(p)) {
        const char c = *from;
        if (c == '"') {
            const char* const next = skip_string(from, end);
            p = w.append(p, {from, static_cast<std::size_t>(next - from)});
            from = next;
            continue;
        }
        ++from;
        if (c == ']' || c == '}') {
            width -= step;
            new_line();
        }
        *p++ = c;
        if (c == ':') {
            *p++ = ' ';
        } else if (c == ',') {
            new_line();
        } else if ((c == '[' || c == '{') && (*from == ']' || *from == '}')) {
            *p++ = *from++;
        } else if (c == '[' || c == '{') {
            width += step;
            new_line();
        }
    }
    return w.finish(p);
}

}  // namespace keepsake::detail
