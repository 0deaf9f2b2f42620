#pragma once

#include <keepsake/detail/save/text_store-inl.hpp>
#include <keepsake/detail/save/typed/live_load.hpp>
#include <keepsake/save/store.hpp>

namespace keepsake {

/// One save is much the size of the last, so its body is given room once instead of growing by copies.
KEEPSAKE_ONCE result<void> save_store::write_body(std::string& body, detail::body_writers writers, const void* state,
                                                  save_options& how) {
    if (body.capacity() < last_size_) body.reserve(last_size_ + last_size_ / 8);
    result<void> written = writers.write(options().body, body, state, json_write_options(how));
    last_size_ = body.size();
    how.check_text = false;
    return written;
}

KEEPSAKE_ONCE result<void> save_store::write_slot(const slot_id& slot, detail::version_function version,
                                                  detail::body_writers writers, const void* state, save_options& how) {
    return detail::or_out_of_memory([&] {
        std::string body;
        result<void> written = write_body(body, writers, state, how);
        const data_version known = version(json_write_options(how).context);
        return save_json(slot, {std::move(written), std::move(body)}, known, std::move(how));
    });
}

KEEPSAKE_ONCE void save_store::queue_slot(slot_id& slot, detail::version_function version, detail::body_writers writers,
                                          const void* state, save_options& how) {
    data_version known;
    auto body = detail::or_out_of_memory([&]() -> result<std::string> {
        std::string buffer = parts_->queue.take_buffer();
        known = version(json_write_options(how).context);
        result<void> written = write_body(buffer, writers, state, how);
        if (buffer.size() >= buffer.capacity() / 4) return {std::move(written), std::move(buffer)};
        // A small save must not hold on to the room that the next large one needs.
        result<std::string> fitted(std::move(written), std::string(buffer));
        parts_->queue.give_back(std::move(buffer));
        return fitted;
    });
    queue_body(slot, body, known, how, true);
}

KEEPSAKE_ONCE result<void> save_store::read_slot(const slot_id& slot, const detail::root_type& type,
                                                 detail::body_reader read, const load_options& how,
                                                 load_info& found) const {
    return detail::or_out_of_memory([&]() -> result<void> {
        const read_options reading = json_read_options(how);
        const auto use = [&](const save_file& file) { return detail::read_save(file, type, read, reading); };
        load_result<void> loaded = begin_load(slot, use, type.version(reading.context), how, nullptr);
        found = loaded.info();
        return loaded;
    });
}

KEEPSAKE_ONCE load_result<void> save_store::read_slot_live(const slot_id& slot, const detail::root_type& type,
                                                           detail::body_reader read, const load_options& how) const {
    return detail::load_live(
        read, [&](detail::body_reader noting, load_info& found) { return read_slot(slot, type, noting, how, found); });
}

}  // namespace keepsake
