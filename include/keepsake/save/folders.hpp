#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <keepsake/core/result.hpp>

namespace keepsake {

/// Where this system keeps a game's saves: `company/product` under `%APPDATA%` on Windows,
/// `~/Library/Application Support` on macOS, and `$XDG_DATA_HOME` or `~/.local/share` elsewhere. It creates nothing.
/// If that folder has no files, and one whose names differ only in letter case has, it is that one.
///
/// In a browser it is a folder that is kept in IndexedDB. The first call starts to read it: see `folder_status`.
result<std::filesystem::path> save_folder(std::string_view company, std::string_view product);

/// Unity's `Application.persistentDataPath` on a desktop system, for the names in a game's Player Settings.
/// `bundle_id`, such as `com.Ash.Exire`, is for a game whose player on macOS keeps its files under that.
result<std::filesystem::path> unity_persistent_data_path(std::string_view company, std::string_view product,
                                                         std::string_view bundle_id = {});

enum class folder_state : std::uint8_t {
    /// The browser's storage has not been read yet. Until it has, every load and save there fails with `errc::io`.
    loading,
    /// The folder can be used, and has changes that would go with the page.
    not_stored,
    /// The folder can be used, and every change that keepsake has made there will last.
    stored,
};

/// How far a browser has got with a `save_folder`, or a folder in it. It does not wait, so ask once a frame. Off the
/// web it is always `stored`.
///
/// A failure is `errc::io`, whose `os_code` is `ENOSPC` if the site's quota is used up, and `EBUSY` while the game is
/// open in another tab. Both pass when their cause does. A folder that is only in a page's memory is
/// `errc::not_stored`.
result<folder_state> folder_status(const std::filesystem::path& folder);

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/folders-inl.hpp>
#endif
