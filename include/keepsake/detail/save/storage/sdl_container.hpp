#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <SDL3/SDL_events.h>
#include <SDL3/SDL_init.h>
#include <SDL3/SDL_storage.h>
#include <SDL3/SDL_thread.h>
#include <SDL3/SDL_timer.h>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/save/storage.hpp>

namespace keepsake::detail {

/// SDL keeps an error text for each thread, and frees it by itself only in those that it started.
inline void clean_up_sdl_at_thread_exit() {
#if !defined(KEEPSAKE_NO_THREADS)
    struct cleaner {
        ~cleaner() { SDL_CleanupTLS(); }
    };
    thread_local const cleaner at_exit;
#endif
}

/// SDL does not name its backend, but only the one for a plain folder reports endless room.
inline bool has_no_quota(SDL_Storage* ready) { return SDL_GetStorageSpaceRemaining(ready) == SDL_MAX_UINT64; }

/// An `SDL_Storage` that is open only while it is used, and whose calls say what really happened.
class sdl_container {
public:
    sdl_container(std::function<SDL_Storage*()> open, std::chrono::milliseconds patience)
        : open_(std::move(open)), patience_(patience) {}
    sdl_container(const sdl_container&) = delete;
    sdl_container& operator=(const sdl_container&) = delete;
    ~sdl_container() { close(); }

    /// Runs `work` with the container open, and other threads shut out. The calls below are for such work.
    template <class Work> auto use(Work work) -> decltype(work()) {
        const recursive_lock lock(mutex_);
        if (in_use_) return work();
        clean_up_sdl_at_thread_exit();
        if (const result<void> ready = open(); !ready) return ready.error();
        in_use_ = true;
        unless_finished thrown([&] { close(); });
        auto outcome = work();
        thrown.finished();
        const bool had_changed = changed_;
        if (close() || !had_changed || !outcome) return outcome;
        decltype(outcome) unsure = with_remark(failed("close the storage"), "the change may not last");
        unsure.warn(outcome.warnings());
        return unsure;
    }

    result<std::vector<std::string>> list() {
        if (const result<void> listed = learn_names(); !listed) return listed.error();
        return *names_;
    }

    /// A file's size and time, with no bytes.
    result<file_part> find(const std::string& name) {
        SDL_PathInfo info;
        if (SDL_GetStoragePathInfo(handle_, name.c_str(), &info)) {
            if (info.type != SDL_PATHTYPE_FILE) return error{.code = errc::io, .detail = "not a file", .file = name};
            return file_part{{}, info.size, save_time(std::chrono::microseconds(info.modify_time / 1000))};
        }
        // SDL fails alike for a file that is missing and one that is out of reach, which a save would then replace.
        const error why = failed("find", name);
        if (const result<void> listed = learn_names(); !listed) return listed.error();
        if (std::ranges::any_of(*names_, [&](const std::string& listed) { return may_be(listed, name); })) return why;
        return error{.code = errc::not_found, .detail = "no such file", .file = name};
    }

    /// SDL reads only whole files, so one of more than `most` bytes is refused.
    result<file_part> read(const std::string& name, std::size_t most) {
        auto file = find(name);
        if (!file || file->file_size == 0) return file;
        if (file->file_size > most) return too_large(name, most);
        const auto size = static_cast<std::size_t>(file->file_size);
        file->bytes.resize(size);
        if (!SDL_ReadStorageFile(handle_, name.c_str(), file->bytes.data(), size)) return failed("read", name);
        return file;
    }

    /// Writes in place, and reads it back. SDL's generic backend misses an error at close, as of a full disk. Its Steam
    /// backend takes Steam's `bool` for a 32-bit number, and so may miss a refusal.
    result<void> write(const std::string& name, std::string_view bytes) {
        note_change();
        if (!SDL_WriteStorageFile(handle_, name.c_str(), bytes.data(), bytes.size()))
            return refused(failed("write", name), bytes.size());
        const auto stored = read(name, bytes.size());
        if (is_transient(stored)) return stored.error();
        if (stored && stored->bytes == bytes) return {};
        return refused(
            {.code = errc::io, .detail = "cannot write: it did not read back; the storage may be full", .file = name},
            bytes.size());
    }

    /// Succeeds if there is no such file, as Steam's backend does not.
    result<void> remove(const std::string& name) {
        if (failed_with(find(name), errc::not_found)) return {};
        note_change();
        if (!SDL_RemoveStoragePath(handle_, name.c_str())) return failed("remove", name);
        return {};
    }

    KEEPSAKE_COLD static error too_large(const std::string& name, std::size_t most) {
        return {.code = errc::too_large,
                .detail = concat({"sdl_storage_options.max_file_size allows ", std::to_string(most), " bytes"}),
                .file = name};
    }

private:
    KEEPSAKE_COLD static error failed(std::string_view action, const std::string& name = {}) {
        return {.code = errc::io, .detail = concat({"cannot ", action, ": ", SDL_GetError()}), .file = name};
    }

    /// Says why a write has just failed, as far as the backend's quota and Steam's rules show it.
    KEEPSAKE_COLD error refused(error why, std::size_t size) {
        constexpr std::size_t most_for_steam = std::size_t{100} << 20U;
        const std::string& name = why.file;
        const bool is_steam = why.detail.find("SteamRemoteStorage()->FileWrite") != std::string::npos;
        if (is_steam && size > most_for_steam) {
            return {.code = errc::too_large, .detail = "Steam Cloud takes no file over 100 MiB", .file = name};
        }
        SDL_ClearError();
        const std::uint64_t room = SDL_GetStorageSpaceRemaining(handle_);
        // A backend that cannot tell gives 0 too, with an error.
        const bool is_full = room < size && *SDL_GetError() == '\0';
        if (!is_full && !is_steam) return why;
        // Steam gives no reason and has no call for its limit on files. These are the other causes that it documents.
        const std::string cause = is_full
                                      ? concat({"the quota has room for ", std::to_string(room), " more bytes, and ",
                                                std::to_string(size), " are needed"})
                                      : "Steam Cloud's quota of files is used up, or Steam cannot write to its disk";
        return {.code = errc::io, .detail = "cannot write: " + cause, .file = name, .os_code = ENOSPC};
    }

    /// Whether the file that is listed so may be `name`, which was not found. Steam lists names in lower case.
    bool may_be(const std::string& listed, const std::string& name) {
        if (listed == name || !equal_ignoring_case(listed, name)) return listed == name;
        // They are two files only if one can be found while the other cannot.
        SDL_PathInfo info;
        return !SDL_GetStoragePathInfo(handle_, listed.c_str(), &info) ||
               SDL_GetStoragePathInfo(handle_, name.c_str(), &info);
    }

    /// SDL chooses a backend at each open, and takes a local folder while the cloud is switched off. That has other
    /// files, and saves made there would be gone once the cloud is back.
    result<void> check_same_backend() {
        const bool is_folder = has_no_quota(handle_);
        if (!was_folder_) was_folder_ = is_folder;
        if (*was_folder_ == is_folder) return {};
        close();
        return error{.code = errc::io,
                     .detail = concat({"cannot reach the saves: cloud storage has been switched ",
                                       is_folder ? "off" : "on", " since they were opened"})};
    }

    /// One that is not ready in time stays open, so that later calls fail at once, until it is.
    result<void> open() {
        while (true) {
            if (handle_ == nullptr) {
                handle_ = open_();
                if (handle_ == nullptr) return failed("open the storage");
                opened_at_ = SDL_GetTicks();
            }
            if (SDL_StorageReady(handle_)) return check_same_backend();
            if (std::cmp_greater_equal(SDL_GetTicks() - opened_at_, patience_.count())) {
                return error{.code = errc::io, .detail = "the storage is not ready"};
            }
            // A backend may get ready only as messages are handled. The events stay in the game's queue.
            if (SDL_WasInit(SDL_INIT_EVENTS) != 0 && SDL_IsMainThread()) SDL_PumpEvents();
            SDL_Delay(1);
        }
    }

    bool close() noexcept {
        in_use_ = changed_ = false;
        names_.reset();
        return handle_ == nullptr || SDL_CloseStorage(std::exchange(handle_, nullptr));
    }

    void note_change() {
        changed_ = true;
        names_.reset();
    }

    result<void> learn_names() {
        if (names_) return {};
        struct listing {
            std::vector<std::string> names;
            bool has_memory = true;
        } found;
        const auto add = [](void* to, const char* /*folder*/, const char* name) {
            auto& so_far = *static_cast<listing*>(to);
            so_far.has_memory = ignoring_exceptions([&] { so_far.names.emplace_back(name); });
            return so_far.has_memory ? SDL_ENUM_CONTINUE : SDL_ENUM_FAILURE;
        };
        const bool listed = SDL_EnumerateStorageDirectory(handle_, "", add, &found);
        if (!found.has_memory) return result<void>(no_memory_t{});
        if (!listed) return failed("list the storage");
        names_ = std::move(found.names);
        return {};
    }

    std::function<SDL_Storage*()> open_;
    std::chrono::milliseconds patience_;
    recursive_mutex mutex_;
    SDL_Storage* handle_ = nullptr;
    std::uint64_t opened_at_ = 0;
    /// Whether the first container that was ready was a plain folder.
    std::optional<bool> was_folder_;
    bool in_use_ = false;
    bool changed_ = false;
    /// The cached listing is valid until the next change, or until the container closes.
    std::optional<std::vector<std::string>> names_;
};

/// Whole files that change in one step, in a container that can only write them in place.
///
/// New bytes go first to a journal, `NAME.ks-new`, with their checksum after them. While that is whole, it is the
/// file. It is then copied to `NAME`, and removed.
class sdl_journal {
public:
    sdl_journal(sdl_container& files, std::size_t max_file_size) : files_(files), most_(max_file_size) {}

    /// Without `with_bytes`, the size and the time are enough.
    result<file_part> read(const std::string& name, bool with_bytes) {
        auto journal = journal_for(name);
        if (!failed_with(journal, errc::not_found)) return journal;
        return with_bytes ? files_.read(name, most_) : files_.find(name);
    }

    result<void> write(const std::string& name, std::string bytes) {
        if (bytes.size() > most_) return sdl_container::too_large(name, most_);
        // An earlier journal may be the only whole copy.
        if (result<void> settled = settle(name); !settled) return settled;
        const std::string journal = concat({name, suffix});
        const std::size_t size = bytes.size();
        bytes += checksum().add(bytes).hex();
        unless_finished failed([&] { ignoring_exceptions([&] { return files_.remove(journal); }); });
        if (result<void> written = files_.write(journal, bytes); !written) return written;
        failed.finished();
        // The change is made, and a later one finishes what fails here.
        ignoring_exceptions([&] { return files_.write(name, {bytes.data(), size}) && files_.remove(journal); });
        return {};
    }

    /// The journal goes last, as what is behind it may be torn.
    result<void> remove(const std::string& name) {
        const result<void> removed = files_.remove(name);
        return removed ? files_.remove(concat({name, suffix})) : removed;
    }

    result<std::vector<std::string>> list() {
        auto names = files_.list();
        if (!names) return names;
        for (const std::string& name : with_journals(*names)) {
            const auto journal = journal_for(name);
            if (is_transient(journal)) return journal.error();
            if (journal && std::ranges::count(*names, name) == 0) names->push_back(name);
        }
        std::erase_if(*names, [](const std::string& name) { return name.ends_with(suffix); });
        return names;
    }

    /// Finishes the changes that were cut short. A failure is left for a later attempt.
    void settle_all() {
        for (const std::string& name : with_journals(files_.list().value_or({}))) static_cast<void>(settle(name));
    }

private:
    static constexpr std::string_view suffix = ".ks-new";
    static constexpr std::size_t checksum_size = 16;

    static std::vector<std::string> with_journals(const std::vector<std::string>& names) {
        std::vector<std::string> owners;
        for (const std::string& name : names) {
            if (name.ends_with(suffix)) owners.push_back(name.substr(0, name.size() - suffix.size()));
        }
        return owners;
    }

    /// What the journal of `name` holds. One that is not whole is `errc::not_found`.
    result<file_part> journal_for(const std::string& name) {
        auto journal = files_.read(concat({name, suffix}), (std::max)(most_, most_ + checksum_size));
        if (!journal) return journal;
        const std::string_view all = journal->bytes;
        const std::size_t size = all.size() - (std::min)(all.size(), checksum_size);
        if (checksum().add(all.substr(0, size)).hex() != all.substr(size)) return error{.code = errc::not_found};
        journal->bytes.resize(size);
        journal->file_size = size;
        return journal;
    }

    /// Succeeds once `name` is whole without its journal.
    result<void> settle(const std::string& name) {
        const auto journal = journal_for(name);
        if (!journal && !failed_with(journal, errc::not_found)) return journal.error();
        if (journal) {
            if (result<void> copied = files_.write(name, journal->bytes); !copied) return copied;
        }
        static_cast<void>(files_.remove(concat({name, suffix})));
        return {};
    }

    sdl_container& files_;
    std::size_t most_;
};

}  // namespace keepsake::detail
