#pragma once

/// A world in parts, stored by SQLite. Opt-in: link keepsake::sqlite. docs/worlds.md is its manual.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/typed/live_load.hpp>
#include <keepsake/detail/save/typed/root_type.hpp>
#include <keepsake/detail/save/world/open_world.hpp>
#include <keepsake/detail/save/world/part_walk.hpp>
#include <keepsake/save/world_options.hpp>

namespace keepsake {

class scene;

/// Changes to a world's parts, which are stored together or not at all. Until its commit it changes nothing, holds no
/// lock, and no read sees it. After a commit it is empty, and can be used again.
class [[nodiscard]] world_change {
public:
    /// Turns `part` into bytes now. If that fails, so does the commit, unless the key is put or erased again.
    template <writable T> result<void> put(std::string_view key, const T& part) {
        return stage(key, [&](std::string& document, std::int64_t& type) {
            const context& with = world_->options.context;
            const detail::version_function version = &detail::checked_version<T>;
            type = parts_->type_number({reinterpret_cast<std::uintptr_t>(version), 0}, [&] { return version(with); });
            return binary_codec<T>::write(document, part, {.context = with, .limits = world_->options.limits});
        });
    }

    /// What `capture` gives. `get_text` gives it back, for `restore`.
    template <writable Scene>
        requires std::same_as<Scene, scene>
    result<void> put(std::string_view key, const Scene& objects) {
        return stage(key, [&](std::string& document, std::int64_t& type) {
            const context& with = world_->options.context;
            type = parts_->add_type(objects.version_for_store(with));
            const result<std::string> json = objects.capture({.context = with, .limits = world_->options.limits});
            result<void> outcome = json.status();
            if (json) detail::admit(outcome, wrap(*json, document), false);
            return outcome;
        });
    }

    /// For tools. With no type, the commit cannot tell whether the text leaves out anything that the part had.
    result<void> put_text(std::string_view key, std::string_view json, const data_version& version = {1}) {
        return stage(key, [&](std::string& document, std::int64_t& type) -> result<void> {
            if (version.number < 1 || version.number == data_version().number)
                return error{.code = errc::out_of_range, .detail = "a part needs a data version, from 1"};
            const auto revision = static_cast<std::uint32_t>(version.revision.value_or(-1));
            const std::uint64_t name = static_cast<std::uint64_t>(version.number) << 32U | revision;
            type = parts_->type_number({0, name}, [&] { return version; });
            return wrap(json, document);
        });
    }

    /// Drops the part with all its history. A key that has no part is no error.
    result<void> erase(std::string_view key) {
        return stage(key, [](std::string& /*document*/, std::int64_t& /*type*/) { return result<void>(); });
    }

    /// Once it succeeds, the change outlasts a power cut. After a failure the world is as it was, and the change can be
    /// committed again. It first waits for the background commits.
    result<void> commit(commit_options how = {}) {
        return detail::or_out_of_memory([&] {
            result<void> done = world_->commits.commit(seal(std::move(how)));
            if (done) parts_.reset();
            return done;
        });
    }

    /// Leaves the commit to a thread. Reads see it at once, and `poll` tells how it ended. With 32 MiB of commits
    /// already waiting their turn, it waits for room.
    void commit_in_background(commit_options how = {}) {
        world_->commits.commit_in_background(seal(std::move(how)));
        parts_.reset();
    }

    world_change(world_change&& other) noexcept = default;
    world_change& operator=(world_change&& other) noexcept = default;
    ~world_change() = default;

private:
    friend class world_store;
    using staged_parts = detail::world::staged_parts;

    explicit world_change(std::shared_ptr<detail::world::open_world> world) : world_(std::move(world)) {}

    /// JSON is stored as one free-form value.
    result<void> wrap(std::string_view json, std::string& document) const {
        auto bytes = json_to_binary(json, {.limits = world_->options.limits, .caller = {.fixes_options = true}});
        if (bytes) document = std::move(*bytes);
        return bytes.status();
    }

    void start() {
        if (parts_ == nullptr) parts_ = std::make_shared<staged_parts>(world_->options.vfs);
    }

    const std::shared_ptr<staged_parts>& seal(commit_options how) {
        start();
        if (!how.time) how.time = detail::time_now();
        parts_->how = std::move(how);
        parts_->is_cut_short = is_cut_short_;
        return parts_;
    }

    result<void> stage(std::string_view key, detail::callback<result<void>(std::string&, std::int64_t&)> write) {
        const bool was_cut_short = std::exchange(is_cut_short_, true);
        return detail::or_out_of_memory([&] {
            start();
            std::string document;
            std::int64_t type = staged_parts::erased;
            result<void> outcome = key.size() <= part_id::max_key_size
                                       ? write(document, type)
                                       : error{.code = errc::too_large, .detail = "a key has 65,535 bytes at most"};
            if (outcome) detail::admit(outcome, parts_->put(key, type, std::move(document)), false);
            if (!outcome || !outcome.warnings().empty())
                outcome = detail::about(world_->file.place_of(key), std::move(outcome));
            parts_->note_outcome(key, outcome);
            is_cut_short_ = was_cut_short;
            return outcome;
        });
    }

    std::shared_ptr<detail::world::open_world> world_;
    /// Null while the change is empty.
    std::shared_ptr<staged_parts> parts_;
    /// An exception has left a part out.
    bool is_cut_short_ = false;
};

/// A world of any size in one file, as typed parts by key. A key is any text.
///
/// Any thread may make the const calls, and none of them waits for a commit. One thread at a time makes the others, and
/// the commits. Any number of stores and processes may have a world open.
class world_store {
public:
    /// The file and its folder are created by the first commit. If the file is bad, each call says why.
    explicit world_store(const std::filesystem::path& file, const world_options& options = {})
        : world_(std::make_shared<detail::world::open_world>(file, options)) {}

    world_store(world_store&& other) noexcept = default;
    world_store& operator=(world_store&& other) noexcept {
        world_store(std::move(other)).world_.swap(world_);
        return *this;
    }

    /// Waits for the background commits, as `std::exit` does for a store that it does not destroy.
    ~world_store() {
        if (world_ != nullptr) world_->close();
    }

    world_change begin() { return world_change(world_); }

    /// Migrates an older part in memory. A key with no part is `errc::not_found`.
    template <readable T> load_result<T> get(part_id part, const load_options& how = {}) const {
        load_info found;
        const auto fill = [&](std::optional<T>& place) {
            return read_as<T>(part, detail::reader_of<T, binary_codec<T>>(place), how, found);
        };
        return {std::in_place, fill, std::move(found)};
    }

    /// As `save_store::load_into`: a field that the part lacks gets its initialiser, and a failure changes nothing.
    template <readable T> load_result<void> get_into(part_id part, T& target, const load_options& how = {}) const {
        return detail::load_live(
            detail::live_reader_of<T, binary_codec<T>>(target),
            [&](detail::body_reader noting, load_info& found) { return read_as<T>(part, noting, how, found); });
    }

    template <detail::hides_destructor T>
    result<void> get_into(part_id /*part*/, T& /*target*/, const load_options& /*how*/ = {}) const {
        return detail::refuse_hidden_destructor<T>();
    }

    /// The same for the objects of a `std::tie`, which all change or none.
    template <readable... Roots>
    load_result<void> get_into(part_id part, std::tuple<Roots&...>&& targets, const load_options& how = {}) const {
        return get_into<std::tuple<Roots&...>>(part, targets, how);
    }

    /// A part as JSON, with no type. Nothing is migrated.
    load_result<save_file> get_text(part_id part, const data_version& known = {}, const load_options& how = {}) const {
        load_info found;
        const auto fill = [&](std::optional<save_file>& text) {
            const auto take = [&](save_file& file) {
                auto json = binary_to_json(file.body, {.limits = world_->options.limits});
                if (json) text = save_file{std::move(file.header), std::move(*json)};
                return json.status();
            };
            return detail::or_out_of_memory([&] { return world_->load(part, {known, {}, how, take, found}); });
        };
        return {std::in_place, fill, std::move(found)};
    }

    /// Also true if the file cannot be read, so that a game never makes a new one because of a bad file.
    [[nodiscard]] bool contains(std::string_view key) const { return world_->contains(key); }

    /// The keys that start with `prefix`, in the order of their bytes.
    result<std::vector<std::string>> keys(std::string_view prefix = {}) const {
        return detail::or_out_of_memory([&] { return world_->keys(prefix); });
    }

    /// The states that the file has of a part, the latest first. `get` takes one in place of the key.
    result<std::vector<part_state>> history(std::string_view key) const {
        return detail::or_out_of_memory(
            [&] { return detail::about(world_->file.place_of(key), world_->reader.history(key)); });
    }

    /// For a menu. It reads no part, and needs no codec. `errc::not_found` if there is no world.
    result<world_info> info() const {
        return detail::or_out_of_memory([&] { return world_->info(); });
    }

    /// The background commits that have ended since the last call. It does not wait, but with no threads this is where
    /// they are written. Until it has reported a failure, reads see that commit, and a later one takes it along.
    [[nodiscard]] std::vector<commit_event> poll() { return world_->commits.collect(false); }

    /// As `poll`, once every background commit has ended.
    [[nodiscard]] std::vector<commit_event> flush() { return world_->commits.collect(true); }

    /// How many background commits have not ended.
    [[nodiscard]] std::size_t pending() const { return world_->commits.pending(); }

    /// Commits again in the background, with one event, all that `poll` has reported as failed. False if there is none.
    /// Other threads' reads see those commits until the next `poll`, so a call before that hides nothing from them.
    bool retry(commit_options how = {}) { return world_->commits.retry(begin().seal(std::move(how))); }

    /// Gives them up instead. Until one of these calls, a commit that has some of their parts but not all is refused
    /// and joins them, as it would store half of a change.
    void discard_failed() { world_->commits.discard_failed(); }

    /// Writes a whole copy as one file, once the background commits are stored. It appears whole or not at all.
    /// A damaged part or page is a warning, but an error if the copy would replace a file, which may still be whole.
    /// To play on meanwhile, call it on a second store, from another thread.
    result<void> copy_to(const std::filesystem::path& file, copy_options how = {}) {
        return detail::or_out_of_memory([&] { return world_->copy_to(file, how.overwrite); });
    }

    /// As `copy_to`, for a file that is cut short or has damaged pages. The new world has each state that is still
    /// whole. Each part that is lost, or may be back at an earlier state, is a warning. It needs no codec.
    result<void> rescue_to(const std::filesystem::path& file, copy_options how = {}) {
        return detail::or_out_of_memory([&] { return world_->rescue_to(file, how.overwrite); });
    }

private:
    template <class T>
    result<void> read_as(part_id part, detail::body_reader read, const load_options& how, load_info& found) const {
        return read_part(part, detail::root_type_of<T>, &detail::bin::header_of<detail::model_of<T>>, read, how, found);
    }

    result<void> read_part(part_id part, const detail::root_type& type, std::string_view (*schema)(),
                           detail::body_reader read, const load_options& how, load_info& found) const {
        return detail::or_out_of_memory([&] {
            const world_options& options = world_->options;
            const read_options reading =
                detail::read_options_of({.context = options.context, .limits = options.limits}, how);
            const auto use = [&](save_file& file) { return detail::read_save(file, type, read, reading); };
            return world_->load(part, {type.version(reading.context), schema(), how, use, found});
        });
    }

    std::shared_ptr<detail::world::open_world> world_;
};

}  // namespace keepsake
