// `rescue` for a world: each state that matches its checksum goes into a new file as it is stored, so it needs no key.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <iostream>
#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "print.hpp"
#include "world_survey.hpp"

namespace savetool {
namespace {

struct rescue_report {
    std::size_t parts = 0;
    std::vector<std::string> losses;
    /// The keys whose index entries are lost, which alone would show a later pair of rows.
    std::vector<std::string> unconfirmed;

    void print() const {
        for (const std::string& loss : losses) std::cout << "  " << loss << '\n';
        if (losses.empty() && unconfirmed.empty()) std::cout << "  nothing is lost\n";
        if (unconfirmed.empty()) return;
        std::cout
            << "  These have lost their index. One that was erased, or had a state kept, may be as it was before:\n";
        for (const std::string& key : unconfirmed) std::cout << "    " << key << '\n';
    }
};

class world_copier {
public:
    world_copier(sql::connection& from, sql::connection& to) : from_(from), to_(to) {}

    /// Copies one part's pairs, the oldest first, and notes what it has lost.
    ks::result<void> copy(world::row_key key, const surveyed_part& part) {
        std::vector<world::row_pair> pairs;
        for (const std::int64_t number : part.pairs) {
            auto pair = from_.pair(key, number);
            if (!pair) return pair.error();
            pairs.push_back(std::move(*pair));
            if (pairs.back().is_erased()) pairs.clear();
        }
        if (pairs.empty() && !part.pairs.empty() && !part.may_lack_pair) return {};
        latest_.reset();
        lacks_earlier_ = false;
        for (const world::row_pair& pair : pairs) {
            if (ks::result<void> copied = copy_pair(key, pair); !copied) return copied;
        }
        if (latest_ && !key.is_blob) ++report.parts;
        const std::string name = key.is_blob ? "(" + key_text(key.data) + ")" : key_text(key.data);
        const std::string loss = loss_of(pairs, !key.is_blob);
        if (!loss.empty()) report.losses.push_back(name + ": " + loss);
        if (latest_ && part.may_lack_pair) report.unconfirmed.push_back(name);
        return {};
    }

    rescue_report report;

private:
    ks::result<void> copy_pair(world::row_key key, const world::row_pair& pair) {
        lacks_earlier_ = lacks_earlier_ || pair.rows.size() < 2;
        std::optional<world::row_pair> written;
        for (auto row = pair.rows.rbegin(); row != pair.rows.rend(); ++row) {
            if (row->is_blank()) continue;
            std::string data;
            ks::result<void> done = from_.read_data(key, *row, data);
            if (!done && ks::detail::is_transient(done)) return done;
            lacks_earlier_ = lacks_earlier_ || !done;
            if (!done) continue;
            if (!key.is_blob) done = copy_schema(row->schema);
            world::part_row state = *row;
            state.replaces = 0;
            if (done) done = written ? to_.overwrite(key, *written, state, data) : to_.add_pair(key, 0, &state, data);
            if (!done) return done;
            written = {{state, {.id = -state.id}}};
            latest_ = *row;
        }
        return {};
    }

    ks::result<void> copy_schema(std::int64_t id) {
        if (has_schema_.contains(id)) return {};
        const auto schema = from_.schema(id);
        if (ks::detail::is_transient(schema)) return schema.error();
        has_schema_[id] = static_cast<bool>(schema);
        return schema ? to_.add_schema(*schema).status() : ks::result<void>();
    }

    [[nodiscard]] std::string loss_of(const std::vector<world::row_pair>& pairs, bool has_schema) const {
        if (!latest_) return "lost";
        const world::row_pair& live = pairs.back();
        const bool is_live = std::ranges::count(live.rows, latest_->id, &world::part_row::id) != 0;
        const std::string state = "state of " + time_of(world::header_of(*latest_));
        std::string loss;
        if (!is_live || (live.is_linked() && live.rows[0].id != latest_->id)) {
            loss = "its last state is lost, so it is back at its " + state;
        } else if (!live.is_linked()) {
            loss = "it has its " + state + ", and a later one may be lost";
        } else if (lacks_earlier_) {
            loss = "only an earlier state is lost";
        }
        if (!has_schema || has_schema_.at(latest_->schema)) return loss;
        return loss + (loss.empty() ? "" : "; ") + "its schema is lost, so only a build with the same type can load it";
    }

    world::part_table from_;
    world::part_table to_;
    std::map<std::int64_t, bool> has_schema_;
    /// Of the part that is being copied.
    std::optional<world::part_row> latest_;
    bool lacks_earlier_ = false;
};

/// To the first free name of `NAME.kept`, `NAME.kept.1` and so on.
ks::result<void> set_aside(const std::string& name) {
    std::error_code failure;
    if (!std::filesystem::exists(path_of(name), failure)) return {};
    std::string kept = name + ".kept";
    for (int i = 1; std::filesystem::exists(path_of(kept), failure); ++i) kept = name + ".kept." + std::to_string(i);
    std::filesystem::rename(path_of(name), path_of(kept), failure);
    if (failure) return ks::error{.code = ks::errc::io, .detail = failure.message(), .file = name};
    warn({.detail = "the old file is kept as " + kept});
    return {};
}

ks::result<void> check_world_output(const std::string& output, const std::string& real_name) {
    std::error_code ignored;
    const std::filesystem::file_status found = std::filesystem::status(path_of(output), ignored);
    if (output == "-" || (std::filesystem::exists(found) && !std::filesystem::is_regular_file(found)))
        return ks::error{ks::errc::io, "a world can only be written to a file"};
    if (std::filesystem::exists(path_of(real_name + "-wal"), ignored))
        return ks::error{ks::errc::io, "a world of this name is in use, or has left its log; give another name"};
    return {};
}

}  // namespace

int rescue_world(const request& asked) {
    const ks::world_options options;
    const world::world_file output(path_of(asked.second_file), options);
    if (const auto allowed = check_world_output(asked.second_file, output.name()); !allowed)
        return fail({allowed.error()}, asked.second_file);

    sql::connection source;
    bool is_brief = false;
    ks::result<void> done =
        world::world_file(path_of(asked.file), options, world::purpose::rescue).open_to_read(source, is_brief);
    if (ks::detail::failed_with(done, ks::errc::damaged) || ks::detail::failed_with(done, ks::errc::foreign_file)) {
        fail({{ks::errc::damaged, "nothing is rescued: " + done.error().detail +
                                      ", and SQLite has no way to open it without its first page as it was written"}},
             asked.file);
        return exit_no;
    }
    if (done) done = source.run("BEGIN");
    const auto found = done ? survey_world(source) : done.error();
    if (!found) return fail({found.error()}, asked.file);

    rescue_report report;
    ks::disk_storage folder(path_of(output.name()).parent_path());
    done = output.create(folder, ".ks-copy", [&](sql::connection& db) -> ks::result<void> {
        world_copier copier(source, db);
        for (const auto& [key, part] : found->parts) {
            if (ks::result<void> copied = copier.copy({key.second, key.first}, part); !copied) return copied;
        }
        report = std::move(copier.report);
        if (found->may_lack_keys) report.losses.emplace_back("other parts may be lost along with their keys");
        if (report.parts != 0 || report.losses.empty()) return set_aside(output.name());
        return ks::error{
            .code = ks::errc::damaged, .detail = "nothing is rescued: no part is whole", .file = asked.file};
    });
    if (!done) {
        fail({done.error()}, asked.second_file);
        return done.error().code == ks::errc::damaged ? exit_no : exit_failed;
    }
    std::cout << ks::printable(asked.second_file) << ": written, with " << counted(report.parts, "part") << '\n';
    report.print();
    return exit_ok;
}

}  // namespace savetool

#endif
