#pragma once

#include <cstdint>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/decimal.hpp>
#include <keepsake/detail/json/spelling/exact.hpp>
#include <keepsake/detail/json/spelling/integer.hpp>

namespace keepsake::detail {
namespace numerals {

/// .NET's round-trip format as Mono has it: `usual` digits if they read back, else two more.
KEEPSAKE_NOINLINE inline char* put_round_trip(char* out, binary value, int usual) noexcept {
    const exact_digits exact(value);
    const int count = exact.reads_back(usual) ? usual : usual + 2;
    const digit_string digits(exact.rounded(count));
    if (digits.exponent() < -4 || digits.exponent() >= count) return digits.put_scientific(out, 'E');
    return digits.put_plain(out);
}

}  // namespace numerals

/// A float as Newtonsoft writes it in Unity: `0.15`, `1.0`, `1E-05`. Negative zero loses its sign.
KEEPSAKE_NOINLINE inline char* spell_newtonsoft(char* out, std::uint32_t float_bits) noexcept {
    if (float_bits << 1 == 0) return numerals::put_zero_point_zero(out);
    return numerals::put_round_trip(numerals::put_sign(out, float_bits), numerals::unpack(float_bits), 7);
}

KEEPSAKE_NOINLINE inline char* spell_newtonsoft(char* out, std::uint64_t double_bits) noexcept {
    if (double_bits << 1 == 0) return numerals::put_zero_point_zero(out);
    return numerals::put_round_trip(numerals::put_sign(out, double_bits), numerals::unpack(double_bits), 15);
}

}  // namespace keepsake::detail
