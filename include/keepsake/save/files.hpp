#pragma once

/// Single files by their path, for tools. Each takes the same lock as a store on that folder.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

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
    /// The backup stays as it is. The file is set aside as `NAME.kept`, with a warning that says where.
    aside,
};

/// The bytes of a regular file. One too large to hold a body of `bounds.max_size` is refused unread.
result<std::string> read_file(const std::filesystem::path& path, const limits& bounds = {});

/// Creates or replaces a file, with its permissions. Whatever happens, it holds the old bytes or the new ones.
/// With `codecs`, a save under another key is told from a good one.
result<void> replace_file(const std::filesystem::path& path, std::string_view bytes,
                          keep_backup backup = keep_backup::if_good, const std::vector<codec>& codecs = {});

/// Puts `NAME.bak` in place of a save or JSON file, as `text_store::restore_backup` does in a store with `codecs`.
result<void> restore_backup(const std::filesystem::path& path, const std::vector<codec>& codecs = {});

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files-inl.hpp>
#endif
