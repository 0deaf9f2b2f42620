#pragma once

// Reads and writes the rows of a world's parts. A part has two rows in `states`, and a commit overwrites the older, so
// the backup costs no copy. Rows that must not be overwritten, or cannot be, stay where they are as kept states.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/world/part_row.hpp>

namespace keepsake::detail::world {

/// For use inside a transaction.
class part_table {
public:
    explicit part_table(sql::connection& db) : db_(db) {}

    /// `errc::not_found` if there is no such part. One that a damaged entry may hide gets that entry.
    result<part_entry> entry(row_key key) {
        // A search that a damaged key has misled ends right beside that key, so a miss looks at both neighbours.
        for (const std::string_view statement :
             {"SELECT key, one, other, kept, checksum FROM parts WHERE key >= ? ORDER BY key",
              "SELECT key, one, other, kept, checksum FROM parts WHERE key < ? ORDER BY key DESC"}) {
            std::optional<part_entry> found;
            owned_key its_key;
            const auto take = [&](const sql::row& at) {
                its_key = owned(key_in(at, 0));
                found = entry_in(at);
                return false;
            };
            if (const result<void> read = db_.query(statement, take, key); !read) return read.error();
            if (found && its_key == owned(key)) return std::move(*found);
            const result<bool> misled = found && !found->is_sound ? may_hide(key, its_key, *found) : false;
            if (!misled) return misled.error();
            if (*misled) return std::move(*found);
        }
        return no_such_part();
    }

    /// The rows of an entry that can be read. One that SQLite finds damaged sets `met_damage`.
    result<part_states> states(row_key key, result<part_entry> found, bool with_kept) {
        if (!found) return found.error();
        part_states all{std::move(*found)};
        result<void> read = add_row(key, all.entry.one, all.rows);
        if (read && all.entry.other != 0) read = add_row(key, all.entry.other, all.rows);
        sort_states(all.rows);
        all.live = all.rows.size();
        for (const std::int64_t id : with_kept ? all.entry.kept_ids() : std::vector<std::int64_t>())
            read = read ? add_row(key, id, all.rows) : read;
        sort_states(std::span(all.rows).subspan(all.live));
        return {std::move(read), std::move(all)};
    }
    result<part_states> states(row_key key, bool with_kept = true) { return states(key, entry(key), with_kept); }

    /// Adds the row with this id to `rows`, if it can be read and is of this key.
    result<void> add_row(row_key key, std::int64_t id, std::vector<part_row>& rows) {
        const auto take = [&](const sql::row& at) {
            rows.push_back({id, at.integer(0), at.integer(1), at.integer(2), at.integer(3), at.integer(4),
                            at.integer(5), std::string(at.text(6))});
            return false;
        };
        const result<void> read =
            noting_damage(db_.query("SELECT replaces, checksum, time, version, revision, schema, codecs "
                                    "FROM states WHERE id = ? AND key = ?",
                                    take, id, key));
        return failed_with(read, errc::damaged) ? result<void>() : read;
    }

    /// Appends a row's data to `out`, if it matches the checksum.
    result<void> read_data(row_key key, const part_row& row, std::string& out) {
        bool matches = false;
        const auto take = [&](const sql::row& at) {
            matches = row.checksum == row.checksum_with(key.data, at.text(0));
            if (matches) out += at.text(0);
            return false;
        };
        const result<void> read = noting_damage(db_.query("SELECT data FROM states WHERE id = ?", take, row.id));
        if (failed_with(read, errc::damaged)) return damaged_part("some of its pages cannot be read");
        return !read || matches ? read : damaged_part("its checksum does not match");
    }

    /// The game's keys that start with `prefix`, in the order of their bytes. A damaged one is a warning.
    result<std::vector<std::string>> keys(std::string_view prefix) {
        std::vector<std::string> found;
        std::vector<std::string> doubtful;
        // A file whose pages form a loop must not keep this going.
        bool is_in_order = true;
        const auto take = [&](const sql::row& at) {
            const row_key key = key_in(at, 0);
            if (!entry_in(at).is_sound) {
                doubtful.emplace_back(key.data);
                return is_in_order = doubtful.size() <= 1000;
            }
            if (key.is_blob || (key.data > prefix && !key.data.starts_with(prefix))) return false;
            is_in_order = found.empty() || found.back() < key.data;
            if (key.data >= prefix) found.emplace_back(key.data);
            return is_in_order;
        };
        result<void> read =
            db_.query("SELECT key, one, other, kept, checksum FROM parts WHERE key >= ? ORDER BY key", take, prefix);
        if (read && !is_in_order) read = make_diagnostic(errc::damaged, "the world's list of parts is damaged");
        for (std::string& key : doubtful) {
            read.warn(make_diagnostic(errc::damaged, concat({"the key ", in_quotes(key), " may be damaged"})));
            const auto place = std::ranges::lower_bound(found, key);
            if (key.starts_with(prefix) && (place == found.end() || *place != key)) found.insert(place, std::move(key));
        }
        return {std::move(read), std::move(found)};
    }

    /// Makes `state` the present one, and sets its id, its links and its checksum. The one before becomes the backup.
    /// With `keeps`, or if it is not certain which that is, all that the part has is kept instead.
    result<void> put(row_key key, const part_states& before, bool keeps, part_row& state, std::string_view data) {
        keeps = keeps || !before.has_present();
        state.replaces = keeps ? 0 : before.rows[0].checksum;
        state.checksum = state.checksum_with(key.data, data);
        state.id = !keeps && before.live == 2 ? before.rows[1].id : 0;
        const std::string_view statement =
            state.id != 0 ? "UPDATE states SET replaces = ?2, checksum = ?3, time = ?4, version = ?5, revision = ?6, "
                            "schema = ?7, codecs = ?8, data = ?10 WHERE id = ?1"
                          : "INSERT INTO states VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        result<void> written =
            noting_damage(db_.run(statement, state.id, state.replaces, state.checksum, state.time, state.version,
                                  state.revision, state.schema, state.codecs, key, sql::bytes{data}));
        if (!written || state.id != 0) return written;

        state.id = sqlite3_last_insert_rowid(db_.handle());
        part_entry next{keeps ? state.id : before.entry.one, keeps ? 0 : state.id, before.entry.kept};
        for (const std::int64_t id : {before.entry.one, before.entry.other})
            next.kept += keeps && id != 0 ? spaced({id}) : "";
        return db_.run("REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", key, next.one, next.other, next.kept,
                       next.checksum_with(key));
    }

    /// Without `with_rows` the states stay in the file, where nothing leads to them.
    result<void> erase(row_key key, const part_entry& found, bool with_rows) {
        result<void> done = db_.run("DELETE FROM parts WHERE key = ?", key);
        for (const std::int64_t id : with_rows ? found.all_ids() : std::vector<std::int64_t>())
            done = done ? noting_damage(db_.run("DELETE FROM states WHERE id = ? AND key = ?", id, key)) : done;
        return done;
    }

    /// The start of a binary document, up to its data. Its id is its hash.
    result<std::string> schema(std::int64_t id) {
        std::string bytes;
        const auto take = [&](const sql::row& at) { return bytes = at.text(0), false; };
        const result<void> read = noting_damage(db_.query("SELECT bytes FROM schemas WHERE id = ?", take, id));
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
    static part_entry entry_in(const sql::row& at) {
        part_entry found{at.integer(1), at.integer(2), std::string(at.text(3))};
        found.is_sound = found.checksum_with(key_in(at, 0)) == at.integer(4);
        return found;
    }

    /// Whether a damaged entry, which now has the key `its_key`, may be that of `key` or stand in the way to it.
    result<bool> may_hide(row_key key, const owned_key& its_key, const part_entry& damaged) {
        std::optional<owned_key> was;
        const auto take = [&](const sql::row& at) { return was = owned(key_in(at, 0)), false; };
        const result<void> read =
            noting_damage(db_.query("SELECT key FROM states WHERE id IN (?, ?)", take, damaged.one, damaged.other));
        if (!read && !failed_with(read, errc::damaged)) return read.error();
        return !was || *was == owned(key) || (*was < owned(key)) != (its_key < owned(key));
    }

    result<void> noting_damage(result<void> outcome) {
        met_damage = met_damage || failed_with(outcome, errc::damaged);
        return outcome;
    }

    sql::connection& db_;
    std::map<std::string, std::int64_t, std::less<>> added_;
};

}  // namespace keepsake::detail::world
