#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/save/persistent.hpp>
#include <keepsake/save/setting_list.hpp>

namespace keepsake {

/// Settings by key, in a JSON file that players may edit. Keys match in any ASCII letter case if none matches exactly.
class prefs {
public:
    /// Loads the file. If it is missing there are no keys, and also if it is broken, which `status` tells.
    explicit prefs(const std::filesystem::path& path) : file_(path, {}) { static_cast<void>(load()); }

    prefs(std::shared_ptr<storage> files, std::string name) : file_(std::move(files), std::move(name), {}) {
        static_cast<void>(load());
    }

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const noexcept { return status_; }

    [[nodiscard]] bool has(std::string_view key) const { return values_.find(key) != nullptr; }

    /// `errc::not_found` if there is no such key, and the reader's error if its value is not a `T`.
    template <readable T> result<T> get(std::string_view key) const {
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
    }

    /// `fallback` if there is no such key, or its value is not a `T`.
    template <readable T> [[nodiscard]] T get(std::string_view key, T fallback) const {
        return get<T>(key).value_or(std::move(fallback));
    }
    [[nodiscard]] std::string get(std::string_view key, const char* fallback) const {
        return get<std::string>(key, fallback);
    }

    /// Takes effect at once, and reaches the file with `save`. If `setting` cannot be written, `save` says so.
    template <writable T>
        requires(!std::convertible_to<const T&, const char*>)
    void set(std::string_view key, const T& setting) {
        auto json = to_value(setting);
        if (json) {
            change(key, *std::move(json));
        } else {
            unwritable_ = json.error();
        }
    }
    void set(std::string_view key, const char* text) { set(key, std::string(text)); }

    void erase(std::string_view key) { change(key, std::nullopt); }

    /// Reads the file again, and keeps the changes that are not yet saved. A failure leaves the settings as they are.
    load_result<void> load(const load_options& how = {}) {
        load_result<value::object> loaded = file_.load<value::object>(how);
        if (loaded) values_ = with_changes(std::move(*loaded));
        status_ = {detail::lone_file::status_of(loaded), loaded.info()};
        return status_;
    }

    /// Applies any changes to the file as it is now, so that a player's edit to another key survives.
    /// A file that does not load is not replaced: that is its error again.
    result<void> save() { return changes_.empty() ? std::exchange(unwritable_, {}) : write(false); }

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() { return write(true); }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup() {
        const result<void> restored = file_.restore();
        return restored ? result<void>(load()) : restored;
    }

private:
    using settings = detail::setting_list<value>;

    /// Returns whether anything changed.
    static bool apply(settings& values, std::string_view key, const std::optional<value>& setting) {
        const auto* const old = values.find(key);
        if (old != nullptr ? setting == old->setting : !setting) return false;
        std::string spelled(old != nullptr ? std::string_view(old->key) : key);
        if (setting) {
            values.set(std::move(spelled), *setting);
        } else {
            values.erase(spelled);
        }
        return true;
    }

    void change(std::string_view key, std::optional<value> setting) {
        if (!apply(values_, key, setting)) return;
        changes_.erase(key);
        changes_.set(std::string(key), std::move(setting));
    }

    [[nodiscard]] settings with_changes(value::object stored) const {
        settings values;
        for (value::member& member : stored) values.set(std::move(member.key), std::move(member.value));
        for (const auto& [place, change] : changes_.in_order()) apply(values, change.key, change.setting);
        return values;
    }

    result<void> write(bool force) {
        result<void> saved = file_.update<value::object>(force, [&](value::object* old) {
            if (old != nullptr) values_ = with_changes(std::move(*old));
            value::object all;
            for (const auto& [place, one] : values_.in_order())
                unchecked_members(all).push_back({one.key, one.setting});
            return to_json(all, file_.writing());
        });
        if (saved) changes_ = {};
        return saved && !unwritable_ ? std::exchange(unwritable_, {}) : saved;
    }

    detail::lone_file file_;
    settings values_;
    detail::setting_list<std::optional<value>> changes_;  // Nothing for a key that was erased.
    result<void> unwritable_;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
