#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/save/settings/lone_file.hpp>
#include <keepsake/save/store.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>

#include <keepsake/save/files.hpp>
#endif

namespace keepsake {

namespace detail {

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
    /// For a binary file, the source file that makes this call includes <keepsake/binary.hpp>.
    template <class Codec = detail::body_codec_of<T>>
    persistent(std::shared_ptr<storage> files, std::string name, const persistent_options& options = {})
        : file_(std::move(files), std::move(name), options), writers_(Codec::writers()) {
        static_cast<void>(load());
    }

#if !defined(KEEPSAKE_NO_OS)
    template <class Codec = detail::body_codec_of<T>>
    explicit persistent(const std::filesystem::path& path, const persistent_options& options = {})
        : file_(path, options), writers_(Codec::writers()) {
        static_cast<void>(load());
    }
#endif

    T& operator*() noexcept { return *place_of(*this); }
    const T& operator*() const noexcept { return *place_of(*this); }
    T* operator->() noexcept { return std::addressof(**this); }
    const T* operator->() const noexcept { return std::addressof(**this); }

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const noexcept { return status_; }

    /// Reads the file again, into a new value: what the file lacks gets its initialiser. A failure leaves the value as
    /// it is. References to the value stay good, unless `T` cannot be moved.
    load_result<void> load(const load_options& how = {}) {
        load_result<void> outcome = detail::or_out_of_memory([&] { return reload(how); });
        if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
        return outcome;
    }

    /// Whether the value differs from what was last loaded or saved.
    [[nodiscard]] bool changed() const {
        const auto json = to_json(**this, file_.writing());
        detail::throw_if_lacks_memory(json.status());
        return !json || *json != saved_;
    }

    /// Writes the file if the value has changed. A file that does not load is not replaced: that is its error again.
    /// Nor is one that has been mended since a failed load, until it is loaded.
    result<void> save() {
        return detail::or_out_of_memory([&] {
            const auto json = to_json(**this, file_.writing());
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
        if (!restored) return restored;
        return detail::or_out_of_memory([&] {
            result<void> loaded = load();
            loaded.warn(restored.warnings());
            return loaded;
        });
    }

private:
    static constexpr bool merges = detail::mergeable<T>;

    /// The old value can step aside and come back, so a load builds the new one in its final place.
    static constexpr bool reads_in_place = !merges && std::is_nothrow_move_constructible_v<T>;
    /// The value cannot move at all, so a load builds the new one on the heap, where it stays.
    static constexpr bool is_on_heap = !merges && !reads_in_place && !std::is_move_assignable_v<T>;

    static auto first_value() {
        if constexpr (is_on_heap) {
            return std::make_unique<std::optional<T>>(std::in_place);
        } else {
            return std::optional<T>(std::in_place);
        }
    }

    template <class Self> static auto& place_of(Self& self) noexcept {
        if constexpr (is_on_heap) {
            return *self.value_;
        } else {
            return self.value_;
        }
    }

    load_result<void> reload(const load_options& how) {
        auto spare = std::make_unique<std::optional<T>>();
        std::optional<T>& content = reads_in_place ? place_of(*this) : *spare;
        detail::unless_finished put_back([&] {
            if constexpr (reads_in_place) {
                if (*spare) content.emplace(std::move(**spare));
            }
        });
        const auto read = [&](std::string_view body, const read_options& options) {
            if constexpr (reads_in_place) {
                if (!*spare) spare->emplace(std::move(*content));
            }
            return detail::reader_of(content)(body, options);
        };
        load_result<void> outcome = file_.load(detail::root_type_of<T>, read, how);
        if (detail::lacks_memory(outcome)) return outcome;
        const bool found = outcome && *spare && content;
        auto json = found ? to_json(*content, file_.writing()) : to_json(*std::make_unique<T>(), file_.writing());
        if (detail::lacks_memory(json)) return load_result<void>(detail::no_memory_t{});
        load_result<void> status = outcome;
        if (found) {
            put_back.finished();
            if constexpr (merges) {
                value_->merge(*content);
            } else if constexpr (is_on_heap) {
                value_.swap(spare);
            } else if constexpr (!reads_in_place) {
                *value_ = std::move(*content);
            }
        }
        saved_ = std::move(json).value_or({});
        seen_ = static_cast<bool>(status);
        status_ = std::move(status);
        return outcome;
    }

    result<void> write(bool force) {
        const auto old = std::make_unique<std::optional<T>>();
        std::string text;
        result<void> saved = file_.update(force, detail::root_type_of<T>, detail::reader_of(*old), [&] {
            if constexpr (merges) {
                if (*old) (*this)->merge(**old);
            }
            auto json = to_json(**this, file_.writing());
            if (json) text = *json;
            if (!json || file_.format() == body_format::json) return json;
            result<void> written = writers_.write(file_.format(), *json, std::addressof(**this), file_.writing());
            return result<std::string>(std::move(written), std::move(*json));
        });
        if (!saved) return saved;
        saved_ = std::move(text);
        seen_ = true;
        return saved;
    }

    detail::lone_file file_;
    detail::body_writers writers_;
    /// Empty only during a load.
    std::conditional_t<is_on_heap, std::unique_ptr<std::optional<T>>, std::optional<T>> value_ = first_value();
    std::string saved_;
    /// Whether the value comes from the file, or has taken its place.
    bool seen_ = false;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
