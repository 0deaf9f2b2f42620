#pragma once

/// Saves in SDL3's user storage. Opt-in: it uses the game's own SDL, which the game links.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/storage/sdl_container.hpp>
#include <keepsake/detail/save/storage/suffixes.hpp>
#include <keepsake/save/storage/memory.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/save/folders.hpp>
#include <keepsake/save/storage/disk.hpp>
#endif

namespace keepsake {

struct sdl_storage_options {
    /// How long a call waits for the container to be ready, before it fails with `errc::io`.
    std::chrono::milliseconds ready_time{5000};
    /// A larger file is `errc::too_large`. SDL reads a file whole, however little of it is needed.
    std::size_t max_file_size = std::size_t{1} << 30U;
};

/// The files of an `SDL_Storage`, whose backend need only list, find, read, write and remove them. Whatever interrupts
/// a change, each file is the old one or the new one. They are as durable as the backend makes them by its close.
///
/// Thread-safe. Changes shut out only those who use this object, so give the same one to every store.
///
/// SDL promises no atomic rename. So a file's new bytes go to `NAME.ks-new` with a checksum, then to `NAME`, and each
/// write is read back. After an interruption, a `.ks-new` that is whole counts as the file, and the next change puts it
/// in place. So whoever copies or replaces a save by hand must take it along or remove it. A save writes four times its
/// size. It outlasts a power cut if the backend stores its writes in order, or all at once when it is closed.
///
/// A call waits for the container for up to `ready_time`, and on the main thread it pumps events meanwhile. After that,
/// calls fail at once until it is ready. Background saves call the backend from their thread, so if it needs the main
/// one, give the store `{.threads = false}`. SDL reads only whole files, so a slot menu reads every save.
class sdl_storage : public storage {
public:
    /// `open` gives a new container, or null. One is opened for each read or change, and closed after it. While it
    /// gives a plain folder in place of the cloud that it first gave, or the reverse, calls fail with `errc::io`.
    explicit sdl_storage(std::function<SDL_Storage*()> open, const sdl_storage_options& options = {})
        : container_(std::move(open), options.ready_time), files_(container_, options.max_file_size) {}

    result<file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        if (is_temporary(name)) return temporaries_.read(name, offset, size);
        return container_.use([&] { return read_part(std::string(name), offset, size); });
    }

    result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        if (is_temporary(name)) return temporaries_.write(name, parts);
        std::string bytes;
        for (const std::string_view part : parts) bytes += part;
        return container_.use([&] {
            begun_.clear();
            return files_.write(std::string(name), std::move(bytes));
        });
    }

    /// SDL's own is not used: it promises nothing of an interruption, and Steam's backend has none.
    result<void> rename(std::string_view from, std::string_view to) override {
        return container_.use([&] {
            if (from == to) return read(from, 0, 0).status();
            const result<void> copied = copy(from, to);
            return copied ? remove(from) : copied;
        });
    }

    result<void> remove(std::string_view name) override {
        if (is_temporary(name)) return temporaries_.remove(name);
        return container_.use([&] {
            begun_.clear();
            return files_.remove(std::string(name));
        });
    }

    result<std::vector<std::string>> list() override {
        return container_.use([&] { return files_.list(); });
    }

    /// All of `work` is one of SDL's batches. If the close that ends it fails, that is the error.
    result<void> exclusively(const std::function<result<void>()>& work) override {
        return container_.use([&] {
            files_.settle_all();
            return work();
        });
    }

private:
    static bool is_temporary(std::string_view name) { return name.ends_with(detail::temporary_suffix); }

    result<file_part> read_part(const std::string& name, std::uint64_t offset, std::size_t size) {
        auto found = files_.read(name, false);
        if (!found || size == 0) return found ? file_part{{}, found->file_size, found->modified} : found;

        auto earlier = begun_.extract(name);
        const bool goes_on = offset != 0 && earlier && earlier.mapped().file_size == found->file_size &&
                             earlier.mapped().modified == found->modified;
        auto file = goes_on ? result<file_part>(std::move(earlier.mapped())) : files_.read(name, true);
        if (!file || (offset == 0 && size >= file->file_size)) return file;

        const auto start = static_cast<std::size_t>((std::min)(offset, file->file_size));
        file_part part{file->bytes.substr(start, size), file->file_size, file->modified};
        if (start + part.bytes.size() < file->file_size) {
            if (begun_.size() == 2) begun_.clear();
            begun_.emplace(name, *std::move(file));
        }
        return part;
    }

    detail::sdl_container container_;
    detail::sdl_journal files_;
    /// They need not outlast the game, and so take none of the player's quota.
    memory_storage temporaries_;
    /// Files that were read in part, so that each next piece does not cost the whole. A store compares two at a time.
    std::map<std::string, file_part> begun_;
};

#if !defined(KEEPSAKE_NO_OS)
namespace detail {

/// Where the saves go if `ready` is SDL's backend for a plain folder, whose root is the preferences folder.
inline std::optional<std::filesystem::path> sdl_plain_folder(SDL_Storage* ready, const std::string& company,
                                                             const std::string& product) {
    SDL_PathInfo root;
    if (!has_no_quota(ready) || !SDL_GetStoragePathInfo(ready, "", &root) || root.type != SDL_PATHTYPE_DIRECTORY)
        return {};
    const std::unique_ptr<char, decltype(&SDL_free)> path(SDL_GetPrefPath(company.c_str(), product.c_str()), SDL_free);
    SDL_PathInfo found;
    if (!path || !SDL_GetPathInfo(path.get(), &found) || found.modify_time != root.modify_time) return {};
    const std::filesystem::path folder = path_from_utf8(path.get()).parent_path();
#if defined(__EMSCRIPTEN__)
    // Unless SDL was built to mount a file system there, its folder goes with the page.
    if (failed_with(folder_status(folder), errc::not_stored)) return save_folder(company, product).value_or(folder);
#endif
    return folder_in_use(folder, company.empty() ? 1 : 2).value_or(folder);
}

}  // namespace detail
#endif

/// The player's save area for this game: a folder, Steam Cloud or a console's, as `SDL_OpenUserStorage` chooses now.
/// It never moves to another. Start Steam's API before this call.
///
/// Where that is SDL's plain folder, this gives a `disk_storage` of the same folder, as SDL neither syncs nor locks.
/// In a browser, where that folder would not last, it is `save_folder(company, product)`.
///
/// But an SDL that was built with `SDL_EMSCRIPTEN_PERSISTENT_PATH` has a file system of its own, and that one is used.
///
/// On Steam:
///
/// - If the cloud is switched off during play, loads and saves fail with `errc::io` until it is back.
/// - A full quota of bytes or of files is `errc::io` with the `os_code` `ENOSPC`. The old saves stay, and removing a
///   slot makes room. Steam gives no reason, so a disk that it cannot write to looks the same.
/// - A file over 100 MiB is `errc::too_large`.
/// - Steam lower-cases file names, but slots keep theirs.
/// - By SDL's build files, its official binaries for Visual C++ on x86 and x64, and for macOS, lack the Steam backend.
inline std::shared_ptr<storage> sdl_user_storage(const std::string& company, const std::string& product,
                                                 const sdl_storage_options& options = {}) {
    const auto open = [company, product] { return SDL_OpenUserStorage(company.c_str(), product.c_str(), 0); };
    std::unique_ptr<SDL_Storage, decltype(&SDL_CloseStorage)> probe(open(), SDL_CloseStorage);
    const bool is_ready = probe && SDL_StorageReady(probe.get());
#if !defined(KEEPSAKE_NO_OS)
    if (auto folder = is_ready ? detail::sdl_plain_folder(probe.get(), company, product) : std::nullopt) {
        return std::make_shared<detail::own_disk>(*std::move(folder));
    }
#endif
    // A backend may allow only one container at a time.
    probe.reset();
    auto files = std::make_shared<sdl_storage>(open, options);
    // The first use settles the backend.
    if (is_ready) static_cast<void>(files->list());
    return files;
}

}  // namespace keepsake
