#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>

#include <keepsake/save/storage/disk.hpp>
#endif

namespace keepsake {
namespace detail {
class scene_core;
}

/// Slots of JSON text: all of `save_store` that needs no struct, and no simdjson.
///
/// One thread at a time uses a store. Any number of stores and processes may share a folder. Each call sees the
/// background saves before it: a read of one slot waits for those to that slot, and a list, a change or the destructor
/// for all. A storage or a codec that is not `concurrent` makes a read wait for all too.
///
/// A lack of memory is `errc::out_of_memory`, or `std::bad_alloc` where there is no result to say so. Any other
/// exception reaches the caller, or in the background becomes the save's event.
///
/// Once a load has changed a live object, it succeeds. If its report is then cut short, one `errc::invalid_state`
/// warning takes the place of the header and the other warnings.
///
/// The first background save starts the store's one thread. If none can be started, the save is written at once. The
/// thread keeps its largest buffer, of up to 64 MiB, for the next save. Only `std::quick_exit` and `std::_Exit` end a
/// run without the saves that are waiting, as a crash does.
///
/// Saving to an autosave's own name, such as `autosave-1`, is `errc::invalid_name`, and a `copy` onto one needs
/// `overwrite`. While any autosave is too new, all autosaves are refused.
class text_store {
public:
    /// Removes the temporary files of saves that were killed.
    explicit text_store(std::shared_ptr<storage> files, const store_options& options = {});

#if !defined(KEEPSAKE_NO_OS)
    /// The folder is created by the first save.
    explicit text_store(const std::filesystem::path& folder, const store_options& options = {});
#endif

    text_store(text_store&& other) noexcept;
    text_store& operator=(text_store&& other) noexcept;

    /// Waits for the background saves, as `std::exit` does for a store that it does not destroy.
    ~text_store();

    [[nodiscard]] const store_options& options() const noexcept;

    /// How this store writes and reads JSON, for a caller that does so itself.
    [[nodiscard]] write_options json_write_options(const save_options& how = {}) const;
    [[nodiscard]] read_options json_read_options(const load_options& how = {}) const;

    /// Once it succeeds, the save outlasts a power cut. Whatever happens, the slot holds the old save or the new one.
    /// On the web, a success with an `errc::not_stored` warning does not last yet.
    result<void> save_text(const slot_id& slot, std::string json, const data_version& version = {1},
                           save_options how = {});

    /// Queues a save, whose outcome `poll` gives. `json` may hold an error or warnings, which go into that event.
    void save_text_in_background(slot_id slot, result<std::string> json, data_version version = {1},
                                 save_options how = {});

    /// The background saves that have ended since the last call, in the order they were made.
    /// It does not wait, but with no threads this is where they are written.
    [[nodiscard]] std::vector<save_event> poll();

    /// As `poll`, once every background save has ended. It cannot wait for a browser to store them, so there an event
    /// may have an `errc::not_stored` warning.
    [[nodiscard]] std::vector<save_event> flush();

    /// How many background saves have not ended.
    [[nodiscard]] std::size_t pending() const;

    /// A binary save is given as JSON. A load never changes a save. An empty slot is `errc::not_found`.
    load_result<save_file> load_text(const slot_id& slot, const data_version& known = {},
                                     const load_options& how = {}) const;

    /// As `load_text`, for a caller that reads the text itself. If `read` fails, the store knows that this build cannot
    /// use the file: it is no longer offered as a backup, and a save sets it aside.
    load_result<void> load_with(const slot_id& slot, const std::function<result<void>(save_file&)>& read,
                                const data_version& known = {}, const load_options& how = {}) const;

    /// Whether the slot has a file, in whatever state.
    [[nodiscard]] bool exists(const slot_id& slot) const;

    /// Every numbered slot in order, then the named ones that have a file. It reads headers only, unless a file is
    /// plain or is not the size that its header gives. So damage that keeps the size shows only after a load.
    /// A save whose file was given a name that is no slot's is a warning.
    result<std::vector<slot_info>> list(const data_version& known = {}) const;

    /// One slot, as `list` would give it.
    result<slot_info> info(const slot_id& slot, const data_version& known = {}) const;

    /// Removes the save, its backup and any file kept beside it. An empty slot is no error.
    result<void> remove(const slot_id& slot);

    /// Copies the file as it is, so a header keeps its time. A damaged one is refused.
    result<void> copy(const slot_id& from, const slot_id& to, copy_options how = {});

    /// As `copy`, and the files that were set aside go along, as does the backup unless the target has one. If it is
    /// interrupted, the save is in one slot or in both.
    result<void> rename(const slot_id& from, const slot_id& to, copy_options how = {});

    /// Makes the backup the save. A save that this build can use becomes the backup in turn, and any other is set
    /// aside. For `autosave`, it sets the newest aside, so each call goes one further back, and a failure
    /// leaves the autosaves as they were.
    result<void> restore_backup(const slot_id& slot);

protected:
    /// Saves as `save_text` does. `json` may hold an error or warnings, which go into the result.
    result<void> save_json(const slot_id& slot, result<std::string> json, const data_version& version,
                           save_options how);

private:
    friend class detail::scene_core;
    friend class save_store;

    /// With `reuse`, the body's memory is kept for a later save.
    void queue_body(slot_id& slot, result<std::string>& json, data_version& version, save_options& how, bool reuse);

    /// Loads as `load_with` does, but a binary body stays binary. A load that goes on after the call sets `receipt`.
    load_result<void> begin_load(const slot_id& slot, const std::function<result<void>(save_file&)>& read,
                                 const data_version& known, const load_options& how,
                                 const detail::load_receipt& receipt) const;

    struct parts;
    std::unique_ptr<parts> parts_;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/text_store-inl.hpp>
#endif
