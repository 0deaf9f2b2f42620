#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/files/judge.hpp>

namespace keepsake::detail {

inline constexpr std::string_view unread_list_name = "keepsake.unread";

/// Why a file that looks good may not simply be dropped. Each outranks those before it.
enum class unread_as : char {
    nothing = '-',
    /// It stood behind a file that did not load, or the game stopped loading it.
    behind = 'b',
    /// A load skipped some of its keys.
    skipped = 's',
    /// The game asked for it, and it could not be read.
    unreadable = 'u',
    /// The game asked for it, and did not get all that it holds.
    wanted = 'w',
};

/// The files of a folder that loads have fallen short of. The list is a file itself, so that the next run knows of them
/// however this one ends. To be used inside `storage::exclusively`.
class unread_files {
public:
    /// Whether a load has ended in a way that nothing in the files would show to a later run.
    static bool has_unrecorded_loads(const file_judge& saves) noexcept {
        const auto loads = saves.history().short_loads();
        return std::ranges::any_of(*loads.found, [](const short_load& load) {
            const load_state state = load.report->state;
            return state > load_state::taken && state != load_state::abandoned && state != load_state::broken;
        });
    }

    /// Brings the list up to date, ahead of a change or after a load. `saving` is the version of the save that is about
    /// to be made, if any. A list that cannot be written stays in memory for the next try.
    void update(const file_judge& saves, const data_version* saving = nullptr) {
        const std::vector<entry> stored = read(saves);
        take_over_loads(saves, saving);
        for (entry& file : unstored_) resolve(saves, file);
        entries_ = stored;
        for (entry& file : entries_) resolve(saves, file);
        for (const entry& file : unstored_) merge(entries_, file);
        if (saving != nullptr) forget_loaded(saves.history(), saving->probe.type);
        if (is_known_ && (entries_ == stored || write(saves))) unstored_.clear();
    }

    /// `name` is the file's present one. While the list cannot be read, any file may be on it.
    [[nodiscard]] unread_as find(const std::string& name, std::uint64_t fingerprint) const {
        unread_as found = is_known_ ? unread_as::nothing : unread_as::behind;
        for (const entry& file : entries_) {
            const bool is_it = file.fingerprint != 0 ? file.fingerprint == fingerprint : file.name == name;
            if (is_it) found = (std::max)(found, file.why);
        }
        return found;
    }

    /// Whether a load of the save `name` has put any file on the list.
    [[nodiscard]] bool has_any_from(const std::string& name) const {
        return std::ranges::any_of(entries_, [&](const entry& file) { return file.name.starts_with(name); });
    }

    /// Takes a file off the list once it is set aside or removed. A stale entry does no harm, so this cannot fail.
    void forget(const file_judge& saves, std::uint64_t fingerprint) noexcept {
        const auto is_it = [&](const entry& file) { return fingerprint != 0 && file.fingerprint == fingerprint; };
        std::erase_if(unstored_, is_it);
        if (std::erase_if(entries_, is_it) != 0 && is_known_) ignoring_exceptions([&] { return write(saves); });
    }

private:
    struct entry {
        unread_as why{};
        /// 0 until the file can be read. Till then it goes by its name.
        std::uint64_t fingerprint = 0;
        std::string group;
        std::string name;

        bool operator==(const entry&) const = default;
    };

    static void merge(std::vector<entry>& list, const entry& file) {
        if (file.why == unread_as::nothing) return;
        const auto same = std::ranges::find_if(list, [&](const entry& other) {
            return other.fingerprint == file.fingerprint && other.group == file.group &&
                   (file.fingerprint != 0 || other.name == file.name);
        });
        if (same == list.end()) return list.push_back(file);
        same->why = (std::max)(same->why, file.why);
    }

    /// Gives an entry its fingerprint. This must precede a save, which renames files. A missing or bad file needs no
    /// entry.
    static void resolve(const file_judge& saves, entry& file) {
        if (file.fingerprint != 0) return;
        const examination found = saves.inspect(file.name, {}, file_judge::depth::header);
        throw_if_lacks_memory(found.fault);
        if (found.fault) file.fingerprint = found.fingerprint;
        if (!found.fault && !is_transient(found.fault)) file.why = unread_as::nothing;
    }

    void take_over_loads(const file_judge& saves, const data_version* saving) {
        const auto loads = saves.history().short_loads();
        for (auto load = loads->begin(); load != loads->end();) {
            const load_state state = load->report->state;
            // The game may yet restore the backup of a broken file, which leaves nothing to keep.
            const bool waits = state == load_state::broken && saving == nullptr;
            if (!waits) add(saves, *load, state, saving);
            load = waits || state == load_state::under_way ? load + 1 : loads->erase(load);
        }
    }

    void add(const file_judge& saves, const short_load& load, load_state state, const data_version* saving) {
        const auto note = [&](unread_as why, std::uint64_t fingerprint, const std::string& name) {
            merge(unstored_, {why, fingerprint, load.group, name});
        };
        switch (state) {
            case load_state::taken: return saves.history().add_taken(load);
            case load_state::skipped_keys: return note(unread_as::skipped, load.fingerprint, load.name);
            case load_state::altered: return note(unread_as::wanted, load.fingerprint, load.name);
            case load_state::under_way:
            case load_state::abandoned: return note(unread_as::behind, load.fingerprint, load.name);
            case load_state::broken: return add_last_good(saves, load, *saving);
            case load_state::refused:
            case load_state::unreadable:
                note(state == load_state::refused ? unread_as::wanted : unread_as::unreadable, load.fingerprint,
                     load.name);
                for (const std::string& name : load.fallbacks) note(unread_as::behind, 0, name);
        }
    }

    /// Lists the first good fallback of a broken file, as it holds the last state of that game. A slot that has been
    /// mended since needs no entry.
    void add_last_good(const file_judge& saves, const short_load& load, const data_version& saving) {
        if (saves.judge(load.name, {.key = saving.key}).fault) return;
        const auto good = saves.first_usable(load.fallbacks, {.key = saving.key});
        throw_if_lacks_memory(good.status());
        if (good && *good != nullptr) merge(unstored_, {unread_as::wanted, 0, load.group, **good});
    }

    /// Takes off the list each file that the saving type has since loaded whole. The game continues from that file, so
    /// the slot's others are ordinary backups again, except any that the game asked for and did not get. A load with no
    /// type does not clear such a file, as it may only have looked at it.
    void forget_loaded(const file_history& history, const void* type) {
        const auto is_taken = [&](const entry& file) {
            return (type != nullptr || file.why != unread_as::wanted) &&
                   history.knows(file_history::fact::taken, file.fingerprint, type, fingerprint_of(file.group));
        };
        std::vector<std::string> groups;
        for (const entry& file : entries_) {
            if (is_taken(file)) groups.push_back(file.group);
        }
        const auto is_forgotten = [&](const entry& file) {
            const bool goes_on = file.why == unread_as::behind && std::ranges::count(groups, file.group) != 0;
            return goes_on || file.why == unread_as::nothing || is_taken(file);
        };
        std::erase_if(entries_, is_forgotten);
        std::erase_if(unstored_, is_forgotten);
    }

    /// Each line is `why/fingerprint/group/name`, as no file's name has a slash.
    std::vector<entry> read(const file_judge& saves) {
        const auto file = saves.files().read(unread_list_name, 0, max_size);
        throw_if_lacks_memory(file.status());
        is_known_ = file || failed_with(file, errc::not_found) || is_absent(saves.files());
        std::vector<entry> list;
        for (std::string_view text = file ? after_bom(file->bytes) : ""; !text.empty();) {
            std::string_view line = take_until(text, "\r\n");
            const std::string_view why = take_until(line, "/");
            const auto fingerprint = integer_of<std::uint64_t>(take_until(line, "/"));
            const std::string_view group = take_until(line, "/");
            // The name goes to the storage, so it must be one in this folder.
            const bool is_name = !line.empty() && line.find_first_of("/\\:") == std::string_view::npos;
            if ((why != "b" && why != "s" && why != "u" && why != "w") || !fingerprint || !is_name) continue;
            list.push_back({static_cast<unread_as>(why[0]), *fingerprint, std::string(group), std::string(line)});
        }
        return list;
    }

    static bool is_absent(storage& files) {
        const auto names = files.list();
        return names && std::ranges::count(*names, unread_list_name) == 0;
    }

    [[nodiscard]] bool write(const file_judge& saves) const {
        std::string text;
        for (const entry& file : entries_) {
            if (file.why == unread_as::nothing) continue;
            text += static_cast<char>(file.why);
            text += concat({"/", std::to_string(file.fingerprint), "/", file.group, "/", file.name, "\n"});
        }
        replacer changes(saves.files(), {});
        return static_cast<bool>(
            text.empty() ? changes.remove(unread_list_name)
                         : changes.replace(std::string(unread_list_name), std::array<std::string_view, 1>{text}, ""));
    }

    static constexpr std::size_t max_size = std::size_t{64} << 20U;

    std::vector<entry> entries_;
    /// These entries are this store's own, and the list's file does not have them yet.
    std::vector<entry> unstored_;
    bool is_known_ = true;
};

/// What becomes of a file that is in the way.
enum class worth : std::uint8_t {
    /// It is dropped.
    nothing,
    /// It may be missed, but ordinary play makes such files without end, so only the latest few are set aside.
    spare,
    /// It holds what this build did not take in, so it is set aside for good.
    keep,
};

/// Says what a file is worth when it is superseded or about to be dropped. Asking the type that is being
/// saved gives the same answer in any run, whether or not that run has loaded the file.
class file_appraiser {
public:
    /// `game` is what the slot is used with. `new_body` is the one that is being saved, if any.
    file_appraiser(const file_judge& saves, const unread_files& unread, file_history::usage game,
                   std::string_view new_body = {})
        : saves_(saves), unread_(unread), game_(std::move(game)), new_body_(new_body) {}

    [[nodiscard]] const data_version& version() const { return game_.version; }

    /// `name` is a file of the save `owner`, and `file` the verdict on it.
    [[nodiscard]] worth of(const std::string& name, const std::string& owner, const file_verdict& file) const {
        if (file.is_worthless()) return worth::nothing;
        const unread_as listed = unread_.find(name, file.fingerprint);
        if (!file.fault || listed >= unread_as::unreadable) return worth::keep;
        if (!game_.is_proven && probe().type == nullptr) return worth::spare;

        const worth by_loads = listed == unread_as::skipped ? worth::keep : worth::nothing;
        worth found = by_loads;
        if (is_known_whole(file.fingerprint)) {
            found = worth::nothing;
        } else if (file.version != probe().version) {
            found = probe().type != nullptr ? worth_if_unmigrated(by_loads) : by_loads;
        } else {
            // A file too large to look into must not stop every save.
            const auto look = [&]() -> result<worth> { return of_content(name, owner, by_loads); };
            found = or_out_of_memory(look).value_or((std::max)(by_loads, worth::spare));
        }
        // A menu reads with a lesser type than the game saves, and a slot may hold each of two types in turn.
        const bool may_be_other_type =
            !game_.is_proven || saves_.history().fits_another_type(file.fingerprint, probe().type);
        if (probe().type == nullptr || may_be_other_type) found = (std::min)(found, worth::spare);
        const bool is_doubted = listed == unread_as::behind || saves_.history().find(file.fingerprint)->turned_down;
        return is_doubted ? (std::max)(found, worth::spare) : found;
    }

    /// Whether the type is already known to have a place for all that the file holds. `note_whole` records that.
    [[nodiscard]] bool is_known_whole(std::uint64_t file) const {
        return probe().type != nullptr && saves_.history().knows(fact::whole, file, probe().type, probe().edition);
    }
    void note_whole(std::uint64_t file) const {
        saves_.history().add(fact::whole, file, probe().type, probe().edition);
    }

private:
    using fact = file_history::fact;

    [[nodiscard]] const type_probe& probe() const { return game_.version.probe; }

    /// Values a file that only a migration could judge. A settings file is loaded before each save, so its backup has
    /// already been read.
    [[nodiscard]] worth worth_if_unmigrated(worth by_loads) const {
        return (std::max)(by_loads, saves_.role() == file_role::slot ? worth::spare : worth::nothing);
    }

    /// `by_loads` is the worth that the file's loads imply. It counts only where the type cannot tell.
    [[nodiscard]] worth of_content(const std::string& name, const std::string& owner, worth by_loads) const {
        const result<surplus> extra = surplus_of_file(name);
        if (!extra) return failed_with(extra, errc::damaged) ? worth::nothing : (std::max)(by_loads, worth::spare);
        worth least = extra->is_complete ? worth::nothing : worth_if_unmigrated(by_loads);
        if (extra->values.empty() && extra->undeclared.empty()) return least;

        const result<surplus> next = new_body_.empty() ? surplus_of_file(owner) : surplus_of(new_body_);
        if (!next || !std::ranges::includes(next->undeclared, extra->undeclared))
            least = (std::max)(least, worth::spare);
        const auto has_it_all = [&](const result<surplus>& other) {
            return other && std::ranges::includes(other->values, extra->values);
        };
        if (extra->values.empty() || ((name != owner || !new_body_.empty()) && has_it_all(next)) ||
            has_it_all(surplus_of_file(concat({owner, kept_suffix})))) {
            return least;
        }
        // A scene and a settings file write unknown data back. What any other type writes cannot be surplus.
        const bool writes_back = probe().edition != 0 || saves_.role() == file_role::settings;
        const bool is_misled = !writes_back && !new_body_.empty() && next && !next->values.empty();
        return is_misled ? worth::spare : worth::keep;
    }

    [[nodiscard]] result<surplus> surplus_of_file(const std::string& name) const {
        if (const file_verdict file = saves_.judge(name, game_.version, file_judge::depth::header); !file.fault) {
            return file.fault.error();
        }
        std::uint64_t fingerprint = 0;
        const result<save_file> file = saves_.decode(name, game_.version, {}, fingerprint);
        if (!file) return file.error();
        const std::string_view schema = probe().has_json_in_binary ? "" : schema_of(new_body_);
        return !schema.empty() && file->body.starts_with(schema) ? surplus() : surplus_of(file->body);
    }

    /// Its lists are sorted, and hold each hash once.
    [[nodiscard]] result<surplus> surplus_of(std::string_view body) const {
        const limits bounds = bin::limits_for_text(saves_.options().limits, body.size());
        const auto json = is_binary(body) ? binary_to_json(body, {.limits = bounds}) : std::string();
        if (!json) return json.error();
        surplus found = probe().surplus_in(is_binary(body) ? *json : body);
        for (std::vector<std::uint64_t>* hashes : {&found.values, &found.undeclared}) {
            std::ranges::sort(*hashes);
            hashes->erase(std::unique(hashes->begin(), hashes->end()), hashes->end());
        }
        return found;
    }

    /// The start of a binary body, up to its data. Empty for JSON.
    static std::string_view schema_of(std::string_view bytes) {
        bin::body in(bytes);
        return is_binary(bytes) && in.open() ? bytes.substr(0, in.offset(in.data)) : "";
    }

    const file_judge& saves_;
    const unread_files& unread_;
    file_history::usage game_;
    std::string_view new_body_;
};

}  // namespace keepsake::detail
