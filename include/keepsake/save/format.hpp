#pragma once

/// A save file's bytes to its header and JSON text, and back. No struct is needed, and no simdjson.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/limits.hpp>
#include <keepsake/json/options.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {

/// How a game writes its JSON. No file says so, but a migration that edits a `value` must see the same form whether the
/// text comes from the file or from the step before.
struct json_style {
    keepsake::dialect dialect = keepsake::dialect::native;
    std::optional<enum_style> enums{};
};

struct save_file {
    save_header header{};
    /// JSON text. It may need a lenient read: the unity dialect has bare NaN, and players write comments.
    std::string body{};
    /// How many of the file's lines come before the body's first. Add it to the line of an error.
    std::size_t lines_before = 0;
    json_style style{};
};

struct decode_options {
    /// The codecs that a file may name, in any order.
    std::vector<codec> codecs{};
    data_version version{};
    /// Takes an edited file, with a warning.
    bool accept_edited = false;
    /// Takes a file whose data version is too new, with a warning.
    bool force = false;
    /// `max_size` applies to the body once it is decoded.
    keepsake::limits limits{};
    json_style style{};
};

/// Checks and decodes a save file, or plain JSON, which gives a header of format 0. Its errors are `damaged`, `edited`,
/// `foreign_file`, `too_new`, `missing_codec`, `wrong_key`, `too_large`, `too_deep` and `out_of_memory`.
result<save_file> decode_save(std::string bytes, const decode_options& options = {});

/// The header alone, from the start of a file or the whole of it. The checksum is not checked.
/// `errc::foreign_file` if there is no header, and `errc::unexpected_end` if it goes on past `bytes`.
result<save_header> decode_save_header(std::string_view bytes);

/// The bytes of a save file, with a new checksum. The body must be JSON, and goes through `codecs` in order, whatever
/// the header lists. Format 0 gives plain JSON, with the version under `version_key` if the body has that key.
result<std::string> encode_save(save_file file, const std::vector<codec>& codecs = {},
                                const std::string& version_key = {});

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/encoding.hpp>
#endif
