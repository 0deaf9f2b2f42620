#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/identity/fast_links.hpp>
#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/text/utf8_check.hpp>
#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>

// The predicted pass expects keys in declaration order, as the writer leaves them, with any white space and any fields
// absent. surprises.hpp has what else it takes. Each function takes the position and returns the next one, or null for
// anything else at all: the reader then starts again, so nothing here explains an error or tidies up.

namespace keepsake::detail {

class surprises;

struct predictor {
    const char* end;
    std::size_t depth_left;
    const read_options& options;
    surprises& policy;
    std::string scratch{};
    /// A bit for each type of record, shared by some, whose last object had a surprise.
    std::uint64_t odd_types = 0;
    /// Whether a field was absent, other than inside a list.
    bool lacked_field = false;
    fast_links links{};
    unsigned open_counted_lists = 0;
    /// All that the pass has yet to read is UTF-8, but for this many bytes at the end.
    std::ptrdiff_t unchecked = PTRDIFF_MAX;

    [[nodiscard]] KEEPSAKE_INLINE bool is_checked_to(const char* p) const { return end - p >= unchecked; }

    [[nodiscard]] KEEPSAKE_INLINE bool next_is(const char* p, char c) const { return p != end && *p == c; }

    [[nodiscard]] KEEPSAKE_INLINE const char* past_space(const char* p) const {
        if (p != end && static_cast<unsigned char>(*p) > ' ') [[likely]]
            return p;
        return past_long_space(p);
    }

    /// Moves past `c`, with white space on either side.
    [[nodiscard]] const char* past(const char* p, char c) const;

    /// Whether a list or an object opens at `p`, within the limit.
    KEEPSAKE_INLINE bool open(const char* p, char opener) {
        if (!next_is(p, opener) || depth_left == 0) return false;
        --depth_left;
        return true;
    }

    /// Moves past the closer, and no further.
    KEEPSAKE_INLINE const char* close(const char* p, char closer) {
        ++depth_left;
        if (!next_is(p, closer)) [[unlikely]] {
            p = past_long_space(p);
            if (!next_is(p, closer)) return nullptr;
        }
        return p + 1;
    }

private:
    [[nodiscard]] const char* past_long_space(const char* p) const;
};

std::size_t warnings_so_far(const predictor& c);

using predict_function = const char* (*)(predictor&, const char*, void*);

template <class Model>
KEEPSAKE_INLINE const char* predict_value(predictor& c, const char* p, typename Model::type& out);

template <class Model> const char* predict_erased(predictor& c, const char* p, void* out) {
    return predict_value<Model>(c, p, *static_cast<typename Model::type*>(out));
}

/// `key` is a fused key. `p` is at the object's brace, `start`, or just past a value.
const char* predict_spaced_key(const predictor& c, const char* p, const char* start, const key_byte* key,
                               std::size_t size);

/// The start of the value of a fused key, or null if another key, or none, is next. The key is a constant once this is
/// inlined, but no template argument, so that an unoptimized build has one function for all.
KEEPSAKE_INLINE const char* predict_key(const predictor& c, const char* p, const char* start, const key_byte* key,
                                        std::size_t size) {
    if (static_cast<std::size_t>(c.end - p) > size && std::memcmp(p, key, size) == 0 &&
        static_cast<unsigned char>(p[size]) > ' ') [[likely]] {
        return p + size;
    }
    return predict_spaced_key(c, p, start, key, size);
}

/// Calls `item(p)` for each item of the list or object that opens at `p`.
template <class Item> KEEPSAKE_INLINE const char* predict_items(predictor& c, const char* p, char opener, Item item) {
    const char closer = opener == '[' ? ']' : '}';
    if (!c.open(p, opener)) return nullptr;
    p = c.past_space(p + 1);
    if (c.next_is(p, closer)) return c.close(p, closer);
    for (;; p = c.past_space(p + 1)) {
        p = item(p);
        if (p == nullptr) return nullptr;
        if (!c.next_is(p, ',')) {
            p = c.past_space(p);
            if (!c.next_is(p, ',')) return c.close(p, closer);
        }
    }
}

/// Whether the text from `from` to `to` is UTF-8. It checks a stretch beyond that too, which is far quicker than a
/// string at a time. A text in ASCII with no escapes never comes here.
bool check_ahead(predictor& c, const char* from, const char* to);

/// Finishes a string whose content starts at `run` and whose first special byte is at `p`.
const char* predict_special_text(predictor& c, const char* run, const char* p, std::string_view& text);

/// `text` views the input or, after an escape, the scratch.
KEEPSAKE_INLINE const char* predict_text(predictor& c, const char* p, std::string_view& text) {
    if (!c.next_is(p, '"')) return nullptr;
    const char* const stop = find_special(++p, c.end);
    if (c.next_is(stop, '"')) [[likely]] {
        text = {p, static_cast<std::size_t>(stop - p)};
        return stop + 1;
    }
    // A second variable lets the usual path keep `text` in registers.
    std::string_view decoded;
    const char* const next = predict_special_text(c, p, stop, decoded);
    text = decoded;
    return next;
}

/// The same for a string that may well not be ASCII. Where the text has been checked, such bytes then cost no branch.
KEEPSAKE_INLINE const char* predict_prose(predictor& c, const char* p, std::string_view& text) {
    if (!c.is_checked_to(p) || !c.next_is(p, '"')) return predict_text(c, p, text);
    const char* const next = parse_string(p, c.end, c.scratch, text);
    return next == nullptr || c.is_checked_to(next) || check_ahead(c, p, next) ? next : nullptr;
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
            const block bytes(p + 1);
            const block_mask stops = c.is_checked_to(p + block::size) ? bytes.needing_escape() : bytes.specials();
            if (stops && stops.first() <= short_string_size && p[1 + stops.first()] == '"') {
                fill_string(out, {p + 1, short_string_size}, c.options);
                out.erase(stops.first());
                return p + 2 + stops.first();
            }
        }
    }
    p = predict_prose(c, p, text);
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

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predictor::past_long_space(const char* p) const {
    return skip_space(p, end);
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predictor::past(const char* p, char c) const {
    p = skip_space(p, end);
    return next_is(p, c) ? skip_space(p + 1, end) : nullptr;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE bool check_ahead(predictor& c, const char* from, const char* to) {
    const char* last = to + (std::min)(c.end - to, std::ptrdiff_t{8192});
    while (last != c.end && last != to && is_utf8_continuation(*last)) --last;
    c.unchecked = c.end - last;
    return is_utf8({from, last});
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predict_special_text(predictor& c, const char* run, const char* p,
                                                                 std::string_view& text) {
    const char* const next = finish_string(run, p, c.end, c.scratch, text);
    return next == nullptr || c.is_checked_to(next) || check_ahead(c, run, next) ? next : nullptr;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predict_spaced_key(const predictor& c, const char* p, const char* start,
                                                               const key_byte* key, std::size_t size) {
    const char* const name = reinterpret_cast<const char*>(key + 1);
    if (p != start) {
        p = c.past_space(p);
        if (!c.next_is(p, ',')) return nullptr;
    }
    const std::size_t quoted = size - 2;
    // Indented text, in a straight line.
    if (static_cast<std::size_t>(c.end - p) > size + 3 * block::size && p[1] == '\n') {
        const char* const at =
            p + 2 + bytes_before(block(p + 2).other_than(' '), block(p + 2 + block::size).other_than(' '));
        if (same_bytes(at, name, size - 1) && at[size - 1] == ' ' && static_cast<unsigned char>(at[size]) > ' ')
            return at + size;
    }
    p = skip_space(p + 1, c.end);
    if (static_cast<std::size_t>(c.end - p) <= quoted || !same_bytes(p, name, quoted)) return nullptr;
    p += quoted;
    if (*p != ':') return c.past(p, ':');
    ++p;
    return c.past_space(p + static_cast<int>(c.next_is(p, ' ')));
}

#endif

}  // namespace keepsake::detail
