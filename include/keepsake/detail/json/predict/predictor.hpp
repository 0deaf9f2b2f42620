#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/text/block.hpp>
#include <keepsake/detail/json/text/fused_key.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/json/options.hpp>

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

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predictor::past_long_space(const char* p) const {
    return skip_space(p, end);
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predictor::past(const char* p, char c) const {
    p = skip_space(p, end);
    return next_is(p, c) ? skip_space(p + 1, end) : nullptr;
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
