#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/save/persistent.hpp>

namespace keepsake {
namespace detail {
struct prefs_lists;

/// The result for a `bool` or a number. A test of one in a variable asks whether it succeeded, as of any result. A test
/// of a temporary is surely meant for the setting, and does not compile.
template <class T> class [[nodiscard]] number_setting : public result<T> {
public:
    explicit number_setting(result<T> got) noexcept : result<T>(std::move(got)) {}

    explicit operator bool() const& noexcept { return static_cast<bool>(this->status()); }
    explicit operator bool() const&& noexcept {
        static_assert(never<T>,
                      "keepsake: this tests whether the setting could be read, not whether it is true or nonzero; "
                      "write prefs.get(key, false) or prefs.get(key, 0), or name the result");
        return false;
    }
};

using blank_text = result<std::string> (*)();

template <class T> constexpr blank_text blank_text_of() {
    if constexpr (model_of<T>::kind == shape::record && std::is_default_constructible_v<T>) {
        return [] { return to_json(*std::make_unique<T>()); };
    } else {
        return nullptr;
    }
}
}  // namespace detail

/// Settings by key, in a JSON file that players may edit. Keys match in any ASCII letter case if none matches exactly.
class prefs {
public:
    /// Loads the file. If it is missing or blank there are no keys, and also if it is broken, which `status` tells.
    prefs(std::shared_ptr<storage> files, std::string name);

#if !defined(KEEPSAKE_NO_OS)
    explicit prefs(const std::filesystem::path& path);
#endif

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const& noexcept { return status_; }
    [[nodiscard]] load_result<void> status() && noexcept { return std::move(status_); }

    [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

    /// `errc::not_found` if there is no such key, and the reader's error if its value is not a `T`.
    template <readable T> result<T> get(std::string_view key) const { return read<T>(key); }
    template <readable T>
        requires std::is_arithmetic_v<T>
    detail::number_setting<T> get(std::string_view key) const {
        return detail::number_setting<T>(read<T>(key));
    }

    /// `fallback` if there is no such key, or its value is not a `T`.
    template <readable T> [[nodiscard]] T get(std::string_view key, T fallback) const {
        if (!has(key)) return fallback;
        result<T> got = read<T>(key);
        detail::throw_if_lacks_memory(got.status());
        return std::move(got).value_or(std::move(fallback));
    }
    [[nodiscard]] std::string get(std::string_view key, const char* fallback) const;

    /// Takes effect at once, and reaches the file with `save`. If `setting` cannot be written, or there
    /// is no memory for it, nothing changes and `save` says so. `save` also gives the warnings of writing it.
    /// Of a struct or a container, only the parts that differ from the key's present value count as changes.
    /// To replace one whole, `erase` it first. A single value always counts, as does an `erase`.
    template <writable T>
        requires(!std::convertible_to<const T&, const char*>)
    void set(std::string_view key, const T& setting) {
        edit([&] {
            auto json = to_value(setting);
            if (!json) return json.status();
            note_warnings(key, json.warnings());
            constexpr detail::features uses = detail::features_of<detail::model_of<T>>;
            const bool has_ids = uses.objects || uses.open;
            return change(key, *std::move(json), has_ids ? nullptr : detail::table_of<T, detail::no_operations>,
                          detail::blank_text_of<T>());
        });
    }
    void set(std::string_view key, const char* text);

    void erase(std::string_view key);

    /// Reads the file again, and keeps the changes that are not yet saved. A failure leaves the settings as they are.
    load_result<void> load(const load_options& how = {});

    /// Applies any changes to the file as it is now, so that a player's comments and other edits survive.
    /// A file that does not load is not replaced: that is its error again.
    result<void> save();

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() { return write(true); }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup();

private:
    template <class T> result<T> read(std::string_view key) const {
        return detail::or_out_of_memory([&] {
            const value* const found = find(key);
            result<T> got = found != nullptr ? from_value<T>(*found, file_.reading())
                                             : result<T>(error{.code = errc::not_found, .detail = "no such key"});
            got.annotate([&](diagnostic& note) { locate(note, key); });
            return got;
        });
    }

    [[nodiscard]] const value* find(std::string_view key) const;
    void locate(diagnostic& note, std::string_view key) const;
    void note_warnings(std::string_view key, const std::vector<warning>& notes);
    void edit(detail::callback<result<void>()> work);
    result<void> change(std::string_view key, std::optional<value> setting, const detail::facts_table* type = nullptr,
                        detail::blank_text blank = nullptr);
    result<void> write(bool force);

    detail::lone_file file_;
    detail::opaque<detail::prefs_lists> lists_;
    /// What `set` and `erase` have to say, until a `save` says it.
    result<void> unreported_;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/prefs-inl.hpp>
#endif
