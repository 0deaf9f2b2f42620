#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/text.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/text.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail::pc_file {

/// Takes any JSON object. With no field for it, one whose only key is `$ref` would be refused as a reference.
struct any_object {
    value reference{};
};

}  // namespace keepsake::detail::pc_file

template <> struct keepsake::describe<keepsake::detail::pc_file::any_object> {
    static constexpr auto value = record(field<&detail::pc_file::any_object::reference>.name("$ref"));
};

namespace keepsake::detail::pc_file {

inline constexpr std::string_view masked_line_feed = "\xC2\x8B";

/// The game XORs UTF-16 code units. The key leaves a surrogate a surrogate, so a pair stays one character.
constexpr char32_t mask(char32_t code) {
    constexpr char32_t key = 129;
    return code < 0x10000 ? code ^ key : ((code - 0x10000) ^ (key << 10U | key)) + 0x10000;
}

/// Appends the UTF-8 `text` to `out`, masked or unmasked: it is the same step. Returns how much of it was UTF-8.
inline std::size_t append_masked(std::string& out, std::string_view text) {
    const char* const end = text.data() + text.size();
    const char* p = text.data();
    while (p != end) {
        const utf8_character next = decode_utf8(p, end);
        if (!next.valid) break;
        std::array<char, 4> bytes{};
        const char* const last = encode_utf8(bytes.data(), mask(next.code));
        for (const char* byte = bytes.data(); byte != last; ++byte) out += *byte;
        p += next.size;
    }
    return static_cast<std::size_t>(p - text.data());
}

KEEPSAKE_COLD inline error cut_short(std::string_view where) {
    return {.code = errc::unexpected_end, .detail = concat({"the .pc file is cut short ", where})};
}

KEEPSAKE_COLD inline error foreign(std::string_view bytes) {
    const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    const std::string_view why = utf16                    ? "it is UTF-16, and must be saved as UTF-8"
                                 : bytes.starts_with('{') ? "it is JSON that is not masked"
                                                          : "it does not start with a masked JSON header";
    return {.code = errc::foreign_file, .detail = concat({"this is not a .pc file: ", why})};
}

inline bool opens_object(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    return first != std::string_view::npos && text[first] == '{';
}

/// The text of a file, or of its start.
inline result<std::string> unmask(std::string_view bytes) {
    // A text editor adds a byte order mark and final white space. Unmasked, neither could begin or end the JSON.
    const std::size_t skipped = bytes.size() - after_bom(bytes).size();
    bytes.remove_prefix(skipped);
    bytes = bytes.substr(0, bytes.find_last_not_of(" \t\r\n") + 1);
    if (bytes.empty()) return error{.code = errc::empty_input, .detail = "the .pc file is empty"};

    std::string text;
    text.reserve(bytes.size() / 2);
    const std::string_view rest = bytes.substr(append_masked(text, bytes));
    text.erase(0, text.size() - after_bom(text).size());
    const bool half_of_a_brace = bytes == "\xC3";
    if (!opens_object(text) && !half_of_a_brace) return foreign(bytes);
    if (rest.empty()) return text;

    const auto lead = static_cast<unsigned char>(rest.front());
    if (lead >= 0xC2 && lead <= 0xF4 && decode_utf8(rest.data(), rest.data() + rest.size()).size == rest.size()) {
        return cut_short("inside a character");
    }
    return error{.code = errc::damaged,
                 .detail = concat({"the .pc file is damaged: the bytes from offset ",
                                   std::to_string(skipped + bytes.size() - rest.size()), " are not UTF-8"})};
}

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
    if (!head || json_cursor(body).at_end()) return head.status();
    return read_body_text<any_object>(body, skipping).status();
}

}  // namespace keepsake::detail::pc_file
