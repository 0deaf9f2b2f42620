#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>

// The grammar of a JSON number, and exact answers about its value.

namespace keepsake::detail {

inline const char* skip_digits(const char* p, const char* end) {
    const char* const start = p;
    while (p != end && is_digit(*p)) ++p;
    return p == start ? nullptr : p;
}

/// The end of the RFC 8259 number at `p`, or null.
inline const char* skip_number(const char* p, const char* end) {
    if (p != end && *p == '-') ++p;
    p = p != end && *p == '0' ? p + 1 : skip_digits(p, end);
    if (p != nullptr && p != end && *p == '.') p = skip_digits(p + 1, end);
    if (p != nullptr && p != end && (*p == 'e' || *p == 'E')) {
        ++p;
        p = skip_digits(p != end && (*p == '+' || *p == '-') ? p + 1 : p, end);
    }
    return p;
}

inline bool is_number(std::string_view text) {
    return !text.empty() && skip_number(text.data(), text.data() + text.size()) == text.data() + text.size();
}

constexpr bool is_non_finite(std::string_view text) {
    return text == "NaN" || text == "Infinity" || text == "-Infinity";
}

/// `digits` times ten to the `exponent`, with no zero at either end of the digits: equal numbers compare equal.
struct exact_decimal {
    bool negative{};
    std::string digits{};
    std::int64_t exponent{};

    KEEPSAKE_NOINLINE explicit exact_decimal(std::string_view number) {
        const std::size_t mark = number.find_first_of("eE");
        if (mark != std::string_view::npos) {
            for (const char c : number.substr(mark + 1)) {
                if (is_digit(c) && exponent < 100'000'000'000'000'000) exponent = exponent * 10 + (c - '0');
            }
            if (number[mark + 1] == '-') exponent = -exponent;
        }
        bool fraction = false;
        for (const char c : number.substr(0, mark)) {
            if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
            if (fraction) --exponent;
            fraction = fraction || c == '.';
        }
        for (; !digits.empty() && digits.back() == '0'; digits.pop_back()) ++exponent;
        negative = number.front() == '-' && !digits.empty();
        if (digits.empty()) exponent = 0;
    }

    bool operator==(const exact_decimal&) const = default;
};

/// The values that an integer type holds.
struct integer_range {
    std::int64_t min;
    std::uint64_t max;

    [[nodiscard]] constexpr bool holds(bool negative, std::uint64_t magnitude) const {
        return magnitude <= (negative ? std::uint64_t{} - static_cast<std::uint64_t>(min) : max);
    }
};

template <class T>
inline constexpr integer_range range_of{static_cast<std::int64_t>(+(std::numeric_limits<T>::min)()),
                                        static_cast<std::uint64_t>((std::numeric_limits<T>::max)())};

enum class integer_fit : std::uint8_t { fits, fraction, out_of_range };

/// Converts a valid number in any spelling, such as `3.0` or `1e2`, to two's complement bits.
KEEPSAKE_NOINLINE inline integer_fit to_integer(std::string_view number, integer_range range, std::uint64_t& bits) {
    const exact_decimal exact(number);
    if (exact.exponent < 0) return integer_fit::fraction;
    const std::int64_t length = static_cast<std::int64_t>(exact.digits.size()) + exact.exponent;
    std::uint64_t magnitude = 0;
    for (std::size_t i = 0; static_cast<std::int64_t>(i) < length; ++i) {
        const auto digit = static_cast<unsigned>(i < exact.digits.size() ? exact.digits[i] - '0' : 0);
        if (magnitude > (~std::uint64_t{} - digit) / 10) return integer_fit::out_of_range;
        magnitude = magnitude * 10 + digit;
    }
    if (!range.holds(exact.negative, magnitude)) return integer_fit::out_of_range;
    bits = exact.negative ? std::uint64_t{} - magnitude : magnitude;
    return integer_fit::fits;
}

}  // namespace keepsake::detail
