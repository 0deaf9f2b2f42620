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
        : saves_(std::move(files), {.plain = !options.checksum && options.codecs.empty(),
                                    .pretty = options.codecs.empty(),
                                    .dialect = options.dialect,
                                    .codecs = options.codecs,
                                    .context = options.context}),
          name_(std::move(name)) {
        remove_temporary_files(saves_.files());
    }

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] read_options reading() const { return read_options_of(saves_.options(), {}); }
    [[nodiscard]] write_options writing() const { return write_options_of(saves_.options()); }

    template <class T> [[nodiscard]] load_result<T> load(const load_options& how = {}) const {
        return read_loaded<T>(saves_.load("", name_, std::array{backup_of(name_)}, data_version_of<T>(), how),
                              read_options_of(saves_.options(), how));
    }

    /// No file is a fresh install, or a player's way to start again.
    template <class T> static result<void> status_of(const load_result<T>& loaded) {
        const bool fresh = !loaded && loaded.error().code == errc::not_found;
        return fresh ? result<void>() : loaded.status();
    }

    /// Under the lock, gives `make_json` the file's content, or null if it has none, and writes what that returns.
    template <class T> result<void> update(bool force, const std::function<result<std::string>(T*)>& make_json) const {
        return saves_.files().exclusively([&]() -> result<void> {
            load_result<T> old = load<T>();
            const result<void> usable = status_of(old);
            if (!usable && !force) return guarded_files::refusal(usable.error());
            auto json = make_json(old ? &*old : nullptr);
            if (!json) return json.error();
            result<void> saved =
                saves_.save(name_, std::move(*json), {.time = time_now()}, checked_version<T>(), force, usable);
            saved.warn(json.warnings());
            return saved;
        });
    }

    [[nodiscard]] result<void> restore() const {
        return saves_.files().exclusively([&] { return saves_.restore(name_, std::array{backup_of(name_)}); });
    }

private:
    lone_file(const located_file& at, const persistent_options& options) : lone_file(at.folder, at.name, options) {}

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
/// Merging the same content twice must add nothing.
template <readable T> class persistent {
public:
    /// Loads the file. If it is missing the value is `T{}`, and also if it is broken, which `status` tells.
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
        load_result<T> loaded = file_.template load<T>(how);
        status_ = {detail::lone_file::status_of(loaded), loaded.info()};
        saved_ = loaded ? text_of(*loaded) : text_of(T{});
        seen_ = static_cast<bool>(status_);
        if (!loaded) return status_;
        if constexpr (merges) {
            value_.merge(*loaded);
        } else {
            value_ = std::move(*loaded);
        }
        return status_;
    }

    /// Whether the value differs from what was last loaded or saved.
    [[nodiscard]] bool changed() const { return saved_.empty() || text_of(value_) != saved_; }

    /// Writes the file if the value has changed. A file that does not load is not replaced: that is its error again.
    /// Nor is one that has been mended since a failed load, until it is loaded.
    result<void> save() {
        if (!changed()) return {};
        return seen_ || merges ? write(false) : detail::guarded_files::refusal(status_.error());
    }

    /// Writes the file in any case. One that does not load is kept beside it.
    result<void> overwrite() { return write(true); }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup() {
        const result<void> restored = file_.restore();
        return restored ? result<void>(load()) : restored;
    }

private:
    static constexpr bool merges = detail::mergeable<T>;

    [[nodiscard]] std::string text_of(const T& state) const { return to_json(state, file_.writing()).value_or(""); }

    result<void> write(bool force) {
        result<void> saved = file_.template update<T>(force, [&]([[maybe_unused]] T* old) {
            if constexpr (merges) {
                if (old != nullptr) value_.merge(*old);
            }
            return to_json(value_, file_.writing());
        });
        if (!saved) return saved;
        saved_ = text_of(value_);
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
