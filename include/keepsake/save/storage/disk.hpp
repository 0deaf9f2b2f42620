#pragma once

#include <filesystem>

#include <keepsake/save/storage.hpp>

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

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage/disk-inl.hpp>
#endif
