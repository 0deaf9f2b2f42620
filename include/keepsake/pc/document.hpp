#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/mask.hpp>
#include <keepsake/json/read.hpp>

namespace keepsake {
namespace pc {

/// What parts the header from the body.
enum class line_break : std::uint8_t { lf, crlf };

/// The text of a `.pc` file.
struct document {
    std::string header{};  ///< One line of JSON.
    std::string body{};    ///< JSON, or empty for a room that was never played.
    line_break separator = line_break::lf;

    bool operator==(const document&) const = default;
};

}  // namespace pc

namespace detail::pc_file {

struct any_object {};

KEEPSAKE_COLD inline error too_large(const limits& bounds) {
    return {.code = errc::too_large,
            .detail = concat({"the .pc file is longer than ", std::to_string(bounds.max_size),
                              " bytes, the limit in limits.max_size"})};
}

/// Lenient, as the game is: JsonUtility writes a bare NaN, and Newtonsoft takes comments.
template <class T> result<T> read_part(std::string_view text, read_options options) {
    options.lenient = true;
    return from_json<T>(text, options);
}

template <class T> result<T> read_header_text(std::string_view text, const read_options& options) {
    result<T> header = read_part<T>(text, options);
    if (header || header.error().code != errc::unexpected_end) return header;
    return error{
        .code = errc::damaged, .detail = "the header of a .pc file must be whole on line 1", .line = 1, .column = 1};
}

template <class T> result<T> read_body_text(std::string_view text, const read_options& options) {
    result<T> body = read_part<T>(text, options);
    body.annotate([](diagnostic& note) {
        if (note.line != 0) ++note.line;
        if (note.code == errc::unexpected_end) note.detail = cut_short("in its body").detail;
    });
    return body;
}

inline bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

/// The two texts, not yet checked as JSON.
inline result<pc::document> split(std::string_view bytes, const limits& bounds) {
    if (bytes.size() > bounds.max_size) return too_large(bounds);
    result<std::string> text = unmask(bytes);
    if (!text) return text.error();
    const std::size_t end = text->find('\n');
    if (end == std::string::npos) {
        const auto alone = read_part<any_object>(*text, {.unknown_keys = key_policy::ignore, .limits = bounds});
        if (alone || alone.error().code == errc::unexpected_end) return cut_short("in its header");
        error fault = alone.error();
        if (fault.code != errc::out_of_memory) fault.detail = "no LF or CRLF follows the header of this .pc file";
        return fault;
    }
    const bool crlf = (*text)[end - 1] == '\r';
    std::string header = text->substr(0, crlf ? end - 1 : end);
    text->erase(0, end + 1);
    return pc::document{std::move(header), std::move(*text), crlf ? pc::line_break::crlf : pc::line_break::lf};
}

/// The bytes of texts that are known to be JSON.
inline result<std::string> join(const pc::document& file, const limits& bounds) {
    std::string bytes;
    bytes.reserve(2 * (file.header.size() + file.body.size() + 2));
    const std::string_view separator = file.separator == pc::line_break::crlf ? "\r\n" : "\n";
    for (const std::string_view part : {std::string_view(file.header), separator, std::string_view(file.body)}) {
        // A check of the JSON does not look inside comments.
        if (append_masked(bytes, part) != part.size()) {
            return error{.code = errc::invalid_utf8, .detail = "a comment in the .pc file is not UTF-8"};
        }
    }
    if (bytes.size() > bounds.max_size) return too_large(bounds);
    return bytes;
}

inline result<void> validate(const pc::document& file, const limits& bounds) {
    const read_options skipping{.unknown_keys = key_policy::ignore, .limits = bounds};
    const auto header = read_header_text<any_object>(file.header, skipping);
    if (!header || is_blank(file.body)) return header.status();
    return read_body_text<any_object>(file.body, skipping).status();
}

}  // namespace detail::pc_file

namespace pc {

/// Unmasks a file and checks that both parts are JSON objects. A cut file is `errc::unexpected_end`, and one of another
/// format `errc::foreign_file`. Lines and columns are those of the unmasked text.
inline result<document> decode(std::string_view bytes, const limits& bounds = {}) {
    return detail::or_out_of_memory([&]() -> result<document> {
        result<document> file = detail::pc_file::split(bytes, bounds);
        if (!file) return file;
        const result<void> checked = detail::pc_file::validate(*file, bounds);
        if (!checked) return checked.error();
        return file;
    });
}

/// The bytes of a file. It refuses a document that `decode` would.
inline result<std::string> encode(const document& file, const limits& bounds = {}) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (file.header.find('\n') != std::string::npos || !detail::pc_file::opens_object(file.header)) {
            return error{.code = errc::invalid_value,
                         .detail = "the header of a .pc file must be a JSON object on one line"};
        }
        const result<void> checked = detail::pc_file::validate(file, bounds);
        if (!checked) return checked.error();
        return detail::pc_file::join(file, bounds);
    });
}

}  // namespace pc
}  // namespace keepsake
