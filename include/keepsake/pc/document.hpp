#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/core/limits.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::pc {

/// What parts the header from the body.
enum class line_break : std::uint8_t { lf, crlf };

/// The text of a `.pc` file.
struct document {
    std::string header{};  ///< One line of JSON.
    std::string body{};    ///< JSON, or empty for a room that was never played.
    line_break separator = line_break::lf;

    bool operator==(const document&) const = default;
};

/// Unmasks a file and checks that both parts are JSON objects. A cut file is `errc::unexpected_end`, and one of another
/// format `errc::foreign_file`. Lines and columns are those of the unmasked text.
result<document> decode(std::string_view bytes, const limits& bounds = {});

/// The bytes of a file. It refuses a document that `decode` would.
result<std::string> encode(const document& file, const limits& bounds = {});

}  // namespace keepsake::pc

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/pc/document-inl.hpp>
#endif
