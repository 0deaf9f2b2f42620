#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/save/background.hpp>
#include <keepsake/save/slot_folder.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake {

/// Slots of JSON text: all of `save_store` that needs no struct, and no simdjson.
///
/// One thread at a time uses a store. Any number of stores and processes may share a folder. Each call first waits
/// for the background saves before it, and so does the destructor.
class text_store {
public:
    /// Removes the temporary files of saves that were killed. The folder is created by the first save.
    explicit text_store(const std::filesystem::path& folder, const store_options& options = {})
        : text_store(std::make_shared<disk_storage>(folder), options) {}

    explicit text_store(std::shared_ptr<storage> files, const store_options& options = {})
        : parts_(std::make_unique<parts>(std::move(files), options)) {}

    [[nodiscard]] const store_options& options() const noexcept { return parts_->slots.options(); }

    /// How this store writes and reads JSON, for a caller that does so itself.
    [[nodiscard]] write_options json_write_options(const save_options& how = {}) const {
        return detail::write_options_of(options(), how.context);
    }
    [[nodiscard]] read_options json_read_options(const load_options& how = {}) const {
        return detail::read_options_of(options(), how);
    }

    /// Once it succeeds, the save outlasts a power cut. Whatever happens, the slot holds the old save or the new one.
    result<void> save_text(const slot_id& slot, std::string json, const data_version& version = {1},
                           save_options how = {}) {
        return settled().save(slot, std::move(json), version, std::move(how)).status;
    }

    /// Queues a save, whose outcome `poll` gives. `json` may hold an error or warnings, which go into that event.
    void save_text_in_background(slot_id slot, result<std::string> json, data_version version = {1},
                                 save_options how = {}) {
        if (!how.time) how.time = detail::time_now();
        parts_->queue.push([&slots = parts_->slots, slot = std::move(slot), json = std::move(json),
                            version = std::move(version), how = std::move(how)]() mutable {
            if (!json) return save_event{slot.name(), json.status()};
            save_event event = slots.save(slot, std::move(*json), version, std::move(how));
            event.status.warn(json.warnings());
            return event;
        });
    }

    /// The background saves that have ended since the last call, in the order they were made.
    /// It does not wait, but with no threads this is where they are written.
    [[nodiscard]] std::vector<save_event> poll() { return parts_->queue.collect(); }

    /// As `poll`, once every background save has ended.
    [[nodiscard]] std::vector<save_event> flush() {
        parts_->queue.wait();
        return poll();
    }

    /// How many background saves have not ended.
    [[nodiscard]] std::size_t pending() const { return parts_->queue.pending(); }

    /// A load never changes a file. An empty slot is `errc::not_found`.
    load_result<save_file> load_text(const slot_id& slot, const data_version& known = {},
                                     const load_options& how = {}) const {
        return settled().load(slot, known, how);
    }

    /// Whether the slot has a file, in whatever state.
    [[nodiscard]] bool exists(const slot_id& slot) const { return settled().exists(slot); }

    /// Every numbered slot in order, then the named ones that have a file. It reads headers only, unless a file is
    /// plain or is not the size that its header gives. So damage that keeps the size shows only on a load.
    result<std::vector<slot_info>> list(const data_version& known = {}) const { return settled().list(known); }

    /// One slot, as `list` would give it.
    result<slot_info> info(const slot_id& slot, const data_version& known = {}) const {
        return settled().info(slot, known);
    }

    /// Removes the save, its backup and any file kept beside it. An empty slot is no error.
    result<void> remove(const slot_id& slot) { return settled().remove(slot); }

    /// Copies the file as it is, so a header keeps its time. A damaged one is refused.
    result<void> copy(const slot_id& from, const slot_id& to, copy_options how = {}) {
        return settled().transfer(from, to, how, false);
    }

    /// As `copy`, and the backup goes along unless the target has one. If it is interrupted, the save is in one slot or
    /// in both.
    result<void> rename(const slot_id& from, const slot_id& to, copy_options how = {}) {
        return settled().transfer(from, to, how, true);
    }

    /// Makes the backup the save. A good save becomes the backup in turn. Any other, or one of a later version than the
    /// backup, is kept beside it.
    result<void> restore_backup(const slot_id& slot) { return settled().restore(slot); }

private:
    struct parts {
        parts(std::shared_ptr<storage> files, const store_options& options)
            : slots(std::move(files), options), queue(options.threads) {}

        detail::slot_folder slots;
        detail::job_queue<save_event> queue;  // Last, so that it drains while the slots are still there.
    };

    [[nodiscard]] const detail::slot_folder& settled() const {
        parts_->queue.wait();
        return parts_->slots;
    }

    std::unique_ptr<parts> parts_;
};

}  // namespace keepsake
