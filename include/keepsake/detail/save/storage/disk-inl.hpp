#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <system_error>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/web_folder.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save/storage/disk.hpp>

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

/// A path as a storage and a name in it. A symbolic link is followed to its target's folder, unless it has a backup
/// beside it, as a store's slot does. Either way the target is what gets replaced.
struct located_file {
    explicit located_file(const std::filesystem::path& path) {
        const bool has_backup = os::exists(std::filesystem::path(path) += backup_suffix);
        const std::filesystem::path real = has_backup ? path : follow_links(path);
        folder = std::make_shared<disk_storage>(real.parent_path());
        name = path_to_utf8(real.filename());
    }

    std::shared_ptr<disk_storage> folder;
    std::string name;
};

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

/// Creates the folder and its parents. Each new folder outlasts a power cut, as the first save in it must.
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

namespace keepsake {

KEEPSAKE_ONCE disk_storage::disk_storage(const std::filesystem::path& folder)
    : folder_(detail::os::absolute(folder.empty() ? "." : folder)) {}

KEEPSAKE_ONCE result<file_part> disk_storage::read(std::string_view name, std::uint64_t offset, std::size_t size) {
    if (const result<void> ready = detail::web::check_readable(folder_); !ready) return ready.error();
    detail::os::file file;
    file_part part;
    std::error_code failure = file.open(path_of(name));
    if (!failure) failure = file.status(part.file_size, part.modified);
    const std::uint64_t left = part.file_size - (std::min)(offset, part.file_size);
    size = static_cast<std::size_t>((std::min<std::uint64_t>)(size, left));
    part.bytes.resize(size);
    for (std::size_t done = 0; !failure && done < part.bytes.size();) {
        std::size_t count = (std::min)(part.bytes.size() - done, detail::disk::most_per_call);
        failure = file.read(offset + done, part.bytes.data() + done, count);
        done += count;
        if (count == 0) part.bytes.resize(done);
    }
    if (failure) return detail::disk::failed("read", path_of(name), failure);
    return part;
}

KEEPSAKE_ONCE result<void> disk_storage::write(std::string_view name, std::span<const std::string_view> parts) {
    // A temporary file is to take the place of the one that it is named after.
    const std::size_t suffix = name.ends_with(detail::temporary_suffix) ? detail::temporary_suffix.size() : 0;
    const std::string_view model = name.substr(0, name.size() - suffix);
    return detail::disk::write_like(path_of(name), parts, detail::disk::last_trace_of(path_of(model)));
}

KEEPSAKE_ONCE result<void> disk_storage::rename(std::string_view from, std::string_view to) {
    const std::filesystem::path source = path_of(from);
    const std::filesystem::path target = path_of(to);
    const std::filesystem::path real = real_path_of(to);
    if (real == target || detail::is_link(source)) {
        return detail::disk::checked("replace", target, detail::os::rename(source, target));
    }
    return move_out(from, real);
}

KEEPSAKE_ONCE result<void> disk_storage::remove(std::string_view name) {
    const std::filesystem::path path = path_of(name);
    return detail::disk::checked("remove", path, detail::os::remove(path));
}

KEEPSAKE_ONCE result<std::vector<std::string>> disk_storage::list() {
    if (const result<void> ready = detail::web::check_readable(folder_); !ready) return ready.error();
    std::vector<std::string> names;
    const std::error_code failure = detail::os::list(folder_, names);
    if (failure && !detail::os::is_missing(failure)) return detail::disk::failed("list", folder_, failure);
    return names;
}

KEEPSAKE_ONCE result<void> disk_storage::copy(std::string_view from, std::string_view to) {
    const std::filesystem::path target = path_of(to);
    const std::filesystem::path source = detail::follow_links(path_of(from));
    if (!detail::os::remove(target) && !detail::os::link(source, target)) return {};
    return copy_bytes(from, target);
}

KEEPSAKE_ONCE result<void> disk_storage::vacate(std::string_view name) {
    const std::filesystem::path real = real_path_of(name);
    return detail::disk::checked("remove", real, detail::os::remove(real));
}

KEEPSAKE_ONCE std::vector<std::string> disk_storage::links_from(std::string_view name) {
    const std::vector<std::filesystem::path> chain = detail::link_chain(path_of(name));
    std::vector<std::string> names;
    std::error_code ignored;
    for (const std::filesystem::path& step : std::span(chain).subspan(1)) {
        if (std::filesystem::equivalent(detail::os::extended(step.parent_path()), detail::os::extended(folder_),
                                        ignored)) {
            names.push_back(detail::path_to_utf8(step.filename()));
        }
    }
    return names;
}

KEEPSAKE_ONCE result<void> disk_storage::sync() {
    return detail::disk::checked("sync", folder_, detail::os::sync_folder(folder_));
}

KEEPSAKE_ONCE result<void> disk_storage::exclusively(const std::function<result<void>()>& work) {
    if (const std::error_code failure = detail::disk::create(folder_))
        return detail::disk::failed("create the folder", folder_, failure);
    detail::os::file lock;
    std::error_code failure;
    detail::keep_trying(std::chrono::seconds(30), [&] {
        failure = lock.try_lock(folder_);
        return failure != std::errc::device_or_resource_busy;
    });
    if (failure) return detail::disk::failed("lock the folder", folder_, failure);
    return detail::web::change(folder_, work);
}

KEEPSAKE_ONCE std::filesystem::path disk_storage::path_of(std::string_view name) const {
    return folder_ / detail::path_from_utf8(name);
}

KEEPSAKE_ONCE std::filesystem::path disk_storage::real_path_of(std::string_view name) const {
    const std::filesystem::path real = detail::follow_links(path_of(name));
    // A backup that is a link to a save must not be written over that save.
    const bool is_stray = name.ends_with(detail::backup_suffix) && real.extension() != detail::backup_suffix;
    return is_stray ? path_of(name) : real;
}

KEEPSAKE_ONCE result<void> disk_storage::copy_bytes(std::string_view from, const std::filesystem::path& to) {
    const auto file = read(from, 0, std::string::npos);
    if (!file) return file.error();
    const std::string_view bytes = file->bytes;
    return detail::disk::write_like(to, {&bytes, 1}, path_of(from));
}

KEEPSAKE_ONCE result<void> disk_storage::move_out(std::string_view from, const std::filesystem::path& target) {
    const std::filesystem::path source = path_of(from);
    const std::filesystem::path place = target.parent_path();
    std::error_code failure = detail::disk::create(place);
    if (!failure) failure = detail::os::rename(source, target);
    if (detail::os::is_other_device(failure)) {
        const std::filesystem::path beside = std::filesystem::path(target) += detail::temporary_suffix;
        result<void> copied = copy_bytes(from, beside);
        if (copied) failure = detail::os::rename(beside, target);
        [[maybe_unused]] const std::error_code left = detail::os::remove(failure ? beside : source);
        if (!copied) return copied;
    }
    return detail::disk::checked("replace", target, failure ? failure : detail::os::sync_folder(place));
}

}  // namespace keepsake
