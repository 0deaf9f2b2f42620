#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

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
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/parts.hpp>

namespace keepsake::pc {

KEEPSAKE_ONCE result<document> decode(std::string_view bytes, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<document> {
        auto file = detail::pc_file::split(bytes, bounds);
        if (!file) return file.error();
        const result<void> checked = detail::pc_file::validate(file->header, file->body, bounds);
        if (!checked) return checked.error();
        return document{std::move(file->header), std::move(file->body), file->crlf ? line_break::crlf : line_break::lf};
    });
}

KEEPSAKE_ONCE result<std::string> encode(const document& file, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (file.header.find('\n') != std::string::npos || !detail::pc_file::opens_object(file.header)) {
            return error{.code = errc::invalid_value,
                         .detail = "the header of a .pc file must be a JSON object on one line"};
        }
        const result<void> checked = detail::pc_file::validate(file.header, file.body, bounds);
        if (!checked) return checked.error();
        return detail::pc_file::join(file.header, file.body, file.separator == line_break::crlf, bounds);
    });
}

}  // namespace keepsake::pc
#endif
