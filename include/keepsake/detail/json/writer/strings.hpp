#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/strings.hpp>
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

/// Writes the special character at `from`, and moves past it. False if it is not UTF-8, and became U+FFFD.
KEEPSAKE_INLINE bool write_special(char*& p, const char*& from, const char* end, const write_options& options) {
    const dialect style = options.dialect;
    const auto [code, size, valid] = decode_utf8(from, end);
    if (!valid && keeps_bytes(options)) {
        p = write_escape(p, byte_escape_base + static_cast<unsigned char>(*from++), style);
        return true;
    }
    if (code < 0x80 || (style == dialect::newtonsoft && (code == 0x85 || code == 0x2028 || code == 0x2029))) {
        p = write_escape(p, code, style);
    } else if (valid && end - from >= 4) {
        std::memcpy(p, from, 4);
        p += size;
    } else {
        p = encode_utf8(p, code);
    }
    from += size;
    return valid;
}

inline constexpr std::ptrdiff_t string_step = 2 * block::size;

/// Writes from `from` until `stop` or a little past it. `string_step` bytes are readable at every place before `stop`.
KEEPSAKE_INLINE bool write_steps(writer& w, char*& p, const char*& from, const char* stop, const char* end) {
    bool valid = true;
    while (from < stop) {
        p = w.room(p);
        const block first(from);
        const block second(from + block::size);
        first.store(p);
        second.store(p + block::size);
        if ((first.specials().bits | second.specials().bits) == 0) {
            from += string_step;
            p += string_step;
            continue;
        }
        const std::size_t plain = plain_prefix(first, second);
        from += plain;
        p += plain;
        for (bool more = from != end; more; more = from != end && static_cast<unsigned char>(*from) >= 0x80) {
            p = w.room(p);
            valid = write_special(p, from, end, w.options) && valid;
        }
    }
    return valid;
}

/// Any string. Where bad bytes cannot be kept they become U+FFFD with a warning, as a name must not cost the save.
KEEPSAKE_NOINLINE inline char* write_any_string(writer& w, char* p, std::string_view text) {
    if (w.failed()) return p;
    const char* from = text.data();
    const char* const end = from + text.size();
    const std::size_t position = w.offset(p);
    bool valid = true;
    *p++ = '"';
    if (end - from >= string_step) {
        valid = write_steps(w, p, from, end - string_step, end);
        // The last step overlaps the one before it, so that no byte past the string is read.
        const block first(end - string_step);
        const block second(end - block::size);
        if ((first.specials().bits | second.specials().bits) == 0 && !w.failed()) {
            p += end - from;
            first.store(p - string_step);
            second.store(p - block::size);
            from = end;
        }
    }
    if (from != end) {
        // Where that will not do, the rest comes from a copy, whose zeros end the last run.
        std::array<char, 2 * string_step> tail{};
        const char* const tail_end = std::copy(from, end, tail.data());
        from = tail.data();
        valid = write_steps(w, p, from, tail_end, tail_end) && valid;
    }
    *p++ = '"';
    if (!valid) w.warn(position, errc::invalid_utf8, "the string is not UTF-8; its bad bytes were saved as U+FFFD");
    return p;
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
    bool plain = true;
    if (size - 8 <= 24) {
        const std::size_t last = size - 8;
        const auto word = [&](std::size_t at) { return copy_word(std::uint64_t{}, at < last ? at : last); };
        plain = (block(word(0), word(8)).specials().bits | block(word(16), word(24)).specials().bits) == 0;
    } else if (size > 32) {
        plain = false;
    } else if (size >= 2) {
        const std::size_t last = size - 2;
        const auto pair = [&](std::size_t at) { return copy_word(std::uint16_t{}, at < last ? at : last) << (8 * at); };
        const std::uint64_t all = pair(0) | pair(2) | pair(4) | pair(6);
        plain = !block(all, all).specials();
    } else if (size == 1) {
        p[1] = *from;
        plain = !is_special(*from);
    }
    if (!plain) return write_any_string(w, p, text);
    p[0] = '"';
    p[size + 1] = '"';
    return p + size + 2;
}

/// The text of a `char[N]` ends at its NUL, if it has one.
KEEPSAKE_ONCE char* write_char_buffer(writer& w, char* p, std::string_view buffer) {
    const std::string_view text = buffer.substr(0, buffer.find('\0'));
    if (buffer.find_first_not_of('\0', text.size()) != std::string_view::npos) {
        w.warn(w.offset(p), errc::lossy_value,
               "the char array has bytes after its NUL, which were left out; store it with .via(as_bytes), or zero "
               "them if it is text");
    }
    const std::size_t position = w.offset(p);
    p = write_string(w, p, text);
    if (keeps_bytes(w.options)) return p;
    // Each bad byte has become three, which might no longer fit, or might take the place of the NUL.
    const std::size_t capacity = (std::max)(text.size(), buffer.size() - 1);
    const char* const end = text.data() + text.size();
    std::size_t repaired_size = 0;
    for (const char* at = text.data(); at != end;) {
        const utf8_character c = decode_utf8(at, end);
        repaired_size += c.valid ? c.size : 3;
        if (repaired_size > capacity && !w.failed()) return write_string(w, w.at(position), {text.data(), at});
        at += c.size;
    }
    return p;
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
