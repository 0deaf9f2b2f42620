#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/save/padding.hpp>
#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>

namespace keepsake::detail {

inline bool is_link(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_symlink(os::extended(path), ignored);
}

/// `path`, and each step of the chain of symbolic links that starts there. Only `path` if it is no link, or a loop.
inline std::vector<std::filesystem::path> link_chain(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> chain{path};
    for (std::error_code failure; is_link(chain.back());) {
        const std::filesystem::path next = std::filesystem::read_symlink(os::extended(chain.back()), failure);
        if (failure || chain.size() > 40) return {path};
        chain.push_back(chain.back().parent_path() / next);
    }
    return chain;
}

/// Where that chain ends, whether or not a file is there.
inline std::filesystem::path follow_links(const std::filesystem::path& path) { return link_chain(path).back(); }

}  // namespace keepsake::detail

namespace keepsake::detail::disk {

inline constexpr std::size_t most_per_call = std::size_t{1} << 30U;

KEEPSAKE_COLD inline error failed(std::string_view action, const std::filesystem::path& path, std::error_code why) {
    std::string reason = why.message();
    reason.erase(reason.find_last_not_of(".\r\n") + 1);  // As Windows ends its messages.
    return {.code = os::is_missing(why) ? errc::not_found : errc::io,
            .detail = concat({"cannot ", action, ": ", reason}),
            .file = path_to_utf8(path),
            .os_code = why.value()};
}

inline result<void> checked(std::string_view action, const std::filesystem::path& path, std::error_code failure) {
    if (failure) return failed(action, path, failure);
    return {};
}

/// The file whose permissions a new one at `path` takes: the one that is there, or else one that was.
inline std::filesystem::path last_trace_of(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (os::exists(path)) return path;
    for (const std::string_view suffix :
         {backup_suffix, spare_suffix, kept_suffix, edited_suffix, newer_suffix, damaged_suffix}) {
        fs::path trace = fs::path(path) += suffix;
        const fs::file_status found = fs::status(os::extended(trace), ignored);
        // It may have been set aside for the very reason that it could not be read.
        if (fs::exists(found) && (found.permissions() & fs::perms::owner_read) != fs::perms::none) return trace;
    }
    return {};
}

inline result<void> write_like(const std::filesystem::path& path, std::span<const std::string_view> parts,
                               const std::filesystem::path& model) {
    // Truncating an old file would also empty the save that it may be a link to.
    std::error_code failure = os::remove(path);
    os::file file;
    if (!failure) failure = file.create(path, model);
    for (std::string_view part : parts) {
        while (!failure && !part.empty()) {
            std::size_t count = (std::min)(part.size(), most_per_call);
            failure = file.write(part.data(), count);
            if (!failure && count == 0) failure = std::make_error_code(std::errc::no_space_on_device);
            part.remove_prefix(count);
        }
    }
    if (!failure) failure = file.sync();
    if (!failure) failure = file.close();
    return checked("write", path, failure);
}

/// As `create_directories`, but a new folder outlasts a power cut, as the first save in it must.
inline std::error_code create(const std::filesystem::path& folder) {
    if (os::is_folder(folder) || !folder.has_relative_path()) return {};
    if (const std::error_code failure = create(folder.parent_path())) return failure;
    // Another process may have made it meanwhile.
    if (const std::error_code failure = os::create_folder(folder))
        return os::is_folder(folder) ? std::error_code() : failure;
    // A parent that may be written to but not read cannot be synced, and that must not stop the save.
    [[maybe_unused]] const std::error_code unsynced = os::sync_folder(folder.parent_path());
    return {};
}

}  // namespace keepsake::detail::disk
