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
/// Characters that Windows forbids become `_`. It fails on Android and iOS.
result<std::filesystem::path> save_folder(std::string_view company, std::string_view product);

/// Unity's `Application.persistentDataPath` on a desktop system, for the names in a game's Player Settings.
/// `bundle_id`, such as `com.Ash.Exire`, is for a game whose player on macOS keeps its files under that.
///
/// - Windows: `%USERPROFILE%\AppData\LocalLow\company\product`.
/// - Linux: `unity3d/company/product` in `$XDG_CONFIG_HOME` or `~/.config`.
/// - macOS: as `save_folder` if that exists, else `unity.company.product` in `Application Support`. With a `bundle_id`,
///   that folder is taken unless only the other exists.
///
/// Unity may spell a name with forbidden characters in another way.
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
///
/// While the folder is loading, a store's `exists` is true of every slot, and its other calls fail with `EAGAIN`. After
/// a failure to store, keepsake tries again at each change and every 5 seconds. If the player clears the site's data
/// during play, the next change stores the whole folder again. A browser may also delete that data by itself, unless
/// the page calls `navigator.storage.persist()`. keepsake does not, as some browsers then prompt the player.
///
/// A large save that the browser has lost, or fails to read four times in three seconds, is `errc::damaged`, so its
/// backup can stand in. A lost file of the game's own holds a line of text that says so. What the game itself writes in
/// a `save_folder` is stored with keepsake's next change.
///
/// A change anywhere else gives:
///
/// - in the page's memory, such as "saves": the error `errc::not_stored`;
/// - in a file system that the game mounts, such as IDBFS, or in node's memory: success, with that warning;
/// - on the host's disk, under node with `-sNODERAWFS`: success, but other processes are not locked out.
///
/// With `-pthread`, a store takes a worker if one is idle, so add one to `-sPTHREAD_POOL_SIZE`. Otherwise a background
/// save is written to memory before the call returns.
result<folder_state> folder_status(const std::filesystem::path& folder);

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/folders-inl.hpp>
#endif
