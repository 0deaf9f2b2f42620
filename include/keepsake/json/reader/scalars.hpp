#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/json/text/base64.hpp>
#include <keepsake/json/text/numbers.hpp>

namespace keepsake::detail {

/// A number in any form that the options allow. Anything else is a mismatch with `expected`.
KEEPSAKE_NOINLINE inline bool take_number(reader& r, std::string_view expected, std::string_view& text) {
    const token start = r.at;
    if (!r.take_string(text)) return r.take_bare_number(text) || r.mismatch(expected);
    if (is_non_finite(text) || (is_number(text) && r.quoted_numbers)) return true;
    return r.reject(start, errc::type_mismatch, expected,
                    is_number(text) ? "set read_options.lenient to accept a number in quotes" : "");
}

KEEPSAKE_COLD inline bool reject_range(reader& r, token where, integer_range range) {
    return r.reject(where, errc::out_of_range,
                    concat({"an integer from ", std::to_string(range.min), " to ", std::to_string(range.max)}));
}

KEEPSAKE_NOINLINE inline bool read_any_integer(reader& r, integer_range range, std::uint64_t& bits) {
    const token start = r.at;
    std::string_view text;
    if (!take_number(r, "an integer", text)) return false;
    const char* const last = text.data() + text.size();
    if (parse_long_integer(text.data(), last, range, bits) == last) return true;
    const integer_fit fit = is_non_finite(text) ? integer_fit::fraction : to_integer(text, range, bits);
    if (fit == integer_fit::fraction) return r.reject(start, errc::type_mismatch, "an integer");
    return fit == integer_fit::fits || reject_range(r, start, range);
}

template <std::integral T> KEEPSAKE_INLINE bool read_integer(reader& r, T& out) {
    T plain{};
    if (r.take_until(parse_integer(r.here(), r.end(), plain))) [[likely]] {
        out = plain;
        return true;
    }
    std::uint64_t bits = 0;
    if (!read_any_integer(r, range_of<T>, bits)) return false;
    out = static_cast<T>(bits);
    return true;
}

template <std::floating_point F> KEEPSAKE_NOINLINE bool read_any_float(reader& r, F& out) {
    const token start = r.at;
    std::string_view text;
    if (!take_number(r, "a number", text)) return false;
    if (is_non_finite(text)) {
        float_bits<F>::store(out, float_bits<F>::from_non_finite_name(text));
        return true;
    }
    return parse_float(text.data(), text.data() + text.size(), out) != nullptr ||
           r.reject(start, errc::out_of_range, sizeof(F) == 4 ? "a number up to 3.4e38" : "a number up to 1.7e308");
}

/// `out` changes before the token's end is checked, but a bad end is a syntax error, which nothing recovers from.
template <std::floating_point F> KEEPSAKE_INLINE bool read_float(reader& r, F& out) {
    return r.take_until(parse_float(r.here(), r.end(), out)) || read_any_float(r, out);
}

KEEPSAKE_INLINE bool read_boolean(reader& r, bool& out) {
    return r.take_until(parse_boolean(r.here(), r.end(), out)) || r.mismatch("true or false");
}

/// JsonUtility stores a character as its number.
inline bool read_character(reader& r, char& out) {
    const token start = r.at;
    std::string_view text;
    if (r.take_string(text)) {
        return parse_character(text, out) || r.reject(start, errc::invalid_value, "one character, up to U+00FF");
    }
    if (!is_digit(r.peek())) return r.mismatch("a string of one character");
    std::uint8_t number = 0;
    if (!read_integer(r, number)) return false;
    out = static_cast<char>(number);
    return true;
}

KEEPSAKE_COLD inline bool reject_long_string(reader& r, std::size_t capacity) {
    return r.reject(r.at - 1, errc::wrong_length,
                    concat({"a string of at most ", std::to_string(capacity - 1), " bytes with no NUL"}));
}

template <class T> KEEPSAKE_INLINE bool read_string(reader& r, T& out) {
    std::string_view text;
    if (!r.take_string(text)) return r.mismatch("a string");
    return fill_string(out, text, r.options) || reject_long_string(r, sizeof out);
}

KEEPSAKE_COLD inline bool reject_length(reader& r, token where, std::size_t expected, std::size_t found,
                                        std::string_view unit = " elements") {
    return r.fail(where, make_diagnostic(errc::wrong_length, {}, concat({std::to_string(expected), unit}),
                                         std::to_string(found)));
}

inline bool read_byte_list(reader& r, std::vector<std::uint8_t>& bytes) {
    if (r.peek() != '[') return r.mismatch("bytes, as base64 or a list of numbers");
    return r.each_item(']', [&] { return read_integer(r, bytes.emplace_back()); });
}

template <class T> bool read_bytes(reader& r, T& out) {
    const token start = r.at;
    std::string_view text;
    if (r.take_string(text)) {
        const auto bytes = base64_text::parse(text);
        if (!bytes) return r.reject(start, errc::invalid_value, "base64");
        return fill_bytes(out, *bytes, r.options) || reject_length(r, start, std::size(out), bytes->size(), " bytes");
    }
    std::vector<std::uint8_t> bytes;
    if (!read_byte_list(r, bytes)) return false;
    if constexpr (!fixed_list<T>) {
        make_empty(out, r.options);
        out.resize(bytes.size());
    }
    if (std::size(out) != bytes.size()) return reject_length(r, start, std::size(out), bytes.size(), " bytes");
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<unsigned char*>(std::data(out)));
    return true;
}

}  // namespace keepsake::detail
