// The commands that change one part of a world. Each is one commit.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <iostream>
#include <optional>
#include <utility>

#include "print.hpp"
#include "world_view.hpp"

namespace savetool {
namespace {

/// The world keeps its time, by which a menu may order it.
int commit_edit(const request& asked, const ks::world_options& options,
                ks::detail::callback<ks::result<void>(ks::world_change&)> edit) {
    ks::world_store store(path_of(asked.file), options);
    const auto info = store.info();
    auto change = store.begin();
    ks::result<void> done = info ? edit(change) : info.status();
    if (done) done = change.commit({.time = info->time});
    for (const ks::warning& note : done.warnings()) warn(note);
    return done ? exit_ok : fail_on_world(done.error(), asked.file);
}

/// A state that is to become the present one, as it is stored. So no key is needed, and it stays compact.
struct restored_state {
    world::stored_part part;
    /// The checksum of a present state that may simply swap places with it.
    std::optional<std::int64_t> swaps_with{};
};

ks::result<restored_state> choose_state(world::part_table& table, const std::string& key,
                                        const std::optional<std::string>& name) {
    const auto states = states_of(table, key);
    if (!states) return states.error();
    ks::result<world::stored_part> found = ks::error{ks::errc::not_found, "it has no earlier state that is good"};
    if (name) {
        const auto row = state_named(*states, *name);
        found = row ? world::fetch(table, key, *row) : row.error();
    }
    for (std::size_t i = states->has_present() ? 1 : 0; !name && !found && i < states->rows.size(); ++i) {
        auto earlier = world::fetch(table, key, states->rows[i]);
        if (!ks::detail::failed_with(earlier, ks::errc::damaged)) found = std::move(earlier);
        if (ks::detail::is_transient(found)) break;
    }
    if (!found) return found.error();
    restored_state chosen{std::move(*found)};
    // The game's next commit drops a backup, so a present state that is damaged or of another kind is kept instead.
    const world::part_row& present = states->rows.front();
    const world::part_row& row = chosen.part.row;
    const bool is_backup = states->has_present() && states->live == 2 && row.id == states->rows[1].id;
    const bool is_alike =
        row.version == present.version && row.revision == present.revision && row.codecs == present.codecs;
    if (is_backup && is_alike && world::fetch(table, key, present)) chosen.swaps_with = present.checksum;
    return chosen;
}

ks::result<void> put_back(sql::connection& db, world::row_key key, const restored_state& chosen) {
    world::part_table table(db);
    // Rows that are to be kept are not read, as they may be damaged.
    const auto entry = table.entry(key);
    const auto before = entry && !chosen.swaps_with ? part_states{*entry} : table.states(key, entry, false);
    if (!before) return before.error();
    world::part_row state = chosen.part.row;
    const bool swaps = before->has_present() && before->rows[0].checksum == chosen.swaps_with;
    return table.put(key, *before, !swaps, state, std::string_view(chosen.part.bytes).substr(chosen.part.schema_size));
}

}  // namespace

int write_part(const request& asked, const ks::save_header& header, const std::string& json) {
    const auto codecs = codecs_named(header.codecs, asked.key);
    if (!codecs) return fail({codecs.error()}, asked.file);
    return commit_edit(asked, {.codecs = *codecs}, [&](ks::world_change& change) {
        return change.put_text(*asked.part, json, {.number = header.version, .revision = header.revision});
    });
}

int erase_part(const request& asked) {
    const std::string& key = *asked.part;
    const std::string place = world::place_of_part(asked.file, key);
    const ks::result<void> is_there = world_view(asked.file).reader.read([&](world::part_table& table) {
        return ks::detail::about(place, states_of(table, key)).status();
    });
    if (!is_there) {
        fail_on_world(is_there.error(), asked.file);
        return is_there.error().code == ks::errc::not_found ? exit_no : exit_failed;
    }
    const int code = commit_edit(asked, {}, [&](ks::world_change& change) { return change.erase(key); });
    if (code == exit_ok) std::cout << ks::printable(place) << ": erased, with its earlier states\n";
    return code;
}

int restore_part(const request& asked) {
    if (!asked.part) return fail({{.detail = "this is a world; give --part KEY"}}, asked.file);
    const std::string place = world::place_of_part(asked.file, *asked.part);
    std::optional<restored_state> chosen;
    // In a transaction of its own, as SQLite refuses to write in one that has met a damaged page.
    ks::result<void> done = world_view(asked.file).reader.read([&](world::part_table& table) {
        auto found = ks::detail::about(place, choose_state(table, *asked.part, asked.state));
        if (found) chosen = std::move(*found);
        return found.status();
    });
    const ks::world_options options;
    sql::connection db;
    if (done) done = world::world_file(path_of(asked.file), options).open_to_write(db);
    if (done) done = db.run("BEGIN IMMEDIATE");
    if (done) done = put_back(db, world::game_key(*asked.part), *chosen);
    if (done) done = db.run("COMMIT");
    if (!done) return fail_on_world(done.error(), asked.file);
    std::cout << ks::printable(place) << ": restored to its state of " << time_of(world::header_of(chosen->part.row))
              << '\n';
    return exit_ok;
}

}  // namespace savetool

#endif
