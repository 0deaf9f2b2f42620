#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <keepsake/detail/json/spelling/integer.hpp>

// The binary and the decimal form of a float, and the ways to lay out its digits.

namespace keepsake::detail::numerals {

// The tables hold a power's leading 64 bits: 10^k is about entry * 2^(floor_log2_pow10(k) - 63). The tests derive
// every entry again by long arithmetic.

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

/// Exact for |k| <= 400.
constexpr int floor_log2_pow10(int k) noexcept { return (k * 1741647) >> 19; }

/// Exact for |e| <= 1200.
constexpr int floor_log10_pow2(int e) noexcept { return (e * 315653) >> 20; }

/// `k` is from 0 to 19.
constexpr std::uint64_t power_of_ten(int k) noexcept {
    std::uint64_t power = 1;
    for (; k > 0; --k) power *= 10;
    return power;
}

/// Every power that a float needs, rounded up.
inline constexpr int first_float_power = -31;
inline constexpr std::uint64_t float_powers[] = {
    0x81ceb32c4b43fcf5, 0xa2425ff75e14fc32, 0xcad2f7f5359a3b3f, 0xfd87b5f28300ca0e, 0x9e74d1b791e07e49,
    0xc612062576589ddb, 0xf79687aed3eec552, 0x9abe14cd44753b53, 0xc16d9a0095928a28, 0xf1c90080baf72cb2,
    0x971da05074da7bef, 0xbce5086492111aeb, 0xec1e4a7db69561a6, 0x9392ee8e921d5d08, 0xb877aa3236a4b44a,
    0xe69594bec44de15c, 0x901d7cf73ab0acda, 0xb424dc35095cd810, 0xe12e13424bb40e14, 0x8cbccc096f5088cc,
    0xafebff0bcb24aaff, 0xdbe6fecebdedd5bf, 0x89705f4136b4a598, 0xabcc77118461cefd, 0xd6bf94d5e57a42bd,
    0x8637bd05af6c69b6, 0xa7c5ac471b478424, 0xd1b71758e219652c, 0x83126e978d4fdf3c, 0xa3d70a3d70a3d70b,
    0xcccccccccccccccd, 0x8000000000000000, 0xa000000000000000, 0xc800000000000000, 0xfa00000000000000,
    0x9c40000000000000, 0xc350000000000000, 0xf424000000000000, 0x9896800000000000, 0xbebc200000000000,
    0xee6b280000000000, 0x9502f90000000000, 0xba43b74000000000, 0xe8d4a51000000000, 0x9184e72a00000000,
    0xb5e620f480000000, 0xe35fa931a0000000, 0x8e1bc9bf04000000, 0xb1a2bc2ec5000000, 0xde0b6b3a76400000,
    0x8ac7230489e80000, 0xad78ebc5ac620000, 0xd8d726b7177a8000, 0x878678326eac9000, 0xa968163f0a57b400,
    0xd3c21bcecceda100, 0x84595161401484a0, 0xa56fa5b99019a5c8, 0xcecb8f27f4200f3a, 0x813f3978f8940985,
    0xa18f07d736b90be6, 0xc9f2c9cd04674edf, 0xfc6f7c4045812297, 0x9dc5ada82b70b59e, 0xc5371912364ce306,
    0xf684df56c3e01bc7, 0x9a130b963a6c115d, 0xc097ce7bc90715b4, 0xf0bdc21abb48db21, 0x96769950b50d88f5,
    0xbc143fa4e250eb32, 0xeb194f8e1ae525fe, 0x92efd1b8d0cf37bf, 0xb7abc627050305ae, 0xe596b7b0c643c71a,
    0x8f7e32ce7bea5c70, 0xb35dbf821ae4f38c,
};

/// Every 28th power that a double needs, to 128 bits, rounded up. Those between are these times an exact float power.
inline constexpr int first_double_power = -308;
inline constexpr int double_power_step = 28;
inline constexpr wide double_powers[] = {
    {0xe61acf033d1a45df, 0x6fb92487298e33be}, {0xe858ad248f5c22c9, 0xd1b3400f8f9cff69},
    {0xea9c227723ee8bcb, 0x465e15a979c1cadd}, {0xece53cec4a314ebd, 0xa4f8bf5635246429},
    {0xef340a98172aace4, 0x86fb897116c87c35}, {0xf18899b1bc3f8ca1, 0xdc44e6c3cb279ac2},
    {0xf3e2f893dec3f126, 0x5a89dba3c3efccfb}, {0xf64335bcf065d37d, 0x4d4617b5ff4a16d6},
    {0xf8a95fcf88747d94, 0x75a44c6397ce912b}, {0xfb158592be068d2e, 0xeed6e2f0f0d56713},
    {0xfd87b5f28300ca0d, 0x8bca9d6e188853fd}, {0x8000000000000000, 0x0000000000000000},
    {0x813f3978f8940984, 0x4000000000000000}, {0x82818f1281ed449f, 0xbff8f10e7a8921a5},
    {0x83c7088e1aab65db, 0x792667c6da79e0fb}, {0x850fadc09923329e, 0x03e2cf6bc604ddb1},
    {0x865b86925b9bc5c2, 0x0b8a2392ba45a9b3}, {0x87aa9aff79042286, 0x90fb44d2f05d0843},
    {0x88fcf317f22241e2, 0x441fece3bdf81f04}, {0x8a5296ffe33cc92f, 0x82bd6b70d99aaa70},
    {0x8bab8eefb6409c1a, 0x1ad089b6c2f7548f}, {0x8d07e33455637eb2, 0xdb0b487b6423e1e9},
    {0x8e679c2f5e44ff8f, 0x570f09eaa7ea7649},
};

/// Every eighth power over the range of a double, rounded to nearest.
inline constexpr int first_grisu_power = -300;
inline constexpr std::uint64_t grisu_powers[] = {
    0xab70fe17c79ac6ca, 0xff77b1fcbebcdc4f, 0xbe5691ef416bd60c, 0x8dd01fad907ffc3c, 0xd3515c2831559a83,
    0x9d71ac8fada6c9b5, 0xea9c227723ee8bcb, 0xaecc49914078536d, 0x823c12795db6ce57, 0xc21094364dfb5637,
    0x9096ea6f3848984f, 0xd77485cb25823ac7, 0xa086cfcd97bf97f4, 0xef340a98172aace5, 0xb23867fb2a35b28e,
    0x84c8d4dfd2c63f3b, 0xc5dd44271ad3cdba, 0x936b9fcebb25c996, 0xdbac6c247d62a584, 0xa3ab66580d5fdaf6,
    0xf3e2f893dec3f126, 0xb5b5ada8aaff80b8, 0x87625f056c7c4a8b, 0xc9bcff6034c13053, 0x964e858c91ba2655,
    0xdff9772470297ebd, 0xa6dfbd9fb8e5b88f, 0xf8a95fcf88747d94, 0xb94470938fa89bcf, 0x8a08f0f8bf0f156b,
    0xcdb02555653131b6, 0x993fe2c6d07b7fac, 0xe45c10c42a2b3b06, 0xaa242499697392d3, 0xfd87b5f28300ca0e,
    0xbce5086492111aeb, 0x8cbccc096f5088cc, 0xd1b71758e219652c, 0x9c40000000000000, 0xe8d4a51000000000,
    0xad78ebc5ac620000, 0x813f3978f8940984, 0xc097ce7bc90715b3, 0x8f7e32ce7bea5c70, 0xd5d238a4abe98068,
    0x9f4f2726179a2245, 0xed63a231d4c4fb27, 0xb0de65388cc8ada8, 0x83c7088e1aab65db, 0xc45d1df942711d9a,
    0x924d692ca61be758, 0xda01ee641a708dea, 0xa26da3999aef774a, 0xf209787bb47d6b85, 0xb454e4a179dd1877,
    0x865b86925b9bc5c2, 0xc83553c5c8965d3d, 0x952ab45cfa97a0b3, 0xde469fbd99a05fe3, 0xa59bc234db398c25,
    0xf6c69a72a3989f5c, 0xb7dcbf5354e9bece, 0x88fcf317f22241e2, 0xcc20ce9bd35c78a5, 0x98165af37b2153df,
    0xe2a0b5dc971f303a, 0xa8d9d1535ce3b396, 0xfb9b7cd9a4a7443c, 0xbb764c4ca7a44410, 0x8bab8eefb6409c1a,
    0xd01fef10a657842c, 0x9b10a4e5e9913129, 0xe7109bfba19c0c9d, 0xac2820d9623bf429, 0x80444b5e7aa7cf85,
    0xbf21e44003acdd2d, 0x8e679c2f5e44ff8f, 0xd433179d9c8cb841, 0x9e19db92b4e31ba9, 0xeb96bf6ebadf77d9,
};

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
