#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

// The smallest parts of the format: numbers, counts and text.

namespace keepsake::detail::bin {

inline constexpr bool little_endian = std::endian::native == std::endian::little;

/// Copies a number between memory and the file, in either direction.
template <std::size_t Size> KEEPSAKE_INLINE void copy_number(void* to, const void* from) {
    std::memcpy(to, from, Size);
    if constexpr (!little_endian) std::reverse(static_cast<char*>(to), static_cast<char*>(to) + Size);
}

inline constexpr std::size_t longest_count = 10;

/// A count takes seven bits of each byte, the lowest first.
KEEPSAKE_INLINE char* put_count(char* p, std::uint64_t count) {
    for (; count >= 0x80; count >>= 7U) *p++ = static_cast<char>(count | 0x80U);
    *p = static_cast<char>(count);
    return p + 1;
}

/// Null if the count is cut short, has more than 64 bits, or is longer than it need be.
KEEPSAKE_INLINE const char* take_count(const char* p, const char* end, std::uint64_t& count) {
    if (p == end) return nullptr;
    count = static_cast<unsigned char>(*p++);
    if (count < 0x80) [[likely]]
        return p;
    count &= 0x7FU;
    for (unsigned shift = 7; p != end; shift += 7) {
        const std::uint64_t byte = static_cast<unsigned char>(*p++);
        if (byte == 0 || (shift == 63 && byte != 1)) break;
        count |= (byte & 0x7FU) << shift;
        if (byte < 0x80) return p;
    }
    return nullptr;
}

/// Reads a count, and as many bytes.
KEEPSAKE_INLINE const char* take_run(const char* p, const char* end, std::string_view& run) {
    std::uint64_t size = 0;
    p = take_count(p, end, size);
    if (p == nullptr || size > static_cast<std::size_t>(end - p)) return nullptr;
    run = {p, static_cast<std::size_t>(size)};
    return p + size;
}

inline constexpr std::uint64_t high_bits = 0x8080808080808080U;

/// Whether `text` is ASCII. With `Copies` it also goes to `to`. Words overlap, so that few branches depend on its size.
template <bool Copies> KEEPSAKE_INLINE bool scan_ascii(std::string_view text, [[maybe_unused]] char* to = nullptr) {
    const std::size_t size = text.size();
    const auto word = [&]<class Word>(Word, std::size_t at) {
        const auto bits = load_word<Word>(text.data() + at);
        if constexpr (Copies) std::memcpy(to + at, &bits, sizeof bits);
        return std::uint64_t{bits};
    };
    std::uint64_t all = 0;
    if (size > 32) {
        std::uint64_t lanes[2]{};
        const auto pair = [&](std::size_t at) {
            std::uint64_t words[2];
            std::memcpy(words, text.data() + at, 16);
            if constexpr (Copies) std::memcpy(to + at, words, 16);
            lanes[0] |= words[0];
            lanes[1] |= words[1];
        };
        for (std::size_t at = 0; at < size - 32; at += 32) pair(at), pair(at + 16);
        pair(size - 32), pair(size - 16);
        all = lanes[0] | lanes[1];
    } else if (size >= 8) {
        const auto clamped = [&](std::size_t at) { return word(all, (std::min)(at, size - 8)); };
        all = clamped(0) | clamped(8) | clamped(16) | clamped(24);
    } else if (size >= 2) {
        const auto clamped = [&](std::size_t at) { return word(std::uint16_t{}, (std::min)(at, size - 2)); };
        all = clamped(0) | clamped(2) | clamped(4) | clamped(6);
    } else if (size == 1) {
        all = word(std::uint8_t{}, 0);
    }
    return (all & high_bits) == 0;
}

}  // namespace keepsake::detail::bin
