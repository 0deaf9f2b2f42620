#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/predict/predictor.hpp>
#include <keepsake/json/text/numbers.hpp>
#include <keepsake/json/text/strings.hpp>
#include <keepsake/reflect/enumerators.hpp>

namespace keepsake::detail {

KEEPSAKE_INLINE const char* predict_text(predictor& c, const char* p, std::string_view& text) {
    return c.next_is(p, '"') ? parse_string(p, c.end, c.scratch, text) : nullptr;
}

template <class T> KEEPSAKE_NOINLINE const char* predict_string(predictor& c, const char* p, T& out) {
    std::string_view text;
    p = predict_text(c, p, text);
    return p != nullptr && fill_string(out, text, c.options) ? p : nullptr;
}

inline const char* predict_character(predictor& c, const char* p, char& out) {
    std::string_view text;
    p = predict_text(c, p, text);
    return p != nullptr && parse_character(text, out) ? p : nullptr;
}

template <class T> const char* predict_bytes(predictor& c, const char* p, T& out) {
    std::string_view text;
    p = predict_text(c, p, text);
    const auto bytes = base64_text::parse(text);
    return p != nullptr && bytes && fill_bytes(out, *bytes, c.options) ? p : nullptr;
}

/// An alias gets a warning, so it is left to the reader.
KEEPSAKE_NOINLINE inline const char* predict_name(predictor& c, const char* p, const name_table& names,
                                                  std::size_t& index) {
    std::string_view text;
    p = predict_text(c, p, text);
    index = names.find_written(text);
    return index == name_table::none ? nullptr : p;
}

/// Flags in the writer's form, `"Fire|Ice"`.
KEEPSAKE_NOINLINE inline const char* predict_flags(predictor& c, const char* p, const enum_table& table,
                                                   std::uint64_t& bits) {
    std::string_view text;
    p = predict_text(c, p, text);
    if (text.find_first_of(", ") != std::string_view::npos) return nullptr;
    if (table.names.find_ignoring_case(text) != name_table::none) return nullptr;
    for (std::size_t size = 0; size != std::string_view::npos; text.remove_prefix(size + 1)) {
        size = text.find('|');
        const std::size_t index = table.names.find_written(text.substr(0, size));
        if (index == name_table::none) return nullptr;
        bits |= table.values[index];
    }
    return p;
}

template <class E> KEEPSAKE_INLINE const char* predict_enum(predictor& c, const char* p, E& out) {
    constexpr const enum_table& table = enum_table_of<E>;
    std::uint64_t bits = 0;
    if (c.next_is(p, '"')) {
        std::size_t index = 0;
        if (const char* const next = predict_name(c, p, table.names, index)) {
            store_enum(out, table.values[index]);
            return next;
        }
        if constexpr (table.settings.flags) {
            p = predict_flags(c, p, table, bits);
        } else {
            return nullptr;
        }
    } else {
        std::underlying_type_t<E> number{};
        p = parse_integer(p, c.end, number);
        bits = static_cast<std::uint64_t>(+number);
    }
    store_enum(out, bits);
    return table.settings.closed && !table.knows(bits) ? nullptr : p;
}

}  // namespace keepsake::detail
