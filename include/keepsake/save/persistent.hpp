#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/save/settings/lone_file.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>
#include <keepsake/detail/save/settings/unknown_keys.hpp>
#include <keepsake/detail/save/settings/value_place.hpp>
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
/// A save applies this copy's changes to the file as it is then, so it undoes none that a player or another copy made.
/// If `T` is a set, a load keeps this copy's unsaved changes too. If it is a struct with a member function `merge(T&)`,
/// every load and save gives that the file's content instead. Merging the same content twice must add nothing.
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

    T& operator*() & noexcept { return *place_.get(); }
    const T& operator*() const& noexcept { return *place_.get(); }
    /// By value, so that a loop over that of a temporary does not dangle.
    T operator*() &&
        requires std::move_constructible<T>
    {
        static_assert(!detail::points_into_itself<T>(),
                      "keepsake: this type's pointers lead into it, and would dangle if it left its persistent; keep "
                      "the persistent in a variable, and use the value there");
        return std::move(*place_.get());
    }
    T* operator->() noexcept { return std::addressof(**this); }
    const T* operator->() const noexcept { return std::addressof(**this); }

    /// How the last load went.
    [[nodiscard]] const load_result<void>& status() const& noexcept { return status_; }
    [[nodiscard]] load_result<void> status() && noexcept { return std::move(status_); }

    /// Reads the file again: what it lacks gets its initialiser. A failure leaves the value as it is. The value stays
    /// at its address.
    load_result<void> load(const load_options& how = {}) { return load_as(how, false); }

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

    /// Writes the file in any case. One that does not load is kept beside it. Only a set or a type with `merge` still
    /// takes in what others have changed.
    result<void> overwrite() {
        return detail::or_out_of_memory([&] { return write(true); });
    }

    /// Puts the backup in place of the file, and loads it.
    result<void> restore_backup() {
        result<void> restored = file_.restore();
        if (!restored) return restored;
        return detail::or_out_of_memory([&] {
            result<void> loaded = load_as({}, true);
            loaded.warn(restored.warnings());
            return loaded;
        });
    }

private:
    /// On the heap, as a `T` may be large.
    using scratch = std::unique_ptr<std::optional<T>>;

    static constexpr detail::features uses = detail::features_of<detail::model_of<T>>;
    static constexpr bool is_set = detail::mergeable<T> && detail::container<T> && !uses.objects;
    static constexpr bool has_merge = detail::mergeable<T> && !detail::container<T>;
    static constexpr bool merges = is_set || has_merge;

    /// The old value can step aside and come back, so a load builds the new one in its final place.
    static constexpr bool reads_in_place = !merges && std::is_nothrow_move_constructible_v<T>;
    /// It cannot, and a new one cannot be moved in, or may know its own address. So a load sets its fields.
    static constexpr bool reads_into =
        !merges && !reads_in_place && (!std::is_move_assignable_v<T> || uses.links || uses.hooks);

    load_result<void> load_as(const load_options& how, bool is_backup) {
        load_result<void> outcome = detail::or_out_of_memory([&] { return reload(how, is_backup); });
        if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
        return outcome;
    }

    load_result<void> reload(const load_options& how, bool is_backup) {
        static_assert(
            !has_merge || !detail::points_into_itself<T, true>(),
            "keepsake: merge() would take in pointers that lead into a temporary; refer by index or shared_ptr, "
            "or remove merge()");
        const scratch spare = std::make_unique<std::optional<T>>();
        std::optional<T>& content = reads_in_place || reads_into ? place_.get() : *spare;
        detail::unless_finished put_back([&] {
            if constexpr (reads_in_place) {
                if (*spare) content.emplace(std::move(**spare));
            }
        });
        const auto read = [&](std::string_view body, const read_options& options) {
            if constexpr (reads_in_place) {
                if (!*spare) spare->emplace(std::move(*content));
            }
            if constexpr (reads_into) {
                return json_codec<T>::read_into(*content, body, options, absent_fields::get_initialisers);
            } else {
                return detail::reader_of(content)(body, options);
            }
        };
        std::optional<save_file> found;
        load_result<void> outcome = file_.load(detail::root_type_of<T>, read, how, &found);
        if (detail::lacks_memory(outcome)) return outcome;
        auto json = found ? to_json(*content, file_.writing()) : to_json(*std::make_unique<T>(), file_.writing());
        if (detail::lacks_memory(json)) return load_result<void>(detail::no_memory_t{});
        load_result<void> status = outcome;
        std::string text = std::move(json).value_or({});
        if (found) {
            if constexpr (is_set) {
                const result<void> erased = carry_erasures(*content, is_backup || outcome.recovered());
                if (!erased) return {erased, outcome.info()};
            }
            put_back.finished();
            if constexpr (merges) {
                (*this)->merge(*content);
            } else if constexpr (!reads_in_place && !reads_into) {
                **this = std::move(*content);
            }
            origin_ = std::move(found);
        } else if (outcome || !origin_) {
            origin_ = file_of(text);
        }
        saved_ = std::move(text);
        seen_ = static_cast<bool>(status);
        status_ = std::move(status);
        return outcome;
    }

    /// Erases from each of two sets what has been erased from the other. A backup lacks elements only by its age.
    result<void> carry_erasures(T& theirs, bool is_backup) {
        if (!origin_) return {};
        std::optional<T> base;
        if (result<void> read = read_aside(*origin_, base); !read) return read;
        T& ours = **this;
        for (const auto& element : *base) {
            if (ours.find(element) == ours.end()) {
                theirs.erase(element);
            } else if (!is_backup && theirs.find(element) == theirs.end()) {
                ours.erase(element);
            }
        }
        return {};
    }

    result<void> write(bool force) {
        const scratch theirs = std::make_unique<std::optional<T>>();
        std::optional<save_file> found;
        std::string text;
        std::optional<save_file> written;
        const auto make_body = [&]() -> result<std::string> {
            const scratch merged = std::make_unique<std::optional<T>>();
            if (found && (merges || !force)) {
                if (result<void> both = combine(*found, **theirs, *merged, force); !both) return both.error();
            }
            auto body = *merged ? body_of(**merged) : result<std::string>(std::string());
            if constexpr (is_set && !uses.hooks) {
                if (*merged) (*this)->merge(**merged);
            }
            auto json = to_json(**this, file_.writing());
            if (!json) return json;
            written = file_of(text = *json);
            if (!*merged) body = file_.format() == body_format::json ? std::move(json) : body_of(**this);
            const detail::facts_table* const type = separable_type();
            if (body && found && !force && type != nullptr && found->header.version == written->header.version) {
                const result<void> carried = detail::carry_unknown_keys(*body, found->body, *type, file_.writing());
                if (!carried) return carried.error();
            }
            return body;
        };
        result<void> saved =
            file_.update(force, detail::root_type_of<T>, detail::reader_of(*theirs), make_body, &found);
        if (!saved) return saved;
        saved_ = std::move(text);
        origin_ = std::move(written);
        seen_ = true;
        return saved;
    }

    /// Fills `merged` if the file is to hold more than the value does. `theirs` has had no `after_load`, so no part of
    /// it joins a value that has one.
    result<void> combine(const save_file& file, T& theirs, std::optional<T>& merged, bool force) {
        std::string base;
        std::string other;
        if (!origin_ || file.header.version != origin_->header.version || file.body != origin_->body) {
            const scratch before = std::make_unique<std::optional<T>>();
            result<void> done = origin_ ? read_aside(*origin_, *before) : (before->emplace(), result<void>());
            if (done) done = to_json_into(base, **before, file_.writing());
            if (done) done = to_json_into(other, theirs, file_.writing());
            if (!done) return done;
        }
        if (base == other && (!has_merge || force)) return {};
        if constexpr (has_merge && !uses.hooks) {
            (*this)->merge(theirs);
            return {};
        } else {
            auto text = to_json(**this, file_.writing());
            if (text && !has_merge)
                text = detail::about(file_.name(), detail::merge_changes({base, *text, other}, separable_type()));
            result<void> done = text ? read_aside(file_of(std::move(*text)), merged, false) : text.status();
            if constexpr (has_merge) {
                if (done) merged->merge(theirs);
            }
            return done;
        }
    }

    /// Null if the parts of the text refer to each other by number, and so cannot be taken apart.
    [[nodiscard]] const detail::facts_table* separable_type() const {
        const bool has_ids = uses.objects || (uses.subclasses && file_.writing().dialect == dialect::unity);
        return has_ids ? nullptr : detail::table_of<T, detail::no_operations>;
    }

    result<void> read_aside(const save_file& file, std::optional<T>& out, bool salvage = true) const {
        return file_.read_aside(file, detail::root_type_of<T>, detail::reader_of(out), salvage);
    }

    [[nodiscard]] static save_file file_of(std::string json) {
        save_file file{.body = std::move(json)};
        file.header.version = detail::root_type_of<T>.version().number;
        return file;
    }

    [[nodiscard]] result<std::string> body_of(const T& object) const {
        std::string body;
        result<void> written = writers_.write(file_.format(), body, std::addressof(object), file_.writing());
        return {std::move(written), std::move(body)};
    }

    detail::lone_file file_;
    detail::body_writers writers_;
    detail::value_place<T> place_;
    /// The value's text after the last load or save.
    std::string saved_;
    /// The file that the value was then equal to. What differs from it in the file is someone else's change.
    std::optional<save_file> origin_;
    /// Whether the value comes from the file, or has taken its place.
    bool seen_ = false;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
