#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/save/persistent.hpp>

namespace keepsake {
namespace detail {
struct prefs_lists;
}  // namespace detail

/// Settings by key, in a JSON file that players may edit. Keys match in any ASCII letter case if none matches exactly.
class prefs {
public:
    /// Loads the file. If it is missing or blank there are no keys, and also if it is broken, which `status` tells.
    explicit prefs(const std::filesystem::path& path);

    prefs(std::shared_ptr<storage> files, std::string name);

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const noexcept { return status_; }

    [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

    /// `errc::not_found` if there is no such key, and the reader's error if its value is not a `T`.
    template <readable T> result<T> get(std::string_view key) const {
        return detail::or_out_of_memory([&] {
            const value* const found = find(key);
            result<T> got = found != nullptr ? from_value<T>(*found, file_.reading())
                                             : result<T>(error{.code = errc::not_found, .detail = "no such key"});
            got.annotate([&](diagnostic& note) { locate(note, key); });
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
    [[nodiscard]] std::string get(std::string_view key, const char* fallback) const;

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
    void set(std::string_view key, const char* text);

    void erase(std::string_view key);

    /// Reads the file again, and keeps the changes that are not yet saved. A failure leaves the settings as they are.
    load_result<void> load(const load_options& how = {});

    /// Applies any changes to the file as it is now, so that a player's edit to another key survives.
    /// A file that does not load is not replaced: that is its error again.
    result<void> save();

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() { return write(true); }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup();

private:
    [[nodiscard]] const value* find(std::string_view key) const;
    void locate(diagnostic& note, std::string_view key) const;
    void edit(detail::callback<result<void>()> work);
    result<void> change(std::string_view key, const std::optional<value>& setting);
    result<void> write(bool force);

    detail::lone_file file_;
    detail::opaque<detail::prefs_lists> lists_;
    result<void> unwritable_;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/settings/prefs.hpp>
#endif
