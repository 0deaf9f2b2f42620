#pragma once

// Tells a world and its log from other files, with no SQLite.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake::detail::world {

/// Also if they are cut short before SQLite's application id.
inline bool starts_as_world(std::string_view bytes) {
    return bytes.starts_with(std::string_view("SQLite format 3\0", 16)) &&
           (bytes.size() < 72 || bytes.substr(68, 4) == "KSWD");
}

inline bool is_world(const std::filesystem::path& path) {
    std::error_code failure;
    const std::filesystem::path file = std::filesystem::canonical(path, failure);
    if (failure || !std::filesystem::is_regular_file(file, failure)) return false;
    // One that is open has both. Closing a descriptor of it would drop this process's POSIX locks.
    const auto has = [&](const char* suffix) {
        return std::filesystem::exists(std::filesystem::path(file) += suffix, failure);
    };
    if (has("-wal") && has("-shm")) return true;
    const result<file_part> start = disk_storage(file.parent_path()).read(path_to_utf8(file.filename()), 0, 72);
    return start && starts_as_world(start->bytes);
}

/// The world that `path` is the log of, or the log's index.
inline std::optional<std::filesystem::path> owner_of_log(const std::filesystem::path& path) {
    const std::string name = path_to_utf8(path);
    if (!name.ends_with("-wal") && !name.ends_with("-shm")) return std::nullopt;
    const std::filesystem::path owner = path_from_utf8(std::string_view(name).substr(0, name.size() - 4));
    return is_world(owner) ? std::optional(owner) : std::nullopt;
}

}  // namespace keepsake::detail::world
