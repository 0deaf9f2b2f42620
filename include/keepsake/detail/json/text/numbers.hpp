#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/block.hpp>
#include <keepsake/detail/json/text/float_bits.hpp>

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
    // A second variable, so that the usual path can keep `bits` in a register.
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
    const char* const last = p != end && *p == '0' ? p + 1 : skip_digits(p, end);
    if (last == nullptr || last - p > 20) return nullptr;
    std::uint64_t magnitude = 0;
    for (; p != last; ++p) {
        const auto digit = static_cast<unsigned>(*p - '0');
        if (magnitude > (~std::uint64_t{} - digit) / 10) return nullptr;
        magnitude = magnitude * 10 + digit;
    }
    if (!range.holds(negative, magnitude)) return nullptr;
    bits = negative ? std::uint64_t{} - magnitude : magnitude;
    return last;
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

template <std::floating_point F> KEEPSAKE_INLINE const char* parse_short_float(const char* p, const char* end, F& out) {
    if (FLT_EVAL_METHOD != 0 || end - p < 20) return parse_any_float(p, end, out);
    const bool negative = *p == '-';
    const char* const first = p + static_cast<int>(negative);
    // The block starts at the sign, so that loading it need not wait for the test above.
    const block_mask others = block(p).non_digits().without_first(negative);
    if (!others.without_first(true)) return parse_any_float(p, end, out);
    const char* const gap = p + others.first();
    const bool point = *gap == '.';
    const char* const last = point ? p + others.without_first(true).first() : gap;
    const auto whole = static_cast<std::size_t>(gap - first);
    const auto size = static_cast<std::size_t>(last - first);
    const bool malformed = ((*first == '0') & (whole > 1)) | (size == whole + 1);
    if (whole - 1 >= 8 || malformed || (*last | 0x20) == 'e') return parse_any_float(p, end, out);

    // The digits without the point, filled up to 16 with zeros. That is an even number below 2^54, so it and its power
    // of ten are exact as doubles, and one division rounds correctly.
    const char* const whole_mask = &digit_masks[16 - whole];
    const char* const all_mask = &digit_masks[16 - size + static_cast<unsigned>(point)];
    const std::uint64_t shifted = load_eight(first + 1);
    const std::uint64_t high =
        (shifted ^ ((shifted ^ load_eight(first)) & load_eight(whole_mask))) & load_eight(all_mask);
    const std::uint64_t low = load_eight(first + 9) & load_eight(all_mask + 8);
    const auto digits = static_cast<std::int64_t>(eight_digits(high) * 100'000'000 + eight_digits(low));
    static constexpr std::array<double, 8> scales{1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8};
    const double exact = static_cast<double>(digits) / scales[whole - 1];

    // Rounding again to a float is right unless the double fell exactly between two floats.
    if (std::same_as<F, float> && (float_bits<double>::load(exact) & 0x1FFFFFFFU) == 0x10000000U) {
        return parse_any_float(p, end, out);
    }
    using bits = float_bits<F>;
    bits::store(out, bits::load(static_cast<F>(exact)) | (negative ? bits::sign : 0));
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
