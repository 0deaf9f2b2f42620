// The commands that read a world, one part at a time.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <algorithm>
#include <iostream>
#include <utility>

#include "print.hpp"
#include "world_view.hpp"

namespace savetool {
namespace {

opened failed_to_open(const ks::error& why) { return {.kind = container::world, .fault = fault{why}}; }

/// A state's checksum and codecs are always checked, and its data if it is wanted as JSON.
enum class depth : std::uint8_t { bytes, json };

opened open_state(world::part_table& table, std::string_view key, const world::part_row& row, const secret& password,
                  depth wanted) {
    opened part{.kind = container::world, .header = world::header_of(row)};
    const auto refused = [&](const ks::error& why) { return part.fault = fault{why}, part; };
    auto stored = world::fetch(table, key, row);
    if (!stored) return refused(stored.error());
    auto codecs = codecs_named(part.header->codecs, password);
    if (!codecs) return refused(codecs.error());
    const auto file = world::decode(key, std::move(*stored), {.codecs = std::move(*codecs)});
    if (!file) return refused(file.error());
    if (wanted == depth::bytes) return part;
    auto text = ks::binary_to_json(file->body);
    auto json = text ? json_text::parse(std::move(*text)) : text.error();
    if (!json) return refused(json.error());
    part.save = save{.kind = container::save, .header = *part.header, .json = std::move(*json)};
    return part;
}

opened open_present(world::part_table& table, std::string_view key, const ks::result<part_states>& states,
                    const secret& password, depth wanted) {
    if (!states) return failed_to_open(states.error());
    if (!states->has_present()) return failed_to_open(world::damaged_part());
    return open_state(table, key, states->rows.front(), password, wanted);
}

void add_state(std::vector<std::string>& row, const opened& part) {
    row.insert(row.end(),
               {part.header ? kind_of(container::world, *part.header) : "-", state_of(part),
                part.header ? std::to_string(part.header->version) : "-", part.header ? time_of(*part.header) : "-"});
}

ks::result<void> list_parts(world::part_table& table, const request& asked) {
    const auto keys = table.keys(asked.prefix);
    if (!keys) return keys.error();
    std::vector<std::vector<std::string>> rows{{"KEY", "CONTAINER", "STATE", "VERSION", "TIME", "KEPT"}};
    for (const std::string& key : *keys) {
        const auto states = states_of(table, key);
        auto& row = rows.emplace_back(1, key_text(key));
        add_state(row, open_present(table, key, states, asked.key, depth::bytes));
        row.push_back(states ? std::to_string(states->rows.size() - states->live) : "-");
    }
    print_table(rows);
    return {};
}

ks::result<void> list_states(world::part_table& table, const std::string& key, const secret& password) {
    const auto states = states_of(table, key);
    if (!states) return states.error();
    std::vector<std::vector<std::string>> rows{{"ID", "ROLE", "CONTAINER", "STATE", "VERSION", "TIME"}};
    for (std::size_t i = 0; i < states->rows.size(); ++i) {
        const char* const live_role = !states->has_present() ? "unknown" : i == 0 ? "present" : "backup";
        auto& row = rows.emplace_back(1, state_name(states->rows[i]));
        row.emplace_back(i < states->live ? live_role : "kept");
        add_state(row, open_state(table, key, states->rows[i], password, depth::bytes));
    }
    print_table(rows);
    return {};
}

/// What `verify` has found in one world.
struct world_check {
    const std::string& name;
    const secret& password;
    int code = exit_ok;
    std::string state = "ok";
    std::size_t parts = 0;
    std::size_t bad_parts = 0;
    std::size_t locked_parts = 0;
    /// Damage that is in no one part.
    bool needs_rescue = false;

    void note(const opened& found, const std::string& place) {
        fail(*found.fault, place);
        if (code == exit_ok || state_of(found) == "damaged") state = state_of(found);
        code = (std::max)(code, state_of(found) == "unreadable" ? exit_failed : exit_no);
    }

    void note_file(const ks::error& why) {
        note(failed_to_open(why), name);
        needs_rescue = needs_rescue || why.code == ks::errc::damaged;
    }

    ks::result<void> check_parts(world::part_table& table) {
        const auto keys = table.keys({});
        if (!keys) return keys.error();
        parts = keys->size();
        for (const ks::warning& doubt : keys.warnings()) note_file(doubt);
        for (const std::string& key : *keys) {
            const auto states = states_of(table, key);
            const opened part = open_present(table, key, states, password, depth::json);
            if (part.fault) ++(is_whole(part) ? locked_parts : bad_parts);
            if (!is_whole(part)) note(part, world::place_of_part(name, key));
            // A kept state is not checked, as damage is one reason to keep it.
            if (!is_whole(part) || states->live < 2) continue;
            if (const auto backup = world::fetch(table, key, states->rows[1]); !backup) {
                warn({.detail = "in its backup, " + backup.error().detail, .file = world::place_of_part(name, key)});
            }
        }
        return {};
    }
};

ks::result<void> check_pages(const world::world_file& file) {
    sql::connection db;
    bool is_brief = false;
    const ks::result<void> done = file.open_to_read(db, is_brief);
    return done ? world::check_pages(db) : done;
}

}  // namespace

ks::result<part_states> states_of(world::part_table& table, std::string_view key) {
    auto states = table.states(world::game_key(key));
    if (!ks::detail::failed_with(states, ks::errc::not_found)) return states;
    return ks::error{ks::errc::not_found, "there is no such part; `savetool list` shows the keys"};
}

std::string state_name(const world::part_row& row) {
    return ks::detail::sixteen_hex_digits(static_cast<std::uint64_t>(row.checksum)).substr(0, 8);
}

ks::result<world::part_row> state_named(const part_states& states, const std::string& name) {
    const auto found = std::ranges::find(states.rows, name, state_name);
    if (found != states.rows.end()) return *found;
    return ks::error{ks::errc::not_found,
                     "there is no state " + in_quotes(name) + "; `savetool list` with --part shows their ids"};
}

int fail_on_world(const ks::error& why, const std::string& name) {
    fail({why}, name);
    if (why.code == ks::errc::damaged)
        std::cerr << "savetool: `savetool rescue` keeps what is left of a damaged world\n";
    return exit_failed;
}

opened open_world_info(const std::string& name) {
    auto info = ks::detail::about(name, world_view(name).reader.info());
    if (!info) return failed_to_open(info.error());
    const ks::save_header header{
        .time = info->time, .metadata = std::move(info->metadata), .thumbnail = std::move(info->thumbnail)};
    opened file{.kind = container::world, .header = header};
    if (!info.warnings().empty()) file.fault = fault{info.warnings().front()};
    return file;
}

opened open_part(const std::string& name, const request& asked) {
    opened part;
    const ks::result<void> read = world_view(name).reader.read([&](world::part_table& table) -> ks::result<void> {
        const auto states = states_of(table, *asked.part);
        if (states && asked.state) {
            const auto row = state_named(*states, *asked.state);
            part = row ? open_state(table, *asked.part, *row, asked.key, depth::json) : failed_to_open(row.error());
        } else {
            part = open_present(table, *asked.part, states, asked.key, depth::json);
        }
        return {};
    });
    if (!read) part = failed_to_open(read.error());
    if (part.fault) part.fault->error.file = read ? world::place_of_part(name, *asked.part) : name;
    return part;
}

int list_world(const request& asked) {
    const ks::result<void> listed = world_view(asked.file).reader.read([&](world::part_table& table) {
        if (!asked.part) return list_parts(table, asked);
        return ks::detail::about(world::place_of_part(asked.file, *asked.part),
                                 list_states(table, *asked.part, asked.key));
    });
    return listed ? exit_ok : fail_on_world(listed.error(), asked.file);
}

int verify_world(const std::string& name, const secret& key) {
    world_check found{name, key};
    world_view view(name);
    ks::result<void> whole = view.reader.read([&](world::part_table& table) { return found.check_parts(table); });
    if (whole) whole = check_pages(view.file);
    if (whole) {
        const auto info = view.reader.info();
        whole = info.warnings().empty() ? info.status() : info.warnings().front();
    }
    if (!whole) found.note_file(whole.error());

    std::cout << ks::printable(name) << ": " << found.state;
    if (found.parts != 0 || found.code == exit_ok) {
        std::cout << ", " << (found.bad_parts != 0 ? std::to_string(found.bad_parts) + " of " : "")
                  << counted(found.parts, "part");
    }
    if (found.locked_parts != 0)
        std::cout << ", " << found.locked_parts << " by checksum alone, for lack of a key or a codec";
    std::cout << '\n';
    if (found.needs_rescue) {
        std::cerr << "savetool: `savetool rescue` keeps what is left of a damaged world\n";
    } else if (found.state == "damaged") {
        std::cerr << "savetool: `savetool restore` with --part brings back a part's last good state\n";
    }
    return found.code;
}

}  // namespace savetool

#endif
