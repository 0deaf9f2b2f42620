#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/load/reader.hpp>

namespace keepsake::detail {

inline bool takes_quoted_numbers(const reader& r) { return r.options.lenient || r.about->is_key; }

/// A number in any form that the options allow. Anything else is a mismatch with `expected`.
KEEPSAKE_INLINE bool take_number(reader& r, const place& start, std::string_view expected, std::string_view& text) {
    const token kind = r.take(r.at, text);
    if (kind == token::number) return true;
    const bool is_quoted = kind == token::string && is_number(text);
    if ((kind == token::string && is_non_finite(text)) || (is_quoted && takes_quoted_numbers(r))) return true;
    return r.reject(start, errc::type_mismatch, expected,
                    is_quoted ? lenient_advice(r.options, "accept a number in quotes") : "");
}

KEEPSAKE_NOINLINE inline bool take_any_integer(reader& r, integer_range range, std::uint64_t& bits) {
    const place start = r.at;
    std::string_view text;
    if (!take_number(r, start, "an integer", text)) return false;
    const char* const last = text.data() + text.size();
    if (parse_long_integer(text.data(), last, range, bits) == last) return true;
    const integer_fit fit = is_non_finite(text) ? integer_fit::fraction : to_integer(text, range, bits);
    if (fit == integer_fit::fraction) return r.reject(start, errc::type_mismatch, "an integer");
    return fit == integer_fit::fits || r.reject_range(start, range);
}

KEEPSAKE_INLINE bool take_integer(reader& r, integer_range range, std::uint64_t& bits) {
    return r.parse_in_place([&](const char* p, const char* end) { return parse_integer(p, end, range, bits); }) ||
           take_any_integer(r, range, bits);
}

/// Stores an integer or an enum of `size` bytes.
KEEPSAKE_INLINE bool store_bits(void* out, std::size_t size, std::uint64_t bits) {
    const auto store = [out](auto number) { return std::memcpy(out, &number, sizeof number), true; };
    if (size == 4) return store(static_cast<std::uint32_t>(bits));
    if (size == 1) return store(static_cast<std::uint8_t>(bits));
    return size == 2 ? store(static_cast<std::uint16_t>(bits)) : store(bits);
}

template <> KEEPSAKE_ONCE bool read_as<shape::integer>(reader& r, const read_table& type, void* out) {
    std::uint64_t bits = 0;
    return take_integer(r, type.range, bits) && store_bits(out, type.size, bits);
}

template <> KEEPSAKE_ONCE bool read_as<shape::enumeration>(reader& r, const read_table& type, void* out) {
    const enum_table& table = *type.enumerators;
    const place start = r.at;
    std::uint64_t bits = 0;
    std::string_view text;
    const token kind = r.take(r.at, text);
    if (kind == token::number && is_digit(text.back())) {
        r.at = start;
        if (!take_any_integer(r, {table.min, table.max}, bits) || !r.enum_by_number(start, table, bits)) return false;
    } else if (kind != token::string) {
        return r.reject(start, errc::type_mismatch, "a name or a number");
    } else if (!r.enum_by_name(start, table, text, takes_quoted_numbers(r), bits)) {
        return false;
    }
    return store_bits(out, type.size, bits);
}

template <std::floating_point F> KEEPSAKE_NOINLINE bool take_any_float(reader& r, F& out) {
    const place start = r.at;
    std::string_view text;
    if (!take_number(r, start, "a number", text)) return false;
    if (is_non_finite(text)) {
        float_bits<F>::store(out, float_bits<F>::from_non_finite_name(text));
        return true;
    }
    return parse_float(text.data(), text.data() + text.size(), out) != nullptr ||
           r.reject(start, errc::out_of_range, sizeof(F) == 4 ? "a number up to 3.4e38" : "a number up to 1.7e308");
}

/// `out` changes before the token's end is checked, but a bad end is a syntax error, which nothing recovers from.
template <> KEEPSAKE_ONCE bool read_as<shape::floating>(reader& r, const read_table& type, void* out) {
    const auto read = [&r](auto& number) {
        return r.parse_in_place([&](const char* p, const char* end) { return parse_float(p, end, number); }) ||
               take_any_float(r, number);
    };
    return type.size == sizeof(float) ? read(*static_cast<float*>(out)) : read(*static_cast<double*>(out));
}

template <> KEEPSAKE_ONCE bool read_as<shape::boolean>(reader& r, const read_table& /*type*/, void* out) {
    bool& flag = *static_cast<bool*>(out);
    if (r.parse_in_place([&](const char* p, const char* end) { return parse_boolean(p, end, flag); })) return true;
    const place start = r.at;
    std::string_view text;
    const token kind = r.take(r.at, text);
    // .NET spells a key with a capital.
    const bool is_key = r.about->is_key && kind == token::string &&
                        (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false"));
    if (kind != token::boolean && !is_key) return r.reject(start, errc::type_mismatch, "true or false");
    return flag = text.size() == 4, true;
}

/// JsonUtility stores a character as its number.
template <> KEEPSAKE_ONCE bool read_as<shape::character>(reader& r, const read_table& /*type*/, void* out) {
    const place start = r.at;
    std::string_view text;
    const token kind = r.take(r.at, text);
    if (kind == token::string) {
        return parse_character(text, *static_cast<char*>(out)) ||
               r.reject(start, errc::invalid_value, "one character, up to U+00FF");
    }
    r.at = start;
    if (kind != token::number || !is_digit(text[0])) return r.mismatch("a string of one character");
    std::uint64_t number = 0;
    return take_any_integer(r, range_of<std::uint8_t>, number) && store_bits(out, 1, number);
}

KEEPSAKE_COLD inline bool reject_long_string(reader& r, const place& start, std::size_t capacity) {
    if (capacity == no_index) return r.reject(start, errc::wrong_length, "a string that its member has room for");
    return r.reject(start, errc::wrong_length,
                    concat({"a string of at most ", std::to_string(capacity), " bytes with no NUL"}));
}

template <> KEEPSAKE_ONCE bool read_as<shape::string>(reader& r, const read_table& type, void* out) {
    const place start = r.at;
    std::string_view text;
    const token kind = r.take(r.at, text);
    if (kind != token::string && !(kind == token::number && r.about->is_key)) {
        r.at = start;
        text = {};
        if (!r.null_or_mismatch("a string")) return false;
    }
    return type.operations.text(out, text, r.options) || reject_long_string(r, start, type.length);
}

template <> KEEPSAKE_ONCE bool read_as<shape::bytes>(reader& r, const read_table& type, void* out) {
    const place start = r.at;
    const auto no_room = [&] {
        return r.fail(start, make_diagnostic(errc::wrong_length, "the list cannot hold so many bytes"));
    };
    const auto store = [&](const std::string& bytes) {
        if (type.length != no_index && !r.check_length(start, type, bytes.size(), " bytes")) return false;
        const std::size_t size = (std::min)(bytes.size(), type.length);
        const auto room = type.operations.bytes(out, size, r.options);
        return room ? (bytes.copy(static_cast<char*>(*room), size), true) : no_room();
    };
    if (std::string_view text; r.peek() == token::string) {
        if (r.take(r.at, text) != token::string) return false;
        const auto digits = base64_text::parse(text);
        if (!digits) return r.reject(start, errc::invalid_value, "base64");
        if (type.length == no_index || type.length == digits->size()) {
            const auto room = type.operations.bytes(out, digits->size(), r.options);
            return room ? (digits->decode(*room), true) : no_room();
        }
        std::string bytes(digits->size(), '\0');
        digits->decode(bytes.data());
        return store(bytes);
    }
    std::string bytes;
    const auto add = [&](const items&) {
        std::uint64_t byte = 0;
        return take_integer(r, range_of<std::uint8_t>, byte) && (bytes += static_cast<char>(byte), true);
    };
    return (r.peek() == token::list ? r.each_item(add) : r.null_or_mismatch("bytes, as base64 or a list of numbers")) &&
           store(bytes);
}

}  // namespace keepsake::detail
