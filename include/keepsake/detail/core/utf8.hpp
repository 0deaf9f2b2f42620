#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

inline constexpr char32_t replacement_character = 0xFFFD;

struct utf8_character {
    char32_t code;
    /// If the character is invalid, this is the longest prefix that could have begun one, and at least 1.
    unsigned size;
    bool valid;
};

constexpr bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

/// Decodes any character that does not start with an ASCII byte.
constexpr utf8_character decode_any_utf8(const char* p, const char* end) {
    const unsigned lead = static_cast<unsigned char>(*p);
    if (lead < 0xC2 || lead > 0xF4) return {replacement_character, 1, false};
    const unsigned size = 2U + static_cast<unsigned>(lead >= 0xE0) + static_cast<unsigned>(lead >= 0xF0);
    unsigned low = 0x80;
    unsigned high = 0xBF;
    if (lead == 0xE0) low = 0xA0;
    if (lead == 0xF0) low = 0x90;
    if (lead == 0xED) high = 0x9F;
    if (lead == 0xF4) high = 0x8F;
    char32_t code = lead & (0x7FU >> size);
    for (unsigned i = 1; i < size; ++i) {
        const unsigned next = p + i == end ? 0U : static_cast<unsigned char>(p[i]);
        if (next < low || next > high) return {replacement_character, i, false};
        code = (code << 6U) | (next & 0x3FU);
        low = 0x80;
        high = 0xBF;
    }
    return {code, size, true};
}

/// Decodes the character at `p`, which is before `end`. Overlong forms and surrogates are invalid.
KEEPSAKE_INLINE constexpr utf8_character decode_utf8(const char* p, const char* end) {
    const unsigned lead = static_cast<unsigned char>(*p);
    if (lead < 0x80) return {lead, 1, true};
    // Two and three bytes, which all living scripts use, skip the general loop.
    if (end - p >= 3 && is_utf8_continuation(p[1])) {
        const char32_t two = (lead & 0x1FU) << 6U | (static_cast<unsigned char>(p[1]) & 0x3FU);
        if (lead - 0xC2 < 0x1E) return {two, 2, true};
        const char32_t three = two << 6U | (static_cast<unsigned char>(p[2]) & 0x3FU);
        if (lead >> 4U == 0xE && is_utf8_continuation(p[2]) && three >= 0x800 && three >> 11U != 0x1B) {
            return {three, 3, true};
        }
    }
    return decode_any_utf8(p, end);
}

/// A character at a time, for code that must build without simdjson. ASCII goes eight bytes at a time.
KEEPSAKE_NOINLINE inline bool decodes_as_utf8(std::string_view text) {
    const char* const end = text.data() + text.size();
    for (const char* p = text.data(); p != end;) {
        if (std::uint64_t word = 0; end - p >= 8 && (std::memcpy(&word, p, 8), word & 0x8080808080808080U) == 0) {
            p += 8;
            continue;
        }
        const utf8_character c = decode_utf8(p, end);
        if (!c.valid) return false;
        p += c.size;
    }
    return true;
}

/// Stores `code` in up to four bytes and returns their end.
constexpr char* encode_utf8(char* out, char32_t code) {
    if (code < 0x80) {
        *out++ = static_cast<char>(code);
        return out;
    }
    unsigned rest = 1U + static_cast<unsigned>(code >= 0x800) + static_cast<unsigned>(code >= 0x10000);
    *out++ = static_cast<char>((0xFF80U >> rest) | (code >> (6 * rest)));
    while (rest-- > 0) *out++ = static_cast<char>(0x80U | ((code >> (6 * rest)) & 0x3FU));
    return out;
}

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
    return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

/// Converts to UTF-16 or UTF-32, by the size of the string's units. Invalid bytes become U+FFFD.
template <class String> String widen_utf8(std::string_view text) {
    using unit = typename String::value_type;
    String out;
    const char* const end = text.data() + text.size();
    for (const char* p = text.data(); p != end;) {
        const utf8_character c = decode_utf8(p, end);
        const bool is_pair = sizeof(unit) == 2 && c.code >= 0x10000;
        if (is_pair) out += static_cast<unit>(0xD800 + ((c.code - 0x10000) >> 10U));
        out += static_cast<unit>(is_pair ? 0xDC00 + (c.code & 0x3FFU) : c.code);
        p += c.size;
    }
    return out;
}

}  // namespace keepsake::detail
