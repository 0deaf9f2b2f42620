#pragma once

// The plain code that reads a save as any type, through its migrations.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/typed/callback.hpp>
#include <keepsake/save/format.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/padding.hpp>
#endif

namespace keepsake::detail {

/// Rewrites `json` as the next version.
using erased_step = result<void> (*)(std::string& json, const read_options& options, json_style style);

struct root_type {
    data_version (*version)();
    /// From the oldest version on.
    std::span<const erased_step> steps;
};

/// Every typed read of a save: it migrates the body, and gives `read` the outcome.
result<void> read_save(const save_file& file, const root_type& type, text_reader read, const read_options& options);
result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type, text_reader read,
                       const read_options& options);

/// A body is JSON as far as a lenient read goes, but nearly always strict, which reads faster.
result<void> read_body(text_reader read, std::string_view json, const read_options& options);

template <class T> result<T> read_body(std::string_view json, const read_options& options) {
    return {std::in_place, [&](std::optional<T>& place) { return read_body(reader_of(place), json, options); }};
}

/// Reads `json` with `read`, and then has `write` replace it.
result<void> rewrite(std::string& json, text_reader read, text_writer write, const read_options& options,
                     json_style style);

/// `second`, with the warnings of both.
result<void> followed_by(const result<void>& first, const result<void>& second);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<void> read_body(text_reader read, std::string_view json, const read_options& options) {
    result<void> strict = read(json, options);
    if (options.lenient || !failed_with(strict, errc::syntax)) return strict;
    read_options lenient = options;
    lenient.lenient = true;
    return read(json, lenient);
}

/// With the string's spare capacity as the reader's padding.
inline result<void> read_padded(text_reader read, const std::string& json, read_options options) {
    options.buffer = {json.data(), json.capacity()};
    return read_body(read, json, options);
}

KEEPSAKE_ONCE result<void> followed_by(const result<void>& first, const result<void>& second) {
    if (!second) return second.error();
    result<void> both = first;
    both.warn(second.warnings());
    return both;
}

KEEPSAKE_ONCE result<void> rewrite(std::string& json, text_reader read, text_writer write, const read_options& options,
                                   json_style style) {
    result<void> old = read_padded(read, json, options);
    if (!old) return old;
    return followed_by(
        old,
        write(json,
              {.dialect = style.dialect, .enums = style.enums, .context = options.context, .limits = options.limits}));
}

/// Says which step `outcome` is of. Places in migrated text are not places in the file, so only the path is kept.
inline result<void> of_step(result<void> outcome, std::string_view when, int from) {
    outcome.annotate([&](diagnostic& note) {
        note.line = note.column = 0;
        note.detail = concat({when, " the migration from version ", std::to_string(from), " to ",
                              std::to_string(from + 1), note.detail.empty() ? "" : ": ", note.detail});
    });
    if (outcome) return outcome;
    error why = outcome.error();
    if (why.code != errc::out_of_memory) why.code = errc::migration_failed;
    return why;
}

/// `steps` start at `known.oldest`.
inline result<void> read_migrated(const save_file& file, const data_version& known, std::span<const erased_step> steps,
                                  text_reader read, const read_options& options) {
    if (file.header.version >= known.number) {
        result<void> loaded = read_padded(read, file.body, options);
        loaded.annotate([&](diagnostic& note) { note.line += note.line != 0 ? file.lines_before : 0; });
        return loaded;
    }
    result<void> migrated = check_oldest(file.header, known.oldest);
    std::string json = padded_room(file.body.size());
    json += file.body;
    for (int from = file.header.version; migrated && from < known.number; ++from) {
        const erased_step step = steps[static_cast<std::size_t>(from - known.oldest)];
        migrated = followed_by(migrated, of_step(step(json, options, file.style), "in", from));
    }
    if (!migrated) return migrated;
    result<void> loaded = of_step(read_padded(read, json, options), "after", known.number - 1);
    if (loaded) loaded.warn(migrated.warnings());
    return loaded;
}

KEEPSAKE_ONCE result<void> read_save(const save_file& file, const root_type& type, text_reader read,
                                     const read_options& options) {
    return or_out_of_memory([&] { return read_migrated(file, type.version(), type.steps, read, options); });
}

KEEPSAKE_ONCE result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type,
                                     text_reader read, const read_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        decoding.version = type.version();
        const auto file = decode_save(std::move(bytes), decoding);
        if (!file) return file.error();
        result<void> loaded = read_save(*file, type, read, options);
        loaded.warn(file.warnings());
        return loaded;
    });
}
#endif

}  // namespace keepsake::detail
