#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/integer.hpp>
#include <keepsake/detail/json/spelling/powers_of_ten.hpp>

// The binary and the decimal form of a float, and the ways to lay out its digits.

namespace keepsake::detail::numerals {

/// The magnitude of a float or a double: significand * 2^exponent.
struct binary {
    std::uint64_t significand;
    int exponent;
    /// At a power of two, the next value down is half as far away as the next one up.
    bool narrow_below;
};

template <int FractionBits, int LeastExponent> constexpr binary unpack_magnitude(std::uint64_t bits) noexcept {
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << FractionBits;
    const std::uint64_t fraction = bits & (hidden_bit - 1);
    const auto biased = static_cast<int>(bits >> FractionBits);
    if (biased == 0) return {fraction, LeastExponent, false};
    return {hidden_bit | fraction, LeastExponent + biased - 1, fraction == 0 && biased > 1};
}

constexpr binary unpack(std::uint32_t float_bits) noexcept { return unpack_magnitude<23, -149>(float_bits << 1 >> 1); }

constexpr binary unpack(std::uint64_t double_bits) noexcept {
    return unpack_magnitude<52, -1074>(double_bits << 1 >> 1);
}

/// significand * 10^exponent.
struct decimal {
    std::uint64_t significand;
    int exponent;
};

/// Shortens a long run of trailing zeros in a few steps, where `digit_string` would take one for each.
constexpr decimal without_zeros(decimal value) noexcept {
    const auto take = [&](std::uint64_t power, int zeros) {
        if (value.significand % power == 0) value = {value.significand / power, value.exponent + zeros};
    };
    if (value.significand % 10'000 != 0) return value;
    take(100'000'000, 8);
    take(10'000, 4);
    take(100, 2);
    take(10, 1);
    return value;
}

/// The significant digits of a number above zero, and the layouts that the dialects choose between.
class digit_string {
public:
    KEEPSAKE_NOINLINE explicit digit_string(decimal value) noexcept
        : count_(static_cast<int>(write_integer(digits_, value.significand) - digits_)),
          exponent_(value.exponent + count_ - 1) {
        while (digits_[count_ - 1] == '0') --count_;
    }

    int count() const noexcept { return count_; }

    /// The power of ten of the first digit.
    int exponent() const noexcept { return exponent_; }

    bool is_whole() const noexcept { return exponent_ >= count_ - 1; }

    /// `0.0012`, `1.2` or `1200.0`, for an exponent from -6 to 20.
    KEEPSAKE_NOINLINE char* put_plain(char* out) const noexcept {
        if (exponent_ < 0) {
            std::memset(out, '0', 8);
            out[1] = '.';
            return put_digits(out + 1 - exponent_, 0);
        }
        const int point = exponent_ + 1;
        put_digits(out, 0);
        if (is_whole()) {
            std::memset(out + count_, '0', longest + 2);
            out[point] = '.';
            return out + point + 2;
        }
        out[point] = '.';
        return put_digits(out + point + 1, point);
    }

    /// `1.2` or `1`: what stands before an exponent.
    char* put_mantissa(char* out) const noexcept {
        out[0] = digits_[0];
        out[1] = '.';
        return count_ == 1 ? out + 1 : put_digits(out + 2, 1);
    }

    /// `1.2e+03`, as printf has it.
    KEEPSAKE_NOINLINE char* put_scientific(char* out, char letter) const noexcept {
        const auto magnitude = static_cast<std::size_t>(exponent_ < 0 ? -exponent_ : exponent_);
        out = put_mantissa(out);
        out[0] = letter;
        out[1] = exponent_ < 0 ? '-' : '+';
        out[2] = '0';
        return put_bare(out + (magnitude < 10 ? 3 : 2), magnitude);
    }

private:
    static constexpr std::size_t longest = 20;

    // A copy of fixed size is two moves, where one of the true size would be a call.
    char* put_digits(char* out, int first) const noexcept {
        std::memcpy(out, digits_ + first, longest);
        return out + (count_ - first);
    }

    char digits_[48]{};
    int count_;
    int exponent_;
};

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
