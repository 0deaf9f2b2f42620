#pragma once

/// Single files by their path, for tools. Each takes the same lock as a store on that folder.

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include <keepsake/save/guarded_files.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake {

/// Whether the file that is replaced becomes `NAME.bak`.
enum class keep_backup : std::uint8_t {
    never,
    always,
    /// As a store does: if it is a whole save or JSON. Any other becomes `NAME.damaged`, `.edited` or `.newer`.
    if_good,
};

namespace detail {

/// A path as a storage and a name in it. A symbolic link is followed, so that its target is what gets replaced.
struct located_file {
    explicit located_file(const std::filesystem::path& path) {
        std::error_code failure;
        std::filesystem::path real = path;
        if (std::filesystem::is_symlink(path, failure)) real = std::filesystem::canonical(path, failure);
        if (real.empty()) real = path;
        folder = std::make_shared<disk_storage>(real.parent_path());
        name = path_to_utf8(real.filename());
    }

    std::shared_ptr<disk_storage> folder;
    std::string name;
};

}  // namespace detail

/// The bytes of a regular file. One too large to hold a body of `bounds.max_size` is refused unread.
inline result<std::string> read_file(const std::filesystem::path& path, const limits& bounds = {}) {
    const detail::located_file at(path);
    auto file = detail::guarded_files(at.folder, {.limits = bounds}).read(at.name);
    if (!file) return file.error();
    return std::move(file->bytes);
}

/// Creates or replaces a file, with its permissions. Whatever happens, it holds the old bytes or the new ones.
inline result<void> replace_file(const std::filesystem::path& path, std::string_view bytes,
                                 keep_backup backup = keep_backup::if_good) {
    const detail::located_file at(path);
    const detail::guarded_files saves(at.folder, {});
    return at.folder->exclusively([&] {
        std::error_code failure;
        const auto permissions = std::filesystem::status(path, failure).permissions();
        const bool keeps = backup == keep_backup::always && !failure;
        result<void> replaced = backup == keep_backup::if_good
                                    ? saves.replace(at.name, {&bytes, 1}, {}, true)
                                    : saves.changes().replace(at.name, {&bytes, 1}, keeps ? detail::backup_suffix : "");
        if (replaced && !failure) std::filesystem::permissions(path, permissions, failure);
        return replaced;
    });
}

/// Puts `NAME.bak` in place of a save or JSON file, as `text_store::restore_backup` does.
inline result<void> restore_backup(const std::filesystem::path& path) {
    const detail::located_file at(path);
    const detail::guarded_files saves(at.folder, {});
    return at.folder->exclusively([&] { return saves.restore(at.name, std::array{detail::backup_of(at.name)}); });
}

}  // namespace keepsake
