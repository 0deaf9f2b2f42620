#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/setting_list.hpp>
#include <keepsake/save/persistent.hpp>

namespace keepsake {

/// Settings by key, in a JSON file that players may edit. Keys match in any ASCII letter case if none matches exactly.
class prefs {
public:
    /// Loads the file. If it is missing or blank there are no keys, and also if it is broken, which `status` tells.
    explicit prefs(const std::filesystem::path& path) : file_(path, {}) { static_cast<void>(load()); }

    prefs(std::shared_ptr<storage> files, std::string name) : file_(std::move(files), std::move(name), {}) {
        static_cast<void>(load());
    }

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const noexcept { return status_; }

    [[nodiscard]] bool has(std::string_view key) const { return values_.find(key) != nullptr; }

    /// `errc::not_found` if there is no such key, and the reader's error if its value is not a `T`.
    template <readable T> result<T> get(std::string_view key) const {
        return detail::or_out_of_memory([&] {
            const auto* const found = values_.find(key);
            result<T> got = found != nullptr ? from_value<T>(found->setting, file_.reading())
                                             : result<T>(error{.code = errc::not_found, .detail = "no such key"});
            got.annotate([&](diagnostic& note) {
                std::string path;
                detail::append_pointer_key(path, key);
                note.path.insert(0, path);
                note.file = file_.name();
            });
            return got;
        });
    }

    /// `fallback` if there is no such key, or its value is not a `T`.
    template <readable T> [[nodiscard]] T get(std::string_view key, T fallback) const {
        if (!has(key)) return fallback;
        result<T> got = get<T>(key);
        detail::throw_if_lacks_memory(got.status());
        return std::move(got).value_or(std::move(fallback));
    }
    [[nodiscard]] std::string get(std::string_view key, const char* fallback) const {
        return get<std::string>(key, fallback);
    }

    /// Takes effect at once, and reaches the file with `save`. If `setting` cannot be written, or there
    /// is no memory for it, nothing changes and `save` says so.
    template <writable T>
        requires(!std::convertible_to<const T&, const char*>)
    void set(std::string_view key, const T& setting) {
        edit([&] {
            auto json = to_value(setting);
            if (!json) return json.status();
            return change(key, *std::move(json));
        });
    }
    void set(std::string_view key, const char* text) {
        edit([&] {
            set(key, std::string(text));
            return result<void>();
        });
    }

    void erase(std::string_view key) {
        edit([&] { return change(key, std::nullopt); });
    }

    /// Reads the file again, and keeps the changes that are not yet saved. A failure leaves the settings as they are.
    load_result<void> load(const load_options& how = {}) {
        load_result<void> outcome = detail::or_out_of_memory([&] {
            std::optional<value::object> stored;
            load_result<void> loaded = file_.load(stored, how);
            load_result<void> status = loaded;
            if (loaded && stored) values_ = with_changes(std::move(*stored));
            status_ = std::move(status);
            return loaded;
        });
        if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
        return outcome;
    }

    /// Applies any changes to the file as it is now, so that a player's edit to another key survives.
    /// A file that does not load is not replaced: that is its error again.
    result<void> save() { return changes_.empty() ? std::exchange(unwritable_, {}) : write(false); }

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() { return write(true); }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup() {
        result<void> restored = file_.restore();
        return restored ? result<void>(load()) : std::move(restored);
    }

private:
    using settings = detail::setting_list<value>;

    using change_list = detail::setting_list<std::optional<value>>;

    /// An exception changes nothing.
    static void apply(settings& values, std::string_view key, const std::optional<value>& setting) {
        const auto* const old = values.find(key);
        std::string spelled(old != nullptr ? std::string_view(old->key) : key);
        if (setting) {
            values.set(std::move(spelled), *setting);
        } else {
            values.erase(spelled);
        }
    }

    template <class Edit> void edit(Edit work) {
        if (result<void> done = detail::or_out_of_memory(work); !done) unwritable_ = std::move(done);
    }

    result<void> change(std::string_view key, const std::optional<value>& setting) {
        const auto* const old = values_.find(key);
        if (old != nullptr ? setting == old->setting : !setting) return {};
        change_list noted = change_list::one(std::string(key), setting);
        apply(values_, key, setting);
        changes_.erase(noted.in_order().begin()->second.key);
        changes_.take(std::move(noted));
        return {};
    }

    [[nodiscard]] settings with_changes(value::object stored) const {
        settings values;
        for (value::member& member : stored) values.set(std::move(member.key), std::move(member.value));
        for (const auto& [place, change] : changes_.in_order()) apply(values, change.key, change.setting);
        return values;
    }

    result<void> write(bool force) {
        std::optional<value::object> old;
        settings merged;
        result<void> saved = detail::or_out_of_memory([&] {
            return file_.update(force, old, [&] {
                merged = old ? with_changes(std::move(*old)) : values_;
                value::object all;
                for (const auto& [place, one] : merged.in_order())
                    unchecked_members(all).push_back({one.key, one.setting});
                return to_json(all, file_.writing());
            });
        });
        if (!saved) return saved;
        values_ = std::move(merged);
        changes_ = {};
        return unwritable_ ? std::move(saved) : std::exchange(unwritable_, {});
    }

    detail::lone_file file_;
    settings values_;
    change_list changes_;  // Nothing for a key that was erased.
    result<void> unwritable_;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
