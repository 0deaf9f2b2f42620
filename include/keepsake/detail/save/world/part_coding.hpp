#pragma once

// A part's binary document to the columns of its row, and back.

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/adapters/iso8601.hpp>
#include <keepsake/detail/binary/schema.hpp>
#include <keepsake/detail/save/format/codec_chain.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/detail/save/world/part_table.hpp>
#include <keepsake/save/format/file.hpp>
#include <keepsake/save/world_options.hpp>

namespace keepsake::detail::world {

/// The start of a document that this build wrote, up to its data.
inline std::string_view schema_of(std::string_view document) {
    std::string_view run;
    const char* const data =
        bin::take_run(document.data() + bin::magic.size() + 1, document.data() + document.size(), run);
    return {document.data(), data};
}

inline save_header header_of(const part_row& row) {
    const auto in_range = [](std::int64_t number) {
        return static_cast<int>(std::clamp<std::int64_t>(number, 0, INT_MAX));
    };
    save_header header{.format = save_header::binary_format,
                       .version = in_range(row.version),
                       .time = save_time(std::chrono::seconds(std::clamp(row.time, first_iso_second, last_iso_second))),
                       .revision = in_range(row.revision)};
    // One more than can be written is enough to refuse it.
    for (std::string_view rest = row.codecs; !rest.empty() && header.codecs.size() <= max_codecs;)
        header.codecs.emplace_back(take_until(rest, "\n"));
    return header;
}

/// What a cipher authenticates, so that a part cannot be given another key, version or schema.
inline std::string bound_text(std::string_view key, const part_row& row, std::string_view schema) {
    return concat({std::to_string(row.version), " ", std::to_string(row.revision), " ", std::to_string(key.size()), " ",
                   row.codecs, "\n", key, schema});
}

/// A state as it is in the file, once it has matched its checksum.
struct stored_part {
    part_row row{};
    /// The schema, and then the data as the codecs left it.
    std::string bytes{};
    std::size_t schema_size = 0;
};

inline result<stored_part> fetch(part_table& table, std::string_view key, const part_row& row,
                                 std::string_view own_schema = {}) {
    // Every part of a type hangs on one row of `schemas`, which is not needed while the type is unchanged.
    auto schema =
        !own_schema.empty() && hash_of(own_schema) == row.schema ? std::string(own_schema) : table.schema(row.schema);
    if (!schema) return schema.error();
    stored_part part{.row = row, .bytes = std::move(*schema)};
    part.schema_size = part.bytes.size();
    result<void> read = table.read_data(game_key(key), row, part.bytes);
    return {std::move(read), std::move(part)};
}

inline result<save_file> decode(std::string_view key, stored_part part, const world_options& options) {
    save_file file{.header = header_of(part.row), .body = std::move(part.bytes)};
    if (file.header.version < 1 || file.header.codecs.size() > max_codecs || !is_binary(file.body))
        return damaged_part("its columns are not valid");
    const std::size_t max_size = options.limits.max_size;
    if (!file.header.codecs.empty()) {
        std::string data = file.body.substr(part.schema_size);
        file.body.resize(part.schema_size);
        const result<void> undone =
            undo_codecs(data, file.header, bound_text(key, part.row, file.body), options.codecs, max_size);
        if (!undone) return undone.error();
        file.body += data;
    }
    if (file.body.size() > max_size) return bin::too_many_bytes(max_size);
    const bool is_later = part.schema_size > bin::magic.size() && !bin::is_known_version(file.body[bin::magic.size()]);
    if (is_later) return make_diagnostic(errc::too_new, "the part is in a binary format from a later keepsake");
    return file;
}

/// The `codecs` column of the parts that are written with these.
inline result<std::string> codec_column(const std::vector<codec>& codecs) {
    save_header header;
    if (const result<void> named = name_codecs(header, codecs); !named) return named.error();
    std::string column;
    for (const std::string& name : header.codecs) column.append(name) += '\n';
    return column;
}

/// A read may meet a background commit, so the codecs that allow only one call at a time get a lock.
inline void make_concurrent(std::vector<codec>& codecs) {
    const auto turn = std::make_shared<mutex>();
    const auto lock_around = [&](auto& function) {
        if (!function) return;
        function = [turn, inner = std::move(function)](auto... arguments) {
            const mutex_lock lock(*turn);
            return inner(arguments...);
        };
    };
    for (codec& step : codecs) {
        if (std::exchange(step.concurrent, true)) continue;
        lock_around(step.encode);
        lock_around(step.decode);
    }
}

}  // namespace keepsake::detail::world
