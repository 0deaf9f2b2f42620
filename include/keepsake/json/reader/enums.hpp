#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/json/reader/scalars.hpp>
#include <keepsake/reflect/enumerators.hpp>

namespace keepsake::detail {

/// The name itself or, with a warning, an alias or the only one that differs by letter case.
inline std::size_t match_name(reader& r, token where, const name_table& names, std::string_view text) {
    std::size_t index = names.find(text);
    const errc cause = index != name_table::none ? errc::renamed : errc::case_mismatch;
    if (index == name_table::none) index = names.find_ignoring_case(text);
    if (index != name_table::none && names.name(index) != text) r.warn_taken(where, cause, text, names.name(index));
    return index;
}

/// One name, or one number, as a map key or the unknown bits of flags have it.
inline bool match_enumerator(reader& r, token where, const enum_table& table, std::string_view text,
                             std::uint64_t& bits) {
    const std::size_t index = match_name(r, where, table.names, text);
    if (index != name_table::none) {
        bits = table.values[index];
        return true;
    }
    return (r.quoted_numbers || table.settings.flags) && is_number(text) &&
           to_integer(text, {table.min, table.max}, bits) == integer_fit::fits;
}

/// Names parted by `|`, or by commas as Newtonsoft writes them.
inline bool match_flags(reader& r, token where, const enum_table& table, std::string_view text, std::uint64_t& bits) {
    bits = 0;
    while (!text.empty()) {
        std::string_view part = text.substr(0, text.find_first_of("|,"));
        text.remove_prefix((std::min)(part.size() + 1, text.size()));
        while (part.starts_with(' ')) part.remove_prefix(1);
        while (part.ends_with(' ')) part.remove_suffix(1);
        std::uint64_t flag = 0;
        if (!match_enumerator(r, where, table, part, flag)) return false;
        bits |= flag;
    }
    return true;
}

KEEPSAKE_COLD inline bool unknown_enumerator(reader& r, token where, const enum_table& table, std::uint64_t& bits) {
    const std::string expected = table.names.count == 0 ? "a number" : table.names.choices();
    if (table.settings.has_fallback) {
        bits = table.settings.fallback;
        ++r.fallbacks;
        const std::size_t index = table.index_of(bits);
        const std::string name = index == name_table::none ? "value" : in_quotes(table.names.name(index));
        r.notes.warn(*where, make_diagnostic(errc::unknown_name, concat({"the fallback ", name, " was used"}), expected,
                                             r.found_at(where)));
        return true;
    }
    std::string hint;
    std::string_view text;
    if (r.peek(where) == '"' && parse_string(r.text_at(where), r.end(), r.scratch, text) != nullptr) {
        if (is_number(text) && !r.quoted_numbers) {
            hint = "set read_options.lenient to accept a number in quotes";
        } else if (!table.complete) {
            hint = concat({"an enumerator outside ", std::to_string(table.settings.low), " to ",
                           std::to_string(table.settings.high), " must be declared in describe<T>"});
        }
    }
    return r.reject(where, errc::unknown_name, expected, hint);
}

KEEPSAKE_NOINLINE inline bool read_enum_bits(reader& r, const enum_table& table, std::uint64_t& bits) {
    const token start = r.at;
    bool matched = true;
    std::string_view text;
    if (r.take_string(text)) {
        matched = match_enumerator(r, start, table, text, bits) ||
                  (table.settings.flags && match_flags(r, start, table, text, bits));
    } else if (!is_digit(r.peek()) && r.peek() != '-') {
        return r.mismatch("a name or a number");
    } else if (!read_any_integer(r, {table.min, table.max}, bits)) {
        return false;
    }
    return (matched && (!table.settings.closed || table.knows(bits))) || unknown_enumerator(r, start, table, bits);
}

template <class E> KEEPSAKE_INLINE bool read_enum(reader& r, E& out) {
    constexpr const enum_table& table = enum_table_of<E>;
    std::underlying_type_t<E> number{};
    if (!table.settings.closed && r.take_until(parse_integer(r.here(), r.end(), number))) {
        store_enum(out, static_cast<std::uint64_t>(+number));
        return true;
    }
    std::uint64_t bits = 0;
    if (!read_enum_bits(r, table, bits)) return false;
    store_enum(out, bits);
    return true;
}

}  // namespace keepsake::detail
