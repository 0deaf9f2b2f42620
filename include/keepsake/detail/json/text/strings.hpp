#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/json/text/block.hpp>

// These parse string tokens, for the predicted pass and the reader alike. They return null for an invalid token.
// Whether its raw bytes are UTF-8 is for the caller to check.

namespace keepsake::detail {

/// The escapes of one letter, both ways. 0 where there is none.
struct short_escape_tables {
    std::array<char, 256> character_of{};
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

/// The value of each hexadecimal digit, and -1 for any other byte.
inline constexpr std::array<signed char, 256> hex_values = [] {
    std::array<signed char, 256> values{};
    for (signed char& value : values) value = -1;
    for (unsigned char i = 0; i < 16; ++i) {
        values[static_cast<unsigned char>("0123456789abcdef"[i])] = static_cast<signed char>(i);
        values[static_cast<unsigned char>("0123456789ABCDEF"[i])] = static_cast<signed char>(i);
    }
    return values;
}();

/// The value of `\uXXXX` at `p`, or more than 0xFFFF if those six bytes are anything else.
KEEPSAKE_INLINE char32_t unit_at(const char* p) {
    const auto digit = [p](int i) { return static_cast<char32_t>(hex_values[static_cast<unsigned char>(p[i])] + 0); };
    if (std::memcmp(p, "\\u", 2) != 0) return 0x10000;
    return digit(2) << 12U | digit(3) << 8U | digit(4) << 4U | digit(5);
}

/// A byte that is not UTF-8 is written as this surrogate plus the byte: `\udc80` to `\udcff`.
inline constexpr char32_t byte_escape_base = 0xDC00;

constexpr bool is_byte_escape(char32_t unit) { return unit - (byte_escape_base + 0x80) < 0x80; }

/// Reads `\uXXXX`.
inline const char* parse_unit(const char* p, const char* end, char32_t& unit) {
    if (end - p < 6) return nullptr;
    unit = unit_at(p);
    return unit <= 0xFFFF ? p + 6 : nullptr;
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
KEEPSAKE_INLINE const char* parse_escape(const char* start, const char* end, char*& out) {
    if (end - start < 2) return nullptr;
    *out = short_escapes.character_of[static_cast<unsigned char>(start[1])];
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

/// Finishes a string whose content starts at `run`, and has no quote or backslash before `p`. `text` views the input
/// or, after an escape, `scratch`. Bytes past ASCII are not checked.
const char* finish_string(const char* run, const char* p, const char* end, std::string& scratch,
                          std::string_view& text);

/// Reads the string whose opening quote is at `p`, in text that is known to be UTF-8.
KEEPSAKE_INLINE const char* parse_string(const char* p, const char* end, std::string& scratch, std::string_view& text) {
    const char* const stop = find_needing_escape(++p, end);
    if (stop != end && *stop == '"') [[likely]] {
        text = {p, static_cast<std::size_t>(stop - p)};
        return stop + 1;
    }
    // A second variable lets the usual path keep `text` in registers.
    std::string_view decoded;
    const char* const next = finish_string(p, stop, end, scratch, decoded);
    text = decoded;
    return next;
}

/// The end of the string whose opening quote is at `p`, or `end`. Nothing is validated.
inline const char* skip_string(const char* p, const char* end) {
    for (p = find_needing_escape(p + 1, end); p != end; p = find_needing_escape(p + 1, end)) {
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

/// Decodes a run of `\uXXXX` of two or three bytes each, as Python writes all that is not ASCII. A space after one is
/// taken with no branch, as the length of a word cannot be predicted.
KEEPSAKE_INLINE const char* unescape_letters(const char* p, const char* end, char*& out, const char* limit) {
    while (end - p >= 7 && out <= limit) {
        const char32_t code = unit_at(p);
        if (code - 0x80 < 0x800 - 0x80) {
            *out++ = static_cast<char>(0xC0U | code >> 6U);
        } else if (code - 0x800 < 0x10000 - 0x800 && code >> 11U != 0x1B) {
            *out++ = static_cast<char>(0xE0U | code >> 12U);
            *out++ = static_cast<char>(0x80U | (code >> 6U & 0x3FU));
        } else {
            break;
        }
        const int spaces = static_cast<int>(p[6] == ' ');
        out[0] = static_cast<char>(0x80U | (code & 0x3FU));
        out[1] = ' ';
        out += 1 + spaces;
        p += 6 + spaces;
    }
    return p;
}

/// Copies text and decodes the escapes of one letter in it, up to any other byte that needs an escape.
KEEPSAKE_INLINE const char* unescape_steps(const char* p, const char* end, char*& out, const char* limit) {
    for (block seen(0, 0); end - p > 2 * string_step && out <= limit;) {
        std::ptrdiff_t size = string_step;
        for (std::uint64_t found = copy_and_test(out, p, seen); found != 0;) {
            const int at = std::countr_zero(found);
            const char meant = short_escapes.character_of[static_cast<unsigned char>(p[at + 1])];
            if (p[at] != '\\' || meant == 0) return out += at, p + at;
            // Each escape moves the rest back, so the rest is copied again.
            out[at] = meant;
            copy_step(out-- + at + 1, p + at + 2);
            found &= ~(std::uint64_t{3} << at);
            size = (std::max)(size, std::ptrdiff_t{at} + 2);
        }
        p += size;
        out += size;
    }
    return p;
}

/// Decodes into `scratch` a string whose content starts at `run` and whose first backslash is at `p`. The buffer is
/// never shrunk.
inline const char* unescape(const char* run, const char* p, const char* end, std::string& scratch,
                            std::string_view& text) {
    constexpr std::size_t slack = 3 * string_step;
    auto size = static_cast<std::size_t>(p - run);
    if (scratch.size() < size + slack) scratch.resize(size + 8 * slack);
    char* out = std::copy(run, p, scratch.data());
    const char* limit = scratch.data() + scratch.size() - slack;
    while (p != end && *p != '"') {
        if (out > limit) {
            size = static_cast<std::size_t>(out - scratch.data());
            scratch.resize(size + 8 * slack);
            out = scratch.data() + size;
            limit = scratch.data() + scratch.size() - slack;
        }
        if (*p != '\\') {
            if (needs_escape(*p)) return nullptr;
            *out++ = *p++;
        } else if (const char* const next = end - p >= 2 && p[1] == 'u' ? unescape_letters(p, end, out, limit) : p;
                   next != p) {
            p = next;
        } else if (p = parse_escape(p, end, out); p == nullptr) {
            return nullptr;
        }
        p = unescape_steps(p, end, out, limit);
    }
    text = {scratch.data(), out};
    return p == end ? nullptr : p + 1;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* finish_string(const char* run, const char* p, const char* end,
                                                          std::string& scratch, std::string_view& text) {
    if (p == end || *p != '\\') p = find_needing_escape(p, end);
    if (p != end && *p == '\\') return unescape(run, p, end, scratch, text);
    text = {run, p};
    return p != end && *p == '"' ? p + 1 : nullptr;
}

#endif

}  // namespace keepsake::detail
