#pragma once

// Joins two sides' changes to a bitset or to flags, bit by bit. Each function gives nothing for a text that it cannot
// read, and takes an empty base for one with no bit set.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

inline std::optional<std::string> merge_bitsets(std::string_view base, std::string_view ours, std::string_view theirs) {
    const auto is_bitset = [](std::string_view text) {
        return text.starts_with('"') && text.find_first_not_of("01", 1) == text.size() - 1;
    };
    if (!is_bitset(ours) || !is_bitset(theirs) || !(base.empty() || is_bitset(base))) return std::nullopt;
    // Places count back from the closing quote, as a text may leave out leading zeros.
    const auto has = [](std::string_view text, std::size_t place) {
        return place < text.size() && text[text.size() - 1 - place] == '1';
    };
    std::string merged = '"' + std::string((std::max)(ours.size(), theirs.size()) - 2, '0') + '"';
    for (std::size_t place = 1; place + 1 < merged.size(); ++place) {
        if (has(has(ours, place) != has(base, place) ? ours : theirs, place)) merged[merged.size() - 1 - place] = '1';
    }
    return merged;
}

inline std::optional<std::uint64_t> bits_of_flags(std::string_view json, const enum_table& table) {
    const std::string text = unquote_json(json).value_or(std::string(json));
    if (const std::size_t whole = table.names.find(text); whole != name_table::none) return table.values[whole];
    std::uint64_t all = 0;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view name = take_until(rest, "|,");
        while (name.starts_with(' ')) name.remove_prefix(1);
        while (name.ends_with(' ')) name.remove_suffix(1);
        const std::size_t index = table.names.find_in_any_case(name);
        std::uint64_t bits = 0;
        if (index != name_table::none) {
            bits = table.values[index];
        } else if (!is_json_number(name) || to_integer(name, {table.min, table.max}, bits) != integer_fit::fits) {
            return std::nullopt;
        }
        all |= bits;
    }
    return all;
}

/// Writes names where each bit has one, so that the text keeps its meaning if the enumerators move.
inline std::string text_of_flags(std::uint64_t bits, const enum_table& table) {
    std::string names;
    std::uint64_t rest = table.settings.as_numbers ? 0 : bits;
    for (std::size_t i = 0; i < table.values.size(); ++i) {
        const std::uint64_t flag = table.values[i];
        const std::string_view name = table.names.name(i);
        if ((flag & bits) != flag || (flag & rest) == 0 || name.find_first_of("\"\\") != name.npos) continue;
        names.append(names.empty() ? "\"" : "|").append(name);
        rest &= ~flag;
    }
    if (!names.empty() && rest == 0) return names + '"';
    return table.min < 0 ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

inline std::optional<std::string> merge_flags(std::string_view base, std::string_view ours, std::string_view theirs,
                                              const enum_table& table) {
    const auto was = bits_of_flags(base, table);
    const auto our_bits = bits_of_flags(ours, table);
    const auto their_bits = bits_of_flags(theirs, table);
    if (!was || !our_bits || !their_bits) return std::nullopt;
    const std::uint64_t changed = *was ^ *our_bits;
    return text_of_flags((*our_bits & changed) | (*their_bits & ~changed), table);
}

}  // namespace keepsake::detail
