#pragma once

// What the tables `parts` and `states` hold. docs/spec/world.md has their columns.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/world/sqlite.hpp>

namespace keepsake::detail::world {

/// A game's key is TEXT. The world's own parts have a BLOB, which equals no text and sorts after it.
using row_key = sql::bytes;
inline row_key game_key(std::string_view text) { return {text, false}; }
inline row_key key_in(const sql::row& at, int column) { return {at.text(column), !at.is_text(column)}; }

/// These compare as SQLite compares the keys.
using owned_key = std::pair<bool, std::string>;
inline owned_key owned(row_key key) { return {key.is_blob, std::string(key.data)}; }

inline constexpr row_key time_key{"time"}, metadata_key{"metadata"}, thumbnail_key{"thumbnail"};

inline std::int64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
    return static_cast<std::int64_t>(fingerprint_of(bytes, seed));
}

/// Each number with a space after it.
inline std::string spaced(std::initializer_list<std::int64_t> numbers) {
    std::string text;
    for (const std::int64_t number : numbers) text.append(std::to_string(number)) += ' ';
    return text;
}

/// A row of `states`, without its key and its data.
struct part_row {
    std::int64_t id = 0;
    /// The checksum of the state that became its backup, or 0. This tells which of the two is the later.
    std::int64_t replaces = 0;
    std::int64_t checksum = 0;
    std::int64_t time = 0;
    std::int64_t version = 0;
    std::int64_t revision = 0;
    std::int64_t schema = 0;
    /// Each name with a line feed.
    std::string codecs{};

    [[nodiscard]] std::int64_t checksum_with(std::string_view key, std::string_view data) const {
        std::string text = spaced({replaces, time, version, revision, schema});
        return hash_of(data, fingerprint_of(text.append(codecs).append(key)));
    }
};

/// Puts the latest first. A row with a higher id is later, unless the two have taken turns.
inline void sort_states(std::span<part_row> rows) {
    std::ranges::sort(rows, std::greater(), &part_row::id);
    for (std::size_t i = 1; i < rows.size(); ++i) {
        if (rows[i].replaces != 0 && rows[i].replaces == rows[i - 1].checksum) std::swap(rows[i], rows[i - 1]);
    }
}

/// A row of `parts`, which says where a key's states are.
struct part_entry {
    /// The ids of the present state and its backup, in either order. 0 if there is no backup.
    std::int64_t one = 0;
    std::int64_t other = 0;
    /// The ids of the kept states, each with a space after it.
    std::string kept{};
    /// False if the row is damaged.
    bool is_sound = true;

    [[nodiscard]] std::int64_t checksum_with(row_key key) const {
        return hash_of(spaced({one, other}).append(kept).append("\n").append(key.data), key.is_blob ? 1 : 0);
    }

    [[nodiscard]] std::vector<std::int64_t> kept_ids() const {
        std::vector<std::int64_t> ids;
        for (std::string_view rest = kept; !rest.empty();) {
            if (const auto id = integer_of<std::int64_t>(take_until(rest, " "))) ids.push_back(*id);
        }
        return ids;
    }

    [[nodiscard]] std::vector<std::int64_t> all_ids() const {
        std::vector<std::int64_t> ids = kept_ids();
        if (other != 0) ids.insert(ids.begin(), other);
        ids.insert(ids.begin(), one);
        return ids;
    }
};

/// What could be read of a part.
struct part_states {
    part_entry entry{};
    /// The latest first.
    std::vector<part_row> rows{};
    /// How many of them are the present state or its backup. The rest are kept.
    std::size_t live = 0;

    /// Whether the first row is certainly the present state.
    [[nodiscard]] bool has_present() const {
        if (!entry.is_sound || live != (entry.other != 0 ? 2U : 1U)) return false;
        return live == 1 || (rows[0].replaces != 0 && rows[0].replaces == rows[1].checksum);
    }
};

KEEPSAKE_COLD inline error no_such_part() { return make_diagnostic(errc::not_found, "there is no such part"); }

KEEPSAKE_COLD inline error damaged_part(std::string_view why = "one of its rows is damaged or gone") {
    return make_diagnostic(errc::damaged, concat({"the part is damaged: ", why}));
}

}  // namespace keepsake::detail::world
