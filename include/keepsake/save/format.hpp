#pragma once

/// A save file's bytes to its header and JSON text, and back. No struct is needed, and no simdjson.

#include <string>
#include <string_view>
#include <vector>

#include <keepsake/save/format/file.hpp>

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
/// A binary format holds the JSON as one free-form value, unless it has a bare NaN or key, which gives format 1.
result<std::string> encode_save(save_file file, const std::vector<codec>& codecs = {},
                                const std::string& version_key = {});

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/format-inl.hpp>
#endif
