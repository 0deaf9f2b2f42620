#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/pc/mask.hpp>
#include <keepsake/json/read.hpp>

namespace keepsake::detail::pc_file {

struct any_object {};

/// The text of a file.
struct parts {
    std::string header;
    std::string body;
    bool crlf;
};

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
inline result<parts> split(std::string_view bytes, const limits& bounds) {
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
    return parts{std::move(header), std::move(*text), crlf};
}

/// The bytes of texts that are known to be JSON.
inline result<std::string> join(std::string_view header, std::string_view body, bool crlf, const limits& bounds) {
    std::string bytes;
    bytes.reserve(2 * (header.size() + body.size() + 2));
    for (const std::string_view part : {header, std::string_view(crlf ? "\r\n" : "\n"), body}) {
        // A check of the JSON does not look inside comments.
        if (append_masked(bytes, part) != part.size()) {
            return error{.code = errc::invalid_utf8, .detail = "a comment in the .pc file is not UTF-8"};
        }
    }
    if (bytes.size() > bounds.max_size) return too_large(bounds);
    return bytes;
}

inline result<void> validate(std::string_view header, std::string_view body, const limits& bounds) {
    const read_options skipping{.unknown_keys = key_policy::ignore, .limits = bounds};
    const auto head = read_header_text<any_object>(header, skipping);
    if (!head || is_blank(body)) return head.status();
    return read_body_text<any_object>(body, skipping).status();
}

}  // namespace keepsake::detail::pc_file
