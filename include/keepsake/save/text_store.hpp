#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>

#include <keepsake/save/storage/disk.hpp>
#endif

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/store/at_exit.hpp>
#include <keepsake/detail/save/store/save_queue.hpp>
#include <keepsake/detail/save/store/slot_folder.hpp>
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
    /// As `save_text`. `json` may hold an error or warnings, which go into the result.
    result<void> save_json(const slot_id& slot, result<std::string> json, const data_version& version,
                           save_options how);

private:
    friend class detail::scene_core;
    friend class save_store;

    /// Queues what `write` puts in a buffer that an earlier save may have left.
    void write_in_background(slot_id& slot, data_version& version, save_options& how,
                             const std::function<result<void>(std::string&)>& write);
    void queue_body(slot_id& slot, result<std::string>& json, data_version& version, save_options& how, bool reuse);

    /// As `load_with`, but a binary body stays binary. A load that goes on after the call then sets `receipt`.
    load_result<void> begin_load(const slot_id& slot, const std::function<result<void>(save_file&)>& read,
                                 const data_version& known, const load_options& how,
                                 const detail::load_receipt& receipt) const;

    struct parts;
    std::unique_ptr<parts> parts_;
};

#if defined(KEEPSAKE_BODIES)
struct text_store::parts {
    parts(std::shared_ptr<storage> files, const store_options& options)
        : storage_allows(files && files->concurrent()), folder(std::move(files), options), queue(options.threads) {}

    /// The folder, once the background saves are in it.
    const detail::slot_folder& settled() {
        queue.wait();
        return folder;
    }

    /// The folder, once it can be read for `slot`. Saves to other slots may still be under way.
    const detail::slot_folder& settled_for(const slot_id& slot, bool may_decode = true) {
        const bool codecs_allow = !may_decode || std::ranges::all_of(folder.options().codecs, &codec::concurrent);
        if (!codecs_allow || !storage_allows) return settled();
        queue.wait_for(slot.name());
        return folder;
    }

    load_result<void> load(const slot_id& slot, const data_version& known, const load_options& how,
                           const detail::file_use& use) {
        const detail::unless_finished afterwards([&] { (*end_load)(); });
        if (use.receipt) use.receipt->tell_store = end_load;
        return settled_for(slot).load(slot, known, how, use);
    }

    bool storage_allows;
    detail::slot_folder folder;
    detail::save_queue queue;  // After the folder, so that it drains while that is still there.
    detail::exit_work at_exit;
    /// A load that falls short says so in the folder at once, as the run may end in a crash.
    std::shared_ptr<const std::function<void()>> end_load = std::make_shared<std::function<void()>>([this] {
        if (folder.has_unread_news()) settled().write_unread();
    });
};

#if !defined(KEEPSAKE_NO_OS)
KEEPSAKE_ONCE text_store::text_store(const std::filesystem::path& folder, const store_options& options)
    : text_store(std::make_shared<detail::own_disk>(folder), options) {}
#endif

KEEPSAKE_ONCE text_store::text_store(std::shared_ptr<storage> files, const store_options& options)
    : parts_(std::make_unique<parts>(std::move(files), options)) {}

KEEPSAKE_ONCE text_store::text_store(text_store&& other) noexcept = default;
KEEPSAKE_ONCE text_store& text_store::operator=(text_store&& other) noexcept = default;
KEEPSAKE_ONCE text_store::~text_store() = default;

KEEPSAKE_ONCE const store_options& text_store::options() const noexcept { return parts_->folder.options(); }

KEEPSAKE_ONCE write_options text_store::json_write_options(const save_options& how) const {
    return detail::write_options_of(options(), how.context);
}

KEEPSAKE_ONCE read_options text_store::json_read_options(const load_options& how) const {
    return detail::read_options_of(options(), how);
}

KEEPSAKE_ONCE result<void> text_store::save_text(const slot_id& slot, std::string json, const data_version& version,
                                                 save_options how) {
    return save_json(slot, std::move(json), version, std::move(how));
}

KEEPSAKE_ONCE void text_store::save_text_in_background(slot_id slot, result<std::string> json, data_version version,
                                                       save_options how) {
    queue_body(slot, json, version, how, false);
}

KEEPSAKE_ONCE void text_store::write_in_background(slot_id& slot, data_version& version, save_options& how,
                                                   const std::function<result<void>(std::string&)>& write) {
    auto body = detail::or_out_of_memory([&]() -> result<std::string> {
        std::string buffer = parts_->queue.take_buffer();
        result<void> written = write(buffer);
        if (buffer.size() >= buffer.capacity() / 4) return {std::move(written), std::move(buffer)};
        // A small save must not hold on to the room that the next large one needs.
        result<std::string> fitted(std::move(written), std::string(buffer));
        parts_->queue.give_back(std::move(buffer));
        return fitted;
    });
    queue_body(slot, body, version, how, true);
}

KEEPSAKE_ONCE void text_store::queue_body(slot_id& slot, result<std::string>& json, data_version& version,
                                          save_options& how, bool reuse) {
    if (!how.time) how.time = detail::time_now();
    std::size_t bytes = (json ? json->capacity() : 0) + how.thumbnail.capacity();
    for (const auto& [key, text] : how.metadata) bytes += key.size() + text.size();
    parts_->queue.push(slot.name(), bytes, [&] {
        return [&store = *parts_, slot = std::move(slot), json = std::move(json), version = std::move(version),
                how = std::move(how), reuse](std::string& name) mutable {
            result<void> saved = store.folder.save(slot, name, json, version, std::move(how));
            if (json && reuse) store.queue.give_back(std::move(*json));
            return saved;
        };
    });
    bool is_covered = false;
    detail::without_throwing(
        [&] { is_covered = parts_->at_exit.set([&queue = parts_->queue] { queue.wait_at_exit(); }); });
    if (!is_covered) parts_->queue.wait();
}

KEEPSAKE_ONCE std::vector<save_event> text_store::poll() { return parts_->queue.collect(); }

KEEPSAKE_ONCE std::vector<save_event> text_store::flush() { return parts_->queue.collect(true); }

KEEPSAKE_ONCE std::size_t text_store::pending() const { return parts_->queue.pending(); }

KEEPSAKE_ONCE load_result<save_file> text_store::load_text(const slot_id& slot, const data_version& known,
                                                           const load_options& how) const {
    return detail::or_out_of_memory([&] {
        std::optional<save_file> text;
        const auto take = [&](save_file& file) {
            result<void> made = detail::make_json(file, options().limits);
            if (made) text = std::move(file);
            return made;
        };
        const load_result<void> loaded = parts_->load(slot, known, how, {take, false});
        return load_result<save_file>({loaded, std::move(text)}, loaded.info());
    });
}

KEEPSAKE_ONCE load_result<void> text_store::load_with(const slot_id& slot,
                                                      const std::function<result<void>(save_file&)>& read,
                                                      const data_version& known, const load_options& how) const {
    const auto read_json = [&](save_file& file) {
        const result<void> made = detail::make_json(file, options().limits);
        return made ? read(file) : made;
    };
    return begin_load(slot, std::cref(read_json), known, how, nullptr);
}

KEEPSAKE_ONCE load_result<void> text_store::begin_load(const slot_id& slot,
                                                       const std::function<result<void>(save_file&)>& read,
                                                       const data_version& known, const load_options& how,
                                                       const detail::load_receipt& receipt) const {
    return detail::or_out_of_memory([&] { return parts_->load(slot, known, how, {read, true, receipt}); });
}

KEEPSAKE_ONCE bool text_store::exists(const slot_id& slot) const {
    return parts_->settled_for(slot, false).exists(slot);
}

KEEPSAKE_ONCE result<std::vector<slot_info>> text_store::list(const data_version& known) const {
    return detail::or_out_of_memory([&] { return parts_->settled().list(known); });
}

KEEPSAKE_ONCE result<slot_info> text_store::info(const slot_id& slot, const data_version& known) const {
    return detail::or_out_of_memory([&] { return parts_->settled_for(slot).info(slot, known); });
}

KEEPSAKE_ONCE result<void> text_store::remove(const slot_id& slot) {
    return detail::or_out_of_memory([&] { return parts_->settled().remove(slot); });
}

KEEPSAKE_ONCE result<void> text_store::copy(const slot_id& from, const slot_id& to, copy_options how) {
    return detail::or_out_of_memory([&] { return parts_->settled().transfer(from, to, how, false); });
}

KEEPSAKE_ONCE result<void> text_store::rename(const slot_id& from, const slot_id& to, copy_options how) {
    return detail::or_out_of_memory([&] { return parts_->settled().transfer(from, to, how, true); });
}

KEEPSAKE_ONCE result<void> text_store::restore_backup(const slot_id& slot) {
    return detail::or_out_of_memory([&] { return parts_->settled().restore(slot); });
}

KEEPSAKE_ONCE result<void> text_store::save_json(const slot_id& slot, result<std::string> json,
                                                 const data_version& version, save_options how) {
    return detail::or_out_of_memory([&] {
        std::string name = slot.name();
        return parts_->settled().save(slot, name, json, version, std::move(how));
    });
}
#endif

}  // namespace keepsake
