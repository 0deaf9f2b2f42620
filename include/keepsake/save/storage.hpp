#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/built_alike.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/time.hpp>

namespace keepsake {

/// Part of a file, and what was true of the whole file when that part was read.
struct file_part {
    std::string bytes{};
    std::uint64_t file_size{};
    /// The epoch if the storage keeps no times. Only files without a header need it.
    save_time modified{};
};

/// One flat folder of files: the disk, memory, or a console's or a cloud's API.
///
/// Names are UTF-8 and never hold a separator. A missing file is `errc::not_found`, any other fault `errc::io`.
/// One store makes one call at a time, but not always from the same thread, unless the storage is `concurrent`.
class storage {
public:
    storage() = default;
    storage(const storage&) = delete;
    storage& operator=(const storage&) = delete;
    virtual ~storage() = default;

    /// Reads `size` bytes from `offset`, or as many as there are. 64 bytes of spare capacity save a load a copy.
    virtual result<file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) = 0;

    /// Makes a new file of `parts`, in place of any of that name. It succeeds only once the bytes would outlast a
    /// power cut. A failure may leave anything under that name.
    virtual result<void> write(std::string_view name, std::span<const std::string_view> parts) = 0;

    /// Moves `from` over `to` in one step: whatever happens, `to` is the whole of one file or of the other.
    virtual result<void> rename(std::string_view from, std::string_view to) = 0;

    /// Succeeds if there is no such file.
    virtual result<void> remove(std::string_view name) = 0;

    /// The names of all the files, in any order.
    virtual result<std::vector<std::string>> list() = 0;

    /// As `write`, with the bytes of `from`. No file is ever changed in place, so the two may share their data.
    virtual result<void> copy(std::string_view from, std::string_view to);

    /// For a storage with links: removes the file that `name` leads to, and leaves the link for a later one.
    virtual result<void> vacate(std::string_view name) { return remove(name); }

    /// For a storage with links: the other names in this folder that `name` leads through or to.
    virtual std::vector<std::string> links_from(std::string_view /*name*/) { return {}; }

    /// Makes the renames and removals so far outlast a power cut. A console commits here.
    virtual result<void> sync() { return {}; }

    /// Runs `work` while nobody else's runs on these files. Every change is made inside such a call.
    /// The default shuts out other threads that use this object.
    virtual result<void> exclusively(const std::function<result<void>()>& work);

    /// Whether `read` and `list` may run while another thread is in any call. If so, reading a slot does not wait for
    /// background saves to others.
    [[nodiscard]] virtual bool concurrent() const { return false; }

    /// Whether `list` is certain to give each name in the letter case that it was written in. If not, a store finds
    /// out for itself, so a storage that lower-cases names needs to do nothing.
    [[nodiscard]] virtual bool keeps_case() const { return false; }

private:
    detail::mutex turn_;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage-inl.hpp>
#endif
