#pragma once

// The plain code that reads a save as any type, through its migrations.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/migration/steps.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/typed/body_codec.hpp>
#include <keepsake/save/format.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/source.hpp>
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/json.hpp>
#endif

namespace keepsake::detail {

struct root_type {
    data_version (*version)();
    /// From the oldest version on.
    std::span<const erased_step> steps;
    /// The type is `.versioned()`, so the reader migrates it.
    bool has_mark = false;
};

/// Every typed read of a save: it tells `read` what the body is, and which migrations it needs.
result<void> read_save(const save_file& file, const root_type& type, body_reader read, const read_options& options);
result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type, body_reader read,
                       const read_options& options);

/// The text of an input after its root's migrations. The input may lie in `json`.
result<void> write_as_json(std::string& json, const input& from, const read_options& options);

/// Rewrites `json` as one step leaves it, for those who want to see what it does.
result<void> run_step(const erased_step& step, std::string& json, const read_options& options, json_style style);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<void> write_as_json(std::string& json, const input& from, const read_options& options) {
    if (from.open == nullptr && from.migrate == nullptr) return json = from.bytes, result<void>();
    const result<value> made = read_body<value>(from, options);
    if (!made) return made.status();
    return to_json_into(json, *made, {.dialect = options.caller.style.dialect, .limits = options.limits});
}

KEEPSAKE_ONCE result<void> run_step(const erased_step& step, std::string& json, const read_options& options,
                                    json_style style) {
    read_options how = options;
    how.caller.style = style;
    return write_as_json(json, with_steps(json, {&step, 1}, 0), how);
}

KEEPSAKE_ONCE result<void> read_save(const save_file& file, const root_type& type, body_reader read,
                                     const read_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        const data_version known = type.version();
        const int version = file.header.version;
        input body(file.body);
        if (has_binary_body(file)) body.open = &bin::open_data;
        // If it was saved before the type was `.versioned()`, only the header has its version.
        if (type.has_mark) body.version = version;
        if (!type.has_mark && version < known.number) {
            if (result<void> supported = check_oldest(file.header, known.oldest); !supported) return supported;
            body = with_steps(body, type.steps.subspan(static_cast<std::size_t>(version - known.oldest)), version);
        }
        read_options how = options;
        how.buffer = {file.body.data(), file.body.capacity()};
        how.caller.style = file.style;
        result<void> loaded = read_body(read, body, how);
        loaded.annotate([&](diagnostic& note) { note.line += note.line != 0 ? file.lines_before : 0; });
        return loaded;
    });
}

KEEPSAKE_ONCE result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type,
                                     body_reader read, const read_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        decoding.version = type.version();
        std::uint64_t fingerprint = 0;
        const auto file = decode_file(std::move(bytes), decoding, fingerprint);
        if (!file) return file.error();
        result<void> loaded = read_save(*file, type, read, options);
        loaded.warn(file.warnings());
        return loaded;
    });
}
#endif

}  // namespace keepsake::detail
