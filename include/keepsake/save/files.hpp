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

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/by_path.hpp>
#endif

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

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<std::string> read_file(const std::filesystem::path& path, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        const detail::located_file at(path);
        auto file = detail::file_judge(at.folder, {.limits = bounds}).read(at.name);
        if (!file) return file.error();
        return std::move(file->bytes);
    });
}

KEEPSAKE_ONCE result<void> replace_file(const std::filesystem::path& path, std::string_view bytes, keep_backup backup,
                                        const std::vector<codec>& codecs) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            if (backup != keep_backup::if_good) {
                detail::replacer changes(*at.folder, detail::default_patience);
                const bool keeps = backup != keep_backup::never && changes.exists(at.name);
                if (keeps && backup == keep_backup::aside) {
                    return changes.replace(at.name, {&bytes, 1}, detail::kept_suffix,
                                           {.why_kept = warning{.code = errc::already_exists, .file = at.name}});
                }
                return changes.replace(at.name, {&bytes, 1}, keeps ? detail::backup_suffix : "");
            }
            detail::presumed_build game{codecs};
            game.add(at, at.name);
            game.add(detail::examine(bytes, game.version.key, game.options.limits.max_depth));
            const detail::file_keeper saves(at.folder, game.options);
            saves.update_unread();
            return saves.replace(at.name, {&bytes, 1}, game.version);
        });
    });
}

KEEPSAKE_ONCE result<void> restore_backup(const std::filesystem::path& path, const std::vector<codec>& codecs) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            detail::presumed_build game{codecs};
            game.add(at, detail::backup_of(at.name));
            return detail::file_keeper(at.folder, game.options).restore(at.name);
        });
    });
}
#endif

}  // namespace keepsake
