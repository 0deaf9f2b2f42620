#pragma once

#include <utility>

#include <keepsake/detail/identity/link_table.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

inline result<void> write_compact(std::string& out, const void* value, write_function root,
                                  const write_options& options) {
    writer w(out, options);
    return w.finish(root(w, w.start(), value, 0));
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
