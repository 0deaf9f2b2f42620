#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/block.hpp>

#if defined(KEEPSAKE_BODIES)
// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <fast_float/fast_float.h>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on
#endif

// Number tokens, for the predicted pass and the reader alike. Each returns the token's end, or null with `out` as it
// was. What follows the token is the caller's to check.

namespace keepsake::detail {

/// A float as an integer in memory. Under -ffast-math the compiler may assume that a float is never NaN, infinite or
/// negative zero, but not that of an integer.
template <std::floating_point F> struct float_bits {
    using type = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

    static constexpr type sign = type{1} << (sizeof(F) * 8 - 1);
    static constexpr type fraction = (type{1} << (std::numeric_limits<F>::digits - 1)) - 1;
    static constexpr type infinity = ~sign & ~fraction;
    static constexpr type quiet_nan = infinity | (fraction + 1) / 2;

    KEEPSAKE_INLINE static type load(const F& from) {
        type bits;
        std::memcpy(&bits, &from, sizeof bits);
        return bits;
    }
    KEEPSAKE_INLINE static void store(F& to, type bits) { std::memcpy(&to, &bits, sizeof bits); }

    static constexpr bool is_finite(type bits) { return (bits & infinity) != infinity; }

    static constexpr std::string_view non_finite_name(type bits) {
        if ((bits & fraction) != 0) return "NaN";
        return (bits & sign) != 0 ? "-Infinity" : "Infinity";
    }

    static constexpr type from_non_finite_name(std::string_view name) {
        if (name == "NaN") return quiet_nan;
        return name == "Infinity" ? infinity : infinity | sign;
    }
};

/// Eight bytes with the first one lowest.
KEEPSAKE_INLINE std::uint64_t load_eight(const char* p) {
    std::uint64_t word = 0;
    if constexpr (std::endian::native == std::endian::little) {
        std::memcpy(&word, p, sizeof word);
    } else {
        for (unsigned i = 0; i < 8; ++i) word |= std::uint64_t{static_cast<unsigned char>(p[i])} << (8 * i);
    }
    return word;
}

/// The number that eight bytes from 0 to 9 spell: pairs, then fours, then all, with one multiplication each.
KEEPSAKE_INLINE std::uint64_t eight_digits(std::uint64_t word) {
    word = (word * 2561 >> 8U) & 0x00FF00FF00FF00FFU;
    word = (word * 6553601 >> 16U) & 0x0000FFFF0000FFFFU;
    return word * 42949672960001U >> 32U;
}

/// The digits at the start of eight bytes, found and added up without a branch.
struct digit_run {
    unsigned size;
    std::uint64_t value;

    KEEPSAKE_INLINE explicit digit_run(const char* p) {
        const std::uint64_t word = load_eight(p) ^ 0x3030303030303030U;
        const std::uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
        size = static_cast<unsigned>(std::countr_zero(others)) / 8;
        value = eight_digits(word << ((64 - 8 * size) & 63U));
    }
};

const char* parse_long_integer(const char* p, const char* end, integer_range range, std::uint64_t& bits);

/// The nearest float. A number that is too large for it is refused.
const char* parse_float(const char* p, const char* end, float& out);
const char* parse_float(const char* p, const char* end, double& out);

/// Takes a sign and digits only, so it stops at the point of `3.0`. It gives two's complement bits.
KEEPSAKE_INLINE const char* parse_integer(const char* p, const char* end, integer_range range, std::uint64_t& bits) {
    if (end - p >= 8) [[likely]] {
        const digit_run run(p);
        const bool leading_zero = (*p == '0') & (run.size > 1);
        if (run.size - 1 < 7 && !leading_zero && run.value <= range.max) [[likely]] {
            bits = run.value;
            return p + run.size;
        }
    }
    // A second variable lets the usual path keep `bits` in a register.
    std::uint64_t wide = 0;
    p = parse_long_integer(p, end, range, wide);
    bits = wide;
    return p;
}

template <std::integral T> KEEPSAKE_INLINE const char* parse_integer(const char* p, const char* end, T& out) {
    std::uint64_t bits = 0;
    p = parse_integer(p, end, range_of<T>, bits);
    if (p != nullptr) out = static_cast<T>(bits);
    return p;
}

/// Whether the text at `p` starts with the literal `word`.
template <std::size_t N> KEEPSAKE_INLINE bool starts_with(const char* p, const char* end, const char (&word)[N]) {
    return static_cast<std::size_t>(end - p) >= N - 1 && std::memcmp(p, word, N - 1) == 0;
}

KEEPSAKE_INLINE const char* parse_boolean(const char* p, const char* end, bool& out) {
    const bool yes = starts_with(p, end, "true");
    if (!(yes | starts_with(p, end, "false"))) return nullptr;
    out = yes;
    return p + 5 - static_cast<int>(yes);
}

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* parse_long_integer(const char* p, const char* end, integer_range range,
                                                               std::uint64_t& bits) {
    const bool negative = p != end && *p == '-';
    if (negative) ++p;
    const char* const first = p;
    std::uint64_t magnitude = 0;
    // Ids and times have many digits. The first sixteen cannot overflow, and a zero stands alone.
    for (; end - p >= 8 && p - first < 16 && *first != '0'; p += 8) {
        const digit_run run(p);
        if (run.size != 8) break;
        magnitude = magnitude * 100'000'000 + run.value;
    }
    for (; p != end && is_digit(*p) && (p == first || *first != '0'); ++p) {
        const auto digit = static_cast<unsigned>(*p - '0');
        if (p - first >= 19 && magnitude > (~std::uint64_t{} - digit) / 10) return nullptr;
        magnitude = magnitude * 10 + digit;
    }
    if (p == first) return nullptr;
    if (!range.holds(negative, magnitude)) return nullptr;
    bits = negative ? std::uint64_t{} - magnitude : magnitude;
    return p;
}

template <std::floating_point F> KEEPSAKE_NOINLINE const char* parse_any_float(const char* p, const char* end, F& out) {
    const char* const last = skip_number(p, end);
    if (last == nullptr) return nullptr;
    // fast_float calls underflow out of range too, but leaves the nearest value, which is what a game wants.
    F nearest{};
    fast_float::from_chars(p, last, nearest);
    using bits = float_bits<F>;
    if (!bits::is_finite(bits::load(nearest))) return nullptr;
    bits::store(out, bits::load(nearest) | (*p == '-' ? bits::sign : 0));
    return last;
}

/// The sixteen bytes from `digit_masks[16 - n]` keep the values of the first `n` digits, and nothing else.
inline constexpr std::array<char, 32> digit_masks{15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15};

/// The `count` digits at `first`, which has a point after `whole` of them, filled up to 16 with zeros.
KEEPSAKE_INLINE std::uint64_t sixteen_digits(const char* first, std::size_t whole, std::size_t count) {
    const char* const whole_mask = &digit_masks[16 - whole];
    const char* const all_mask = &digit_masks[16 - count];
#if defined(KEEPSAKE_SSE2)
    // NOLINTBEGIN(portability-simd-intrinsics)
    const auto load = [](const char* p) { return std::bit_cast<__m128i>(block(p)); };
    const __m128i shifted = load(first + 1);
    const __m128i changes = _mm_and_si128(_mm_xor_si128(shifted, load(first)), load(whole_mask));
    const __m128i ones = _mm_and_si128(_mm_xor_si128(shifted, changes), load(all_mask));
    // Neighbours are added up with the weights 10 and 1, then 100 and 1, then 10,000 and 1.
    const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(ones, block::words<0x0A010A010A010A01>()), 8);
    const __m128i fours = _mm_madd_epi16(pairs, block::words<0x0001006400010064>());
    const __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), block::words<0x0001271000012710>());
    // NOLINTEND(portability-simd-intrinsics)
    const std::uint64_t both = std::bit_cast<std::array<std::uint64_t, 2>>(eights)[0];
    return (both & 0xFFFFFFFFU) * 100'000'000 + (both >> 32U);
#else
    const std::uint64_t shifted = load_eight(first + 1);
    const std::uint64_t high =
        (shifted ^ ((shifted ^ load_eight(first)) & load_eight(whole_mask))) & load_eight(all_mask);
    const std::uint64_t low = load_eight(first + 9) & load_eight(all_mask + 8);
    return eight_digits(high) * 100'000'000 + eight_digits(low);
#endif
}

template <std::floating_point F> KEEPSAKE_INLINE const char* parse_short_float(const char* p, const char* end, F& out) {
    if (FLT_EVAL_METHOD != 0 || end - p < 20) return parse_any_float(p, end, out);
    // Many floats in a save are still at 0 or 1.
    if ((p[1] == ',' || p[1] == '}') && is_digit(*p)) return out = static_cast<F>(*p - '0'), p + 1;
    const bool negative = *p == '-';
    const char* const first = p + static_cast<int>(negative);
    // The block starts at the sign, so that loading it need not wait for the test above.
    const block_mask others = block(p).non_digits().without_first(negative);
    if (!others.without_first(true)) return parse_any_float(p, end, out);
    const char* const gap = p + others.first();
    const auto whole = static_cast<std::size_t>(gap - first);
    // One comparison tests the length and for a leading zero, as a branch on either alone would be unpredictable.
    if (whole - 1 > (7U & (static_cast<unsigned>(*first == '0') - 1))) return parse_any_float(p, end, out);
    const char* last = gap;
    std::size_t count = whole;
    if (*gap == '.') [[likely]] {
        last = p + others.without_first(true).first();
        count = static_cast<std::size_t>(last - first) - 1;
        if (count == whole) return parse_any_float(p, end, out);
    }
    if ((*last | 0x20) == 'e') return parse_any_float(p, end, out);

    // An even number below 2^54, so it is exact as a double.
    const auto digits = static_cast<double>(static_cast<std::int64_t>(sixteen_digits(first, whole, count)));
    double nearest = 0;
    if constexpr (std::same_as<F, float>) {
        // The product is off by less than 3 in its last place, which matters only next to the middle of two floats.
        static constexpr std::array<double, 8> scales{1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8};
        nearest = digits * scales[whole - 1];
        if (((float_bits<double>::load(nearest) - 0x0FFFFFFCU) & 0x1FFFFFFFU) <= 8) return parse_any_float(p, end, out);
    } else {
        // These are exact too, so one division rounds correctly.
        static constexpr std::array<double, 8> scales{1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8};
        nearest = digits / scales[whole - 1];
    }
    using bits = float_bits<F>;
    bits::store(out, bits::load(static_cast<F>(nearest)) | (negative ? bits::sign : 0));
    return last;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* parse_float(const char* p, const char* end, float& out) {
    return parse_short_float(p, end, out);
}
KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* parse_float(const char* p, const char* end, double& out) {
    return parse_short_float(p, end, out);
}

#endif

}  // namespace keepsake::detail
