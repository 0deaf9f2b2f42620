#pragma once

// What the disk's calls must add under Emscripten, where a file lasts only once the browser has stored it. On every
// other system these do nothing.

#include <filesystem>
#include <functional>

#include <keepsake/core/result.hpp>

#if defined(__EMSCRIPTEN__)
#include <string>
#include <system_error>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/save/storage/indexed_db.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#endif

namespace keepsake::detail::web {

#if defined(__EMSCRIPTEN__)

inline std::string name_of(const std::filesystem::path& folder) {
    std::error_code ignored;
    return std::filesystem::absolute(folder, ignored).lexically_normal();
}

KEEPSAKE_COLD inline warning unstored_warning(const std::string& folder, const report& found) {
    return {.code = errc::not_stored,
            .detail = found.where == place::database
                          ? "the browser has yet to store this; folder_status() tells when it has"
                          : "keepsake does not store this folder, so it lasts only if the program sees to that",
            .file = folder};
}

inline void open(const std::filesystem::path& folder) {
    // This also makes the linker take Emscripten's file system, which the scripts use.
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    start_reading(folder.c_str());
}

/// Until the stored files have been read, none may be taken for missing.
inline result<void> check_readable(const std::filesystem::path& folder) {
    const std::string name = name_of(folder);
    const report found = report_on(name.c_str());
    return found.where == place::unread ? failure_in(name, found) : result<void>();
}

/// Runs `work`, starts to store what it did, and adds to its result what is not yet true of that.
inline result<void> change(const std::filesystem::path& folder, const std::function<result<void>()>& work) {
    // Emscripten's `flock` does nothing.
    static recursive_mutex turn;
    const recursive_lock lock(turn);
    if (result<void> readable = check_readable(folder); !readable) return readable;

    const std::string name = name_of(folder);
    report found;
    result<void> done;
    {
        const unless_finished at_exit([&] { found = report_on(name.c_str(), true); });
        done = work();
    }
    if (!done || found.where == place::disk) return done;
    if (found.where != place::page_memory) {
        done.warn(unstored_warning(name, found));
        return done;
    }
    result<void> fleeting = failure_in(name, found);
    fleeting.warn(done.warnings());
    return fleeting;
}

#else

inline result<void> check_readable(const std::filesystem::path& /*folder*/) { return {}; }

inline result<void> change(const std::filesystem::path& /*folder*/, const std::function<result<void>()>& work) {
    return work();
}

#endif

}  // namespace keepsake::detail::web
