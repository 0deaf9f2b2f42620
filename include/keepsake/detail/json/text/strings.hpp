#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/json/text/block.hpp>

// These parse string tokens, for the predicted pass and the reader alike. They return null for an invalid token.

namespace keepsake::detail {

/// The escapes of one letter, both ways. 0 where there is none.
struct short_escape_tables {
    std::array<char, 128> character_of{};
    std::array<char, 128> letter_of{};
};

inline constexpr short_escape_tables short_escapes = [] {
    short_escape_tables tables;
    constexpr std::string_view letters = "nrtbf\"\\/";
    constexpr std::string_view characters = "\n\r\t\b\f\"\\/";
    for (std::size_t i = 0; i < letters.size(); ++i) {
        tables.character_of[static_cast<unsigned char>(letters[i])] = characters[i];
        tables.letter_of[static_cast<unsigned char>(characters[i])] = letters[i];
    }
    return tables;
}();

inline const char* parse_hex4(const char* p, const char* end, char32_t& unit) {
    if (end - p < 4) return nullptr;
    unit = 0;
    for (const char c : std::string_view(p, 4)) {
        const char lower = ascii_lower(c);
        if (!is_digit(c) && (lower < 'a' || lower > 'f')) return nullptr;
        unit = unit << 4U | static_cast<char32_t>(is_digit(c) ? c - '0' : lower - 'a' + 10);
    }
    return p + 4;
}

/// A byte that is not UTF-8 is written as this surrogate plus the byte: `\udc80` to `\udcff`.
inline constexpr char32_t byte_escape_base = 0xDC00;

constexpr bool is_byte_escape(char32_t unit) { return unit - (byte_escape_base + 0x80) < 0x80; }

/// Reads `\uXXXX`.
inline const char* parse_unit(const char* p, const char* end, char32_t& unit) {
    return end - p >= 2 && p[0] == '\\' && p[1] == 'u' ? parse_hex4(p + 2, end, unit) : nullptr;
}

/// Whether the escapes of bytes from `p` on begin with a valid character. That is refused, as a text could otherwise
/// hide a character from a program that looks at it as Unicode.
inline bool escapes_spell_utf8(const char* p, const char* end) {
    std::array<char, 4> bytes{};
    char32_t unit = 0;
    for (char& byte : bytes) {
        p = parse_unit(p, end, unit);
        if (p == nullptr || !is_byte_escape(unit)) break;
        byte = static_cast<char>(unit);
    }
    return bytes[0] != 0 && decode_any_utf8(bytes.data(), bytes.data() + bytes.size()).valid;
}

/// Stores the bytes, up to four, of the escape whose backslash is at `start`, and moves `out` past them.
inline const char* parse_escape(const char* start, const char* end, char*& out) {
    if (end - start < 2) return nullptr;
    const auto letter = static_cast<unsigned char>(start[1]);
    *out = letter < 128 ? short_escapes.character_of[letter] : '\0';
    if (*out != 0) return ++out, start + 2;
    char32_t code = 0;
    const char* p = parse_unit(start, end, code);
    if (p == nullptr) return nullptr;
    if (is_low_surrogate(code)) {
        *out++ = static_cast<char>(code);
        return is_byte_escape(code) && !escapes_spell_utf8(start, end) ? p : nullptr;
    }
    if (char32_t low = 0; is_high_surrogate(code)) {
        p = parse_unit(p, end, low);
        if (p == nullptr || !is_low_surrogate(low)) return nullptr;
        code = join_surrogates(code, low);
    }
    out = encode_utf8(out, code);
    return p;
}

/// Finishes a string whose content starts at `run` and whose first special byte is at `p`.
const char* parse_string_tail(const char* run, const char* p, const char* end, std::string& scratch,
                              std::string_view& text);

/// Reads the string whose opening quote is at `p`. `text` views the input or, after an escape, `scratch`.
KEEPSAKE_INLINE const char* parse_string(const char* p, const char* end, std::string& scratch, std::string_view& text) {
    const char* const stop = find_special(++p, end);
    if (stop != end && *stop == '"') [[likely]] {
        text = {p, static_cast<std::size_t>(stop - p)};
        return stop + 1;
    }
    // A second variable lets the usual path keep `text` in registers.
    std::string_view decoded;
    const char* const next = parse_string_tail(p, stop, end, scratch, decoded);
    text = decoded;
    return next;
}

/// The end of the string whose opening quote is at `p`, or `end`. Nothing is validated.
inline const char* skip_string(const char* p, const char* end) {
    for (p = find_special(p + 1, end); p != end; p = find_special(p + 1, end)) {
        if (*p == '"') return p + 1;
        if (*p == '\\') ++p;
        if (p == end) break;
    }
    return end;
}

/// A `char` is stored as the character with its number, so that bytes past ASCII read back too.
inline bool parse_character(std::string_view text, char& out) {
    if (text.empty()) return false;
    const utf8_character first = decode_utf8(text.data(), text.data() + text.size());
    if (first.size != text.size() || first.code > 0xFF) return false;
    out = static_cast<char>(first.code);
    return true;
}

#if defined(KEEPSAKE_BODIES)

/// Decodes into `scratch` a string whose content starts at `run` and whose first backslash is at `p`. The buffer is
/// never shrunk, and is filled a block at a time.
inline const char* unescape(const char* run, const char* p, const char* end, std::string& scratch,
                            std::string_view& text) {
    constexpr std::size_t step = 2 * block::size;
    auto size = static_cast<std::size_t>(p - run);
    if (scratch.size() < size + step) scratch.resize(size + 8 * step);
    std::memcpy(scratch.data(), run, size);
    while (p != end && *p != '"') {
        if (scratch.size() < size + step) scratch.resize(size + 8 * step);
        char* out = scratch.data() + size;
        if (*p == '\\') {
            p = parse_escape(p, end, out);
            if (p == nullptr) return nullptr;
        } else if (is_special(*p)) {
            const utf8_character c = decode_utf8(p, end);
            if (!c.valid || c.size == 1) return nullptr;
            out = encode_utf8(out, c.code);
            p += c.size;
        } else if (end - p < block::size) {
            *out++ = *p++;
        }
        for (const char* const limit = scratch.data() + scratch.size() - block::size;
             end - p >= block::size && out <= limit; p += block::size, out += block::size) {
            const block bytes(p);
            bytes.store(out);
            if (const block_mask found = bytes.specials()) {
                p += found.first();
                out += found.first();
                break;
            }
        }
        size = static_cast<std::size_t>(out - scratch.data());
    }
    text = {scratch.data(), size};
    return p == end ? nullptr : p + 1;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* parse_string_tail(const char* run, const char* p, const char* end,
                                                              std::string& scratch, std::string_view& text) {
    for (; p != end && *p != '"'; p = find_special(p, end)) {
        if (*p == '\\') return unescape(run, p, end, scratch, text);
        p = skip_non_ascii(p, end);
        if (p == nullptr) return nullptr;
    }
    text = {run, static_cast<std::size_t>(p - run)};
    return p == end ? nullptr : p + 1;
}

#endif

}  // namespace keepsake::detail
