#pragma once

#include <filesystem>

#include <keepsake/save/storage.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage/disk.hpp>
#include <keepsake/detail/save/storage/web_folder.hpp>
#endif

namespace keepsake {

/// A folder on disk, which is created by the first change. Changes shut out other processes as well as threads.
/// A file that is replaced keeps its permissions, and one that is a symbolic link is written through.
class disk_storage : public storage {
public:
    /// A relative `folder` is resolved now, so a later change of the working directory does not move the saves.
    explicit disk_storage(const std::filesystem::path& folder);

    [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

    result<file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override;
    result<void> write(std::string_view name, std::span<const std::string_view> parts) override;
    result<void> rename(std::string_view from, std::string_view to) override;
    result<void> remove(std::string_view name) override;
    result<std::vector<std::string>> list() override;

    /// A hard link where the file system has them, which costs the same for any size.
    result<void> copy(std::string_view from, std::string_view to) override;
    result<void> vacate(std::string_view name) override;
    std::vector<std::string> links_from(std::string_view name) override;
    result<void> sync() override;

    /// Gives up after half a minute. The system releases the lock of a process that dies.
    result<void> exclusively(const std::function<result<void>()>& work) override;

private:
    [[nodiscard]] std::filesystem::path path_of(std::string_view name) const;
    /// The file that a change to `name` goes to.
    [[nodiscard]] std::filesystem::path real_path_of(std::string_view name) const;
    result<void> copy_bytes(std::string_view from, const std::filesystem::path& to);

    /// As `rename`, to a file in another folder, which may be on another drive.
    result<void> move_out(std::string_view from, const std::filesystem::path& target);

    std::filesystem::path folder_;
};

namespace detail {
/// A class that a game derives from `disk_storage` may count on one call at a time, or change names, so only this one
/// promises more.
struct own_disk final : disk_storage {
    using disk_storage::disk_storage;
    [[nodiscard]] bool concurrent() const override { return true; }
    [[nodiscard]] bool keeps_case() const override { return true; }
};
}  // namespace detail

#if defined(KEEPSAKE_BODIES)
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
    part.bytes = detail::padded_room(size);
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
#endif

}  // namespace keepsake
