#pragma once

// A commit: what becomes of each state that it supersedes, and the transaction around that.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/world/state_judge.hpp>
#include <keepsake/detail/save/world/world_file.hpp>
#include <keepsake/json.hpp>

namespace keepsake::detail::world {

/// One thread at a time uses it.
class world_writer {
public:
    world_writer(const world_file& file, const world_options& options, load_memory& memory)
        : file_(file), options_(options), memory_(memory) {}

    /// Stores the changes in one transaction, or none of them. The file must exist.
    result<void> commit(const change_list& changes) {
        if (!db_.is_open()) {
            if (result<void> opened = file_.open_to_write(db_); !opened) return with_advice(opened);
        }
        unless_finished failed([&] { undo(); });
        unreadable_.clear();
        may_be_in_log_ = false;
        while (true) {
            // A damaged page spoils the transaction, so it starts again, and leaves that part's rows alone.
            const std::size_t known = unreadable_.size();
            result<void> done = attempt(changes);
            if (done) failed.finished();
            if (done || unreadable_.size() == known) return with_advice(std::move(done));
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

    static result<void> with_advice(result<void> outcome) {
        if (!failed_with(outcome, errc::damaged)) return outcome;
        return with_remark(outcome.error(), "rescue_to writes what is left of it as a new world");
    }

    result<void> attempt(const change_list& changes) {
        const result<std::string> codecs = codec_column(options_.codecs);
        result<void> done = codecs ? db_.run("BEGIN IMMEDIATE") : codecs.status();
        if (done) done = check_format(db_);
        if (!done) return done;
        const bool is_forced = changes.back()->how.force;
        transaction now{part_table(db_), *codecs};
        for (const auto& change : changes) {
            const bool force = is_forced || change->how.force;
            const auto time = std::chrono::floor<std::chrono::seconds>(*change->how.time).time_since_epoch().count();
            done = change->each({}, true, [&](const staged_part& part) {
                const result<void> written = noting_damage(now, game_key(part.key), write(now, part, time, force));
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
        may_be_in_log_ = true;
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
        if (done) memory_.note_whole(state.checksum, part.version->probe);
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

    /// A commit whose sync failed is in the log, where a recovery would find it.
    void undo() noexcept {
        db_.roll_back();
        if (may_be_in_log_) empty_log();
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
    /// Whether the commit has got as far as its last step.
    bool may_be_in_log_ = false;
    /// The keys of this commit that have a row which SQLite cannot read or change.
    std::set<owned_key> unreadable_;
};

}  // namespace keepsake::detail::world
