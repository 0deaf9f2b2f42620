#pragma once

// Copies each state of a damaged world that matches its checksum into a new one, as it is stored. The tables `parts`
// and `states` both have the keys, so each may know what the other has lost.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/world/part_coding.hpp>
#include <keepsake/detail/save/world/world_file.hpp>

namespace keepsake::detail::world {

class rescuer {
public:
    rescuer(const world_file& file, sql::connection& from, sql::connection& to)
        : file_(file), db_(from), from_(from), to_(to) {}

    /// Each loss is a warning.
    result<void> run() {
        find_rows();
        find_keys();
        for (const auto& [key, ids] : ids_) {
            if (outcome_) copy({key.second, key.first}, ids);
        }
        if (outcome_ && lacks_rows_ && lacks_entries_)
            outcome_.warn({.code = errc::damaged, .detail = "other parts may be lost along with their keys"});
        if (outcome_ && parts_ == 0 && !outcome_.warnings().empty())
            return make_diagnostic(errc::damaged, "nothing is rescued: no part is whole");
        return std::move(outcome_);
    }

private:
    /// Whether `step` succeeded. Anything but damage ends the rescue.
    bool went_well(const result<void>& step) {
        if (outcome_ && !step && !failed_with(step, errc::damaged) && !failed_with(step, errc::not_found))
            outcome_ = step;
        return static_cast<bool>(step);
    }

    /// Walks `states` by id, and seeks past what cannot be read.
    void find_rows() {
        constexpr std::int64_t most = std::int64_t{1} << 62U;
        std::int64_t last_read = 0;
        for (std::int64_t from = 1; from < most && outcome_;) {
            // Pages that form a loop must not keep this going.
            bool is_in_order = true;
            const auto take = [&](const sql::row& at) {
                is_in_order = at.integer(1) >= from && at.integer(1) < most;
                if (!is_in_order) return false;
                last_read = at.integer(1);
                from = last_read + 1;
                ids_[owned(key_in(at, 0))].push_back(last_read);
                return true;
            };
            const std::int64_t start = from;
            if (went_well(db_.query("SELECT key, id FROM states WHERE id >= ? ORDER BY id", take, start)) &&
                is_in_order)
                return;
            // Nothing says where the ids end, so the steps grow with the gap. `parts` may have what they pass over.
            from += 1 + (from - last_read) / 1024;
            lacks_rows_ = true;
        }
    }

    /// Adds the keys that only `parts` still has. Each known key leads to its neighbours, on both sides of a gap.
    void find_keys() {
        const auto add = [&](std::string_view statement, const owned_key& beside, int side) {
            const auto take = [&](const sql::row& at) {
                const owned_key key = owned(key_in(at, 0));
                const bool is_in_order = side == 0 || (side > 0 ? beside < key : key < beside);
                if (is_in_order) ids_.try_emplace(key);
                lacks_entries_ = lacks_entries_ || !is_in_order;
                return false;
            };
            if (!went_well(db_.query(statement, take, row_key{beside.second, beside.first}))) lacks_entries_ = true;
        };
        add("SELECT key FROM parts WHERE key >= ? ORDER BY key", {}, 0);
        for (const auto& [key, ids] : ids_) add("SELECT key FROM parts WHERE key > ? ORDER BY key", key, 1);
        for (auto at = ids_.end(); lacks_entries_ && at != ids_.begin();)
            add("SELECT key FROM parts WHERE key < ? ORDER BY key DESC", (--at)->first, -1);
    }

    void copy(row_key key, const std::vector<std::int64_t>& ids) {
        result<part_states> found = from_.states(key);
        // These are the rows of an erased part, which were too damaged to be deleted.
        if (failed_with(found, errc::not_found) && !lacks_entries_) return;
        const bool is_listed = went_well(found.status()) && found->entry.is_sound;
        part_states old = is_listed ? std::move(*found) : unlisted(key, ids);

        std::optional<part_row> latest;
        std::size_t copied = 0;
        for (std::size_t i = old.rows.size(); i-- != 0 && outcome_;) {
            std::string data;
            if (!went_well(from_.read_data(key, old.rows[i], data))) continue;
            const result<part_states> before = to_.states(key, false);
            if (!went_well(before.status()) && !outcome_) return;
            const bool follows_kept = !latest || i + 1 >= old.live || latest->id != old.rows[i + 1].id;
            part_row state = old.rows[i];
            went_well(to_.put(key, before.value_or({}), follows_kept, state, data));
            if (!key.is_blob) copy_schema(state.schema);
            latest = old.rows[i];
            ++copied;
        }
        parts_ += latest && !key.is_blob ? 1U : 0U;
        if (!outcome_) return;

        const bool lacks_earlier = copied < (is_listed ? old.entry.all_ids().size() : ids.size());
        const bool is_certain = is_listed ? old.has_present() : !lacks_rows_ && !lacks_earlier;
        std::string loss = lacks_earlier ? "only an earlier state is lost" : "";
        if (!latest) {
            loss = "it is lost";
        } else if (const std::string time =
                       format_iso8601({std::clamp(latest->time, first_iso_second, last_iso_second), 0});
                   !is_certain) {
            loss = concat({"it has its state of ", time, ", and a later one may be lost"});
        } else if (latest->id != old.rows[0].id) {
            loss = concat({"its last state is lost, so it is back at its state of ", time});
        }
        if (latest && !key.is_blob && !has_schema_[latest->schema]) {
            loss += concat(
                {loss.empty() ? "" : "; ", "its schema is lost, so only a build with the same type can load it"});
        }
        const std::string place = key.is_blob ? concat({file_.name(), ", its ", key.data}) : file_.place_of(key.data);
        if (!loss.empty()) outcome_.warn({.code = errc::damaged, .detail = std::move(loss), .file = place});
    }

    /// The states of a key whose entry is lost.
    part_states unlisted(row_key key, const std::vector<std::int64_t>& ids) {
        part_states found;
        for (const std::int64_t id : ids) went_well(from_.add_row(key, id, found.rows));
        sort_states(found.rows);
        found.live = found.rows.size() > 1 && found.rows[0].replaces == found.rows[1].checksum ? 2 : 1;
        return found;
    }

    void copy_schema(std::int64_t id) {
        if (has_schema_.contains(id)) return;
        const result<std::string> schema = from_.schema(id);
        has_schema_[id] = went_well(schema.status()) && went_well(to_.add_schema(*schema).status());
    }

    const world_file& file_;
    sql::connection& db_;
    part_table from_;
    part_table to_;
    std::map<owned_key, std::vector<std::int64_t>> ids_;
    std::map<std::int64_t, bool> has_schema_;
    bool lacks_rows_ = false;
    bool lacks_entries_ = false;
    std::size_t parts_ = 0;
    result<void> outcome_;
};

/// Writes what is left of the world at `path` as `target`.
inline result<void> rescue(const std::filesystem::path& path, const world_options& options, const world_file& target,
                           bool overwrite) {
    const world_file file(path, options, purpose::rescue);
    sql::connection source;
    bool is_brief = false;
    result<void> done = file.open_to_read(source, is_brief);
    if (failed_with(done, errc::damaged) || failed_with(done, errc::foreign_file)) {
        done = make_diagnostic(errc::damaged, concat({"nothing is rescued: ", done.error().detail,
                                                      ", and SQLite cannot open it without its first page"}));
    }
    if (done) done = source.run("BEGIN");
    if (!done) return about(file.name(), std::move(done));
    result<void> losses;
    done = target.make_from(
        overwrite, [&](sql::connection& db) { return losses = about(file.name(), rescuer(file, source, db).run()); });
    return done ? losses : about(target.name(), std::move(done));
}

}  // namespace keepsake::detail::world
