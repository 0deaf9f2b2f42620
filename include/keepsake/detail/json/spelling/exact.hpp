#pragma once

#include <bit>
#include <cstdint>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/decimal.hpp>
#include <keepsake/detail/json/spelling/powers_of_ten.hpp>

namespace keepsake::detail::numerals {

struct truncated {
    std::uint64_t floor;
    bool is_exact;
};

/// n * 2^twos * 10^tens by long arithmetic, for a value in the range of a double and a result within 64 bits.
KEEPSAKE_NOINLINE inline truncated scale_exactly(std::uint64_t n, int twos, int tens) noexcept {
    // The longest product, 2^56 * 5^341, takes 27 limbs.
    std::uint32_t limbs[32] = {static_cast<std::uint32_t>(n), static_cast<std::uint32_t>(n >> 32)};
    int size = 2;
    bool is_exact = true;

    const auto multiply = [&](std::uint64_t factor) {
        std::uint64_t carry = 0;
        for (int i = 0; i < size; ++i, carry >>= 32) {
            carry += limbs[i] * factor;
            limbs[i] = static_cast<std::uint32_t>(carry);
        }
        if (carry != 0) limbs[size++] = static_cast<std::uint32_t>(carry);
    };
    const auto divide = [&](std::uint64_t divisor) {
        std::uint64_t rest = 0;
        for (int i = size - 1; i >= 0; --i) {
            rest = rest << 32 | limbs[i];
            limbs[i] = static_cast<std::uint32_t>(rest / divisor);
            rest %= divisor;
        }
        is_exact = is_exact && rest == 0;
    };
    // 5^13 and 2^31 are the largest powers that fit a limb.
    const auto fives = [](int k) { return k < 13 ? power_of_ten(k) >> k : 1'220'703'125; };

    // 10^k is 5^k * 2^k. A shift down is rounded to whole limbs, and the excess is multiplied in first.
    twos += tens;
    const int dropped = twos < 0 ? (31 - twos) / 32 : 0;
    for (int left = twos + 32 * dropped; left > 0; left -= 31) multiply(std::uint64_t{1} << (left < 31 ? left : 31));
    for (int left = tens; left > 0; left -= 13) multiply(fives(left));
    for (int left = -tens; left > 0; left -= 13) divide(fives(left));
    for (int i = 0; i < dropped; ++i) is_exact = is_exact && limbs[i] == 0;
    return {std::uint64_t{limbs[dropped + 1]} << 32 | limbs[dropped], is_exact};
}

/// The first 18 digits of a value above zero, and the range of decimals that read back as that value.
class exact_digits {
public:
    KEEPSAKE_NOINLINE explicit exact_digits(binary value) noexcept
        : exponent_(floor_log10_pow2(value.exponent + 63 - std::countl_zero(value.significand)) - 17),
          digits_(scale_exactly(value.significand, value.exponent, -exponent_).floor) {
        if (digits_ >= power_of_ten(18)) {
            digits_ /= 10;
            ++exponent_;
        }
        // The range ends halfway to each neighbour, and a reader gives those ties to the even significand.
        const bool owns_ends = value.significand % 2 == 0;
        const std::uint64_t quarters = 4 * value.significand;
        const truncated low = scale_exactly(quarters - (value.narrow_below ? 1 : 2), value.exponent - 2, -exponent_);
        const truncated high = scale_exactly(quarters + 2, value.exponent - 2, -exponent_);
        least_ = low.is_exact && owns_ends ? low.floor : low.floor + 1;
        most_ = high.is_exact && !owns_ends ? high.floor - 1 : high.floor;
    }

    /// Rounds to `count` digits, from 1 to 17. Ties are rounded up.
    decimal rounded(int count) const noexcept {
        const std::uint64_t unit = power_of_ten(18 - count);
        return {(digits_ + unit / 2) / unit * unit, exponent_};
    }

    bool reads_back(int count) const noexcept {
        const std::uint64_t candidate = rounded(count).significand;
        return least_ <= candidate && candidate <= most_;
    }

private:
    int exponent_;
    std::uint64_t digits_;
    std::uint64_t least_ = 0;
    std::uint64_t most_ = 0;
};

}  // namespace keepsake::detail::numerals
