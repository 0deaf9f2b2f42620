#pragma once

// The system calls behind disk_storage. storage/windows.hpp has the same names.
#if !defined(_WIN32)

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <keepsake/save/time.hpp>

namespace keepsake::detail::os {

using path = std::filesystem::path;

inline std::error_code outcome(bool succeeded) { return {succeeded ? 0 : errno, std::generic_category()}; }

inline bool is_missing(std::error_code failure) { return failure.value() == ENOENT; }

inline bool is_other_device(std::error_code failure) { return failure.value() == EXDEV; }

/// Repeats a call that a signal interrupted.
template <class Call> auto uninterrupted(Call call) {
    auto returned = call();
    while (returned < 0 && errno == EINTR) returned = call();
    return returned;
}

class file {
public:
    file() = default;
    file(const file&) = delete;
    file& operator=(const file&) = delete;
    ~file() {
        // A child that was forked meanwhile shares the lock, and closing alone would leave it held.
        if (locked_) ::flock(descriptor_, LOCK_UN);
        if (descriptor_ >= 0) ::close(descriptor_);
    }

    // O_NONBLOCK: a pipe under a save's name must not hang the game.
    std::error_code open(const path& name) { return open(name, O_RDONLY | O_NONBLOCK); }

    /// The new file has the owner and the permissions of `model`, if there is one, and is private until it does.
    std::error_code create(const path& name, const path& model = {}) {
        struct stat like{};
        const bool has_model = !model.empty() && ::stat(model.c_str(), &like) == 0 && S_ISREG(like.st_mode);
        const std::error_code failure = open(name, O_WRONLY | O_CREAT | O_EXCL, has_model ? 0600 : 0666);
        if (failure || !has_model) return failure;
        const bool same_group = ::fchown(descriptor_, like.st_uid, like.st_gid) == 0 ||
                                ::fchown(descriptor_, static_cast<uid_t>(-1), like.st_gid) == 0;
        // Another group gets no more than everyone does. A file system with no permissions must not stop the save.
        const unsigned group = same_group ? 0070U : (like.st_mode & 0007U) << 3U;
        ::fchmod(descriptor_, static_cast<mode_t>(like.st_mode & (0707U | group)));
        return {};
    }

    std::error_code status(std::uint64_t& size, save_time& modified) const {
        struct stat facts{};
        if (::fstat(descriptor_, &facts) != 0) return outcome(false);
        if (S_ISDIR(facts.st_mode)) return std::make_error_code(std::errc::is_a_directory);
#if defined(__APPLE__)
        const timespec time = facts.st_mtimespec;
#else
        const timespec time = facts.st_mtim;
#endif
        size = static_cast<std::uint64_t>(facts.st_size);
        modified = save_time(std::chrono::seconds(time.tv_sec)) + std::chrono::microseconds(time.tv_nsec / 1000);
        return {};
    }

    /// Sets `size` to the number of bytes that were read, as `write` does to those written.
    std::error_code read(std::uint64_t offset, char* bytes, std::size_t& size) const {
        return moved(size,
                     uninterrupted([&] { return ::pread(descriptor_, bytes, size, static_cast<off_t>(offset)); }));
    }
    std::error_code write(const char* bytes, std::size_t& size) const {
        return moved(size, uninterrupted([&] { return ::write(descriptor_, bytes, size); }));
    }

    [[nodiscard]] std::error_code sync() const {
#if defined(F_FULLFSYNC)
        // Apple's fsync stops at the drive's cache. Not every file system has the stronger call.
        if (::fcntl(descriptor_, F_FULLFSYNC) == 0) return {};
#endif
        return outcome(uninterrupted([&] { return ::fsync(descriptor_); }) == 0);
    }

    std::error_code close() { return outcome(::close(std::exchange(descriptor_, -1)) == 0 || errno == EINTR); }

    /// Holds `folder` until this object or its process ends. `device_or_resource_busy` if another one does.
    std::error_code try_lock(const path& folder) {
        if (descriptor_ < 0) {
            if (const std::error_code failure = open(folder)) return failure;
        }
        locked_ = uninterrupted([&] { return ::flock(descriptor_, LOCK_EX | LOCK_NB); }) == 0;
        // On a file system with no locks, saving without one is better than not saving.
        if (locked_ || errno != EWOULDBLOCK) return {};
        return std::make_error_code(std::errc::device_or_resource_busy);
    }

private:
    std::error_code open(const path& name, int flags, mode_t mode = 0) {
        descriptor_ = uninterrupted([&] { return ::open(name.c_str(), flags | O_CLOEXEC, mode); });
        return outcome(descriptor_ >= 0);
    }

    static std::error_code moved(std::size_t& size, ssize_t count) {
        size = count < 0 ? 0 : static_cast<std::size_t>(count);
        return outcome(count >= 0);
    }

    int descriptor_ = -1;
    bool locked_ = false;
};

inline std::error_code rename(const path& from, const path& to) {
    return outcome(std::rename(from.c_str(), to.c_str()) == 0);
}

inline std::error_code link(const path& from, const path& to) { return outcome(::link(from.c_str(), to.c_str()) == 0); }

inline std::error_code remove(const path& name) { return outcome(::unlink(name.c_str()) == 0 || errno == ENOENT); }

/// `name` as it is, if the working directory is unknown.
inline path absolute(const path& name) {
    std::error_code failure;
    const path full = std::filesystem::absolute(name, failure);
    return failure ? name : full;
}

/// Only Windows has another form for a long path.
inline path extended(const path& name) { return name; }

inline bool exists(const path& name) { return ::access(name.c_str(), F_OK) == 0; }

inline bool is_folder(const path& name) {
    struct stat facts{};
    return ::stat(name.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
}

inline std::error_code create_folder(const path& name) { return outcome(::mkdir(name.c_str(), 0777) == 0); }

/// Adds the names of all but the folders. libstdc++'s `directory_iterator` ends the program if it runs out of memory.
inline std::error_code list(const path& folder, std::vector<std::string>& names) {
    const auto close = [](DIR* opened) { ::closedir(opened); };
    const std::unique_ptr<DIR, decltype(close)> entries(::opendir(folder.c_str()), close);
    if (entries == nullptr) return outcome(false);
    while (true) {
        errno = 0;
        const dirent* const entry = ::readdir(entries.get());
        if (entry == nullptr) return outcome(errno == 0);
        struct stat facts{};
        if (::fstatat(::dirfd(entries.get()), entry->d_name, &facts, 0) != 0 || !S_ISDIR(facts.st_mode)) {
            names.emplace_back(entry->d_name);
        }
    }
}

inline std::error_code sync_folder(const path& name) {
    file folder;
    if (const std::error_code failure = folder.open(name)) return failure;
    const std::error_code failure = folder.sync();
    // A file system that cannot sync a folder says so with one of these.
    return failure == std::errc::invalid_argument || failure == std::errc::not_supported ? std::error_code() : failure;
}

inline path environment(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace keepsake::detail::os

#endif
