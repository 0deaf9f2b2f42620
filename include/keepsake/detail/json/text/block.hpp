#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <keepsake/detail/core/compiler.hpp>

// Every x86-64 or AArch64 processor has these instructions, so no compiler flag changes this header.
#if !defined(KEEPSAKE_NO_SIMD) && (defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC)))
#define KEEPSAKE_SSE2
#include <emmintrin.h>
#elif !defined(KEEPSAKE_NO_SIMD) && (defined(__AARCH64EL__) || defined(_M_ARM64))
#define KEEPSAKE_NEON
#include <arm_neon.h>
#endif

namespace keepsake::detail {

/// A byte that cannot stand in a string as it is: a quote, a backslash or a control character.
constexpr bool needs_escape(char c) { return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\'; }

/// A byte that needs an escape or is not ASCII.
constexpr bool is_special(char c) { return static_cast<signed char>(c) < 0x20 || c == '"' || c == '\\'; }

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Which bytes of a block passed a test: one bit for each.
struct block_mask {
#if defined(KEEPSAKE_NEON)
    static constexpr int bits_per_byte = 4;
#else
    static constexpr int bits_per_byte = 1;
#endif
    std::uint64_t bits;

    explicit operator bool() const { return bits != 0; }
    [[nodiscard]] block_mask without_first(bool drop) const { return {bits & (bits - static_cast<unsigned>(drop))}; }
    /// The mask must not be empty.
    [[nodiscard]] std::size_t first() const { return static_cast<std::size_t>(std::countr_zero(bits) / bits_per_byte); }
};

// NOLINTBEGIN(portability-simd-intrinsics)

/// Sixteen bytes of text.
class block {
public:
    static constexpr std::ptrdiff_t size = 16;

#if defined(KEEPSAKE_SSE2)
    // GCC would split a memcpy into two words, where the block is both stored and tested.
    KEEPSAKE_INLINE explicit block(const char* p) : bytes_(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p))) {}
    KEEPSAKE_INLINE void store(char* p) const { _mm_storeu_si128(reinterpret_cast<__m128i*>(p), bytes_); }
#else
    KEEPSAKE_INLINE explicit block(const char* p) { std::memcpy(&bytes_, p, sizeof bytes_); }
    KEEPSAKE_INLINE void store(char* p) const { std::memcpy(p, &bytes_, sizeof bytes_); }
#endif

#if defined(KEEPSAKE_SSE2)
    KEEPSAKE_INLINE block(std::uint64_t low, std::uint64_t high)
        : bytes_(_mm_set_epi64x(static_cast<long long>(high), static_cast<long long>(low))) {}

    [[nodiscard]] KEEPSAKE_INLINE block_mask specials() const {
        // Flipping bit 1 moves the quote (0x22) to 0x20, next to the control characters: one compare finds them all.
        const __m128i low = _mm_cmpgt_epi8(all<0x21>(), _mm_xor_si128(bytes_, all<2>()));
        return {to_bits(_mm_or_si128(low, _mm_cmpeq_epi8(bytes_, all<'\\'>())))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask needing_escape() const {
        // Flipping the top bit too makes the compare unsigned.
        const __m128i low = _mm_cmpgt_epi8(all<0xA1>(), _mm_xor_si128(bytes_, all<0x82>()));
        return {to_bits(_mm_or_si128(low, _mm_cmpeq_epi8(bytes_, all<'\\'>())))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask past_ascii() const { return {to_bits(bytes_)}; }
    [[nodiscard]] KEEPSAKE_INLINE block_mask other_than(block other) const {
        return {to_bits(_mm_cmpeq_epi8(bytes_, other.bytes_)) ^ 0xFFFFU};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask other_than(char c) const {
        return {to_bits(_mm_cmpeq_epi8(bytes_, _mm_set1_epi8(c))) ^ 0xFFFFU};
    }

    /// Quotes, backslashes, commas, brackets and braces, and `|`, which lies between those.
    [[nodiscard]] KEEPSAKE_INLINE block_mask marks() const {
        const __m128i from_brace = _mm_add_epi8(_mm_or_si128(bytes_, all<0x20>()), all<128 - '{'>());
        const __m128i others = _mm_or_si128(_mm_cmpeq_epi8(bytes_, all<'"'>()), _mm_cmpeq_epi8(bytes_, all<','>()));
        return {to_bits(_mm_or_si128(_mm_cmpgt_epi8(all<128 + 3>(), from_brace), others))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask non_digits() const {
        // The sum moves the digits to the ten lowest signed values.
        return {to_bits(_mm_cmpgt_epi8(_mm_add_epi8(bytes_, all<128 - '0'>()), all<128 + 9>()))};
    }

    KEEPSAKE_INLINE void operator|=(block other) { bytes_ = _mm_or_si128(bytes_, other.bytes_); }

    template <std::uint64_t Word> KEEPSAKE_INLINE static __m128i words() { return std::bit_cast<__m128i>(twice<Word>); }

private:
    KEEPSAKE_INLINE static std::uint64_t to_bits(__m128i test) {
        return static_cast<unsigned>(_mm_movemask_epi8(test));
    }

    // If this were const, GCC 15 would build each vector from a register, in three more instructions than a load.
    template <std::uint64_t Word> alignas(16) static inline std::array<std::uint64_t, 2> twice{Word, Word};
    template <std::uint64_t Byte> KEEPSAKE_INLINE static __m128i all() { return words<Byte * 0x0101010101010101U>(); }

    __m128i bytes_;
#elif defined(KEEPSAKE_NEON)
    KEEPSAKE_INLINE block(std::uint64_t low, std::uint64_t high)
        : bytes_(vcombine_s8(vcreate_s8(low), vcreate_s8(high))) {}

    [[nodiscard]] KEEPSAKE_INLINE block_mask specials() const {
        const uint8x16_t low = vcltq_s8(veorq_s8(bytes_, vdupq_n_s8(2)), vdupq_n_s8(0x21));
        return {to_bits(vorrq_u8(low, vceqq_s8(bytes_, vdupq_n_s8('\\'))))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask needing_escape() const {
        const uint8x16_t low = vcltq_u8(veorq_u8(vreinterpretq_u8_s8(bytes_), vdupq_n_u8(2)), vdupq_n_u8(0x21));
        return {to_bits(vorrq_u8(low, vceqq_s8(bytes_, vdupq_n_s8('\\'))))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask past_ascii() const { return {to_bits(vcltzq_s8(bytes_))}; }
    [[nodiscard]] KEEPSAKE_INLINE block_mask other_than(block other) const {
        return {to_bits(vmvnq_u8(vceqq_s8(bytes_, other.bytes_)))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask other_than(char c) const {
        return {to_bits(vmvnq_u8(vceqq_s8(bytes_, vdupq_n_s8(static_cast<std::int8_t>(c)))))};
    }

    [[nodiscard]] KEEPSAKE_INLINE block_mask marks() const {
        const uint8x16_t from_brace =
            vsubq_u8(vorrq_u8(vreinterpretq_u8_s8(bytes_), vdupq_n_u8(0x20)), vdupq_n_u8('{'));
        const uint8x16_t others = vorrq_u8(vceqq_s8(bytes_, vdupq_n_s8('"')), vceqq_s8(bytes_, vdupq_n_s8(',')));
        return {to_bits(vorrq_u8(vcltq_u8(from_brace, vdupq_n_u8(3)), others))};
    }
    [[nodiscard]] KEEPSAKE_INLINE block_mask non_digits() const {
        return {to_bits(vcgtq_u8(vsubq_u8(vreinterpretq_u8_s8(bytes_), vdupq_n_u8('0')), vdupq_n_u8(9)))};
    }

    KEEPSAKE_INLINE void operator|=(block other) { bytes_ = vorrq_s8(bytes_, other.bytes_); }

private:
    KEEPSAKE_INLINE static std::uint64_t to_bits(uint8x16_t test) {
        return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(test), 4)), 0) & 0x1111111111111111U;
    }

    int8x16_t bytes_;
#else
    block(std::uint64_t low, std::uint64_t high) : bytes_(std::bit_cast<decltype(bytes_)>(std::array{low, high})) {}

    [[nodiscard]] block_mask specials() const { return where(is_special); }
    [[nodiscard]] block_mask needing_escape() const { return where(needs_escape); }
    [[nodiscard]] block_mask past_ascii() const {
        return where([](char byte) { return static_cast<unsigned char>(byte) >= 0x80; });
    }
    [[nodiscard]] block_mask other_than(block other) const {
        return where([next = other.bytes_.data()](char byte) mutable { return byte != *next++; });
    }
    [[nodiscard]] block_mask other_than(char c) const {
        return where([c](char byte) { return byte != c; });
    }
    [[nodiscard]] block_mask marks() const {
        return where(
            [](char byte) { return byte == '"' || byte == ',' || ((byte | 0x20) >= '{' && (byte | 0x20) <= '}'); });
    }
    [[nodiscard]] block_mask non_digits() const {
        return where([](char byte) { return byte < '0' || byte > '9'; });
    }

    void operator|=(block other) {
        for (std::size_t i = 0; i < bytes_.size(); ++i) bytes_[i] = static_cast<char>(bytes_[i] | other.bytes_[i]);
    }

private:
    template <class Test> [[nodiscard]] block_mask where(Test test) const {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < bytes_.size(); ++i) bits |= std::uint64_t{test(bytes_[i])} << i;
        return {bits};
    }

    std::array<char, size> bytes_{};
#endif
};

// NOLINTEND(portability-simd-intrinsics)

/// How many bytes of two blocks come before one that passed the test.
KEEPSAKE_INLINE std::size_t bytes_before(block_mask low, block_mask high) {
    if constexpr (block_mask::bits_per_byte == 1) {
        return block_mask{low.bits | high.bits << 16U | std::uint64_t{1} << 32U}.first();
    } else {
        return low ? low.first()
                   : 16 + static_cast<std::size_t>(std::countr_zero(high.bits) / block_mask::bits_per_byte);
    }
}

/// One bit for each byte of two blocks.
KEEPSAKE_INLINE std::uint64_t joined(block_mask low, block_mask high) {
    if constexpr (block_mask::bits_per_byte == 1) {
        return low.bits | high.bits << 16U;
    } else {
        // The bits close up in twos, then in fours, and the product brings the fours together.
        const auto gather = [](std::uint64_t bits) {
            bits = (bits | bits >> 3U) & 0x0303030303030303U;
            bits = (bits | bits >> 6U) & 0x000F000F000F000FU;
            return bits * 0x0001001001001000U >> 48U;
        };
        return (low.bits | high.bits) == 0 ? 0 : gather(low.bits) | gather(high.bits) << 16U;
    }
}

/// Strings are read and written two blocks at a time.
inline constexpr std::ptrdiff_t string_step = 2 * block::size;

KEEPSAKE_INLINE void copy_step(char* to, const char* from) {
    block(from).store(to);
    block(from + block::size).store(to + block::size);
}

/// Copies a step, and adds its bits to `seen`. Returns a bit for each byte that needs an escape.
KEEPSAKE_INLINE std::uint64_t copy_and_test(char* to, const char* from, block& seen) {
    const block first(from);
    const block second(from + block::size);
    first.store(to);
    second.store(to + block::size);
    seen |= first;
    seen |= second;
    return joined(first.needing_escape(), second.needing_escape());
}

/// The first special byte from `p` on, or `end`.
KEEPSAKE_INLINE const char* find_special(const char* p, const char* end) {
    for (; end - p >= string_step; p += string_step) {
        const std::size_t plain = bytes_before(block(p).specials(), block(p + block::size).specials());
        if (plain != string_step) return p + plain;
    }
    while (p != end && !is_special(*p)) ++p;
    return p;
}

/// The first byte from `p` on that needs an escape, or `end`.
KEEPSAKE_INLINE const char* find_needing_escape(const char* p, const char* end) {
    for (; end - p >= string_step; p += string_step) {
        const std::size_t plain = bytes_before(block(p).needing_escape(), block(p + block::size).needing_escape());
        if (plain != string_step) return p + plain;
    }
    while (p != end && !needs_escape(*p)) ++p;
    return p;
}

/// The first byte from `p` on that is not JSON white space, or `end`. Indentation goes a block at a time.
KEEPSAKE_INLINE const char* skip_space(const char* p, const char* end) {
    while (p != end && static_cast<unsigned char>(*p) <= ' ' && is_space(*p)) {
        for (++p; end - p >= block::size; p += block::size) {
            if (const block_mask found = block(p).other_than(' ')) {
                p += found.first();
                break;
            }
        }
    }
    return p;
}

}  // namespace keepsake::detail
