#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <keepsake/detail/save/store/save_queue.hpp>
#include <keepsake/detail/save/store/slot_folder.hpp>
#include <keepsake/save/text_store.hpp>

namespace keepsake {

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
    /// A load that falls short says so in the folder at once, as the run may end in a crash.
    std::shared_ptr<const std::function<void()>> end_load = std::make_shared<std::function<void()>>([this] {
        if (folder.has_unrecorded_loads()) settled().write_unread();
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

}  // namespace keepsake
