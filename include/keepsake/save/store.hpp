#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/save/migrate.hpp>
#include <keepsake/save/text_store.hpp>

namespace keepsake {

/// A game's save slots. `text_store` has the calls that need no type, and the rules for threads.
/// Leave each call's `Codec` to its default, which knows whether the file includes <keepsake/binary.hpp>.
class save_store : public text_store {
public:
    using text_store::info;
    using text_store::list;
    using text_store::text_store;

    /// Once it succeeds, the save outlasts a power cut. Whatever happens, the slot holds the old save or the new one.
    /// A slot that holds a newer version than `T`'s is `errc::too_new`.
    template <writable T, class Codec = detail::body_codec_of<T>>
    result<void> save(const slot_id& slot, const T& state, save_options how = {}) {
        return write_slot(slot, &detail::checked_version<T>, Codec::writers(), std::addressof(state), how);
    }

    /// Turns `state` into bytes, and leaves the rest to a thread. Every outcome, a failure to write `state` among them,
    /// is an event from `poll`. With 64 MiB of saves already waiting their turn, it waits for room.
    template <writable T, class Codec = detail::body_codec_of<T>>
    void save_in_background(slot_id slot, const T& state, save_options how = {}) {
        queue_slot(slot, &detail::checked_version<T>, Codec::writers(), std::addressof(state), how);
    }

    /// Migrates an older save in memory. A load never changes a save. An empty slot is `errc::not_found`.
    template <readable T, class Codec = detail::body_codec_of<T>>
    load_result<T> load(const slot_id& slot, const load_options& how = {}) const {
        load_info found;
        const auto fill = [&](std::optional<T>& place) {
            return read_slot(slot, detail::root_type_of<T>, detail::reader_of<T, Codec>(place), Codec::opener, how,
                             found);
        };
        return {std::in_place, fill, std::move(found)};
    }

    /// As `load`, into an object that is in use. A field that the save lacks gets its initialiser, and members that are
    /// not saved stay as they are. A failure or an exception changes nothing.
    template <readable T, class Codec = detail::body_codec_of<T>>
    load_result<void> load_into(const slot_id& slot, T& target, const load_options& how = {}) const {
        return read_slot_live(slot, detail::root_type_of<T>, detail::live_reader_of<T, Codec>(target), Codec::opener,
                              how);
    }

    /// As the calls without a type, and a save of a later version than `T`'s is `slot_state::too_new`.
    template <class T> result<std::vector<slot_info>> list() const {
        return detail::or_out_of_memory([&] { return list(data_version_of<T>()); });
    }
    template <class T> result<slot_info> info(const slot_id& slot) const {
        return detail::or_out_of_memory([&] { return info(slot, data_version_of<T>()); });
    }

private:
    result<void> write_body(std::string& body, detail::body_writers writers, const void* state, save_options& how);
    result<void> write_slot(const slot_id& slot, data_version (*version)(), detail::body_writers writers,
                            const void* state, save_options& how);
    void queue_slot(slot_id& slot, data_version (*version)(), detail::body_writers writers, const void* state,
                    save_options& how);
    result<void> read_slot(const slot_id& slot, const detail::root_type& type, detail::text_reader read,
                           detail::binary_opener binary, const load_options& how, load_info& found) const;
    load_result<void> read_slot_live(const slot_id& slot, const detail::root_type& type, detail::text_reader read,
                                     detail::binary_opener binary, const load_options& how) const;

    std::size_t last_size_ = 0;
};

#if defined(KEEPSAKE_BODIES)
/// One save is much the size of the last, so its body is given room once instead of growing by copies.
KEEPSAKE_ONCE result<void> save_store::write_body(std::string& body, detail::body_writers writers, const void* state,
                                                  save_options& how) {
    if (body.capacity() < last_size_) body.reserve(last_size_ + last_size_ / 8);
    result<void> written = writers.write(options().body, body, state, json_write_options(how));
    last_size_ = body.size();
    how.check_text = false;
    return written;
}

KEEPSAKE_ONCE result<void> save_store::write_slot(const slot_id& slot, data_version (*version)(),
                                                  detail::body_writers writers, const void* state, save_options& how) {
    return detail::or_out_of_memory([&] {
        std::string body;
        result<void> written = write_body(body, writers, state, how);
        return save_json(slot, {std::move(written), std::move(body)}, version(), std::move(how));
    });
}

KEEPSAKE_ONCE void save_store::queue_slot(slot_id& slot, data_version (*version)(), detail::body_writers writers,
                                          const void* state, save_options& how) {
    data_version known;
    const auto write = [&](std::string& body) {
        known = version();
        return write_body(body, writers, state, how);
    };
    write_in_background(slot, known, how, std::cref(write));
}

KEEPSAKE_ONCE result<void> save_store::read_slot(const slot_id& slot, const detail::root_type& type,
                                                 detail::text_reader read, detail::binary_opener binary,
                                                 const load_options& how, load_info& found) const {
    return detail::or_out_of_memory([&]() -> result<void> {
        const read_options reading = json_read_options(how);
        const auto use = [&](const save_file& file) { return detail::read_save(file, type, read, reading, binary); };
        load_result<void> loaded = begin_load(slot, use, type.version(), how, nullptr);
        found = loaded.info();
        return loaded;
    });
}

/// Once the target has changed the load has succeeded, whatever becomes of the report on it.
KEEPSAKE_ONCE load_result<void> save_store::read_slot_live(const slot_id& slot, const detail::root_type& type,
                                                           detail::text_reader read, detail::binary_opener binary,
                                                           const load_options& how) const {
    return detail::or_out_of_memory([&]() -> load_result<void> {
        result<void> unreported;
        unreported.warn(
            {.code = errc::invalid_state,
             .detail = "the save was loaded, but an exception or a lack of memory cut the report on it short"});
        bool changed = false;
        const auto noting = [&](std::string_view text, const read_options& options) {
            result<void> outcome = read(text, options);
            changed = static_cast<bool>(outcome);
            return outcome;
        };
        load_info found;
#if defined(KEEPSAKE_EXCEPTIONS)
        try {
#endif
            result<void> loaded = read_slot(slot, type, noting, binary, how, found);
            if (loaded || !changed) return {std::move(loaded), std::move(found)};
#if defined(KEEPSAKE_EXCEPTIONS)
        } catch (...) {
            if (!changed) throw;
        }
#endif
        return {std::move(unreported), {}};
    });
}
#endif

}  // namespace keepsake
