#pragma once

#include <cstdint>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail::numerals {

/// A number of 128 bits, for which not every compiler has a type.
struct wide {
    std::uint64_t high;
    std::uint64_t low;
};

KEEPSAKE_INLINE constexpr wide multiply_by_halves(std::uint64_t a, std::uint64_t b, std::uint64_t carry) noexcept {
    constexpr std::uint64_t half = 0xffff'ffff;
    const std::uint64_t lowest = (a & half) * (b & half) + (carry & half);
    const std::uint64_t first = (a >> 32) * (b & half) + (lowest >> 32) + (carry >> 32);
    const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
    return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), second << 32 | (lowest & half)};
}

/// a * b + carry.
KEEPSAKE_INLINE constexpr wide multiply(std::uint64_t a, std::uint64_t b, std::uint64_t carry = 0) noexcept {
#if defined(__SIZEOF_INT128__)
    const __uint128_t sum = static_cast<__uint128_t>(a) * b + carry;
    return {static_cast<std::uint64_t>(sum >> 64), static_cast<std::uint64_t>(sum)};
#else
    return multiply_by_halves(a, b, carry);
#endif
}

}  // namespace keepsake::detail::numerals
