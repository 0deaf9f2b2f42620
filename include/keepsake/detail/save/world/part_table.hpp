#pragma once

// The rows of a world's parts. A part has a pair of rows, with the ids n and -n, and each commit overwrites the older.
// So the backup costs no copy, and lies on other pages. A pair that must not be overwritten, or cannot be, stays where
// it is, and the part goes on in a new pair with a higher n.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/world/sqlite.hpp>

namespace keepsake::detail::world {

/// A game's key is TEXT. The world's own parts have a BLOB, which equals no text.
using row_key = sql::bytes;
inline row_key game_key(std::string_view text) { return {text, false}; }
inline constexpr row_key time_key{"time"}, metadata_key{"metadata"}, thumbnail_key{"thumbnail"};

inline std::int64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
    return static_cast<std::int64_t>(fingerprint_of(bytes, seed));
}

/// A row without its key and its data. As it starts out, it holds no state.
struct part_row {
    std::int64_t id = 0;
    /// Counts the states of a pair from 1.
    std::int64_t serial = 0;
    /// The checksum of the state before. It tells which of the two is the later even if a serial is damaged.
    std::int64_t replaces = 0;
    std::int64_t checksum = 0;
    std::int64_t time = 0;
    std::int64_t version = 0;
    std::int64_t revision = 0;
    std::int64_t schema = 0;
    /// Each name with a line feed.
    std::string codecs{};

    [[nodiscard]] bool is_blank() const { return serial == 0 && checksum == 0; }

    [[nodiscard]] std::int64_t checksum_with(std::string_view key, std::string_view data) const {
        std::string text;
        for (const std::int64_t number : {serial, replaces, time, version, revision, schema})
            text.append(std::to_string(number)) += ' ';
        return hash_of(data, fingerprint_of(text.append(codecs).append(key)));
    }
};

struct row_pair {
    /// The later first. Only the rows that could be read are here.
    std::vector<part_row> rows{};

    [[nodiscard]] bool is_erased() const { return rows.size() == 2 && rows[0].is_blank() && rows[1].is_blank(); }
    /// Whether it is certain which row is the later.
    [[nodiscard]] bool is_linked() const {
        return rows.size() == 2 && rows[0].serial > 0 && rows[0].serial < most &&
               rows[0].serial - 1 == rows[1].serial && rows[0].replaces == rows[1].checksum;
    }

    /// A serial or an id past this is damage.
    static constexpr std::int64_t most = std::int64_t{1} << 62U;
};

KEEPSAKE_COLD inline error damaged_part(std::string_view why) {
    return make_diagnostic(errc::damaged, concat({"the part is damaged: ", why}));
}

/// For use inside a transaction.
class part_table {
public:
    explicit part_table(sql::connection& db) : db_(db) {}

    /// The numbers of a key's pairs, the live one first.
    result<std::vector<std::int64_t>> pairs_of(row_key key) {
        std::vector<std::int64_t> numbers;
        std::optional<std::int64_t> last;
        bool is_in_order = true;
        const auto take = [&](const sql::row& at) {
            const std::int64_t id = at.integer(0);
            if (id > -row_pair::most && id < row_pair::most) numbers.push_back(std::abs(id));
            return is_in_order = std::exchange(last, id) < id;
        };
        const result<void> read = db_.query("SELECT id FROM parts INDEXED BY parts_by_key WHERE key = ?", take, key);
        if (!read || !is_in_order) return read ? damaged_index() : read.error();
        std::ranges::sort(numbers, std::greater());
        numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
        return numbers;
    }

    /// A row that SQLite finds damaged is left out, and sets `met_damage`.
    result<row_pair> pair(row_key key, std::int64_t number) {
        row_pair found;
        for (const std::int64_t id : {number, -number}) {
            const auto take = [&](const sql::row& at) {
                found.rows.push_back({id, at.integer(0), at.integer(1), at.integer(2), at.integer(3), at.integer(4),
                                      at.integer(5), at.integer(6), std::string(at.text(7))});
                return false;
            };
            const result<void> read =
                noting_damage(db_.query("SELECT serial, replaces, checksum, time, version, revision, schema, codecs "
                                        "FROM parts NOT INDEXED WHERE id = ? AND key = ?",
                                        take, id, key));
            if (!read && !failed_with(read, errc::damaged)) return read.error();
        }
        std::ranges::sort(found.rows, std::greater(), &part_row::serial);
        return found;
    }

    /// Appends a row's data to `out`, if it matches the checksum.
    result<void> read_data(row_key key, const part_row& row, std::string& out) {
        bool matches = false;
        const auto take = [&](const sql::row& at) {
            matches = row.checksum == row.checksum_with(key.data, at.text(0));
            if (matches) out += at.text(0);
            return false;
        };
        const result<void> read = noting_damage(db_.query("SELECT data FROM parts WHERE id = ?", take, row.id));
        if (failed_with(read, errc::damaged)) return damaged_part("some of its pages cannot be read");
        return !read || matches ? read : damaged_part("its checksum does not match");
    }

    /// The keys that start with `prefix`, in the order of their bytes.
    result<std::vector<std::string>> keys(std::string_view prefix) {
        std::vector<std::string> found;
        std::vector<std::size_t> with_more_pairs;
        std::size_t rows = 0;
        std::int64_t last_id = 0;
        // A file whose pages form a loop must not keep this going.
        bool is_in_order = true;
        const auto take = [&](const sql::row& at) {
            if (!at.is_text(0) || !at.text(0).starts_with(prefix)) return false;
            const std::string_view key = at.text(0);
            const bool is_next = found.empty() || found.back() < key;
            is_in_order = is_next || (found.back() == key && last_id < at.integer(1));
            last_id = at.integer(1);
            rows = is_next ? 1 : rows + 1;
            if (is_next) found.emplace_back(key);
            if (rows == 3) with_more_pairs.push_back(found.size() - 1);
            return is_in_order;
        };
        const result<void> read = db_.query(
            "SELECT key, id FROM parts INDEXED BY parts_by_key WHERE key >= ? ORDER BY key, id", take, prefix);
        if (!read || !is_in_order) return read ? damaged_index() : read.error();
        std::vector<std::string> erased;
        for (const std::size_t index : with_more_pairs) {
            const result<bool> is_there = has(game_key(found[index]));
            if (!is_there) return is_there.error();
            if (!*is_there) erased.push_back(found[index]);
        }
        std::erase_if(found, [&](const std::string& key) { return std::ranges::binary_search(erased, key); });
        return found;
    }

    result<bool> has(row_key key) {
        const auto numbers = pairs_of(key);
        if (!numbers || numbers->empty()) return {numbers.status(), false};
        const result<row_pair> live = pair(key, numbers->front());
        return {live.status(), live && !live->is_erased()};
    }

    /// Writes `state` over the older row of a linked pair. It sets the row's place, links and checksum.
    result<void> overwrite(row_key key, const row_pair& live, part_row& state, std::string_view data) {
        state.id = live.rows[1].id;
        state.serial = live.rows[0].serial + 1;
        state.replaces = live.rows[0].checksum;
        state.checksum = state.checksum_with(key.data, data);
        return write(
            "UPDATE parts SET serial = ?2, replaces = ?3, checksum = ?4, time = ?5, version = ?6, revision = ?7, "
            "schema = ?8, codecs = ?9, data = ?11 WHERE id = ?1",
            key, state, data);
    }

    /// Starts a pair, with a number above `last` and above all in use. With no `state`, it says that the part is
    /// erased.
    result<void> add_pair(row_key key, std::int64_t last, part_row* state, std::string_view data) {
        if (!highest_) {
            const auto top = db_.integer("SELECT max(id) FROM parts");
            const auto bottom = top ? db_.integer("SELECT min(id) FROM parts") : top;
            if (!bottom) return bottom.error();
            highest_ = (std::max)(*top, -(std::max)(*bottom, -row_pair::most));
        }
        highest_ = (std::max)(*highest_, last);
        if (*highest_ >= row_pair::most - 1) return damaged_index();
        const part_row blank{.id = ++*highest_};
        if (state != nullptr) {
            state->id = blank.id;
            state->serial = 1;
            state->checksum = state->checksum_with(key.data, data);
        }
        constexpr std::string_view insert = "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        const result<void> added = write(insert, key, state != nullptr ? *state : blank, data);
        return added ? write(insert, key, {.id = -blank.id}, {}) : added;
    }

    result<void> delete_pair(row_key key, std::int64_t number) {
        return noting_damage(db_.run("DELETE FROM parts NOT INDEXED WHERE id IN (?1, -?1) AND key = ?2", number, key));
    }

    /// The start of a binary document, up to its data. Its id is its hash.
    result<std::string> schema(std::int64_t id) {
        std::string bytes;
        const result<void> read = noting_damage(db_.query(
            "SELECT bytes FROM schemas WHERE id = ?", [&](const sql::row& at) { return bytes = at.text(0), false; },
            id));
        if (!read && !failed_with(read, errc::damaged)) return read.error();
        if (hash_of(bytes) != id) return damaged_part("its schema is damaged or gone");
        return bytes;
    }

    /// Stores a schema unless it is there, and whole.
    result<std::int64_t> add_schema(std::string_view bytes) {
        if (const auto known = added_.find(bytes); known != added_.end()) return known->second;
        const std::int64_t id = hash_of(bytes);
        const result<void> added = db_.run(
            "INSERT INTO schemas VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET bytes = ?2 WHERE bytes IS NOT ?2", id,
            sql::bytes{bytes});
        if (added) added_.emplace(bytes, id);
        return {added, id};
    }

    /// After this SQLite refuses every write until the transaction ends.
    bool met_damage = false;

private:
    KEEPSAKE_COLD static error damaged_index() {
        return make_diagnostic(errc::damaged, "the world's index is damaged");
    }

    result<void> noting_damage(result<void> outcome) {
        met_damage = met_damage || failed_with(outcome, errc::damaged);
        return outcome;
    }

    result<void> write(std::string_view statement, row_key key, const part_row& row, std::string_view data) {
        return noting_damage(db_.run(statement, row.id, row.serial, row.replaces, row.checksum, row.time, row.version,
                                     row.revision, row.schema, row.codecs, key, sql::bytes{data}));
    }

    sql::connection& db_;
    std::optional<std::int64_t> highest_;
    std::map<std::string, std::int64_t, std::less<>> added_;
};

}  // namespace keepsake::detail::world
