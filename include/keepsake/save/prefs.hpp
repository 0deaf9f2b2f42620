#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/save/persistent.hpp>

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

    [[nodiscard]] bool has(std::string_view key) const { return values_.find(key_in(values_, key)) != nullptr; }

    /// `errc::not_found` if there is no such key, and the reader's error if its value is not a `T`.
    template <readable T> result<T> get(std::string_view key) const {
        const value* const found = values_.find(key_in(values_, key));
        result<T> got = found != nullptr ? from_value<T>(*found, file_.reading())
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
    /// `key` as `values` spells it.
    static std::string key_in(const value::object& values, std::string_view key) {
        if (values.find(key) != nullptr) return std::string(key);
        for (const value::member& member : values) {
            if (detail::equal_ignoring_case(member.key, key)) return member.key;
        }
        return std::string(key);
    }

    /// Returns whether anything changed.
    static bool apply(value::object& values, std::string_view key, const std::optional<value>& setting) {
        const std::string spelled = key_in(values, key);
        if (!setting) return values.erase(spelled);
        const value* const old = values.find(spelled);
        if (old != nullptr && *old == *setting) return false;
        values[spelled] = *setting;
        return true;
    }

    void change(std::string_view key, std::optional<value> setting) {
        if (!apply(values_, key, setting)) return;
        std::erase_if(changes_, [&](const auto& earlier) { return earlier.first == key; });
        changes_.emplace_back(key, std::move(setting));
    }

    [[nodiscard]] value::object with_changes(value::object values) const {
        for (const auto& [key, setting] : changes_) apply(values, key, setting);
        return values;
    }

    result<void> write(bool force) {
        result<void> saved = file_.update<value::object>(force, [&](value::object* old) {
            if (old != nullptr) values_ = with_changes(std::move(*old));
            return to_json(values_, file_.writing());
        });
        if (saved) changes_.clear();
        return saved && !unwritable_ ? std::exchange(unwritable_, {}) : saved;
    }

    detail::lone_file file_;
    value::object values_;
    std::vector<std::pair<std::string, std::optional<value>>> changes_;  // Nothing for a key that was erased.
    result<void> unwritable_;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
