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

/// Decodes the escape whose backslash is at `p`. Half a surrogate pair is not valid.
inline const char* parse_escape(const char* p, const char* end, char32_t& code) {
    if (end - p < 2) return nullptr;
    const auto letter = static_cast<unsigned char>(p[1]);
    code = letter < 128 ? static_cast<char32_t>(short_escapes.character_of[letter]) : 0;
    if (code != 0) return p + 2;
    p = p[1] == 'u' ? parse_hex4(p + 2, end, code) : nullptr;
    if (p == nullptr || is_low_surrogate(code)) return nullptr;
    if (!is_high_surrogate(code)) return p;
    char32_t low = 0;
    p = end - p >= 2 && p[0] == '\\' && p[1] == 'u' ? parse_hex4(p + 2, end, low) : nullptr;
    if (p == nullptr || !is_low_surrogate(low)) return nullptr;
    code = join_surrogates(code, low);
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
            char32_t code = 0;
            p = parse_escape(p, end, code);
            if (p == nullptr) return nullptr;
            out = encode_utf8(out, code);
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
