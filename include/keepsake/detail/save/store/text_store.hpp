#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/save/store/save_queue.hpp>
#include <keepsake/detail/save/store/slot_folder.hpp>
#include <keepsake/save/text_store.hpp>

namespace keepsake {

struct text_store::parts {
    parts(std::shared_ptr<storage> files, const store_options& options)
        : folder(std::move(files), options), queue(options.threads) {}

    /// The folder, once the background saves are in it.
    const detail::slot_folder& settled() {
        queue.wait();
        return folder;
    }

    detail::slot_folder folder;
    detail::save_queue queue;  // Last, so that it drains while the folder is still there.
};

KEEPSAKE_ONCE text_store::text_store(const std::filesystem::path& folder, const store_options& options)
    : text_store(std::make_shared<disk_storage>(folder), options) {}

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
    if (!how.time) how.time = detail::time_now();
    parts_->queue.push(slot.name(), [&] {
        return [&files = parts_->folder, slot = std::move(slot), json = std::move(json), version = std::move(version),
                how = std::move(how)](std::string& name) mutable {
            return files.save(slot, name, std::move(json), version, std::move(how));
        };
    });
}

KEEPSAKE_ONCE std::vector<save_event> text_store::poll() { return parts_->queue.collect(); }

KEEPSAKE_ONCE std::vector<save_event> text_store::flush() {
    parts_->queue.wait();
    return poll();
}

KEEPSAKE_ONCE std::size_t text_store::pending() const { return parts_->queue.pending(); }

KEEPSAKE_ONCE load_result<save_file> text_store::load_text(const slot_id& slot, const data_version& known,
                                                           const load_options& how) const {
    return detail::or_out_of_memory([&] {
        std::optional<save_file> text;
        const auto take = [&](save_file& file) {
            text = std::move(file);
            return result<void>();
        };
        const load_result<void> loaded = parts_->settled().load(slot, known, how, {take, false});
        return load_result<save_file>({loaded, std::move(text)}, loaded.info());
    });
}

KEEPSAKE_ONCE load_result<void> text_store::load_with(const slot_id& slot,
                                                      const std::function<result<void>(save_file&)>& read,
                                                      const data_version& known, const load_options& how) const {
    return detail::or_out_of_memory([&] { return parts_->settled().load(slot, known, how, {read}); });
}

KEEPSAKE_ONCE bool text_store::exists(const slot_id& slot) const { return parts_->settled().exists(slot); }

KEEPSAKE_ONCE result<std::vector<slot_info>> text_store::list(const data_version& known) const {
    return detail::or_out_of_memory([&] { return parts_->settled().list(known); });
}

KEEPSAKE_ONCE result<slot_info> text_store::info(const slot_id& slot, const data_version& known) const {
    return detail::or_out_of_memory([&] { return parts_->settled().info(slot, known); });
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
        return parts_->settled().save(slot, name, std::move(json), version, std::move(how));
    });
}

}  // namespace keepsake
