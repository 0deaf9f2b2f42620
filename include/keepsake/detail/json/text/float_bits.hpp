#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

/// A float as an integer in memory. Under -ffast-math the compiler may assume that a float is never NaN, infinite or
/// negative zero, but not that of an integer.
template <std::floating_point F> struct float_bits {
    using type = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

    static constexpr type sign = type{1} << (sizeof(F) * 8 - 1);
    static constexpr type fraction = (type{1} << (std::numeric_limits<F>::digits - 1)) - 1;
    static constexpr type infinity = ~sign & ~fraction;
    static constexpr type quiet_nan = infinity | (fraction + 1) / 2;

    KEEPSAKE_INLINE static type load(const F& from) {
        type bits;
        std::memcpy(&bits, &from, sizeof bits);
        return bits;
    }
    KEEPSAKE_INLINE static void store(F& to, type bits) { std::memcpy(&to, &bits, sizeof bits); }

    static constexpr bool is_finite(type bits) { return (bits & infinity) != infinity; }

    static constexpr std::string_view non_finite_name(type bits) {
        if ((bits & fraction) != 0) return "NaN";
        return (bits & sign) != 0 ? "-Infinity" : "Infinity";
    }

    static constexpr type from_non_finite_name(std::string_view name) {
        if (name == "NaN") return quiet_nan;
        return name == "Infinity" ? infinity : infinity | sign;
    }
};

}  // namespace keepsake::detail
