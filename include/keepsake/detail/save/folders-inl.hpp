#pragma once

#include <string>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/web_folder.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>
#include <keepsake/save/folders.hpp>

#if defined(__APPLE__)
#include <TargetConditionals.h>
#endif

namespace keepsake::detail {

/// `name` as one folder on any system: what Windows forbids becomes `_`.
inline std::string folder_name(std::string_view name) {
    std::string out(name);
    for (char& c : out) {
        if (is_forbidden_in_file_name(c)) c = '_';
    }
    if (out.ends_with('.') || out.ends_with(' ')) out.back() = '_';
    return is_device_name(out) ? "_" + out : out;
}

KEEPSAKE_COLD inline error no_product() {
    return {.code = errc::invalid_name, .detail = "the product's name is empty"};
}

inline bool has_home() {
#if defined(__EMSCRIPTEN__)
    return !web::in_browser();
#elif defined(__ANDROID__) || (defined(TARGET_OS_IPHONE) && TARGET_OS_IPHONE)
    return false;
#else
    return true;
#endif
}

/// `company/product` in the folder that `variable` names, or else in `in_home` under the user's home.
inline result<std::filesystem::path> user_folder(const char* variable, std::string_view in_home,
                                                 std::string_view between, std::string_view company,
                                                 std::string_view product) {
    return or_out_of_memory([&]() -> result<std::filesystem::path> {
        if (product.empty()) return no_product();
        if (!has_home()) {
            return error{.code = errc::not_found, .detail = "on this system, ask the platform for the app's folder"};
        }
#if defined(_WIN32)
        const char* const home = "USERPROFILE";
#else
        const char* const home = "HOME";
#endif
        std::filesystem::path folder = variable == nullptr ? "" : os::environment(variable);
        if (!folder.is_absolute()) folder = os::environment(home) / in_home;
        if (!folder.is_absolute()) {
            return error{.code = errc::not_found,
                         .detail = concat({"the user's folder is unknown: ", home, " is not set"})};
        }
        folder = folder / between / path_from_utf8(folder_name(company)) / path_from_utf8(folder_name(product));
        return folder_in_use(folder.make_preferred(), company.empty() ? 1 : 2);
    });
}

/// A player uses the editor's folder if that exists. Its own is named after its bundle, or else
/// `unity.company.product`.
inline result<std::filesystem::path> unity_folder_on_macos(std::string_view company, std::string_view product,
                                                           std::string_view bundle_id) {
    const auto support = [](std::string_view outer, std::string_view inner) {
        return user_folder(nullptr, "Library/Application Support", "", outer, inner);
    };
    const auto is_settled = [](const result<std::filesystem::path>& folder) {
        std::error_code ignored;
        return !folder || std::filesystem::is_directory(*folder, ignored);
    };
    return or_out_of_memory([&] {
        if (auto editor = support(company, product); is_settled(editor)) return editor;
        auto by_names = support("", concat({"unity.", company, ".", product}));
        if (bundle_id.empty()) return by_names;
        auto by_bundle = support("", bundle_id);
        return is_settled(by_bundle) || !is_settled(by_names) ? by_bundle : by_names;
    });
}

#if defined(__EMSCRIPTEN__)
/// It is outside the home folder, where a game may have mounted a file system of its own.
inline result<std::filesystem::path> page_folder(std::string_view company, std::string_view product) {
    if (product.empty()) return no_product();
    const std::filesystem::path folder =
        concat({"/keepsake/", company.empty() ? "_" : folder_name(company), "/", folder_name(product)});
    web::open(folder);
    return folder;
}
#endif

}  // namespace keepsake::detail

namespace keepsake {

KEEPSAKE_ONCE result<std::filesystem::path> save_folder(std::string_view company, std::string_view product) {
#if defined(_WIN32)
    return detail::user_folder("APPDATA", "AppData/Roaming", "", company, product);
#elif defined(__APPLE__)
    return detail::user_folder(nullptr, "Library/Application Support", "", company, product);
#else
#if defined(__EMSCRIPTEN__)
    if (detail::web::in_browser()) return detail::page_folder(company, product);
#endif
    return detail::user_folder("XDG_DATA_HOME", ".local/share", "", company, product);
#endif
}

KEEPSAKE_ONCE result<std::filesystem::path> unity_persistent_data_path(std::string_view company,
                                                                       std::string_view product,
                                                                       [[maybe_unused]] std::string_view bundle_id) {
#if defined(_WIN32)
    return detail::user_folder(nullptr, "AppData/LocalLow", "", company, product);
#elif defined(__APPLE__)
    return detail::unity_folder_on_macos(company, product, bundle_id);
#else
    return detail::user_folder("XDG_CONFIG_HOME", ".config", "unity3d", company, product);
#endif
}

KEEPSAKE_ONCE result<folder_state> folder_status([[maybe_unused]] const std::filesystem::path& folder) {
#if defined(__EMSCRIPTEN__)
    using detail::web::place;
    const std::string name = detail::web::name_of(folder);
    const detail::web::report found = detail::web::report_on(name.c_str());
    if (found.failure != 0 || found.where == place::page_memory) return detail::web::failure_in(name, found);
    if (found.where == place::unread) return folder_state::loading;
    if (found.where == place::unknown || found.stored != found.made) return folder_state::not_stored;
#endif
    return folder_state::stored;
}

}  // namespace keepsake
