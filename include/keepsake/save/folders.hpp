#pragma once

#include <filesystem>
#include <string_view>

#include <keepsake/core/result.hpp>

namespace keepsake {

/// Where this system keeps a game's saves: `company/product` under `%APPDATA%` on Windows,
/// `~/Library/Application Support` on macOS, and `$XDG_DATA_HOME` or `~/.local/share` elsewhere. It creates nothing.
result<std::filesystem::path> save_folder(std::string_view company, std::string_view product);

/// Unity's `Application.persistentDataPath` on a desktop system, for the names in a game's Player Settings.
result<std::filesystem::path> unity_persistent_data_path(std::string_view company, std::string_view product);

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage/user_folders.hpp>
#endif
