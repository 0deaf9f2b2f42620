#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include <keepsake/detail/json/spelling/decimal.hpp>

// Floats are spelled here as Unity's JsonUtility and Newtonsoft spell them.

namespace keepsake::detail {
namespace numerals {

inline char* put_zero_point_zero(char* out) noexcept {
    std::memcpy(out, "0.0", 4);
    return out + 3;
}

// JsonUtility prints by Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and Accurately with Integers").
// Its digits depend on its rounding errors, so the choice of power and each rounding here are part of the format.

/// The top half of the product, rounded to nearest.
constexpr std::uint64_t multiply_rounded(std::uint64_t a, std::uint64_t b) noexcept {
    return multiply(a, b, std::uint64_t{1} << 63).high;
}

/// The digits of a double above zero.
inline decimal grisu2(binary value) noexcept {
    // The value, and the points halfway to its neighbours, are shifted until the upper one fills 64 bits.
    const int shift = std::countl_zero(2 * value.significand + 1) + 1;
    const int exponent = value.exponent - shift;
    const std::uint64_t middle = value.significand << shift;
    const std::uint64_t half_gap = std::uint64_t{1} << (shift - 1);

    // The first power in the table that leaves fewer than 61 bits after the binary point.
    const int index = (-floor_log10_pow2(exponent + 61) - first_grisu_power + 7) / 8;
    const int tens = first_grisu_power + 8 * index;
    const int point = -(exponent + floor_log2_pow10(tens) + 1);
    const std::uint64_t power = grisu_powers[index];
    const std::uint64_t high = multiply_rounded(middle + half_gap, power) - 1;
    const std::uint64_t low = multiply_rounded(middle - (value.narrow_below ? half_gap / 2 : half_gap), power) + 1;

    // Digits of `high` are taken until the `rest` left off is within `width`. `unit` is the last digit's weight.
    std::uint64_t width = high - low;
    std::uint64_t above_value = high - multiply_rounded(middle, power);
    std::uint64_t unit = std::uint64_t{1} << point;
    std::uint64_t digits = high >> point;
    std::uint64_t rest = high & (unit - 1);
    int places = 0;
    if (rest <= width) {
        for (; digits >= 10 && rest + digits % 10 * unit <= width; --places) {
            rest += digits % 10 * unit;
            digits /= 10;
            unit *= 10;
        }
    } else {
        for (; rest >= width; ++places) {
            rest *= 10;
            digits = digits * 10 + (rest >> point);
            rest &= unit - 1;
            width *= 10;
            above_value *= 10;
        }
    }

    // The last digit steps down while that brings it nearer the value. JsonUtility leaves this out from the tenth
    // place on, which is why 0.15f ends in ...449 and not ...448.
    while (places < 10 && rest < above_value && width - rest >= unit &&
           (rest + unit < above_value || above_value - rest > rest + unit - above_value)) {
        --digits;
        rest += unit;
    }
    return {digits, -tens - places};
}

KEEPSAKE_NOINLINE inline char* put_unity(char* out, binary value) noexcept {
    if (value.significand == 0) return put_zero_point_zero(out);
    const digit_string digits(grisu2(value));
    if (digits.exponent() >= -6 && digits.exponent() < 21) return digits.put_plain(out);
    out = digits.put_mantissa(out);
    *out = 'e';
    return write_integer(out + 1, std::int32_t{digits.exponent()});
}

/// A float as a double. The processor's conversion would lose subnormals under denormals-are-zero.
constexpr binary widen(binary value) noexcept {
    const int shift = std::countl_zero(value.significand) - 11;
    return {value.significand << shift, value.exponent - shift, std::has_single_bit(value.significand)};
}

/// .NET's round-trip format as Mono has it: `usual` digits if they read back, else two more.
KEEPSAKE_NOINLINE inline char* put_round_trip(char* out, binary value, int usual) noexcept {
    const exact_digits exact(value);
    const int count = exact.reads_back(usual) ? usual : usual + 2;
    const digit_string digits(exact.rounded(count));
    if (digits.exponent() < -4 || digits.exponent() >= count) return digits.put_scientific(out, 'E');
    return digits.put_plain(out);
}

}  // namespace numerals

/// A float as JsonUtility writes it: `0.15000000596046449`, `1.0`, `3.4028234663852886e38`.
KEEPSAKE_NOINLINE inline char* spell_unity(char* out, std::uint32_t float_bits) noexcept {
    return numerals::put_unity(numerals::put_sign(out, float_bits), numerals::widen(numerals::unpack(float_bits)));
}

KEEPSAKE_NOINLINE inline char* spell_unity(char* out, std::uint64_t double_bits) noexcept {
    return numerals::put_unity(numerals::put_sign(out, double_bits), numerals::unpack(double_bits));
}

/// A float or a double as Newtonsoft writes it in Unity: `0.15`, `1.0`, `1E-05`. Negative zero loses its sign.
template <class Bits> KEEPSAKE_NOINLINE char* spell_newtonsoft(char* out, Bits bits) noexcept {
    if (bits << 1 == 0) return numerals::put_zero_point_zero(out);
    return numerals::put_round_trip(numerals::put_sign(out, bits), numerals::unpack(bits), sizeof bits == 4 ? 7 : 15);
}

}  // namespace keepsake::detail
