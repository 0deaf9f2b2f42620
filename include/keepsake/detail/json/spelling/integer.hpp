#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>

// `write_integer` and every spell_ function in this folder store unchecked at `out`, may overwrite up to 48 bytes from
// there, and return the end of their text. Floats arrive as bits and are finite. The arithmetic is all in integers, so
// neither the locale nor the floating-point mode can change a digit.

namespace keepsake::detail {
namespace numerals {

/// Up to three digits and a count, stored as one four-byte word.
struct alignas(4) group {
    char digits[3];
    signed char length;
};

struct group_tables {
    /// 70 is "70", of length 2.
    group bare[1000];
    /// 70 is "070", whose length without trailing zeros is 2. That of "000" is far below zero, so that the longest
    /// reach among a fraction's groups is the fraction's length.
    group padded[1000];
};

constexpr group_tables make_groups() {
    group_tables tables{};
    int n = 0;
    for (char a = '0'; a <= '9'; ++a) {
        for (char b = '0'; b <= '9'; ++b) {
            for (char c = '0'; c <= '9'; ++c, ++n) {
                tables.bare[n] = n >= 100 ? group{{a, b, c}, 3} : n >= 10 ? group{{b, c}, 2} : group{{c}, 1};
                tables.padded[n] = {{a, b, c}, static_cast<signed char>(c != '0' ? 3 : b != '0' ? 2 : 1)};
            }
        }
    }
    tables.padded[0].length = -64;
    return tables;
}

inline constexpr group_tables groups = make_groups();

KEEPSAKE_INLINE char* put_bare(char* out, std::size_t below_1000) noexcept {
    std::memcpy(out, &groups.bare[below_1000], sizeof(group));
    return out + groups.bare[below_1000].length;
}

KEEPSAKE_INLINE char* put_padded(char* out, std::size_t below_1000) noexcept {
    std::memcpy(out, &groups.padded[below_1000], sizeof(group));
    return out + 3;
}

/// `value` is at least 1000.
KEEPSAKE_NOINLINE inline char* put_large(char* out, std::uint32_t value) noexcept {
    const std::uint32_t thousands = value / 1000;
    if (thousands < 1000) {
        out = put_bare(out, thousands);
    } else {
        const std::uint32_t millions = value / 1'000'000;
        out = millions < 1000 ? put_bare(out, millions) : put_padded(put_bare(out, millions / 1000), millions % 1000);
        out = put_padded(out, thousands - millions * 1000);
    }
    return put_padded(out, value - thousands * 1000);
}

KEEPSAKE_INLINE char* put_nine_digits(char* out, std::uint32_t value) noexcept {
    const std::uint32_t thousands = value / 1000;
    const std::uint32_t millions = value / 1'000'000;
    out = put_padded(out, millions);
    out = put_padded(out, thousands - millions * 1000);
    return put_padded(out, value - thousands * 1000);
}

/// `value` is at least 1000.
KEEPSAKE_NOINLINE inline char* put_large(char* out, std::uint64_t value) noexcept {
    constexpr std::uint64_t billion = 1'000'000'000;
    if (value >> 32 == 0) return put_large(out, static_cast<std::uint32_t>(value));
    const std::uint64_t billions = value / billion;
    if (billions >> 32 == 0) {
        const auto head = static_cast<std::uint32_t>(billions);
        out = head < 1000 ? put_bare(out, head) : put_large(out, head);
    } else {
        out = put_nine_digits(put_bare(out, static_cast<std::uint32_t>(billions / billion)),
                              static_cast<std::uint32_t>(billions % billion));
    }
    return put_nine_digits(out, static_cast<std::uint32_t>(value % billion));
}

template <class Unsigned> KEEPSAKE_INLINE char* put_magnitude(char* out, Unsigned value) noexcept {
    if (value < 1000) [[likely]] {
        return put_bare(out, static_cast<std::size_t>(value));
    }
    return put_large(out, value);
}

/// Writes a minus if the top bit of an integer or a float is set, without a branch.
template <class Unsigned> KEEPSAKE_INLINE char* put_sign(char* out, Unsigned bits) noexcept {
    *out = '-';
    return out + (bits >> (sizeof(bits) * 8 - 1));
}

template <class Unsigned> KEEPSAKE_NOINLINE char* put_twos_complement(char* out, Unsigned bits) noexcept {
    const Unsigned negative = bits >> (sizeof(bits) * 8 - 1);
    return put_magnitude<Unsigned>(put_sign(out, bits), (bits ^ (0 - negative)) + negative);
}

/// Negative numbers share the call with large ones, which keeps the inlined part to one test.
template <class Unsigned> KEEPSAKE_INLINE char* put_signed(char* out, Unsigned bits) noexcept {
    if (bits < 1000) [[likely]] {
        return put_bare(out, static_cast<std::size_t>(bits));
    }
    return put_twos_complement(out, bits);
}

}  // namespace numerals

template <std::integral T> KEEPSAKE_INLINE char* write_integer(char* out, T value) noexcept {
    using bits = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;
    if constexpr (std::is_signed_v<T>) {
        return numerals::put_signed(out, static_cast<bits>(+value));
    } else {
        return numerals::put_magnitude(out, static_cast<bits>(value));
    }
}

}  // namespace keepsake::detail
