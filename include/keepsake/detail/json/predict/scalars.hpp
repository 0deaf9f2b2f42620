#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/predict/predictor.hpp>
#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>

namespace keepsake::detail {

KEEPSAKE_INLINE const char* predict_text(predictor& c, const char* p, std::string_view& text) {
    return c.next_is(p, '"') ? parse_string(p, c.end, c.scratch, text) : nullptr;
}

/// Moves past a key and its colon.
KEEPSAKE_INLINE const char* past_key(predictor& c, const char* p, std::string_view& key) {
    p = predict_text(c, p, key);
    if (p == nullptr) return nullptr;
    return c.next_is(p, ':') ? c.past_space(p + 1) : c.past(p, ':');
}

/// Flattened, as GCC stops inlining the string's constructor once a file has grown.
template <class T> KEEPSAKE_NOINLINE KEEPSAKE_FLATTEN const char* predict_string(predictor& c, const char* p, T& out) {
    std::string_view text;
    if constexpr (std::is_same_v<T, std::string>) {
        // A short string is copied with what follows it, and then cut, so that no branch depends on its length.
        if (c.end - p > block::size && *p == '"') {
            const block_mask stops = block(p + 1).specials();
            if (stops && stops.first() <= short_string_size && p[1 + stops.first()] == '"') {
                fill_string(out, {p + 1, short_string_size}, c.options);
                out.erase(stops.first());
                return p + 2 + stops.first();
            }
        }
    }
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
    if (p == nullptr || !bytes || (fixed_list<T> && bytes->size() != std::size(out))) return nullptr;
    const auto room = room_for_bytes(out, bytes->size(), c.options);
    return room ? (bytes->decode(*room), p) : nullptr;
}

const char* predict_enum_name(predictor& c, const char* start, const enum_table& table, std::uint64_t& bits);

template <class E> KEEPSAKE_INLINE const char* predict_enum(predictor& c, const char* p, E& out) {
    constexpr const enum_table& table = enum_table_of<E>;
    std::uint64_t bits = 0;
    if (c.next_is(p, '"')) {
        std::uint64_t named = 0;
        p = predict_enum_name(c, p, table, named);
        store_enum(out, named);
        return p;
    }
    p = parse_integer(p, c.end, {table.min, table.max}, bits);
    store_enum(out, bits);
    return table.settings.closed && !table.knows(bits) ? nullptr : p;
}

}  // namespace keepsake::detail
