#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/save/files.hpp>
#include <keepsake/save/store.hpp>

namespace keepsake {

struct persistent_options {
    /// Writes a save file, with a header and a checksum, in place of JSON that players may edit. Codecs imply it.
    bool checksum = false;
    keepsake::dialect dialect = keepsake::dialect::native;
    std::vector<codec> codecs{};
    /// Its objects must outlive the file's object.
    keepsake::context context{};
};

namespace detail {

/// One file outside the slots, with a slot's safety.
class lone_file {
public:
    lone_file(const std::filesystem::path& path, const persistent_options& options)
        : lone_file(located_file(path), options) {}

    lone_file(std::shared_ptr<storage> files, std::string name, const persistent_options& options)
        : saves_(std::move(files),
                 {.plain = !options.checksum && options.codecs.empty(),
                  .pretty = options.codecs.empty(),
                  .dialect = options.dialect,
                  .codecs = options.codecs,
                  .context = options.context},
                 file_role::settings),
          name_(std::move(name)) {
        remove_temporary_files(saves_.files());
    }

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] read_options reading() const { return read_options_of(saves_.options(), {}); }
    [[nodiscard]] write_options writing() const { return write_options_of(saves_.options()); }

    /// No file is a fresh install, or a player's way to start again: that is a success that leaves `content` empty.
    template <class T>
    [[nodiscard]] load_result<void> load(std::optional<T>& content, const load_options& how = {}) const {
        const read_options options = read_options_of(saves_.options(), how);
        return load_with({reader_into(content, options)}, data_version_of<T>(), how);
    }

    /// Under the lock, loads the file into `old`, and writes what `make_json` then returns.
    template <class T>
    result<void> update(bool force, std::optional<T>& old,
                        const std::function<result<std::string>()>& make_json) const {
        return saves_.files().exclusively([&] { return write(load(old), force, checked_version<T>(), make_json); });
    }

    [[nodiscard]] result<void> restore() const {
        return or_out_of_memory([&] { return saves_.files().exclusively([&] { return saves_.restore(name_); }); });
    }

    [[nodiscard]] result<void> refusal(const error& why) const {
        return why.code == errc::out_of_memory ? why : saves_.refusal(why);
    }

private:
    lone_file(const located_file& at, const persistent_options& options) : lone_file(at.folder, at.name, options) {}

    [[nodiscard]] load_result<void> load_with(const file_use& use, const data_version& known,
                                              const load_options& how) const {
        load_result<void> loaded = saves_.load("", name_, std::array{backup_of(name_)}, known, how, use);
        return failed_with(loaded, errc::not_found) && failed_with(saves_.read(name_), errc::not_found)
                   ? load_result<void>({}, loaded.info())
                   : loaded;
    }

    [[nodiscard]] result<void> write(const result<void>& old, bool force, const data_version& version,
                                     const std::function<result<std::string>()>& make_json) const {
        if (!old && (!force || lacks_memory(old))) return refusal(old.error());
        auto json = make_json();
        if (!json) return json.error();
        return saves_.save(name_, std::move(*json), {.time = time_now()}, version, force, {.notes = json.status()});
    }

    guarded_files saves_;
    std::string name_;
};

/// The `merge` of a list or a multiset would double it, and that of a map would undo every change and erasure.
template <class T>
concept mergeable =
    requires(T& ours, T& theirs) { ours.merge(theirs); } &&
    (!container<T> ||
     (set_like<T> && requires(T& set, typename T::value_type item) { set.insert(std::move(item)).second; }));

}  // namespace detail

/// One struct in a file of its own, which no slot's load or removal touches: options, or unlocked endings.
///
/// If `T` is a set, or a struct with a member function `merge(T&)`, a load adds the file's content to the value instead
/// of replacing it, and so does a save. Then nothing that was ever saved is lost, even to a second copy of the game.
/// Merging the same content twice must add nothing, so one that an exception stops is finished by the next.
template <readable T> class persistent {
public:
    /// Loads the file. If it is missing or blank the value is `T{}`, and also if it is broken, which `status` tells.
    explicit persistent(const std::filesystem::path& path, const persistent_options& options = {})
        : file_(path, options) {
        static_cast<void>(load());
    }

    persistent(std::shared_ptr<storage> files, std::string name, const persistent_options& options = {})
        : file_(std::move(files), std::move(name), options) {
        static_cast<void>(load());
    }

    T& operator*() noexcept { return value_; }
    const T& operator*() const noexcept { return value_; }
    T* operator->() noexcept { return std::addressof(value_); }
    const T* operator->() const noexcept { return std::addressof(value_); }

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const noexcept { return status_; }

    /// Reads the file again. A failure leaves the value as it is.
    load_result<void> load(const load_options& how = {}) {
        load_result<void> outcome = detail::or_out_of_memory([&] { return reload(how); });
        if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
        return outcome;
    }

    /// Whether the value differs from what was last loaded or saved.
    [[nodiscard]] bool changed() const {
        const auto json = to_json(value_, file_.writing());
        detail::throw_if_lacks_memory(json.status());
        return !json || *json != saved_;
    }

    /// Writes the file if the value has changed. A file that does not load is not replaced: that is its error again.
    /// Nor is one that has been mended since a failed load, until it is loaded.
    result<void> save() {
        return detail::or_out_of_memory([&] {
            const auto json = to_json(value_, file_.writing());
            if (detail::lacks_memory(json)) return json.status();
            if (json && *json == saved_) return result<void>();
            return seen_ || merges ? write(false) : file_.refusal(status_.error());
        });
    }

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() {
        return detail::or_out_of_memory([&] { return write(true); });
    }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup() {
        result<void> restored = file_.restore();
        return restored ? result<void>(load()) : std::move(restored);
    }

private:
    static constexpr bool merges = detail::mergeable<T>;

    /// All that can fail comes before the first change.
    load_result<void> reload(const load_options& how) {
        std::optional<T> content;
        load_result<void> outcome = file_.load(content, how);
        if (detail::lacks_memory(outcome)) return outcome;
        auto json = outcome && content ? to_json(*content, file_.writing()) : to_json(T{}, file_.writing());
        if (detail::lacks_memory(json)) return load_result<void>(detail::no_memory_t{});
        load_result<void> status = outcome;
        if (outcome && content) {
            if constexpr (merges) {
                value_.merge(*content);
            } else {
                value_ = std::move(*content);
            }
        }
        saved_ = std::move(json).value_or({});
        seen_ = static_cast<bool>(status);
        status_ = std::move(status);
        return outcome;
    }

    result<void> write(bool force) {
        std::optional<T> old;
        std::string text;
        result<void> saved = file_.update(force, old, [&] {
            if constexpr (merges) {
                if (old) value_.merge(*old);
            }
            auto json = to_json(value_, file_.writing());
            if (json) text = *json;
            return json;
        });
        if (!saved) return saved;
        saved_ = std::move(text);
        seen_ = true;
        return saved;
    }

    detail::lone_file file_;
    T value_{};
    std::string saved_;
    /// Whether the value comes from the file, or has taken its place.
    bool seen_ = false;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
