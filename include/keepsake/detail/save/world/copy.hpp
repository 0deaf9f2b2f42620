#pragma once

// Copies a world page by page, so its damage comes along.

#include <string>
#include <utility>

#include <keepsake/detail/save/world/part_coding.hpp>
#include <keepsake/detail/save/world/world_file.hpp>

namespace keepsake::detail::world {

/// `errc::damaged`, with the first cause, unless the present state of each part matches its checksum.
inline result<void> check_parts(const world_file& file, part_table table) {
    const auto keys = table.keys({});
    if (!keys) return keys.error();
    for (const std::string& key : *keys) {
        const result<part_states> live = table.states(game_key(key), false);
        result<void> read = live.status();
        if (live) read = live->has_present() ? fetch(table, key, live->rows[0]).status() : damaged_part();
        if (!read && !failed_with(read, errc::not_found)) return about(file.place_of(key), std::move(read));
    }
    return keys.warnings().empty() ? result<void>() : keys.warnings().front();
}

inline result<void> copy_pages(const sql::connection& from, const sql::connection& to) {
    sqlite3_backup* const backup = sqlite3_backup_init(to.handle(), "main", from.handle(), "main");
    if (backup == nullptr) return to.outcome(sqlite3_errcode(to.handle()));
    const int code = sqlite3_backup_step(backup, -1);
    const int end = sqlite3_backup_finish(backup);
    return to.outcome(code == SQLITE_DONE ? end : code);
}

/// Damage is a warning if `target` is a new file. Otherwise it is an error, as the earlier copy may be the only one
/// that has those parts.
inline result<void> copy(const world_file& file, const world_file& target, bool overwrite) {
    // On a connection of its own, so that reads go on meanwhile.
    sql::connection source;
    bool is_brief = false;
    result<void> done = file.open_to_read(source, is_brief);
    if (done) done = source.run("BEGIN");
    if (!done) return about(file.name(), std::move(done));
    result<void> checked;
    done = target.replace(overwrite, [&](sql::connection& db) -> result<void> {
        checked = check_parts(file, part_table(source));
        checked = about(file.name(), checked ? check_pages(source) : checked);
        if (!checked && !failed_with(checked, errc::damaged)) return checked;
        if (checked || target.is_missing()) return copy_pages(source, db);
        return with_remark(checked.error(),
                           concat({target.name(), " was not replaced; copy to a new file, or use rescue_to"}));
    });
    admit(done, checked, true);
    return about(target.name(), std::move(done));
}

}  // namespace keepsake::detail::world
