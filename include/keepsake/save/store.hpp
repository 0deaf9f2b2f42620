#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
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
            return read_slot(slot, detail::root_type_of<T>, detail::reader_of<T, Codec>(place), how, found);
        };
        return {std::in_place, fill, std::move(found)};
    }

    /// As `load`, into an object that is in use. A field that the save lacks gets its initialiser, and members that are
    /// not saved stay as they are. A failure or an exception changes nothing.
    template <readable T, class Codec = detail::body_codec_of<T>>
    load_result<void> load_into(const slot_id& slot, T& target, const load_options& how = {}) const {
        return read_slot_live(slot, detail::root_type_of<T>, detail::live_reader_of<T, Codec>(target), how);
    }

    template <detail::hides_destructor T>
    result<void> load_into(const slot_id& /*slot*/, T& /*target*/, const load_options& /*how*/ = {}) const {
        return detail::refuse_hidden_destructor<T>();
    }

    /// The same for the objects of a `std::tie`, which all change or none.
    template <readable... Roots, class Codec = detail::body_codec_of<std::tuple<Roots&...>>>
    load_result<void> load_into(const slot_id& slot, std::tuple<Roots&...>&& targets,
                                const load_options& how = {}) const {
        return load_into<std::tuple<Roots&...>, Codec>(slot, targets, how);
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
    result<void> write_slot(const slot_id& slot, detail::version_function version, detail::body_writers writers,
                            const void* state, save_options& how);
    void queue_slot(slot_id& slot, detail::version_function version, detail::body_writers writers, const void* state,
                    save_options& how);
    result<void> read_slot(const slot_id& slot, const detail::root_type& type, detail::body_reader read,
                           const load_options& how, load_info& found) const;
    load_result<void> read_slot_live(const slot_id& slot, const detail::root_type& type, detail::body_reader read,
                                     const load_options& how) const;

    std::size_t last_size_ = 0;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/store-inl.hpp>
#endif
