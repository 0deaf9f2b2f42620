#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/world/sqlite.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake::detail::world {

/// macOS needs the stronger sync to reach the disk. A large commit's log shrinks back afterwards.
inline constexpr const char* write_settings =
    "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = "
    "33554432";

/// A database under another name, which is to take a file's place. Both steps need the folder's lock.
class draft {
public:
    draft(const std::filesystem::path& file, const std::string& vfs, disk_storage& folder, std::string_view suffix)
        : vfs_(vfs), folder_(folder), own_(path_to_utf8(file.filename())), name_(concat({own_, suffix})) {}
    draft(const draft&) = delete;
    draft& operator=(const draft&) = delete;
    ~draft() {
        db.close();
        if (is_ours_) ignoring_exceptions([&] { return folder_.remove(name_); });
    }

    /// A draft stays locked while it is written, which tells it from one that a crash has left.
    result<void> begin() {
        result<void> done = lock(SQLITE_OPEN_READWRITE);
        if (!done && db.is_open() && sqlite3_errcode(db.handle()) == SQLITE_BUSY)
            return make_diagnostic(errc::io, "another copy to this file is under way");
        db.close();
        is_ours_ = true;
        done = folder_.remove(name_);
        if (done) done = lock(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
        return done ? db.script(write_settings) : done;
    }

    result<void> publish() {
        db.close();
        result<void> done;
        // SQLite would apply the log of an earlier file of this name to the new one.
        for (const char* const stale : {"-wal", "-shm", "-journal"}) done = done ? folder_.remove(own_ + stale) : done;
        if (done) done = folder_.rename(name_, own_);
        is_ours_ = !done;
        return done ? folder_.sync() : done;
    }

    sql::connection db;

private:
    result<void> lock(int flags) {
        result<void> done = db.open(path_to_utf8(folder_.folder() / path_from_utf8(name_)), flags, vfs_);
        return done
                   ? db.script("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE; COMMIT")
                   : done;
    }

    const std::string& vfs_;
    disk_storage& folder_;
    std::string own_;
    std::string name_;
    bool is_ours_ = false;
};

}  // namespace keepsake::detail::world
