#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <keepsake/save/storage.hpp>
#include <keepsake/save/storage/paths.hpp>
#include <keepsake/save/storage/posix.hpp>
#include <keepsake/save/storage/windows.hpp>

namespace keepsake {

/// A folder on disk, which is created by the first change. Changes shut out other processes as well as threads.
class disk_storage : public storage {
public:
    /// A relative `folder` is resolved now, so a later change of the working directory does not move the saves.
    explicit disk_storage(const std::filesystem::path& folder) {
        std::error_code failure;
        folder_ = std::filesystem::absolute(folder.empty() ? "." : folder, failure);
        if (failure) folder_ = folder;
#if defined(_WIN32)
        folder_ = folder_.lexically_normal();
#endif
    }

    [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

    result<file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        detail::os::file file;
        file_part part;
        std::error_code failure = file.open(path_of(name));
        if (!failure) failure = file.status(part.file_size, part.modified);
        const std::uint64_t left = part.file_size - (std::min)(offset, part.file_size);
        part.bytes.resize(static_cast<std::size_t>((std::min<std::uint64_t>)(size, left)));
        for (std::size_t done = 0; !failure && done < part.bytes.size();) {
            std::size_t count = (std::min)(part.bytes.size() - done, most_per_call);
            failure = file.read(offset + done, part.bytes.data() + done, count);
            done += count;
            if (count == 0) part.bytes.resize(done);
        }
        if (failure) return failed("read", path_of(name), failure);
        return part;
    }

    result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        const std::filesystem::path path = path_of(name);
        // Truncating an old file would also empty the save that it may be a link to.
        std::error_code failure = detail::os::remove(path);
        detail::os::file file;
        if (!failure) failure = file.create(path);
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

    result<void> rename(std::string_view from, std::string_view to) override {
        const std::filesystem::path target = path_of(to);
        return checked("replace", target, detail::os::rename(path_of(from), target));
    }

    result<void> remove(std::string_view name) override {
        const std::filesystem::path path = path_of(name);
        return checked("remove", path, detail::os::remove(path));
    }

    result<std::vector<std::string>> list() override {
        std::vector<std::string> names;
        std::error_code failure;
        for (std::filesystem::directory_iterator at(folder_, failure), end; !failure && at != end;
             at.increment(failure)) {
            std::error_code ignored;
            if (!at->is_directory(ignored)) names.push_back(detail::path_to_utf8(at->path().filename()));
        }
        if (failure && failure != std::errc::no_such_file_or_directory) return failed("list", folder_, failure);
        return names;
    }

    /// A hard link where the file system has them, which costs the same for any size.
    result<void> copy(std::string_view from, std::string_view to) override {
        const std::filesystem::path target = path_of(to);
        if (!detail::os::remove(target) && !detail::os::link(path_of(from), target)) return {};
        return storage::copy(from, to);
    }

    result<void> sync() override { return checked("sync", folder_, detail::os::sync_folder(folder_)); }

    /// Gives up after half a minute. The system releases the lock of a process that dies.
    result<void> exclusively(const std::function<result<void>()>& work) override {
        if (const std::error_code failure = create(folder_)) return failed("create the folder", folder_, failure);
        detail::os::file lock;
        std::error_code failure;
        detail::keep_trying(std::chrono::seconds(30), [&] {
            failure = lock.try_lock(folder_);
            return failure != std::errc::device_or_resource_busy;
        });
        if (failure) return failed("lock the folder", folder_, failure);
        return work();
    }

private:
    static constexpr std::size_t most_per_call = std::size_t{1} << 30U;

    [[nodiscard]] std::filesystem::path path_of(std::string_view name) const {
        return folder_ / detail::path_from_utf8(name);
    }

    /// As `create_directories`, but a new folder outlasts a power cut, as the first save in it must.
    static std::error_code create(const std::filesystem::path& folder) {
        std::error_code failure;
        if (std::filesystem::is_directory(folder, failure) || !folder.has_relative_path()) return {};
        failure = create(folder.parent_path());
        if (!failure && std::filesystem::create_directory(folder, failure)) {
            // A parent that may be written to but not read cannot be synced, and that must not stop the save.
            [[maybe_unused]] const std::error_code unsynced = detail::os::sync_folder(folder.parent_path());
        }
        return failure;
    }

    KEEPSAKE_COLD static error failed(std::string_view action, const std::filesystem::path& path, std::error_code why) {
        std::string reason = why.message();
        reason.erase(reason.find_last_not_of(".\r\n") + 1);  // As Windows ends its messages.
        return {.code = detail::os::is_missing(why) ? errc::not_found : errc::io,
                .detail = detail::concat({"cannot ", action, ": ", reason}),
                .file = detail::path_to_utf8(path),
                .os_code = why.value()};
    }

    static result<void> checked(std::string_view action, const std::filesystem::path& path, std::error_code failure) {
        if (failure) return failed(action, path, failure);
        return {};
    }

    std::filesystem::path folder_;
};

}  // namespace keepsake
