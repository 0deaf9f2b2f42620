#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/save/migrate.hpp>
#include <keepsake/save/text_store.hpp>

namespace keepsake {
namespace detail {

/// What reads a file's text into `place`.
template <class T> auto reader_into(std::optional<T>& place, const read_options& options) {
    return [&place, &options](const save_file& file) {
        result<T> loaded = from_save<T>(file, options);
        if (loaded) place.emplace(std::move(*loaded));
        return loaded.status();
    };
}

}  // namespace detail

/// A game's save slots. `text_store` has the calls that need no type, and the rules for threads.
class save_store : public text_store {
public:
    using text_store::info;
    using text_store::list;
    using text_store::text_store;

    /// Once it succeeds, the save outlasts a power cut. Whatever happens, the slot holds the old save or the new one.
    /// A slot that holds a newer version than `T`'s is `errc::too_new`.
    template <writable T> result<void> save(const slot_id& slot, const T& state, save_options how = {}) {
        return detail::or_out_of_memory([&] {
            auto json = snapshot(state, how);
            how.check_text = false;
            return save_json(slot, std::move(json), detail::checked_version<T>(), std::move(how));
        });
    }

    /// Turns `state` into text, and leaves the rest to a thread. Every outcome, a failure to write `state` among them,
    /// is an event from `poll`. With 16 saves already waiting, it waits for the first.
    template <writable T> void save_in_background(slot_id slot, const T& state, save_options how = {}) {
        data_version version;
        auto json = detail::or_out_of_memory([&] {
            version = detail::checked_version<T>();
            return snapshot(state, how);
        });
        how.check_text = false;
        save_text_in_background(std::move(slot), std::move(json), std::move(version), std::move(how));
    }

    /// Migrates an older save in memory. A load never changes a file. An empty slot is `errc::not_found`.
    template <readable T> load_result<T> load(const slot_id& slot, const load_options& how = {}) const {
        return detail::or_out_of_memory([&] {
            std::optional<T> state;
            const read_options reading = json_read_options(how);
            const auto loaded = load_with(slot, detail::reader_into(state, reading), data_version_of<T>(), how);
            return detail::with_value(loaded, std::move(state));
        });
    }

    /// As the calls without a type, and a save of a later version than `T`'s is `slot_state::too_new`.
    template <class T> result<std::vector<slot_info>> list() const {
        return detail::or_out_of_memory([&] { return list(data_version_of<T>()); });
    }
    template <class T> result<slot_info> info(const slot_id& slot) const {
        return detail::or_out_of_memory([&] { return info(slot, data_version_of<T>()); });
    }

private:
    /// One save is much the size of the last, so its text is given room once instead of growing by copies.
    template <class T> result<std::string> snapshot(const T& state, const save_options& how) {
        std::string json;
        json.reserve(last_size_ + last_size_ / 8);
        result<void> written = to_json_into(json, state, json_write_options(how));
        last_size_ = json.size();
        return {std::move(written), std::move(json)};
    }

    std::size_t last_size_ = 0;
};

}  // namespace keepsake
