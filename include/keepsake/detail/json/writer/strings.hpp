#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/text/utf8_check.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

namespace keepsake::detail {

inline char* write_escape(char* p, char32_t code, dialect style) {
    *p++ = '\\';
    *p = code < 128 ? short_escapes.letter_of[code] : '\0';
    if (*p != 0) return p + 1;
    const std::string_view hex = style == dialect::unity ? "0123456789ABCDEF" : "0123456789abcdef";
    *p++ = 'u';
    for (const unsigned shift : {12U, 8U, 4U, 0U}) *p++ = hex[code >> shift & 15U];
    return p;
}

/// Other programs would read the escape of a byte as U+FFFD, or refuse it.
inline bool keeps_bytes(const write_options& options) {
    return options.dialect == dialect::native || options.caller.is_migration;
}

/// A character at a time, for a string whose bytes past ASCII cannot stand as they are. Where bad bytes cannot be kept
/// they become U+FFFD with a warning, as a name must not cost the save.
KEEPSAKE_NOINLINE inline char* write_by_character(writer& w, char* p, std::string_view text) {
    const dialect style = w.options.dialect;
    const std::size_t position = w.offset(p);
    const char* const end = text.data() + text.size();
    bool is_repaired = false;
    *p++ = '"';
    for (const char* from = text.data(); from != end;) {
        const auto [code, size, valid] = decode_utf8(from, end);
        p = w.room(p);
        if (!valid && keeps_bytes(w.options)) {
            p = write_escape(p, byte_escape_base + static_cast<unsigned char>(*from++), style);
            continue;
        }
        const bool ends_line = style == dialect::newtonsoft && (code == 0x85 || code == 0x2028 || code == 0x2029);
        p = ends_line || needs_escape(*from) ? write_escape(p, code, style) : encode_utf8(p, code);
        is_repaired = is_repaired || !valid;
        from += size;
    }
    if (is_repaired)
        w.warn(position, errc::invalid_utf8, "the string is not UTF-8; its bad bytes were saved as U+FFFD");
    return put(p, "\"");
}

/// Whether the bytes past ASCII can stand as they are: they are UTF-8, and none of the line ends that Newtonsoft
/// escapes.
KEEPSAKE_NOINLINE inline bool stands_unescaped(std::string_view text, dialect style) {
    const auto has = [text](std::string_view part) { return text.find(part) != std::string_view::npos; };
    return is_utf8(text) &&
           !(style == dialect::newtonsoft && (has("\xC2\x85") || has("\xE2\x80\xA8") || has("\xE2\x80\xA9")));
}

/// Where many strings have bytes past ASCII, one check of the whole text is far quicker than a check of each.
struct late_utf8_check {
    std::size_t strings_checked = 0;
    /// Strings have gone unchecked.
    bool is_due = false;
};

/// Checks a string with bytes past ASCII, which has been copied to `position` and ends at `p`.
KEEPSAKE_NOINLINE inline char* check_string(writer& w, std::size_t position, char* p, std::string_view text) {
    if (w.failed()) return p;
    if (!stands_unescaped(text, w.options.dialect)) {
        // The whole text would need mending too, most likely.
        w.late_check = nullptr;
        return write_by_character(w, w.at(position), text);
    }
    // One string takes about as long as 2 KB of a whole text that is mostly ASCII.
    if (w.late_check != nullptr) w.late_check->is_due = ++w.late_check->strings_checked > 8 + position / 2048;
    return p;
}

KEEPSAKE_INLINE bool checks_late(const writer& w) { return w.late_check != nullptr && w.late_check->is_due; }

/// Writes the first `size` bytes of a step, with their escapes. A further step is readable behind it.
KEEPSAKE_INLINE char* write_step(const writer& w, char* p, const char* from, std::ptrdiff_t size, block& seen) {
    for (std::uint64_t found = copy_and_test(p, from, seen) & ((std::uint64_t{1} << size) - 1); found != 0;
         found &= found - 1) {
        // Each escape moves the rest along, so the rest is copied again.
        const int at = std::countr_zero(found);
        const char letter = short_escapes.letter_of[static_cast<unsigned char>(from[at])];
        if (letter != 0) [[likely]] {
            p[at] = '\\';
            (++p)[at] = letter;
        } else {
            p = write_escape(p + at, static_cast<char32_t>(from[at]), w.options.dialect) - at - 1;
        }
        copy_step(p + at + 1, from + at + 1);
    }
    return p + size;
}

// A step may be all escapes of six bytes, and the last of them copies a step more.
static_assert(7 * string_step < writer::slack);

/// A string of any length, with escapes. Its quote and the first `done` bytes are at `p` already.
KEEPSAKE_NOINLINE inline char* write_escaped_string(writer& w, char* p, std::string_view text, std::size_t done = 0) {
    const std::size_t position = w.offset(p);
    const char* from = text.data() + done;
    const char* const end = text.data() + text.size();
    // No byte past the string may be read, so its end comes from a copy.
    constexpr std::ptrdiff_t reach = 2 * string_step;
    std::array<char, 2 * reach> tail{};
    if (text.size() >= reach) {
        std::memcpy(tail.data(), end - reach, reach);
    } else {
        std::copy_backward(from, end, tail.data() + reach);
    }
    block seen(0, 0);
    *p = '"';
    p += 1 + done;
    for (; end - from >= reach; from += string_step) p = write_step(w, w.room(p), from, string_step, seen);
    for (std::ptrdiff_t left = end - from; left > 0; left -= string_step)
        p = write_step(w, w.room(p), tail.data() + reach - left, (std::min)(left, string_step), seen);
    p = put(w.room(p), "\"");
    return checks_late(w) || !seen.past_ascii() ? p : check_string(w, position, p, text);
}

/// A string of more than one step. It is copied in the hope that it has no escape, and the last steps overlap.
KEEPSAKE_NOINLINE inline char* write_long_string(writer& w, char* p, std::string_view text) {
    if (w.failed()) return p;
    if (text.size() > 4096) return write_escaped_string(w, p, text);
    p = w.room(p, text.size());
    const std::size_t last = text.size() - string_step;
    block seen(0, 0);
    for (std::size_t done = 0; done < text.size(); done += string_step) {
        const std::size_t at = (std::min)(done, last);
        if (copy_and_test(p + 1 + at, text.data() + at, seen) != 0)
            return write_escaped_string(w, p, text, checks_late(w) || !seen.past_ascii() ? done : 0);
    }
    p[0] = '"';
    char* const next = put(p + 1 + text.size(), "\"");
    return checks_late(w) || !seen.past_ascii() ? next : check_string(w, w.offset(p), next, text);
}

/// Ids and names, up to 32 bytes, are copied and tested in overlapping words, with few branches on their length.
KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* write_string(writer& w, char* p, std::string_view text) {
    const char* const from = text.data();
    const std::size_t size = text.size();
    const auto copy_word = [&]<class Word>(Word, std::size_t at) {
        const auto word = load_word<Word>(from + at);
        std::memcpy(p + 1 + at, &word, sizeof word);
        return std::uint64_t{word};
    };
    const auto close = [&](block low, block high) {
        p[0] = '"';
        p[size + 1] = '"';
        if ((low.specials().bits | high.specials().bits) == 0) [[likely]]
            return p + size + 2;
        if ((low.needing_escape().bits | high.needing_escape().bits) != 0) return write_escaped_string(w, p, text);
        return checks_late(w) ? p + size + 2 : check_string(w, w.offset(p), p + size + 2, text);
    };
    if (size - 8 <= 24) {
        const std::size_t last = size - 8;
        const auto word = [&](std::size_t at) { return copy_word(std::uint64_t{}, at < last ? at : last); };
        return close(block(word(0), word(8)), block(word(16), word(24)));
    }
    if (size > 32) return write_long_string(w, p, text);
    if (size == 0) return put(p, "\"\"");
    std::uint64_t all = 0;
    if (size >= 2) {
        const std::size_t last = size - 2;
        const auto pair = [&](std::size_t at) { return copy_word(std::uint16_t{}, at < last ? at : last) << (8 * at); };
        all = pair(0) | pair(2) | pair(4) | pair(6);
    } else {
        all = copy_word(std::uint8_t{}, 0) * 0x0101010101010101U;
    }
    return close(block(all, all), block(all, all));
}

/// The text of a `char[N]` ends at its NUL, if it has one.
KEEPSAKE_ONCE char* write_char_buffer(writer& w, char* p, std::string_view buffer) {
    const std::string_view text = buffer.substr(0, buffer.find('\0'));
    if (buffer.find_first_not_of('\0', text.size()) != std::string_view::npos) {
        w.warn(w.offset(p), errc::lossy_value,
               "the char array has bytes after its NUL, which were left out; store it with .via(as_bytes), or zero "
               "them if it is text");
    }
    if (keeps_bytes(w.options)) return write_string(w, p, text);
    // Each bad byte will become three, which might no longer fit, or might take the place of the NUL.
    const std::size_t capacity = (std::max)(text.size(), buffer.size() - 1);
    std::size_t kept = 0;
    for (std::size_t repaired_size = 0; kept != text.size();) {
        const utf8_character c = decode_utf8(text.data() + kept, text.data() + text.size());
        repaired_size += c.valid ? c.size : 3;
        if (repaired_size > capacity) break;
        kept += c.size;
    }
    if (kept != text.size()) {
        w.warn(w.offset(p), errc::invalid_utf8,
               "the char array is not UTF-8; it was cut short, as it has no room for U+FFFD in place of its bad bytes");
    }
    return write_string(w, p, text.substr(0, kept));
}

KEEPSAKE_NOINLINE inline char* write_base64(writer& w, char* p, std::span<const std::byte> bytes) {
    *p++ = '"';
    while (!bytes.empty() && !w.failed()) {
        const std::size_t piece = (std::min)(bytes.size(), std::size_t{3072});
        p = encode_base64(w.room(p, piece / 3 * 4), bytes.first(piece));
        bytes = bytes.subspan(piece);
    }
    *p = '"';
    return p + 1;
}

}  // namespace keepsake::detail
