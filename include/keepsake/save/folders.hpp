#pragma once

#include <filesystem>
#include <string_view>

#include <keepsake/core/result.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage/user_folders.hpp>
#endif

namespace keepsake {

/// Where this system keeps a game's saves: `company/product` under `%APPDATA%` on Windows,
/// `~/Library/Application Support` on macOS, and `$XDG_DATA_HOME` or `~/.local/share` elsewhere. It creates nothing.
result<std::filesystem::path> save_folder(std::string_view company, std::string_view product);

/// Unity's `Application.persistentDataPath` on a desktop system, for the names in a game's Player Settings.
result<std::filesystem::path> unity_persistent_data_path(std::string_view company, std::string_view product);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<std::filesystem::path> save_folder(std::string_view company, std::string_view product) {
#if defined(_WIN32)
    return detail::user_folder("APPDATA", "AppData/Roaming", "", company, product);
#elif defined(__APPLE__)
    return detail::user_folder(nullptr, "Library/Application Support", "", company, product);
#else
    return detail::user_folder("XDG_DATA_HOME", ".local/share", "", company, product);
#endif
}

KEEPSAKE_ONCE result<std::filesystem::path> unity_persistent_data_path(std::string_view company,
                                                                       std::string_view product) {
#if defined(_WIN32)
    return detail::user_folder(nullptr, "AppData/LocalLow", "", company, product);
#elif defined(__APPLE__)
    // A player uses the editor's folder if that exists.
    auto editor = save_folder(company, product);
    std::error_code ignored;
    if (!editor || std::filesystem::is_directory(*editor, ignored)) return editor;
    return save_folder("", detail::concat({"unity.", company, ".", product}));
#else
    return detail::user_folder("XDG_CONFIG_HOME", ".config", "unity3d", company, product);
#endif
}
#endif

}  // namespace keepsake
