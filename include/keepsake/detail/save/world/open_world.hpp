#pragma once

// What a store and its changes share: the two connections, and the commits that are on their way to the file.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <list>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/store/save_queue.hpp>
#include <keepsake/detail/save/world/rescue.hpp>
#include <keepsake/detail/save/world/world_reader.hpp>
#include <keepsake/detail/save/world/world_writer.hpp>

namespace keepsake::detail::world {

/// A commit builds on those before it. So until the game has been told that one failed, reads still see it, and each
/// later commit takes it along: both are stored, or neither.
class open_world {
public:
    open_world(const std::filesystem::path& path, world_options given)
        : options(with_locks(std::move(given))), file(path, options) {}
    open_world(const open_world&) = delete;
    open_world& operator=(const open_world&) = delete;
    ~open_world() { close(); }

    /// Failures that the game never heard of get a last try. Any later call opens the world again.
    void close() noexcept {
        queue_.wait();
        if (!unstored_.empty()) ignoring_exceptions([&] { return write(unstored()); });
        unstored_.clear();
        failures_ = 0;
        reader.close();
        writer_.close();
    }

    result<void> commit(std::shared_ptr<const staged_parts> change) {
        queue_.wait();
        reported_.clear();
        change_list changes = unstored();
        changes.push_back(std::move(change));
        result<void> status = write(changes);
        if (status) note_stored(changes.size() - 1, {});
        return status;
    }

    void commit_in_background(std::shared_ptr<const staged_parts> change) {
        push(std::move(change));
        reported_.clear();
    }

    bool retry() {
        const bool has_any = !reported_.empty();
        for (; !reported_.empty(); reported_.pop_front()) push(reported_.front().change);
        return has_any;
    }

    std::vector<commit_event> collect(bool all) {
        static_cast<void>(queue_.collect(all));
        bool is_idle = queue_.pending() == 0;
        mutex_lock lock(turn_);
        if (!is_idle && failures_ != 0) {
            // Those behind a failure fail with it, and only one that is being written takes any time.
            is_giving_up_ = true;
            lock.unlock();
            queue_.wait();
            lock.lock();
            is_giving_up_ = false;
            is_idle = true;
        }
        std::vector<commit_event> events;
        events.reserve(stored_.size() + (is_idle ? unstored_.size() : 0));
        for (; !stored_.empty(); stored_.pop_front()) events.push_back({std::move(stored_.front().status)});
        if (!is_idle) return events;
        for (queued_commit& failed : unstored_) events.push_back({std::move(failed.status)});
        reported_.splice(reported_.end(), unstored_);
        failures_ = 0;
        return events;
    }

    std::size_t pending() { return queue_.pending(); }

    result<void> load(const part_id& part, const part_load& call) {
        staged_part staged;
        const change_list changes = part.checksum ? change_list() : unstored();
        const result<const staged_parts*> change = find_staged(changes, part.key, staged, true);
        result<void> loaded = change.status();
        if (change && *change == nullptr) {
            loaded = reader.load(part, call);
        } else if (change && staged.version == nullptr) {
            loaded = no_such_part();
        } else if (change) {
            save_file copy{.header = {.format = save_header::binary_format,
                                      .version = staged.version->number,
                                      .time = *(*change)->how.time,
                                      .revision = staged.version->revision.value_or(0)},
                           .body = std::string(staged.document())};
            loaded = call.hand_over(copy, {});
        }
        return loaded && loaded.warnings().empty() ? loaded : about(file.place_of(part.key), std::move(loaded));
    }

    result<bool> contains(std::string_view key) {
        staged_part staged;
        const change_list changes = unstored();
        const result<const staged_parts*> change = find_staged(changes, key, staged, false);
        if (!change || *change != nullptr) return {change.status(), staged.version != nullptr};
        const result<void> read = reader.read([&](part_table& table) { return table.entry(game_key(key)).status(); });
        return failed_with(read, errc::not_found) ? result<bool>(false) : result<bool>(read, true);
    }

    result<std::vector<std::string>> keys(std::string_view prefix) {
        const change_list changes = unstored();
        result<std::vector<std::string>> found = std::vector<std::string>();
        const result<void> read = reader.read([&](part_table& table) { return (found = table.keys(prefix)).status(); });
        if (!read && !failed_with(read, errc::not_found)) return about(file.name(), read).error();
        if (changes.empty()) return about(file.name(), std::move(found));
        std::set<std::string> all(std::make_move_iterator(found->begin()), std::make_move_iterator(found->end()));
        for (const auto& change : changes) {
            const result<void> merged = change->each(prefix, false, [&](const staged_part& part) {
                part.version != nullptr ? void(all.insert(part.key)) : void(all.erase(part.key));
                return result<void>();
            });
            if (!merged) return about(file.name(), merged).error();
        }
        found->assign(all.begin(), all.end());
        return about(file.name(), std::move(found));
    }

    result<world_info> info() {
        const change_list changes = unstored();
        result<world_info> found = reader.info();
        if (failed_with(found, errc::not_found) && !changes.empty()) found = world_info();
        if (!found) return found;
        for (const auto& change : changes) {
            found->time = *change->how.time;
            if (!change->how.metadata.empty()) found->metadata = change->how.metadata;
            if (!change->how.thumbnail.empty()) found->thumbnail = change->how.thumbnail;
        }
        return found;
    }

    result<void> copy_to(const std::filesystem::path& path, bool overwrite) {
        queue_.wait();
        // On a connection of its own, so that reads go on meanwhile.
        sql::connection source;
        bool is_brief = false;
        result<void> opened = check_in_place();
        if (opened) opened = file.open_to_read(source, is_brief);
        if (!opened) return about(file.name(), std::move(opened));
        const world_file target(path, options);
        return about(target.name(), target.copy_from(source, overwrite));
    }

    result<void> rescue_to(const std::filesystem::path& path, bool overwrite) {
        queue_.wait();
        return rescue(path_from_utf8(file.name()), options, world_file(path, options), overwrite);
    }

    const world_options options;
    const world_file file;
    load_memory memory;
    world_reader reader{file, options, memory};

private:
    struct queued_commit {
        std::shared_ptr<const staged_parts> change;
        /// Its first value stands only if there was no memory to queue the work.
        result<void> status{no_memory_t{}};
    };

    static world_options with_locks(world_options options) {
        make_concurrent(options.codecs);
        return options;
    }

    void push(std::shared_ptr<const staged_parts> change) {
        const std::size_t bytes = change->size();
        {
            const mutex_lock lock(turn_);
            unstored_.push_back({std::move(change)});
        }
        queue_.push({}, bytes, [&] { return [this](std::string& /*slot*/) { return try_next(), result<void>(); }; });
    }

    void try_next() {
        mutex_lock lock(turn_);
        const std::size_t count = failures_ + 1;
        const bool is_given_up = is_giving_up_;
        lock.unlock();
        result<void> status = or_exception([&]() -> result<void> {
            if (!is_given_up) return write(unstored(count));
            return error{.code = errc::invalid_state, .detail = "an earlier commit failed", .file = file.name()};
        });
        if (status) return note_stored(count, std::move(status));
        lock.lock();
        std::next(unstored_.begin(), static_cast<std::ptrdiff_t>(failures_++))->status = std::move(status);
    }

    /// The last of the `count` commits gets the `warnings`.
    void note_stored(std::size_t count, result<void> warnings) noexcept {
        const mutex_lock lock(turn_);
        for (; count != 0; --count) {
            unstored_.front() = {nullptr, count == 1 ? std::exchange(warnings, {}) : result<void>()};
            stored_.splice(stored_.end(), unstored_, unstored_.begin());
        }
        failures_ = 0;
    }

    result<void> write(const change_list& changes) {
        result<void> done;
        for (const auto& change : changes) done = done ? change->check_complete() : done;
        if (done) done = file.create_if_missing();
        if (done) done = check_in_place();
        if (done) done = writer_.commit(changes);
        return done ? std::move(done) : about(file.name(), std::move(done));
    }

    /// The reader keeps the file that it first opened, and so can tell if another has taken its name.
    result<void> check_in_place() {
        return reader.read([](part_table&) { return result<void>(); });
    }

    change_list unstored(std::size_t count = ~std::size_t{}) {
        change_list changes;
        const mutex_lock lock(turn_);
        for (auto one = unstored_.begin(); one != unstored_.end() && changes.size() != count; ++one)
            changes.push_back(one->change);
        return changes;
    }

    /// The latest of `changes` that has the key, or null.
    static result<const staged_parts*> find_staged(const change_list& changes, std::string_view key, staged_part& found,
                                                   bool with_document) {
        for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
            const result<bool> is_there = (*change)->seek(key, found, with_document);
            if (!is_there) return is_there.error();
            if (*is_there && found.key == key) return change->get();
        }
        return nullptr;
    }

    world_writer writer_{file, options, memory};
    mutex turn_;
    /// The background commits whose events have not been collected. The first `failures_` unstored ones have failed.
    std::list<queued_commit> stored_;
    std::list<queued_commit> unstored_;
    std::size_t failures_ = 0;
    bool is_giving_up_ = false;
    /// The failures that the game has been told of since it last made a commit.
    std::list<queued_commit> reported_;
    save_queue queue_{options.threads && sqlite3_threadsafe() != 0, 2 * staged_parts::most_in_memory};
};

}  // namespace keepsake::detail::world
