#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/link_table.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

/// Escapes the bytes that are not UTF-8 in the text up to `end`. One edit runs to the next quote.
KEEPSAKE_COLD inline char* escape_bad_bytes(writer& w, char* end) {
    std::vector<writer::edit> edits;
    bool is_editing = false;
    for (const char* p = w.at(0); p != end;) {
        const utf8_character c = decode_utf8(p, end);
        if (!c.valid && !is_editing) edits.push_back({w.offset(p), 0, {}});
        is_editing = !c.valid || (is_editing && *p != '"');
        const std::size_t size = c.valid ? c.size : 1;
        if (!c.valid) {
            std::array<char, 6> escape{};
            write_escape(escape.data(), byte_escape_base + static_cast<unsigned char>(*p), dialect::native);
            edits.back().text.append(escape.data(), escape.size());
        } else if (is_editing) {
            edits.back().text.append(p, size);
        }
        if (is_editing) edits.back().size += size;
        p += size;
    }
    return w.replace(end, edits);
}

/// Strings are copied unchecked where that pays, and mended afterwards. Only the native dialect has a mend that needs
/// to know nothing of a string, such as its path or its capacity.
inline result<void> write_compact(std::string& out, const void* value, write_function root,
                                  const write_options& options) {
    writer w(out, options);
    late_utf8_check late;
    if (options.dialect == dialect::native && vector_utf8_check != nullptr) w.late_check = &late;
    char* const end = root(w, w.start(), value, 0);
    return w.finish(late.is_due && !w.failed() && !is_utf8({w.at(0), end}) ? escape_bad_bytes(w, end) : end);
}

KEEPSAKE_NOINLINE inline result<void> write_pretty(std::string& out, const void* value, write_function root,
                                                   const write_options& options) {
    std::string compact;
    result<void> outcome = write_compact(compact, value, root, options);
    result<void> indented = indent(out, compact, options);
    return indented ? std::move(outcome) : std::move(indented);
}

KEEPSAKE_ONCE result<void> write_document(std::string& out, const void* value, write_function root,
                                          const write_options& options) {
    return or_out_of_memory([&] {
        unless_finished half_written([&] { out.clear(); });
        result<void> outcome = (options.pretty ? write_pretty : write_compact)(out, value, root, options);
        half_written.finished();
        return outcome;
    });
}

}  // namespace keepsake::detail
