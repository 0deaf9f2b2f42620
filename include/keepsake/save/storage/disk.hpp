#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save/storage.hpp>

namespace keepsake {

/// A folder on disk, which is created by the first change. Changes shut out other processes as well as threads.
/// A file that is replaced keeps its permissions, and one that is a symbolic link is written through.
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
        // A temporary file is to take the place of the one that it is named after.
        const std::size_t suffix = name.ends_with(detail::temporary_suffix) ? detail::temporary_suffix.size() : 0;
        const std::string_view model = name.substr(0, name.size() - suffix);
        std::error_code ignored;
        const bool has_model = std::filesystem::exists(path_of(model), ignored);
        return write_like(path_of(name), parts, has_model ? path_of(model) : path_of(detail::backup_of(model)));
    }

    result<void> rename(std::string_view from, std::string_view to) override {
        const std::filesystem::path source = path_of(from);
        const std::filesystem::path target = path_of(to);
        const std::filesystem::path real = detail::follow_links(target);
        // A backup that is a link to a save must not be written over that save.
        const bool is_stray = to.ends_with(detail::backup_suffix) && real.extension() != detail::backup_suffix;
        std::error_code ignored;
        if (real == target || is_stray || std::filesystem::is_symlink(source, ignored)) {
            return checked("replace", target, detail::os::rename(source, target));
        }
        return move_out(from, real);
    }

    result<void> remove(std::string_view name) override {
        const std::filesystem::path path = path_of(name);
        return checked("remove", path, detail::os::remove(path));
    }

    result<std::vector<std::string>> list() override {
        std::vector<std::string> names;
        const std::error_code failure = detail::os::list(folder_, names);
        if (failure && failure != std::errc::no_such_file_or_directory) return failed("list", folder_, failure);
        return names;
    }

    /// A hard link where the file system has them, which costs the same for any size.
    result<void> copy(std::string_view from, std::string_view to) override {
        const std::filesystem::path target = path_of(to);
        const std::filesystem::path source = detail::follow_links(path_of(from));
        if (!detail::os::remove(target) && !detail::os::link(source, target)) return {};
        return copy_bytes(from, target);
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

    static result<void> write_like(const std::filesystem::path& path, std::span<const std::string_view> parts,
                                   const std::filesystem::path& model) {
        // Truncating an old file would also empty the save that it may be a link to.
        std::error_code failure = detail::os::remove(path);
        detail::os::file file;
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

    result<void> copy_bytes(std::string_view from, const std::filesystem::path& to) {
        const auto file = read(from, 0, std::string::npos);
        if (!file) return file.error();
        const std::string_view bytes = file->bytes;
        return write_like(to, {&bytes, 1}, path_of(from));
    }

    /// As `rename`, to a file in another folder, which may be on another drive.
    result<void> move_out(std::string_view from, const std::filesystem::path& target) {
        const std::filesystem::path source = path_of(from);
        const std::filesystem::path place = target.parent_path();
        std::error_code failure = create(place);
        if (!failure) failure = detail::os::rename(source, target);
        if (detail::os::is_other_device(failure)) {
            const std::filesystem::path beside = std::filesystem::path(target) += detail::temporary_suffix;
            result<void> copied = copy_bytes(from, beside);
            if (copied) failure = detail::os::rename(beside, target);
            [[maybe_unused]] const std::error_code left = detail::os::remove(failure ? beside : source);
            if (!copied) return copied;
        }
        return checked("replace", target, failure ? failure : detail::os::sync_folder(place));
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
