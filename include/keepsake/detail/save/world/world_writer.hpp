#pragma once

// A commit: what becomes of each state that it supersedes, and the transaction around that.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/format/known_versions.hpp>
#include <keepsake/detail/save/world/load_memory.hpp>
#include <keepsake/detail/save/world/part_coding.hpp>
#include <keepsake/detail/save/world/staged_parts.hpp>
#include <keepsake/detail/save/world/world_file.hpp>
#include <keepsake/json.hpp>

namespace keepsake::detail::world {

using change_list = std::vector<std::shared_ptr<const staged_parts>>;

/// Says whether a part's present state may simply become the backup, which the next commit drops.
struct state_judge {
    const world_options& options;
    const load_memory& memory;

    /// An error says why not. For `too_new`, `missing_codec` and a transient fault it must not be replaced at all.
    [[nodiscard]] result<void> operator()(part_table& table, const staged_part& next, const part_row& row) const {
        const data_version& known = *next.version;
        const bool is_whole = memory.is_whole(row.checksum, known.probe.type);
        if (is_whole && row.version <= known.number) return {};

        auto stored = fetch(table, next.key, row, schema_of(next.document()));
        if (!stored) return stored.error();
        const save_header header = header_of(row);
        const std::optional<shortfall> load = memory.shortfall_of(row.checksum, known.probe.type);
        result<void> found = check_version(header, known);
        if (found && load != shortfall::in_part) found = check_revision(header, known);
        if (!found) return found;
        const result<save_file> file = decode(next.key, std::move(*stored), options);
        if (!file) return file.error();
        if (load == shortfall::too_new)
            return make_diagnostic(errc::too_new, "the part holds an object from a later build");
        if (load) return make_diagnostic(errc::dropped_value, "this build did not load all of the part");
        found = check_authenticated(header, options.codecs);
        if (found) found = check_oldest(header, known.oldest);
        return found && header.version == known.number ? check_fits(file->body, next) : found;
    }

private:
    /// Whether the type has a place for all of a state that the game has not read.
    [[nodiscard]] result<void> check_fits(std::string_view document, const staged_part& next) const {
        const type_probe& probe = next.version->probe;
        const bool may_differ = probe.has_json_in_binary || !document.starts_with(schema_of(next.document()));
        if (probe.type == nullptr || !may_differ) return {};
        const auto json = binary_to_json(document, {.limits = options.limits});
        if (!json || probe.surplus_in(*json).values.empty()) return json.status();
        // If it finds as much in what the type itself wrote, the form has misled it.
        const auto own = binary_to_json(next.document(), {.limits = options.limits});
        if (own && !probe.surplus_in(*own).values.empty()) return {};
        return make_diagnostic(errc::unknown_key, "the part holds data that this build has no place for");
    }
};

/// One thread at a time uses it.
class world_writer {
public:
    world_writer(const world_file& file, const world_options& options, load_memory& memory)
        : file_(file), options_(options), memory_(memory) {}

    /// Stores the changes in one transaction, or none of them. The file must exist.
    result<void> commit(const change_list& changes) {
        if (!db_.is_open()) {
            if (result<void> opened = file_.open_to_write(db_); !opened) return opened;
        }
        unless_finished failed([&] { undo(); });
        unreadable_.clear();
        while (true) {
            // A damaged page spoils the transaction, so it starts again, and leaves that part's rows alone.
            const std::size_t known = unreadable_.size();
            result<void> done = attempt(changes);
            if (done) failed.finished();
            if (failed_with(done, errc::damaged) && unreadable_.size() == known)
                return with_remark(done.error(), "rescue_to writes what is left of it as a new world");
            if (done || unreadable_.size() == known) return done;
            db_.roll_back();
        }
    }

    /// The log of a file that has been replaced would damage the one in its place, so it is emptied.
    void close() noexcept {
        if (db_.is_open() && has_moved(db_)) empty_log();
        db_.close();
    }

private:
    /// One try at a commit.
    struct transaction {
        part_table table;
        std::string codecs;
        result<void> notes{};
        std::size_t kept = 0;
    };

    result<void> attempt(const change_list& changes) {
        const result<std::string> codecs = codec_column(options_.codecs);
        result<void> done = codecs ? db_.run("BEGIN IMMEDIATE") : codecs.status();
        if (done) done = check_format(db_);
        if (!done) return done;
        transaction now{part_table(db_), *codecs};
        for (const auto& change : changes) {
            const auto time = std::chrono::floor<std::chrono::seconds>(*change->how.time).time_since_epoch().count();
            done = change->each({}, true, [&](const staged_part& part) {
                const result<void> written =
                    noting_damage(now, game_key(part.key), write(now, part, time, change->how.force));
                return written ? written : about(file_.place_of(part.key), written);
            });
            if (done) done = write_info(now, change->how, time);
            if (!done) return done;
        }
        if (now.kept > options_.limits.max_warnings) {
            now.notes.warn(make_diagnostic(
                errc::more_warnings,
                concat({std::to_string(now.kept - options_.limits.max_warnings), " more states are kept"})));
        }
        done = db_.run("COMMIT");
        return done ? std::move(now.notes) : std::move(done);
    }

    result<void> write(transaction& now, const staged_part& part, std::int64_t time, bool force) {
        const row_key key = game_key(part.key);
        if (part.version == nullptr) return erase(now.table, key);
        const std::string_view schema = schema_of(part.document());
        const auto schema_id = now.table.add_schema(schema);
        if (!schema_id) return schema_id.error();
        part_row state{.time = time,
                       .version = part.version->number,
                       .revision = part.version->revision.value_or(0),
                       .schema = *schema_id,
                       .codecs = now.codecs};
        const std::string_view data = part.document().substr(schema.size());
        std::optional<std::string> coded;
        result<void> done;
        if (!options_.codecs.empty())
            done = apply_codecs(coded, data, bound_text(part.key, state, schema), options_.codecs,
                                options_.limits.max_size);
        const auto judge = [&](const part_row& row) { return state_judge{options_, memory_}(now.table, part, row); };
        if (done) done = supersede(now, key, state, coded ? *coded : data, force, judge);
        if (done) memory_.note_whole(state.checksum, part.version->probe.type);
        return done;
    }

    result<void> supersede(transaction& now, row_key key, part_row& state, std::string_view data, bool force,
                           callback<result<void>(const part_row&)> judge) {
        result<part_entry> entry = now.table.entry(key);
        if (failed_with(entry, errc::not_found)) return now.table.put(key, {}, true, state, data);
        const result<part_states> before =
            entry && is_unreadable(key) ? part_states{*entry} : now.table.states(key, std::move(entry), false);
        if (!before) return before.error();
        const result<void> found = before->has_present() ? judge(before->rows[0]) : damaged_part();
        const bool is_later = failed_with(found, errc::too_new) || failed_with(found, errc::missing_codec);
        if (is_transient(found) || (is_later && !force)) return with_remark(found.error(), "it was not replaced");
        if (!found && !key.is_blob && ++now.kept <= options_.limits.max_warnings) {
            warning note = with_remark(found.error(), "its earlier states are kept in its history");
            note.file = file_.place_of(key.data);
            now.notes.warn(std::move(note));
        }
        return now.table.put(key, *before, !found, state, data);
    }

    result<void> erase(part_table& table, row_key key) {
        const result<part_entry> entry = table.entry(key);
        if (entry) return table.erase(key, *entry, !is_unreadable(key));
        return failed_with(entry, errc::not_found) ? result<void>() : entry.status();
    }

    result<void> write_info(transaction& now, const commit_options& how, std::int64_t time) {
        const auto write_own = [&](row_key key, std::string_view data) -> result<void> {
            if (data.size() > save_header::max_size)
                return make_diagnostic(errc::too_large, concat({"the ", key.data, " takes more than 4 MiB"}));
            part_row state{.time = time};
            return noting_damage(
                now, key, supersede(now, key, state, data, false, [](const part_row&) { return result<void>(); }));
        };
        result<void> done = write_own(time_key, {});
        if (done && !how.metadata.empty()) {
            const result<std::string> json = to_json(how.metadata);
            done = json ? write_own(metadata_key, *json) : json.status();
        }
        const std::string_view picture(reinterpret_cast<const char*>(how.thumbnail.data()), how.thumbnail.size());
        return done && !picture.empty() ? write_own(thumbnail_key, picture) : done;
    }

    result<void> noting_damage(const transaction& now, row_key key, result<void> outcome) {
        if (!now.table.met_damage) return outcome;
        unreadable_.insert(owned(key));
        return outcome ? damaged_part("some of its pages cannot be read") : outcome;
    }

    [[nodiscard]] bool is_unreadable(row_key key) const {
        return !unreadable_.empty() && unreadable_.contains(owned(key));
    }

    /// A commit whose sync failed is in the log, where a recovery would find it. This also gives a full disk its
    /// space back.
    void undo() noexcept {
        db_.roll_back();
        empty_log();
    }

    void empty_log() const noexcept {
        sqlite3_wal_checkpoint_v2(db_.handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
        // SQLite leaves the truncation unsynced, so a power cut could bring the log back.
        sqlite3_file* log = nullptr;
        sqlite3_file_control(db_.handle(), "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
        if (log != nullptr && log->pMethods != nullptr) log->pMethods->xSync(log, SQLITE_SYNC_FULL);
    }

    const world_file& file_;
    const world_options& options_;
    load_memory& memory_;
    sql::connection db_;
    /// The keys of this commit that have a row which SQLite cannot read or change.
    std::set<owned_key> unreadable_;
};

}  // namespace keepsake::detail::world
