#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/integer.hpp>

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
        : count_(static_cast<int>(spell_integer(digits_, value.significand) - digits_)),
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

inline char* put_zero_point_zero(char* out) noexcept {
    std::memcpy(out, "0.0", 4);
    return out + 3;
}

}  // namespace keepsake::detail::numerals
