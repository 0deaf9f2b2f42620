#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>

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

/// `company/product` in the folder that `variable` names, or else in `in_home` under the user's home.
inline result<std::filesystem::path> user_folder([[maybe_unused]] const char* variable,
                                                 [[maybe_unused]] std::string_view in_home,
                                                 [[maybe_unused]] std::string_view between,
                                                 [[maybe_unused]] std::string_view company, std::string_view product) {
    return or_out_of_memory([&]() -> result<std::filesystem::path> {
        if (product.empty()) return error{.code = errc::invalid_name, .detail = "the product's name is empty"};
#if defined(__ANDROID__) || defined(__EMSCRIPTEN__) || (defined(TARGET_OS_IPHONE) && TARGET_OS_IPHONE)
        return error{.code = errc::not_found, .detail = "on this system, ask the platform for the app's folder"};
#else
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
        return folder.make_preferred();
#endif
    });
}

}  // namespace keepsake::detail
