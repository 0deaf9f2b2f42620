#pragma once

/// A save file's bytes to its header and JSON text, and back. No struct is needed, and no simdjson.

#include <string>
#include <string_view>
#include <vector>

#include <keepsake/save/format/file.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/encoding.hpp>
#endif

namespace keepsake {

/// Checks and decodes a save file, or plain JSON, which gives a header of format 0. A binary body becomes JSON in
/// `options.style`. Its errors are `damaged`, `edited`,
/// `foreign_file`, `too_new`, `missing_codec`, `wrong_key`, `too_large`, `too_deep` and `out_of_memory`.
result<save_file> decode_save(std::string bytes, const decode_options& options = {});

/// The header alone, from the start of a file or the whole of it. The checksum is not checked.
/// `errc::foreign_file` if there is no header, and `errc::unexpected_end` if it goes on past `bytes`.
result<save_header> decode_save_header(std::string_view bytes);

/// The bytes of a save file, with a new checksum. The body must be JSON, and goes through `codecs` in order, whatever
/// the header lists. Format 0 gives plain JSON, with the version under `version_key` if the body has that key.
/// Format 2 holds the JSON as one free-form value, unless it has a bare NaN or key, which gives format 1.
result<std::string> encode_save(save_file file, const std::vector<codec>& codecs = {},
                                const std::string& version_key = {});

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<save_file> decode_save(std::string bytes, const decode_options& options) {
    std::uint64_t fingerprint = 0;
    return detail::or_out_of_memory([&]() -> result<save_file> {
        auto file = detail::decode_file(std::move(bytes), options, fingerprint);
        const result<void> text = file ? detail::make_json(*file, options.limits) : result<void>();
        if (!text) return text.error();
        return file;
    });
}

KEEPSAKE_ONCE result<save_header> decode_save_header(std::string_view bytes) {
    return detail::or_out_of_memory([&]() -> result<save_header> {
        if (!detail::has_header(bytes))
            return error{.code = errc::foreign_file, .detail = "the file has no save header"};
        auto line = detail::header_line::parse(bytes);
        if (!line) return line.error();
        return std::move(line->header);
    });
}

KEEPSAKE_ONCE result<std::string> encode_save(save_file file, const std::vector<codec>& codecs,
                                              const std::string& version_key) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const result<void> whole = detail::check_syntax(file.body, std::string_view::npos); !whole)
            return whole.error();
        auto parts =
            detail::encode_parts(std::move(file.header), file.body, codecs, {.key = version_key}, std::string::npos);
        if (!parts) return parts.error();
        return {parts.status(), std::move(parts->line += parts->stored(file.body))};
    });
}
#endif

}  // namespace keepsake
