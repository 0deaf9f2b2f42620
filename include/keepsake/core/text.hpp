#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/core/utf8.hpp>

namespace keepsake {

/// `text` made safe for a terminal or a log: control characters and invalid UTF-8 become `\xNN`.
KEEPSAKE_COLD inline std::string printable(std::string_view text) {
    std::string out;
    const char* const end = text.data() + text.size();
    for (const char* p = text.data(); p != end;) {
        const auto [code, size, valid] = detail::decode_utf8(p, end);
        const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        for (const char* const next = p + size; p != next; ++p) {
            if (valid && !control) {
                out += *p;
                continue;
            }
            constexpr std::string_view hex = "0123456789ABCDEF";
            const unsigned byte = static_cast<unsigned char>(*p);
            out += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
        }
    }
    return out;
}

namespace detail {

/// Joins the parts of a message out of line, which keeps its callers small.
KEEPSAKE_COLD inline std::string concat(std::initializer_list<std::string_view> parts) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    std::string out;
    out.reserve(size);
    for (const std::string_view part : parts) out += part;
    return out;
}

/// Takes from `text` what comes before the first of `ends`, and that character too.
inline std::string_view take_until(std::string_view& text, std::string_view ends) {
    const std::string_view part = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(part.size() + (part.size() != text.size() ? 1 : 0));
    return part;
}

/// The start of `text`, short enough for a message, and cut between characters.
KEEPSAKE_COLD inline std::string excerpt(std::string_view text) {
    std::size_t size = 48;
    if (text.size() <= size) return std::string(text);
    while (size > 0 && is_utf8_continuation(text[size])) --size;
    return concat({text.substr(0, size), "..."});
}

KEEPSAKE_COLD inline std::string in_quotes(std::string_view text) { return concat({"\"", excerpt(text), "\""}); }

constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (ascii_lower(a[i]) != ascii_lower(b[i])) return false;
    }
    return true;
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Appends `/key` to a JSON Pointer, escaped as RFC 6901 asks.
KEEPSAKE_NOINLINE inline void append_pointer_key(std::string& path, std::string_view key) {
    path += '/';
    for (const char c : key) {
        if (c == '~' || c == '/') {
            path += c == '~' ? "~0" : "~1";
        } else {
            path += c;
        }
    }
}

}  // namespace detail
}  // namespace keepsake
