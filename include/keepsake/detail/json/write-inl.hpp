#pragma once

#include <utility>

#include <keepsake/detail/identity/link_table.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

/// Strings are copied unchecked where that pays. If the text then turns out to need a repair, it is written again.
inline result<void> write_compact(std::string& out, const void* value, write_function root,
                                  const write_options& options) {
    for (bool is_first = true;; is_first = false) {
        writer w(out, options);
        late_utf8_check late;
        if (is_first && vector_utf8_check != nullptr) w.late_check = &late;
        const char* const end = root(w, w.start(), value, 0);
        // The path of an error may have come from a key that was not checked.
        if (!late.is_due || (!w.failed() && stands_unescaped({out.data(), end}, options.dialect))) return w.finish(end);
    }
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
