#pragma once

// The plain code that reads a save as any type, through its migrations.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/migration/edits.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/typed/body_codec.hpp>
#include <keepsake/save/format.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/padding.hpp>
#endif

namespace keepsake::detail {

struct root_type {
    data_version (*version)();
    /// From the oldest version on.
    std::span<const erased_step> steps;
    /// Of a `.versioned()` type, which the reader migrates.
    const type_version* mark = nullptr;
};

/// Every typed read of a save: it migrates the body, and gives `read` the outcome. Without `binary`, a binary body
/// becomes JSON first.
result<void> read_save(const save_file& file, const root_type& type, text_reader read, const read_options& options,
                       binary_opener binary = nullptr);
result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type, text_reader read,
                       const read_options& options, binary_opener binary);

#if defined(KEEPSAKE_BODIES)
inline bool lacks_mark(const save_file& file, const type_version& mark) {
    for (json_items items(file.body); items.next();) {
        if (equal_ignoring_case(items.key, mark.key)) return false;
    }
    return true;
}

inline read_options in_style(read_options options, const json_style& style) {
    if (style.dialect != dialect::native || style.enums) options.context.add(style);
    return options;
}

inline result<void> read_migrated(const save_file& file, const root_type& type, text_reader read,
                                  const read_options& given) {
    const data_version known = type.version();
    const read_options options = in_style(given, file.style);
    if (type.mark != nullptr && file.header.version != type.mark->unmarked && lacks_mark(file, *type.mark)) {
        // It was saved before the type was `.versioned()`, so only the header has its version.
        std::string json = file.body;
        put_member(json, type.mark->key, std::to_string(file.header.version));
        result<void> loaded = read_padded(read, json, options);
        loaded.annotate([](diagnostic& note) { note.line = note.column = 0; });
        return loaded;
    }
    if (file.header.version >= known.number || type.mark != nullptr) {
        result<void> loaded = read_padded(read, file.body, options);
        loaded.annotate([&](diagnostic& note) { note.line += note.line != 0 ? file.lines_before : 0; });
        return loaded;
    }
    if (result<void> supported = check_oldest(file.header, known.oldest); !supported) return supported;
    std::string json = padded_room(file.body.size());
    json += file.body;
    const auto steps = type.steps.subspan(static_cast<std::size_t>(file.header.version - known.oldest));
    result<void> migrated = run_steps(json, file.header.version, steps, options, file.style);
    if (!migrated) return migrated;
    result<void> loaded = of_step(read_padded(read, json, options), "after", known.number - 1);
    if (loaded) loaded.warn(migrated.warnings());
    return loaded;
}

KEEPSAKE_ONCE result<void> read_save(const save_file& file, const root_type& type, text_reader read,
                                     const read_options& options, binary_opener binary) {
    return or_out_of_memory([&]() -> result<void> {
        if (!has_binary_body(file)) return read_migrated(file, type, read, options);
        const bool is_ready = type.mark != nullptr ? has_root_field(file.body, type.mark->key)
                                                   : file.header.version >= type.version().number;
        if (binary != nullptr && is_ready) return read(file.body, in_style(options, file.style));
        const auto read_text = [&](std::string json, const read_options& how) {
            const save_file text{
                .header = {.version = file.header.version}, .body = std::move(json), .style = file.style};
            return read_migrated(text, type, read, how);
        };
        read_options as_text = options;
        as_text.limits = bin::limits_for_text(options.limits, file.body.size());
        result<void> loaded;
        if (binary != nullptr) {
            loaded = binary(file.body, as_text, [&](std::string_view json, const read_options& with_holes) {
                return read_text(std::string(json), with_holes);
            });
        } else {
            auto json = json_of_binary(file, as_text.limits);
            loaded = json ? read_text(std::move(*json), as_text) : json.status();
        }
        // Places in that text are not places in the file.
        loaded.annotate([](diagnostic& note) { note.line = note.column = 0; });
        return loaded;
    });
}

KEEPSAKE_ONCE result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type,
                                     text_reader read, const read_options& options, binary_opener binary) {
    return or_out_of_memory([&]() -> result<void> {
        decoding.version = type.version();
        std::uint64_t fingerprint = 0;
        const auto file = decode_file(std::move(bytes), decoding, fingerprint);
        if (!file) return file.error();
        result<void> loaded = read_save(*file, type, read, options, binary);
        loaded.warn(file.warnings());
        return loaded;
    });
}
#endif

}  // namespace keepsake::detail
