#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/detail/save/settings/lone_file.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>
#include <keepsake/save/store.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>

#include <keepsake/save/files.hpp>
#endif

namespace keepsake {

namespace detail {

/// The `merge` of a list or a multiset would double it, and that of a map would undo every change and erasure.
template <class T>
concept mergeable = requires(T& ours, T& theirs) { ours.merge(theirs); } && (!container<T> || unique_set<T>);

}  // namespace detail

/// One struct in a file of its own, which no slot's load or removal touches: options, or unlocked endings.
///
/// A save applies this copy's changes to the file as it is then, so it undoes none that a player or another copy made.
/// If `T` is a set, a load keeps this copy's unsaved changes too. If it is a struct with a member function `merge(T&)`,
/// that decides the fields that it deals with. Merging the same content twice must add nothing.
///
/// With `merge`, the value starts as the file's content, merged with `T{}`. Every later load and save gives `merge` the
/// file's content. A field that it leaves alone is saved like any other, but a later load does not change it. To drop
/// what `merge` would bring back, call `overwrite`, which merges only if someone else has changed the file.
///
/// A change is a difference from what this copy last loaded or saved. So to assign a field the value that it seems to
/// have, while another copy may have changed it, call `load` first. The bits of a `bitset` or a `.flags()` enum merge
/// one by one. A value with pointers between its objects does not merge: if both have changed it, this copy's is
/// written, and the old file is set aside with an `errc::lossy_value` warning. The file is also set aside if it has
/// unknown keys that cannot stay, as in a list or a variant.
///
/// A save runs no `after_load`. It adds nothing to a value that has one, and merges only in the file. A save of a set
/// may end an iterator, but references to its elements last until the next load. The value itself keeps its address,
/// also when the `persistent` is moved.
///
/// A file is blank if it has only white space and comments. With a checksum, a blank file that has a backup is
/// `errc::damaged`.
template <readable T> class persistent {
public:
    /// Loads the file. If it is missing or blank the value is `T{}`, and also if it is broken, which `status` tells.
    /// A binary file is fastest if the source file that makes this call includes <keepsake/binary.hpp>.
    template <class Codec = detail::body_codec_of<T>>
    persistent(std::shared_ptr<storage> files, std::string name, const persistent_options& options = {})
        : file_(std::move(files), std::move(name), options), codec_(codec_of<Codec>) {
        static_cast<void>(load_as({}, occasion::first));
    }

#if !defined(KEEPSAKE_NO_OS)
    template <class Codec = detail::body_codec_of<T>>
    explicit persistent(const std::filesystem::path& path, const persistent_options& options = {})
        : file_(path, options), codec_(codec_of<Codec>) {
        static_cast<void>(load_as({}, occasion::first));
    }
#endif

    T& operator*() & noexcept { return *place_.get(); }
    const T& operator*() const& noexcept { return *place_.get(); }
    /// A temporary gives its value away, so that a loop over it does not dangle.
    T operator*() &&
        requires std::move_constructible<T>
    {
        // After any error, GCC 16 gives raw ones for the destructor of an optional that it meets for the first time.
        static_assert(std::is_destructible_v<std::optional<T>>);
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
    ///
    /// Members that are not saved get their initialisers too, if `T` has a `noexcept` move constructor or is plain data
    /// that can be assigned. Otherwise, as with a mutex, they stay as they are.
    load_result<void> load(const load_options& how = {}) { return load_as(how, occasion::again); }

    /// Whether the value differs from what was last read or saved. What `after_load` did to it counts.
    [[nodiscard]] bool changed() const {
        const auto body = body_of(**this);
        detail::throw_if_lacks_memory(body.status());
        return !body || *body != saved_;
    }

    /// Writes the file if the value has changed. A file that does not load is not replaced: that is its error again.
    /// Nor is one that has been mended since a failed load, until it is loaded.
    result<void> save() {
        return detail::or_out_of_memory([&] {
            const auto body = body_of(**this);
            if (detail::lacks_memory(body)) return body.status();
            if (body && *body == saved_) return result<void>();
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
        return file_.restore([&]() -> result<void> { return load_as({}, occasion::restored); });
    }

private:
    /// On the heap, as a `T` may be large.
    using scratch = std::unique_ptr<std::optional<T>>;

    /// The calls of the source file that has made this.
    struct codec {
        detail::body_writers writers;
        decltype(&json_codec<T>::read) read;
        /// Null unless it `reads_into`.
        decltype(&json_codec<T>::read_into) read_into;
    };

    enum class occasion : unsigned char { first, again, restored };

    static constexpr detail::features uses = detail::features_of<detail::model_of<T>>;
    static constexpr bool is_set = detail::mergeable<T> && detail::container<T> && !uses.objects && !uses.open;
    static constexpr bool has_merge = detail::mergeable<T> && !detail::container<T>;
    static constexpr bool merges = is_set || has_merge;

    /// The old value can step aside and come back, so a load builds the new one in its final place.
    static constexpr bool reads_in_place = !merges && std::is_nothrow_move_constructible_v<T>;
    /// It cannot, and a new one cannot be moved in, or may know its own address. So a load sets its fields.
    static constexpr bool reads_into =
        !merges && !reads_in_place && (!std::is_move_assignable_v<T> || uses.links || uses.hooks);

    template <class Codec>
    static constexpr codec codec_of = [] {
        codec calls{Codec::writers(), &Codec::read, nullptr};
        if constexpr (reads_into) calls.read_into = &Codec::read_into;
        return calls;
    }();

    /// Makes a new object in `place`, which a failure leaves empty.
    auto reader_of(std::optional<T>& place) const {
        return [this, &place](const detail::input& from, const read_options& options) {
            result<void> outcome = codec_.read(place, from, options);
            if (!outcome) place.reset();
            return outcome;
        };
    }

    load_result<void> load_as(const load_options& how, occasion when) {
        load_result<void> outcome = detail::or_out_of_memory([&] { return reload(how, when); });
        if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
        return outcome;
    }

    load_result<void> reload(const load_options& how, occasion when) {
        static_assert(!uses.disarms,
                      "keepsake: a persistent makes and drops copies of its value, which before_delete would miss; use "
                      "a save_store");
        static_assert(!uses.owning || uses.disarms,
                      "keepsake: a persistent makes and drops copies of its value, so that cannot have .owning() "
                      "pointers; use unique_ptr, or a save_store");
        static_assert(
            !has_merge || !detail::points_into_itself<T, true>(),
            "keepsake: merge() would take in pointers that lead into a temporary; refer by index or shared_ptr, "
            "or remove merge()");
        scratch spare = std::make_unique<std::optional<T>>();
        std::optional<T>& content = reads_in_place || reads_into ? place_.get() : *spare;
        detail::unless_finished put_back([&] {
            if constexpr (reads_in_place) {
                if (*spare) content.emplace(std::move(**spare));
            }
        });
        const auto read = [&](const detail::input& body, const read_options& options) {
            if constexpr (reads_in_place) {
                if (!*spare) spare->emplace(std::move(*content));
            }
            if constexpr (reads_into) {
                return codec_.read_into(*content, body, options, absent_fields::get_initialisers);
            } else {
                return reader_of(content)(body, options);
            }
        };
        std::optional<save_file> found;
        load_result<void> outcome = file_.load(detail::root_type_of<T>, read, how, &found);
        if (detail::lacks_memory(outcome)) return outcome;
        // What the file holds, before any `after_load`.
        const scratch stored = std::make_unique<std::optional<T>>();
        if (found && (uses.hooks || (has_merge && when == occasion::first))) {
            if (detail::lacks_memory(read_aside(*found, *stored, how))) return load_result<void>(detail::no_memory_t{});
        }
        if (!found) stored->emplace();
        const T& as_loaded = *stored ? **stored : *content;
        auto body = body_of(as_loaded);
        auto json = has_merge ? to_json(as_loaded, file_.writing()) : std::string();
        if (detail::lacks_memory(body) || detail::lacks_memory(json)) return load_result<void>(detail::no_memory_t{});
        load_result<void> status = outcome;
        std::string text = std::move(body).value_or({});
        if (found) {
            if constexpr (is_set) {
                const result<void> erased = carry_erasures(*content, when == occasion::restored || outcome.recovered());
                if (!erased) return {erased, outcome.info()};
            }
            put_back.finished();
            if constexpr (has_merge) {
                when == occasion::first ? start_from(spare, *stored, std::move(json).value_or({}))
                                        : void((*this)->merge(*content));
            } else if constexpr (is_set) {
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

    /// The file's content becomes the value, so that it has the fields that `merge` leaves alone. It also gets what
    /// `merge` keeps of the initialisers, such as an unlock that a patch gives to everyone.
    void start_from(scratch& content, std::optional<T>& twin, std::string text) {
        if (twin) {
            (*this)->merge(*twin);
            (*content)->merge(**this);
        }
        place_.swap(content);
        merge_base_ = std::move(text);
    }

    /// Erases from each of two sets what has been erased from the other. A backup lacks elements only by its age.
    result<void> carry_erasures(T& theirs, bool is_backup) {
        if (!origin_) return {};
        std::optional<T> base;
        if (result<void> read = read_aside(*origin_, base); !read) return read;
        T& ours = **this;
        erased_.clear();
        for (const auto& element : *base) {
            if (ours.find(element) == ours.end()) {
                theirs.erase(element);
            } else if (!is_backup && theirs.find(element) == theirs.end()) {
                ours.erase(element);
            }
        }
        return {};
    }

    /// Makes a set equal to what the file is to hold, so that inserting what another copy erased is a change again.
    void take_over(T& merged) {
        T& ours = **this;
        for (auto at = ours.begin(); at != ours.end();) {
            if (merged.find(*at) != merged.end()) {
                ++at;
            } else if constexpr (requires { ours.extract(at); }) {
                const auto node = std::make_shared<decltype(ours.extract(at))>();
                erased_.push_back(node);
                *node = ours.extract(at++);
            } else {
                at = ours.erase(at);
            }
        }
        ours.merge(merged);
    }

    result<void> write(bool force) {
        const scratch theirs = std::make_unique<std::optional<T>>();
        std::optional<save_file> found;
        std::string text;
        std::string next_base;
        std::optional<save_file> written;
        const auto make_body = [&](detail::displaced_part& displaced) -> result<std::string> {
            const scratch merged = std::make_unique<std::optional<T>>();
            if (found && (merges || !force)) {
                const result<void> both = combine(*found, **theirs, *merged, force, displaced);
                if (!both) return both.error();
            }
            auto body = *merged ? body_of(**merged) : result<std::string>(std::string());
            if constexpr (is_set && !uses.hooks) {
                if (*merged) take_over(**merged);
            }
            auto ours = body_of(**this);
            if (!ours) return ours;
            written = file_of(text = *ours);
            if (const result<void> based =
                    has_merge ? to_json_into(next_base, **this, file_.writing()) : result<void>();
                !based)
                return based.error();
            return *merged ? std::move(body) : std::move(ours);
        };
        result<void> saved =
            file_.update(force, detail::root_type_of<T>, reader_of(*theirs), make_body, &found, separable_type());
        if (!saved) return saved;
        saved_ = std::move(text);
        merge_base_ = std::move(next_base);
        origin_ = std::move(written);
        seen_ = true;
        return saved;
    }

    /// Fills `merged` if the file is to hold more than the value does. `theirs` has had no `after_load`, so no part of
    /// it joins a value that has one.
    result<void> combine(const save_file& file, T& theirs, std::optional<T>& merged, bool force,
                         detail::displaced_part& displaced) {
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
        if constexpr (has_merge) {
            return combine_by_merge(theirs, merged);
        } else {
            const auto ours = to_json(**this, file_.writing());
            if (!ours) return ours.status();
            const result<void> read =
                read_text(detail::merge_changes({base, *ours, other}, separable_type(), displaced), merged);
            if (detail::lacks_memory(read)) return read.error();
            // An adapter or a set may refuse two changes together that it takes one by one.
            if (!read || std::ranges::count(read.warnings(), errc::duplicate_key, &warning::code) != 0) {
                merged.reset();
                displaced.emplace();
            }
            return {};
        }
    }

    /// Nothing says which fields `merge` deals with. So the file keeps each that is unchanged here after a `merge`, and
    /// a second one puts back whatever the file may not lose.
    result<void> combine_by_merge(T& theirs, std::optional<T>& merged) {
        std::string other;
        std::string ours;
        result<void> done = to_json_into(other, theirs, file_.writing());
        if (done && merge_base_.empty()) done = to_json_into(merge_base_, *std::make_unique<T>(), file_.writing());
        if (done && uses.hooks) done = to_json_into(ours, **this, file_.writing());
        if (done && uses.hooks) done = read_text(std::exchange(ours, {}), merged);
        if (!done) return done;
        T& joined = merged ? *merged : **this;
        joined.merge(theirs);
        if (other == merge_base_ || separable_type() == nullptr) return {};

        detail::displaced_part none;
        const scratch twin = std::make_unique<std::optional<T>>();
        done = to_json_into(ours, joined, file_.writing());
        if (done) done = read_text(ours, *twin);
        if (!done) return done;
        done = read_text(
            detail::merge_changes({merge_base_, ours, other}, separable_type(), none, detail::merge_reach::fields),
            merged);
        if (!done) return detail::lacks_memory(done) ? done : read_text(ours, merged);
        merged->merge(**twin);
        return {};
    }

    /// Null if the parts of the text refer to each other by number, and so cannot be taken apart.
    [[nodiscard]] const detail::facts_table* separable_type() const {
        const bool has_ids =
            uses.objects || uses.open || (uses.subclasses && file_.writing().dialect == dialect::unity);
        return has_ids ? nullptr : detail::table_of<T, detail::no_operations>;
    }

    result<void> read_aside(const save_file& file, std::optional<T>& out,
                            const load_options& how = {.salvage = true}) const {
        return file_.read_aside(file, detail::root_type_of<T>, reader_of(out), how);
    }

    result<void> read_text(std::string json, std::optional<T>& out) const {
        return read_aside(file_of(std::move(json)), out, {});
    }

    [[nodiscard]] static save_file file_of(std::string body) {
        save_file file{.body = std::move(body)};
        if (is_binary(file.body)) file.header.format = save_header::binary_format;
        file.header.version = detail::root_type_of<T>.version({}).number;
        return file;
    }

    [[nodiscard]] result<std::string> body_of(const T& object) const {
        std::string body;
        result<void> written = codec_.writers.write(file_.format(), body, std::addressof(object), file_.writing());
        return {std::move(written), std::move(body)};
    }

    detail::lone_file file_;
    codec codec_;
    detail::value_place<T> place_;
    /// The value's body after the last load or save.
    std::string saved_;
    /// The file that the value was then equal to. What differs from it in the file is someone else's change.
    std::optional<save_file> origin_;
    /// If the value has `merge`, this is its text after the first load or the last save. Later loads set only some
    /// fields.
    std::string merge_base_;
    /// Holds the elements that a save has taken out of a set, so that references to them last until the next load.
    std::vector<std::shared_ptr<void>> erased_;
    /// Whether the value comes from the file, or has taken its place.
    bool seen_ = false;
    load_result<void> status_{{}, {}};
};

}  // namespace keepsake
