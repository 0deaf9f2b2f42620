#pragma once

#include <string>
#include <utility>

#include <keepsake/detail/binary/generated.hpp>
#include <keepsake/detail/binary/output.hpp>
#include <keepsake/detail/table/alternatives.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/encoder.hpp>
#include <keepsake/detail/binary/text.hpp>
#endif

// For a type that has pointers into an open hierarchy, whose schema depends on the registries in the context.

namespace keepsake::detail::bin {

/// Whether each of the classes has generated code.
inline bool all_have_code(const reached_subclasses& added) {
    return !added.any([](const subclass_code& one) { return one.binary.pack == nullptr; });
}

/// As `pack_document`. If a registered class has no generated writer, it encodes what `json` writes.
result<void> pack_open_document(std::string& out, const void* value, const root_packer& root, const facts_table& type,
                                write_function json, const write_options& options);

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE std::string header_with_subclasses(const facts_table& type, const context& with) {
    const reached_subclasses added(type, with);
    return !added.pointers.empty() && all_have_code(added) ? make_header(type, with) : std::string();
}

KEEPSAKE_ONCE result<void> pack_open_document(std::string& out, const void* value, const root_packer& root,
                                              const facts_table& type, write_function json,
                                              const write_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        unless_finished half_written([&] { out.clear(); });
        const reached_subclasses added(type, options.context);
        if (all_have_code(added)) {
            const std::string header = added.pointers.empty() ? "" : make_header(type, options.context);
            return half_written.finished(), pack_document(out, value, root, options, header);
        }
        const std::size_t max_size = options.limits.max_size;
        std::string text;
        result<void> written = write_document(text, value, json,
                                              {.context = options.context,
                                               .limits = limits_for_text(options.limits, max_size),
                                               .caller = options.caller});
        if (!written) return written;
        std::string bytes = encode_text(text, type, options.context).value_or("");
        // Text of another form, which a kept value can have, is stored as it is.
        if (bytes.empty()) bytes = wrapped_json(text);
        if (bytes.size() > max_size) return too_many_bytes(max_size);
        out = std::move(bytes);
        half_written.finished();
        return written;
    });
}

#endif

}  // namespace keepsake::detail::bin
