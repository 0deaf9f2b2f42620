#pragma once

/// Single files by their path, for tools. Each takes the same lock as a store on that folder.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake {

/// Whether the file that is replaced becomes `NAME.bak`.
enum class keep_backup : std::uint8_t {
    never,
    always,
    /// As a store does: if it is a whole save or JSON. Any other is set aside, as is a backup of a later version.
    if_good,
};

/// The bytes of a regular file. One too large to hold a body of `bounds.max_size` is refused unread.
result<std::string> read_file(const std::filesystem::path& path, const limits& bounds = {});

/// Creates or replaces a file, with its permissions. Whatever happens, it holds the old bytes or the new ones.
result<void> replace_file(const std::filesystem::path& path, std::string_view bytes,
                          keep_backup backup = keep_backup::if_good);

/// Puts `NAME.bak` in place of a save or JSON file, as `text_store::restore_backup` does.
result<void> restore_backup(const std::filesystem::path& path);

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/by_path.hpp>
#endif
