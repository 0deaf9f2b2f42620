#pragma once

// What a store and its changes share: the two connections, and the commits that are on their way to the file.

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/world/commit_queue.hpp>
#include <keepsake/detail/save/world/copy.hpp>
#include <keepsake/detail/save/world/rescue.hpp>
#include <keepsake/detail/save/world/world_reader.hpp>
#include <keepsake/detail/save/world/world_writer.hpp>

namespace keepsake::detail::world {

/// Each read looks at the commits that are not stored yet, and only then at the file. So it misses none that is stored
/// in between.
class open_world {
public:
    open_world(const std::filesystem::path& path, world_options given)
        : options(with_locks(std::move(given))), file(path, options) {
        // Only a close makes the world one file, and `std::exit` destroys no local.
        static_cast<void>(at_exit_->set([this] {
            commits.wait_at_exit();
            if (!is_writing_.exchange(true)) close_file(), is_writing_ = false;
        }));
    }
    open_world(const open_world&) = delete;
    open_world& operator=(const open_world&) = delete;
    ~open_world() {
        at_exit_.reset();
        close();
    }

    /// Any later call opens the world again.
    void close() noexcept {
        commits.finish();
        close_file();
    }

    result<void> load(const part_id& part, const part_load& call) {
        std::optional<result<save_file>> staged;
        const auto copy = [&](const staged_parts& change, const staged_part& found) {
            staged = no_such_part();
            if (found.version == nullptr) return;
            staged = save_file{.header = {.format = save_header::binary_format,
                                          .version = found.version->number,
                                          .time = *change.how.time,
                                          .revision = found.version->revision.value_or(0)},
                               .body = std::string(found.document())};
        };
        result<void> loaded = part.checksum ? result<void>() : find_staged(part.key, true, copy);
        if (loaded)
            loaded = !staged ? reader.load(part, call) : *staged ? call.hand_over(**staged, {}) : staged->status();
        return loaded && loaded.warnings().empty() ? loaded : about(file.place_of(part.key), std::move(loaded));
    }

    /// True after any error but `not_found`.
    bool contains(std::string_view key) {
        std::optional<bool> staged;
        const auto note = [&](const staged_parts& /*change*/, const staged_part& found) {
            staged = found.version != nullptr;
        };
        if (!find_staged(key, false, note) || staged) return staged.value_or(true);
        return !failed_with(reader.read([&](part_table& table) { return table.entry(game_key(key)).status(); }),
                            errc::not_found);
    }

    result<std::vector<std::string>> keys(std::string_view prefix) {
        std::map<std::string, bool> is_put;
        result<void> read = commits.look([&](const change_list& changes) {
            const auto note = [&](const staged_part& part) {
                return is_put[part.key] = part.version != nullptr, result<void>();
            };
            result<void> noted;
            for (const auto& change : changes) noted = noted ? change->each(prefix, false, note) : noted;
            return noted;
        });
        result<std::vector<std::string>> found = std::vector<std::string>();
        if (read) read = reader.read([&](part_table& table) { return (found = table.keys(prefix)).status(); });
        if (!read && !failed_with(read, errc::not_found)) return about(file.name(), read).error();

        std::erase_if(*found, [&](const std::string& key) { return is_put.contains(key); });
        for (const auto& [key, is_there] : is_put) {
            if (is_there) found->push_back(key);
        }
        if (!is_put.empty()) std::ranges::sort(*found);
        return about(file.name(), std::move(found));
    }

    result<world_info> info() {
        commit_options staged;
        static_cast<void>(commits.look([&](const change_list& changes) {
            for (const auto& change : changes) {
                staged.time = change->how.time;
                if (!change->how.metadata.empty()) staged.metadata = change->how.metadata;
                if (!change->how.thumbnail.empty()) staged.thumbnail = change->how.thumbnail;
            }
            return result<void>();
        }));
        result<world_info> found = reader.info();
        if (failed_with(found, errc::not_found) && staged.time) found = world_info();
        if (found && staged.time) found->time = *staged.time;
        if (found && !staged.metadata.empty()) found->metadata = std::move(staged.metadata);
        if (found && !staged.thumbnail.empty()) found->thumbnail = std::move(staged.thumbnail);
        return about(file.name(), std::move(found));
    }

    result<void> copy_to(const std::filesystem::path& path, bool overwrite) {
        // The copy must have all that reads see.
        result<void> stored = commits.commit(nullptr);
        if (stored) stored = check_in_place();
        if (!stored) return about(file.name(), std::move(stored));
        result<void> copied = copy(file, world_file(path, options), overwrite);
        // A damaged picture is no reason to stay with older parts.
        if (copied) copied.warn(info().warnings());
        return copied;
    }

    result<void> rescue_to(const std::filesystem::path& path, bool overwrite) {
        const result<void> stored = commits.commit(nullptr);
        result<void> rescued = rescue(path_from_utf8(file.name()), options, world_file(path, options), overwrite);
        if (!stored) rescued.warn(with_remark(stored.error(), "the new world lacks that commit"));
        return rescued;
    }

    const world_options options;
    const world_file file;
    load_memory memory;
    world_reader reader{file, options, memory};
    commit_queue commits{options.threads && sqlite3_threadsafe() != 0,
                         [this](const change_list& changes) { return write(changes); }};

private:
    static world_options with_locks(world_options options) {
        make_concurrent(options.codecs);
        return options;
    }

    void close_file() noexcept {
        reader.close();
        writer_.close();
    }

    result<void> write(const change_list& changes) {
        if (is_writing_.exchange(true))
            return error{.code = errc::invalid_state, .detail = "another thread is in a commit", .file = file.name()};
        const unless_finished afterwards([&] { is_writing_ = false; });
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

    /// Calls `take` with the latest change that has the key, if any.
    result<void> find_staged(std::string_view key, bool with_document,
                             callback<void(const staged_parts&, const staged_part&)> take) {
        return commits.look([&](const change_list& changes) -> result<void> {
            staged_part found;
            for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
                const result<bool> is_there = (*change)->find(key, found, with_document);
                if (!is_there) return is_there.error();
                if (*is_there) return take(**change, found), result<void>();
            }
            return {};
        });
    }

    world_writer writer_{file, options, memory};
    std::atomic<bool> is_writing_ = false;
    std::optional<exit_work> at_exit_{std::in_place};
};

}  // namespace keepsake::detail::world
