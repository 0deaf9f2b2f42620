#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <keepsake/detail/json/spelling/decimal.hpp>

// std::to_chars is not used: Apple has none for floats before macOS 13.3 and iOS 16.3.
//
// Every path here rests on one fact (Giulietti, "The Schubfach way to render doubles"). Take the largest power of
// ten within the gap between neighbouring floats. The decimals that read back then hold at most one multiple of the
// next power up, which is the shortest if it is there; if not, the nearest multiple of the power itself is.

namespace keepsake::detail {
namespace numerals {

/// Multiplies by 2^twos * 10^tens, as closely as a float needs. An inexact result is made odd, so that it never equals
/// a candidate or a tie.
class float_scale {
public:
    float_scale(int twos, int tens) noexcept
        : power_(float_powers[tens - first_float_power]), shift_(twos + floor_log2_pow10(tens) + 1) {}

    std::uint64_t operator()(std::uint64_t n) const noexcept {
        n <<= shift_;
        const std::uint64_t product = (power_ >> 32) * n + ((power_ & 0xffff'ffff) * n >> 32);
        return product >> 32 | std::uint64_t{(product & 0xffff'ffff) > 1};
    }

private:
    std::uint64_t power_;
    int shift_;
};

/// This is `float_scale` for a double. A product is too large by less than 2^-66, and the continued fractions of the
/// factors show that no true one comes within 2^-65.5 of a whole number without being it. So 66 bits after the point
/// tell which.
class double_scale {
public:
    double_scale(int twos, int tens) noexcept {
        const auto place = static_cast<unsigned>(tens - first_double_power);
        const auto rest = static_cast<int>(place % double_power_step);
        const wide base = double_powers[place / double_power_step];
        const std::uint64_t factor = float_powers[rest - first_float_power];
        power_ = multiply(base.high, factor, multiply(base.low, factor).high + 1);
        shift_ = twos + floor_log2_pow10(tens - rest) + floor_log2_pow10(rest) + 2;
    }

    KEEPSAKE_INLINE std::uint64_t operator()(std::uint64_t n) const noexcept {
        n <<= shift_;
        const wide lower = multiply(power_.low, n);
        const wide upper = multiply(power_.high, n, lower.high);
        return upper.high | std::uint64_t{(upper.low | lower.low >> 62) != 0};
    }

private:
    wide power_;
    int shift_;
};

/// The shortest digits of any value above zero.
template <class Scale> decimal schubfach(binary value) noexcept {
    // Where the gap below is halved, the range is 3/4 as wide: 131008 is -log10(3/4) * 2^20.
    const int tens = (value.exponent * 315653 - (value.narrow_below ? 131008 : 0)) >> 20;
    const Scale scale(value.exponent, -tens);

    // The bounds below are counted in quarters of the last digit.
    const std::uint64_t odd = value.significand % 2;
    const std::uint64_t least = scale(4 * value.significand - (value.narrow_below ? 1 : 2)) + odd;
    const std::uint64_t middle = scale(4 * value.significand);
    const std::uint64_t most = scale(4 * value.significand + 2) - odd;

    const std::uint64_t shorter = most / 40 * 10;
    const std::uint64_t nearest = (middle + 1 + (middle >> 2 & 1)) >> 2;
    return {4 * shorter >= least ? shorter : nearest + std::uint64_t{4 * nearest < least}, tens};
}

/// Every digit of a whole number below 10^22.
inline char* put_whole(char* out, binary value) noexcept {
    if (value.exponent < 0) return write_integer(out, value.significand >> -value.exponent);
    const std::uint64_t low_bits = value.significand << value.exponent;
    if (low_bits >> value.exponent == value.significand) return write_integer(out, low_bits);
    const std::uint64_t billions = scale_exactly(value.significand, value.exponent, -9).floor;
    return put_nine_digits(put_large(out, billions), static_cast<std::uint32_t>(low_bits - billions * 1'000'000'000));
}

/// A value above zero, given its shortest digits, in the shorter of the two notations.
KEEPSAKE_INLINE char* put_shorter_notation(char* out, binary value, decimal shortest) noexcept {
    const digit_string digits(shortest);
    const int scientific_length = digits.count() + (digits.count() > 1 ? 5 : 4);
    if (digits.is_whole()) {
        // At the same length, the true digits are closer than the shortest ones padded with zeros.
        return digits.exponent() >= scientific_length ? digits.put_scientific(out, 'e') : put_whole(out, value);
    }
    if (digits.count() + 1 - digits.exponent() > scientific_length) return digits.put_scientific(out, 'e');
    return digits.put_plain(out);
}

/// Writes any float above zero.
KEEPSAKE_NOINLINE inline char* put_any_float(char* out, std::uint32_t bits) noexcept {
    const binary value = unpack(bits);
    return put_shorter_notation(out, value, schubfach<float_scale>(value));
}

// The quick path takes floats from 2^-6 up to 2^23, which have 1 to 29 bits after the point. Their shortest form has
// the float's own whole part and at most nine places, and 64-bit arithmetic on the fraction is exact.
inline constexpr std::uint32_t first_quick_exponent = 121;
inline constexpr std::uint32_t quick_exponents = 29;

/// Each table has a row for each exponent. A float has `places` digits after the point before its zeros are trimmed.
struct fraction_tables {
    /// The gap between floats in units of place `places - 1`, times 2^32.
    std::uint32_t gap[quick_exponents];
    /// 10^(9 - places).
    std::uint32_t padding[quick_exponents];
    /// The bits of the significand that stand after the point.
    std::uint32_t mask[quick_exponents];
};

constexpr fraction_tables make_fraction_tables() {
    fraction_tables tables{};
    for (std::uint32_t row = 0; row < quick_exponents; ++row) {
        const auto bits = static_cast<int>(quick_exponents - row);
        const int places = -floor_log10_pow2(-bits);
        tables.gap[row] = static_cast<std::uint32_t>(power_of_ten(places - 1) << (32 - bits));
        tables.padding[row] = static_cast<std::uint32_t>(power_of_ten(9 - places));
        tables.mask[row] = (std::uint32_t{1} << bits) - 1;
    }
    return tables;
}

inline constexpr fraction_tables fractions = make_fraction_tables();

/// The point and what follows it. No branches: on real data each choice here is a coin toss.
KEEPSAKE_INLINE char* put_fraction(char* out, std::uint32_t fraction, std::size_t row) noexcept {
    const std::uint32_t gap = fractions.gap[row];
    const std::uint64_t scaled = std::uint64_t{fraction} * gap;

    // The range that reads back holds a shorter decimal if its top end is less than its width past one. The ends
    // themselves have too many digits to be candidates.
    const std::uint64_t past = (scaled + gap / 2) & 0xffff'ffff;
    const std::uint64_t if_shorter = 0 - std::uint64_t{past < gap};  // a mask, as GCC makes a branch of `?:`
    const std::uint64_t tenths = (scaled + ((gap / 2 - past) & if_shorter)) * 10;
    const auto nearest_even = static_cast<std::uint32_t>((tenths + 0x7fff'ffff + (tenths >> 32 & 1)) >> 32);

    const std::uint32_t digits = nearest_even * fractions.padding[row];
    const std::size_t first = digits / 1'000'000;
    const std::size_t first_six = digits / 1000;
    const std::size_t second = first_six - first * 1000;
    const std::size_t third = digits - first_six * 1000;
    *out = '.';
    put_padded(put_padded(put_padded(out + 1, first), second), third);

    const auto longer = [](std::ptrdiff_t a, std::ptrdiff_t b) { return a > b ? a : b; };
    return out + 1 +
           longer(longer(groups.padded[first].length, groups.padded[second].length + std::ptrdiff_t{3}),
                  groups.padded[third].length + std::ptrdiff_t{6});
}

/// This is a function of its own, so that the quick path makes no call and needs no stack frame.
KEEPSAKE_NOINLINE inline char* put_thousands(char* out, std::uint32_t bits, std::uint32_t whole, std::uint32_t fraction,
                                             std::size_t row) noexcept {
    if (fraction != 0) return put_fraction(put_large(out, whole), fraction, row);
    return whole < 100'000 ? put_large(out, whole) : put_any_float(out, bits);  // 1e+05 is shorter than 100000
}

}  // namespace numerals

/// The shortest text that reads back as the same float: the bytes of `std::to_chars` without a format.
KEEPSAKE_NOINLINE inline char* spell_shortest(char* out, std::uint32_t float_bits) noexcept {
    using namespace numerals;
    out = put_sign(out, float_bits);
    const std::uint32_t row = (float_bits << 1 >> 24) - first_quick_exponent;
    if (row >= quick_exponents) return float_bits << 1 == 0 ? put_bare(out, 0) : put_any_float(out, float_bits);

    const std::uint32_t significand = (float_bits & 0x7f'ffff) | 0x80'0000;
    const std::uint32_t whole = significand >> (quick_exponents - row);
    const std::uint32_t fraction = significand & fractions.mask[row];
    if (whole >= 1000) return put_thousands(out, float_bits, whole, fraction, row);
    out = put_bare(out, whole);
    return fraction == 0 ? out : put_fraction(out, fraction, row);
}

KEEPSAKE_NOINLINE inline char* spell_shortest(char* out, std::uint64_t double_bits) noexcept {
    using namespace numerals;
    out = put_sign(out, double_bits);
    if (double_bits << 1 == 0) return put_bare(out, 0);
    const binary value = unpack(double_bits);
    if (value.exponent <= 0 && std::countr_zero(value.significand) >= -value.exponent) {
        const std::uint64_t whole = value.significand >> -value.exponent;
        if (whole % 100'000 != 0) return write_integer(out, whole);  // 1e+05 is shorter than 100000
    }
    return put_shorter_notation(out, value, without_zeros(schubfach<double_scale>(value)));
}

}  // namespace keepsake::detail
