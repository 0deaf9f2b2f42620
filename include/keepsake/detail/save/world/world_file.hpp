#pragma once

// A world as a file: making it, opening it with distrust, and replacing it. docs/spec/world.md has the format.
// Only SQLite opens the file, as closing any other descriptor of it would drop the process's POSIX locks.

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <keepsake/detail/load/callback.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/format/codec_chain.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/world/draft.hpp>
#include <keepsake/detail/save/world/part_place.hpp>
#include <keepsake/save/world_options.hpp>

namespace keepsake::detail::world {

/// The letters `KSWD`.
inline constexpr std::int64_t application_id = 0x4B535744;
inline constexpr std::int64_t format = 1;

/// In the order of their names, and as SQLite stores them.
inline constexpr std::array<const char*, 3> definitions{
    "CREATE TABLE parts(key TEXT PRIMARY KEY, one INTEGER, other INTEGER, kept TEXT, checksum INTEGER) WITHOUT ROWID",
    "CREATE TABLE schemas(id INTEGER PRIMARY KEY, bytes BLOB)",
    "CREATE TABLE states(id INTEGER PRIMARY KEY, replaces INTEGER, checksum INTEGER, time INTEGER, "
    "version INTEGER, revision INTEGER, schema INTEGER, codecs TEXT, key TEXT, data BLOB)"};

inline result<void> check_format(sql::connection& db) {
    const auto id = db.integer("PRAGMA application_id");
    const auto number = id ? db.integer("PRAGMA user_version") : id;
    if (!number) return number.error();
    if (*id != application_id || *number < 1) return make_diagnostic(errc::foreign_file, "the file is not a world");
    if (*number == format) return {};
    return make_diagnostic(errc::too_new,
                           concat({"the world is of format ", std::to_string(*number), ", from a later keepsake"}));
}

/// Any other definition could make a statement of ours run the file's own code. Other tables are never touched.
inline result<void> check_tables(sql::connection& db) {
    std::size_t count = 0;
    bool is_ours = true;
    const auto take = [&](const sql::row& at) {
        is_ours = count < definitions.size() && at.text(0) == definitions[count];
        ++count;
        return is_ours;
    };
    result<void> read = db.query(
        "SELECT sql FROM sqlite_master WHERE lower(tbl_name) IN ('parts', 'schemas', 'states') ORDER BY name", take);
    if (!read || (is_ours && count == definitions.size())) return read;
    return make_diagnostic(errc::damaged, "the world's tables have been changed");
}

/// SQLite takes a file for read-only if byte 18, its "write version", is over 2. Its own check passes such a file.
inline result<void> check_header(const sql::connection& db) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(db.handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    unsigned char write_version = 0;
    result<void> read = db.outcome(file->pMethods->xRead(file, &write_version, 1, 18));
    if (!read || write_version <= 2) return read;
    return make_diagnostic(errc::damaged, "the header of the world's file is damaged");
}

/// SQLite's own check, which reads the whole file. Only this finds a part that a damaged page hides.
inline result<void> check_pages(sql::connection& db) {
    std::string verdict;
    const auto take = [&](const sql::row& at) { return verdict = at.text(0), false; };
    result<void> read = db.query("PRAGMA integrity_check(1)", take);
    if (!read || verdict == "ok") return read ? check_header(db) : read;
    return make_diagnostic(errc::damaged, "SQLite finds the file damaged: " + verdict.substr(verdict.rfind('\n') + 1));
}

/// Whether the file has been deleted, renamed or replaced since it was opened. Windows does not allow that.
inline bool has_moved(const sql::connection& db) {
    int moved = 0;
    return sqlite3_file_control(db.handle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK && moved != 0;
}

enum class purpose : std::uint8_t {
    play,
    /// A log that a crash has left is read, but is not folded into the file.
    inspect,
    /// As `inspect`, and a file that is cut short opens too.
    rescue,
};

class world_file {
public:
    using filler = callback<result<void>(sql::connection&)>;

    /// A relative path is resolved now, and so are links, as SQLite keeps its log beside the real file.
    world_file(const std::filesystem::path& path, const world_options& options, purpose why = purpose::play)
        : options_(options), purpose_(why) {
        std::error_code failure;
        const std::filesystem::path full = std::filesystem::absolute(path, failure);
        path_ = std::filesystem::weakly_canonical(full, failure);
        if (failure) path_ = full;
        name_ = path_to_utf8(path_);
    }

    [[nodiscard]] const std::string& name() const noexcept { return name_; }

    [[nodiscard]] std::string place_of(std::string_view key) const { return place_of_part(name_, key); }

    /// `errc::not_found` if there is no file. A world that cannot have a log, as on a read-only or a full disk, is
    /// opened without locks. That sets `is_brief`, and the connection must then not be kept.
    result<void> open_to_read(sql::connection& db, bool& is_brief) const {
        result<void> opened = open(db, name_, SQLITE_OPEN_READWRITE);
        is_brief = (failed_with(opened, errc::read_only) || lacks_room_for_log(db, opened)) && !has_log();
        if (is_brief) opened = open(db, uri() + "?immutable=1", SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
        if (failed_with(opened, errc::read_only)) opened = open(db, name_, SQLITE_OPEN_READONLY);
        if (!opened) db.close();
        return opened;
    }

    result<void> open_to_write(sql::connection& db) const {
        result<void> opened = open(db, name_, SQLITE_OPEN_READWRITE);
        if (opened) opened = check_header(db);
        if (opened) opened = db.script(write_settings);
        // A tool may have left it in another mode, in which reads would wait for commits.
        if (opened) opened = db.script("PRAGMA journal_mode = WAL");
        if (!opened) db.close();
        return opened;
    }

    /// A world appears whole or not at all, so an empty file is never taken for a new one.
    [[nodiscard]] result<void> create_if_missing() const {
        if (!is_missing()) return {};
        disk_storage folder(path_.parent_path());
        return folder.exclusively([&] {
            if (!is_missing()) return result<void>();
            draft made(path_, options_.vfs, folder, temporary_suffix);
            result<void> done = made.begin();
            if (done) done = define(made.db, [](sql::connection&) { return result<void>(); });
            return done ? made.publish() : done;
        });
    }

    /// Makes this file a new world, with the rows that `fill` writes.
    [[nodiscard]] result<void> make_from(bool overwrite, filler fill) const {
        return replace(overwrite, [&](sql::connection& db) { return define(db, fill); });
    }

    /// Makes this file the database that `fill` writes. The folder is not locked meanwhile, as a long copy would keep
    /// slots from being saved.
    [[nodiscard]] result<void> replace(bool overwrite, filler fill) const {
        const auto check_free = [&]() -> result<void> {
            const result<void> found = check_is_file();
            if (failed_with(found, errc::not_found)) return {};
            if (failed_with(found, errc::invalid_name)) return found.error();
            if (!overwrite) return make_diagnostic(errc::already_exists, "there is a file there already");
            return is_in_use() ? make_diagnostic(errc::io, "the world that is there is in use") : result<void>();
        };
        disk_storage folder(path_.parent_path());
        draft made(path_, options_.vfs, folder, ".ks-copy");
        const auto if_free = [&](result<void> (draft::*step)()) {
            return folder.exclusively([&] {
                const result<void> is_free = check_free();
                return is_free ? (made.*step)() : is_free;
            });
        };
        result<void> done = if_free(&draft::begin);
        if (done) done = fill(made.db);
        return done ? if_free(&draft::publish) : done;
    }

    [[nodiscard]] bool is_missing() const { return failed_with(check_is_file(), errc::not_found); }

private:
    static result<void> define(sql::connection& db, filler fill) {
        result<void> made = db.script(concat({"BEGIN; PRAGMA application_id = ", std::to_string(application_id),
                                              "; PRAGMA user_version = ", std::to_string(format)})
                                          .c_str());
        for (const char* const definition : definitions) made = made ? db.script(definition) : made;
        if (made) made = fill(db);
        return made ? db.script("COMMIT; PRAGMA journal_mode = WAL") : made;
    }

    result<void> open(sql::connection& db, const std::string& name, int flags) const {
        db.close();
        if (result<void> is_file = check_is_file(); !is_file) return is_file;
        const bool had_log = has_log();
        if (result<void> opened = db.open(name, flags, options_.vfs); !opened) return opened;
        // Reading it would leave files beside it that a read-only connection cannot remove.
        if (flags == SQLITE_OPEN_READWRITE && sqlite3_db_readonly(db.handle(), "main") == 1)
            return db.outcome(SQLITE_READONLY);
        // Closing folds the log into the file, which must not happen to one that is refused.
        db.set(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log);
        result<void> checked = distrust(db);
        if (checked) checked = check_format(db);
        if (checked) checked = check_tables(db);
        if (checked && purpose_ != purpose::rescue) checked = check_size(db);
        if (checked && purpose_ == purpose::play) db.set(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
        return checked;
    }

    /// What SQLite advises for a file of unknown origin, but for a check of the whole, which grows with the world.
    [[nodiscard]] result<void> distrust(const sql::connection& db) const {
        // SQLite reads a file that lacks pages only if its schema may be written, which the defensive mode forbids.
        db.set(SQLITE_DBCONFIG_DEFENSIVE, purpose_ != purpose::rescue);
        db.set(SQLITE_DBCONFIG_WRITABLE_SCHEMA, purpose_ == purpose::rescue);
        for (const int off : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                              SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_FKEY}) {
            db.set(off, false);
        }
        const std::size_t part = max_encoded_size((std::min<std::size_t>)(options_.limits.max_size, INT_MAX));
        const std::size_t longest_row = (std::min<std::size_t>)(part + 2 * save_header::max_size, INT_MAX);
        sqlite3_limit(db.handle(), SQLITE_LIMIT_LENGTH, static_cast<int>(longest_row));
        sqlite3_limit(db.handle(), SQLITE_LIMIT_SQL_LENGTH, 100000);
        sqlite3_limit(db.handle(), SQLITE_LIMIT_ATTACHED, 0);
        const auto patience = std::clamp<std::int64_t>(options_.retry_time.count(), 0, INT_MAX);
        sqlite3_busy_timeout(db.handle(), static_cast<int>(patience));
        return db.script("PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA cache_size = -2000");
    }

    [[nodiscard]] result<void> check_is_file() const {
        // SQLite adds a suffix to the name of a draft.
        const sqlite3_vfs* const vfs = sqlite3_vfs_find(options_.vfs.empty() ? nullptr : options_.vfs.c_str());
        if (vfs != nullptr && std::ssize(name_) + 20 > vfs->mxPathname)
            return make_diagnostic(errc::invalid_name, "the path is too long for SQLite");
        std::error_code failure;
        const std::filesystem::file_status found = std::filesystem::status(path_, failure);
        if (found.type() == std::filesystem::file_type::not_found)
            return make_diagnostic(errc::not_found, "there is no such world");
        if (failure) return error{.code = errc::io, .detail = failure.message(), .os_code = failure.value()};
        if (!std::filesystem::is_regular_file(found))
            return make_diagnostic(errc::foreign_file, "this is not a file, as a world is");
        if (std::filesystem::file_size(path_, failure) == 0) return make_diagnostic(errc::damaged, "the file is empty");
        return {};
    }

    /// SQLite notices whole pages that are missing, but not the end of the last.
    [[nodiscard]] result<void> check_size(sql::connection& db) const {
        const auto page_size = db.integer("PRAGMA page_size");
        const auto pages = page_size ? db.integer("PRAGMA page_count") : page_size;
        if (!pages) return pages.error();
        std::error_code failure;
        if (has_log() || std::filesystem::file_size(path_, failure) >= static_cast<std::uint64_t>(*pages * *page_size))
            return {};
        return make_diagnostic(errc::damaged, "the world's file is cut short");
    }

    static bool lacks_room_for_log(const sql::connection& db, const result<void>& opened) {
        if (!failed_with(opened, errc::io) || !db.is_open()) return false;
        const int code = sqlite3_extended_errcode(db.handle());
        return code == SQLITE_CANTOPEN || code == SQLITE_IOERR_SHMOPEN || code == SQLITE_IOERR_SHMSIZE;
    }

    [[nodiscard]] std::filesystem::path beside(std::string_view suffix) const {
        return std::filesystem::path(path_) += suffix;
    }

    [[nodiscard]] bool has_log() const {
        std::error_code failure;
        return std::filesystem::file_size(beside("-wal"), failure) != 0 && !failure;
    }

    /// The last connection to close removes the log, also one that a crash left.
    [[nodiscard]] bool is_in_use() const {
        sql::connection db;
        const result<void> opened = open(db, name_, SQLITE_OPEN_READWRITE);
        db.close();
        std::error_code failure;
        return is_transient(opened) || (opened && std::filesystem::exists(beside("-wal"), failure));
    }

    [[nodiscard]] std::string uri() const {
        std::string text = name_.starts_with('/') ? "file://" : "file:///";
        for (const char c : name_) {
            const std::string code = "%" + sixteen_hex_digits(static_cast<unsigned char>(c)).substr(14);
            text += c == '%' || c == '?' || c == '#' ? code : std::string(1, c);
        }
        return text;
    }

    const world_options& options_;
    purpose purpose_;
    std::filesystem::path path_;
    std::string name_;
};

}  // namespace keepsake::detail::world
