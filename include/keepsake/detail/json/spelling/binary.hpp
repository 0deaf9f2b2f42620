#pragma once

#include <cstdint>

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

}  // namespace keepsake::detail::numerals
