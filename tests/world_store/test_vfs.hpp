// A VFS that passes each call on to SQLite's own, unless the test makes it fail.
#pragma once

#include <sqlite3.h>

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace parts {

class test_vfs {
public:
    static constexpr const char* name = "keepsake_test";

    /// Gives the error for a step, or 0. A write that fails stores half of its bytes. Set it while no thread is at
    /// work.
    std::function<int(std::string_view step)> decide = [](std::string_view) { return 0; };

    test_vfs() : vfs_(*real_) {
        vfs_.zName = name;
        vfs_.szOsFile += static_cast<int>(sizeof(file));
        vfs_.xOpen = open;
        vfs_.xDelete = [](sqlite3_vfs*, const char* path, int sync) {
            if (self->decide("delete") != 0) return SQLITE_IOERR_DELETE;
            const std::lock_guard lock(self->turn_);
            self->synced_.erase(path);
            return self->real_->xDelete(self->real_, path, sync);
        };
        self = this;
        sqlite3_vfs_register(&vfs_, 0);
    }
    test_vfs(const test_vfs&) = delete;
    test_vfs& operator=(const test_vfs&) = delete;
    ~test_vfs() { sqlite3_vfs_unregister(&vfs_); }

    /// Each file as it was at its last sync, which is what a power cut may leave.
    std::map<std::string, std::string> synced() {
        const std::lock_guard lock(turn_);
        return synced_;
    }

private:
    struct file {
        sqlite3_file base;
        const char* path;
    };

    static sqlite3_file* inner(sqlite3_file* outer) { return &(reinterpret_cast<file*>(outer) + 1)->base; }

    template <auto Method, class... Arguments> static auto pass(sqlite3_file* outer, Arguments... arguments) {
        return (inner(outer)->pMethods->*Method)(inner(outer), arguments...);
    }

    template <auto Method, class... Arguments>
    static int pass_unless(std::string_view step, int code, sqlite3_file* outer, Arguments... arguments) {
        return self->decide(step) != 0 ? code : pass<Method>(outer, arguments...);
    }

    static int write(sqlite3_file* outer, const void* bytes, int size, sqlite3_int64 offset) {
        const int fault = self->decide("write");
        const int code = pass<&sqlite3_io_methods::xWrite>(outer, bytes, fault != 0 ? size / 2 : size, offset);
        return fault != 0 ? fault : code;
    }

    /// Nothing is really synced, which keeps the tests quick.
    static int sync(sqlite3_file* outer, int /*flags*/) {
        if (self->decide("sync") != 0) return SQLITE_IOERR_FSYNC;
        sqlite3_int64 size = 0;
        pass<&sqlite3_io_methods::xFileSize>(outer, &size);
        std::string bytes(static_cast<std::size_t>(size), '\0');
        pass<&sqlite3_io_methods::xRead>(outer, bytes.data(), static_cast<int>(size), 0);
        const std::lock_guard lock(self->turn_);
        if (const char* const path = reinterpret_cast<file*>(outer)->path) self->synced_[path] = std::move(bytes);
        return SQLITE_OK;
    }

    static int open(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* outer, int flags, int* given_flags) {
        using io = sqlite3_io_methods;
        static const io methods{
            .iVersion = 2,
            .xClose = pass<&io::xClose>,
            .xRead =
                [](sqlite3_file* f, void* bytes, int size, sqlite3_int64 offset) {
                    return pass_unless<&io::xRead>("read", SQLITE_IOERR_READ, f, bytes, size, offset);
                },
            .xWrite = write,
            .xTruncate =
                [](sqlite3_file* f, sqlite3_int64 size) {
                    return pass_unless<&io::xTruncate>("truncate", SQLITE_IOERR_TRUNCATE, f, size);
                },
            .xSync = sync,
            .xFileSize =
                [](sqlite3_file* f, sqlite3_int64* size) {
                    return pass_unless<&io::xFileSize>("size", SQLITE_IOERR_FSTAT, f, size);
                },
            .xLock = [](sqlite3_file* f,
                        int level) { return pass_unless<&io::xLock>("lock", SQLITE_IOERR_LOCK, f, level); },
            .xUnlock = pass<&io::xUnlock, int>,
            .xCheckReservedLock = pass<&io::xCheckReservedLock, int*>,
            .xFileControl = pass<&io::xFileControl, int, void*>,
            .xSectorSize = pass<&io::xSectorSize>,
            .xDeviceCharacteristics = pass<&io::xDeviceCharacteristics>,
            .xShmMap =
                [](sqlite3_file* f, int page, int size, int grow, void volatile** memory) {
                    *memory = nullptr;
                    return pass_unless<&io::xShmMap>("map", SQLITE_IOERR_SHMSIZE, f, page, size, grow, memory);
                },
            .xShmLock = pass<&io::xShmLock, int, int, int>,
            .xShmBarrier = pass<&io::xShmBarrier>,
            .xShmUnmap = pass<&io::xShmUnmap, int>};
        *reinterpret_cast<file*>(outer) = {{nullptr}, path};
        if (self->decide("open") != 0) return SQLITE_CANTOPEN;
        const int code = self->real_->xOpen(self->real_, path, inner(outer), flags, given_flags);
        if (code == SQLITE_OK) outer->pMethods = &methods;
        return code;
    }

    static inline test_vfs* self = nullptr;
    sqlite3_vfs* real_ = sqlite3_vfs_find(nullptr);
    sqlite3_vfs vfs_;
    std::mutex turn_;
    std::map<std::string, std::string> synced_;
};

}  // namespace parts
