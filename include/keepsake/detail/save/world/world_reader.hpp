#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/load/callback.hpp>
#include <keepsake/detail/save/format/known_versions.hpp>
#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/detail/save/world/load_memory.hpp>
#include <keepsake/detail/save/world/part_coding.hpp>
#include <keepsake/detail/save/world/world_file.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail::world {

/// One load of a part.
struct part_load {
    const data_version& known;
    /// The schema of the type that is read, if there is one.
    std::string_view schema;
    const load_options& how;
    /// What the game does with it. No lock is held meanwhile.
    callback<result<void>(save_file&)> use;
    load_info& found;

    result<void> hand_over(save_file& file, result<void> notes) const {
        found.header = file.header;
        admit(notes, check_version(file.header, known), how.force);
        if (!notes) return notes;
        result<void> outcome = use(file);
        outcome.warn(notes.warnings());
        return outcome;
    }
};

/// Reads what has been committed, on a connection of its own. Any thread may call it.
class world_reader {
public:
    world_reader(const world_file& file, const world_options& options, load_memory& memory)
        : file_(file), options_(options), memory_(memory) {}

    /// Runs `work` on the world as one commit left it. `errc::not_found` if there is no file.
    result<void> read(callback<result<void>(part_table&)> work) {
        const mutex_lock lock(turn_);
        bool is_brief = false;
        if (!db_.is_open()) {
            if (result<void> opened = file_.open_to_read(db_, is_brief); !opened) return opened;
        }
        const unless_finished afterwards([&] { is_brief ? db_.close() : db_.roll_back(); });
        if (has_moved(db_))
            return make_diagnostic(errc::io, "the world's file was deleted or replaced while it was open");
        if (result<void> begun = db_.run("BEGIN"); !begun) return begun;
        part_table table(db_);
        return work(table);
    }

    void close() noexcept {
        const mutex_lock lock(turn_);
        db_.close();
    }

    result<void> load(const part_id& part, const part_load& call) {
        std::optional<stored_part> state;
        result<void> notes;
        result<void> fetched = read([&](part_table& table) { return find(table, part, call, state, notes); });
        if (!fetched) return fetched;

        const std::int64_t checksum = state->row.checksum;
        const type_probe& type = call.known.probe;
        const std::pair saved_as(state->row.version, state->row.revision);
        // This stands if an exception ends the load.
        unless_finished thrown([&] { ignoring_exceptions([&] { memory_.note(checksum, type, shortfall::failed); }); });
        result<save_file> file = decode(part.key, std::move(*state), options_);
        if (file) admit(notes, check_authenticated(file->header, options_.codecs), call.how.accept_edited);
        result<void> outcome = file ? call.hand_over(*file, std::move(notes)) : file.status();
        remember(checksum, saved_as, call, outcome);
        thrown.finished();
        return outcome;
    }

    result<std::vector<part_state>> history(std::string_view key) {
        std::vector<part_state> states;
        const result<void> listed = read([&](part_table& table) {
            const result<part_states> found = table.states(game_key(key));
            for (std::size_t i = 0; found && i < found->rows.size(); ++i) {
                const save_header header = header_of(found->rows[i]);
                states.push_back({std::string(key), static_cast<std::uint64_t>(found->rows[i].checksum), header.time,
                                  header.version, i >= found->live});
            }
            return found.status();
        });
        return {failed_with(listed, errc::not_found) ? result<void>() : listed, std::move(states)};
    }

    result<world_info> info() {
        world_info found;
        result<void> outcome = read([&](part_table& table) -> result<void> {
            result<void> notes;
            part_row row;
            std::string bytes;
            if (read_own(table, time_key, row, bytes, notes)) found.time = header_of(row).time;
            if (read_own(table, metadata_key, row, bytes, notes)) {
                auto metadata = from_json<save_metadata>(bytes);
                admit(notes, metadata.status(), !lacks_memory(metadata));
                if (metadata) found.metadata = std::move(*metadata);
            }
            if (read_own(table, thumbnail_key, row, bytes, notes)) {
                const auto picture = std::as_bytes(std::span(bytes));
                found.thumbnail.assign(picture.begin(), picture.end());
            }
            return notes;
        });
        return {std::move(outcome), std::move(found)};
    }

private:
    /// Notes what a commit could not find out for itself. `saved_as` is the state's version and revision.
    void remember(std::int64_t checksum, std::pair<std::int64_t, std::int64_t> saved_as, const part_load& call,
                  const result<void>& outcome) {
        const data_version& known = call.known;
        const bool is_current = saved_as.first == known.number && saved_as.second == known.revision;
        const load_state got = state_after(outcome, call.how.salvage, [](const warning&) { return true; });
        if (got == load_state::unreadable || saved_as.first > known.number) return;
        if (got == load_state::taken) {
            memory_.note_whole(checksum, known.probe);
            if (!is_current && known.probe.type != nullptr) memory_.note(checksum, known.probe, shortfall::none);
            return;
        }
        // The type that is saved decides about unknown keys, as a map may read with a lesser one.
        if (got == load_state::skipped_keys && is_current && known.revision == 0 && !known.probe.is_open) return;
        const shortfall failure = failed_with(outcome, errc::too_new) ? shortfall::too_new : shortfall::failed;
        memory_.note(checksum, known.probe, outcome ? shortfall::in_part : failure);
    }

    /// The latest state that is whole and that `suits`. `errc::not_found` if there is none.
    static result<stored_part> first_good(part_table& table, std::string_view key, std::string_view schema,
                                          callback<bool(const part_row&)> suits) {
        const result<part_states> all = table.states(game_key(key));
        if (!all) return all.error();
        result<stored_part> found = no_such_part();
        for (const part_row& row : all->rows) {
            if (!suits(row)) continue;
            found = fetch(table, key, row, schema);
            if (!failed_with(found, errc::damaged)) break;
        }
        return found;
    }

    result<void> find(part_table& table, const part_id& part, const part_load& call, std::optional<stored_part>& state,
                      result<void>& notes) {
        const auto is_wanted = [&](const part_row& row) {
            return static_cast<std::uint64_t>(row.checksum) == part.checksum;
        };
        result<stored_part> found =
            part.checksum ? first_good(table, part.key, call.schema, is_wanted) : present(table, part.key, call);
        if (!part.checksum && failed_with(found, errc::damaged)) {
            auto earlier = first_good(table, part.key, call.schema, [](const part_row&) { return true; });
            if (is_transient(earlier)) return earlier.error();
            call.found.backup_available = static_cast<bool>(earlier);
            call.found.recovered = earlier && call.how.recover;
            if (!call.found.recovered) return found.error();
            notes.warn(make_diagnostic(errc::recovered, "the last good state was loaded, as " + found.error().detail));
            found = std::move(earlier);
        }
        if (found) state = std::move(*found);
        return found.status();
    }

    result<stored_part> present(part_table& table, std::string_view key, const part_load& call) {
        const result<part_states> live = table.states(game_key(key), false);
        if (!live || !live->has_present()) return live ? damaged_part() : live.error();
        call.found.backup_available = live->live == 2 || !live->entry.kept.empty();
        result<stored_part> found = fetch(table, key, live->rows[0], call.schema);
        if (!found && !is_transient(found)) memory_.note(live->rows[0].checksum, call.known.probe, shortfall::damaged);
        return found;
    }

    /// A menu is better off with an earlier picture, or none, than with an error. So damage is a warning in `notes`.
    static bool read_own(part_table& table, row_key key, part_row& row, std::string& bytes, result<void>& notes) {
        const auto went_well = [&](result<void> outcome) {
            outcome.annotate([&](diagnostic& fault) { fault.path = concat({"/", key.data}); });
            if (!failed_with(outcome, errc::not_found)) admit(notes, outcome, failed_with(outcome, errc::damaged));
            return static_cast<bool>(outcome);
        };
        const result<part_states> all = table.states(key);
        if (!went_well(all.status())) return false;
        if (!all->has_present()) went_well(damaged_part());
        return std::ranges::any_of(all->rows, [&](const part_row& state) {
            row = state;
            bytes.clear();
            return went_well(table.read_data(key, state, bytes));
        });
    }

    const world_file& file_;
    const world_options& options_;
    load_memory& memory_;
    mutex turn_;
    sql::connection db_;
};

}  // namespace keepsake::detail::world
