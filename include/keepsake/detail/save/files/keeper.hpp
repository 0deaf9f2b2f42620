#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/files/worth.hpp>

namespace keepsake::detail {

/// Changes save files, inside `storage::exclusively`, by one rule. A file that this build can use becomes the backup,
/// and any other that is in the way is set aside. So is the old backup, unless it is worth nothing.
class file_keeper : public file_judge {
public:
    using file_judge::file_judge;

    [[nodiscard]] replacer changes() const { return {files(), options().retry_time}; }

    /// Learns what the loads of every run have left unread, and so comes first in a change. `saving` is the version of
    /// the save that the change makes, if it makes one.
    void update_unread(const data_version* saving = nullptr) const { unread_.update(*this, saving); }

    /// Encodes `body` and replaces `name` with it. The caller keeps the string's memory. `latest` is the file of the
    /// game's last save, if that is another than `name`, as among the autosaves.
    [[nodiscard]] result<void> save(const std::string& name, std::string& body, save_header header,
                                    const data_version& version, bool force, replace_extras extras = {},
                                    std::uint64_t* fingerprint = nullptr, const std::string* latest = nullptr) const {
        const bool is_binary = options().body == body_format::binary;
        if (options().plain && is_binary) {
            return error{
                .code = errc::invalid_state, .detail = "a plain file is JSON, and cannot be binary", .file = name};
        }
        header.format = options().plain ? 0 : save_header::current_format;
        if (is_binary) header.format = save_header::binary_format;
        header.version = version.number;
        header.revision = version.revision.value_or(0);
        const auto file =
            about(name, encode_parts(std::move(header), body, options().codecs, version, options().limits.max_size));
        if (!file) return file.error();
        extras.notes.warn(file.warnings());
        history().note_usage(name, version, true);
        const std::uint64_t print = options().plain ? fingerprint_of(body) : fingerprint_of_line(file->line);
        if (!options().plain) history().add(file_history::fact::opens, print);
        if (fingerprint != nullptr) *fingerprint = print;
        usage game{version, true};
        if (const auto loaded = version.probe.type == nullptr ? history().usage_of(name) : std::nullopt) {
            game.version.probe = loaded->version.probe;
            game.is_proven = loaded->is_proven;
        }
        const file_appraiser next = appraiser(std::move(game), body);
        if (version.probe.type != nullptr) next.note_whole(print);
        return replace(name, std::array<std::string_view, 2>{file->line, file->stored(body)}, next, force,
                       std::move(extras), latest != nullptr ? *latest : name);
    }

    /// Puts `parts` in place of `name`, whatever is there, for a tool.
    [[nodiscard]] result<void> replace(const std::string& name, std::span<const std::string_view> parts,
                                       const data_version& known) const {
        return replace(name, parts, appraiser(usage{known, true}), true, {}, name);
    }

    /// Puts a copy of `source` in place of `target`.
    [[nodiscard]] result<void> copy_over(const std::string& source, const std::string& target) const {
        if (changes().same_bytes(source, target)) return {};
        const std::optional<usage> game = history().usage_of_copy(source, target);
        const data_version known = version_beside(source, game);
        const file_verdict old = judge(target, known);
        if (lacks_memory(old.fault)) return old.fault;
        const auto file = read(source);
        if (!file) return file.error();
        replace_extras extras{.model = exists(target) ? target : source};
        if (old.fault) {
            result<void> cleared = clear_backup(target, target, appraiser_at(known, game), extras.notes);
            if (!cleared) return cleared;
        }
        return displace(target, std::array<std::string_view, 1>{file->bytes}, old, std::move(extras));
    }

    /// Puts the backup in place of `name`. A save that this build can use becomes the backup in turn.
    [[nodiscard]] result<void> restore(const std::string& name) const {
        const std::string backup = backup_of(name);
        const examination incoming = inspect(backup, {}, depth::checksum);
        if (incoming.is(errc::out_of_memory)) return incoming.fault;
        if (!incoming.fault) return no_backup(name);
        const file_verdict old = judge(name, version_beside(backup, history().usage_of(name)));
        if (lacks_memory(old.fault)) return old.fault;

        const bool is_undo = history().find(incoming.fingerprint)->restored;
        const auto going = history().of(old.fingerprint);
        const auto coming = history().of(incoming.fingerprint);
        if (old.fingerprint == incoming.fingerprint) {
            coming->restored = true;
            return old.fault ? result<void>() : no_backup(name);
        }
        const auto file = read(backup);
        if (!file) return file.error();
        const std::array<std::string_view, 1> parts{file->bytes};
        replace_extras extras{.model = exists(name) ? name : backup};
        result<void> done = old.fault ? swap_with_backup(name, parts) : displace(name, parts, old, std::move(extras));
        if (!done) return done;
        going->restored = coming->restored = !is_undo;
        going->turned_down = history().knows(file_history::fact::handed_out, old.fingerprint) && !is_undo;
        coming->turned_down = false;
        return done;
    }

    /// Sets `name` aside, and leaves its backup, if it has one, in its place. Links and permissions stay.
    [[nodiscard]] result<void> withdraw(const std::string& name, const data_version& known, result<void>& notes) const {
        const file_verdict old = judge(name, known);
        if (is_transient(old.fault)) return old.fault;
        if (!failed_with(old.fault, errc::not_found)) {
            const file_appraiser game = appraiser(history().usage_of(name).value_or(usage()));
            const bool is_spare = old.fault && game.of(name, name, old) != worth::keep;
            result<void> kept = copy_aside(name, old, is_spare ? worth::spare : worth::keep, game, notes);
            if (!kept) return kept;
        }
        const std::string backup = backup_of(name);
        const auto file = read(backup);
        if (is_transient(file)) return file.error();
        result<void> done;
        if (file) {
            done = changes().replace(name, std::array<std::string_view, 1>{file->bytes}, "");
            if (done) done = changes().vacate(backup);
        } else {
            done = failed_with(file, errc::not_found) ? changes().vacate(name) : changes().rename(backup, name);
        }
        return done ? files().sync() : done;
    }

    /// Once `source` has been copied to `target`, moves the files beside it there too, and removes it.
    [[nodiscard]] result<void> finish_move(const std::string& source, const std::string& target,
                                           result<void>& notes) const {
        const std::optional<usage> game = history().usage_of_copy(source, target);
        const data_version known = version_beside(target, game);
        const auto kept = companions_.beside(files(), source);
        if (!kept) return kept.error();
        for (const std::string& name : *kept) {
            const auto moved = put_beside(name, target, aside_name::parse(name)->suffix, appraiser_at(known, game));
            if (!moved) return moved.error();
        }
        result<void> done;
        if (exists(backup_of(source)) && exists(backup_of(target))) {
            const file_verdict save = judge(target, known);
            if (lacks_memory(save.fault)) return save.fault;
            // Behind a save that this build cannot use, it may be the last good one.
            done = clear_backup(source, target, appraiser_at(known, save.fault ? game : std::nullopt), notes);
        } else if (exists(backup_of(source))) {
            done = changes().rename(backup_of(source), backup_of(target));
        }
        return done ? remove_files(source) : done;
    }

    [[nodiscard]] result<void> remove(const std::string& name) const {
        std::vector<std::uint64_t> going;
        for (const std::string& file : {name, backup_of(name)}) {
            if (unread_.has_any_from(name)) going.push_back(inspect(file, {}, depth::header).fingerprint);
        }
        result<void> removed = remove_files(name);
        for (std::size_t i = 0; removed && i < going.size(); ++i) unread_.forget(*this, going[i]);
        return removed;
    }

    /// Records the files that the folder held when the store was opened.
    void note_files(std::vector<std::string> names) { companions_ = companion_finder(std::move(names)); }

    [[nodiscard]] KEEPSAKE_COLD error refusal(error why) const {
        return with_remark(std::move(why), role() == file_role::slot ? "it is not replaced unless the save is forced"
                                                                     : "only overwrite() replaces it");
    }

    KEEPSAKE_COLD static result<void> no_backup(const std::string& name) {
        return error{.code = errc::not_found, .detail = "there is no good backup", .file = name};
    }

private:
    using usage = file_history::usage;

    [[nodiscard]] std::string_view suffix_for(const file_verdict& file) const {
        if (file.fault || (file.whole && role() == file_role::slot)) return kept_suffix;
        const errc code = file.fault.error().code;
        if (code == errc::too_new || code == errc::missing_codec) return newer_suffix;
        return code == errc::edited ? edited_suffix : damaged_suffix;
    }

    /// Chooses the version for a call that is given none. A save that is later than `incoming`, or than the game's
    /// version, is too new, unless it has the version of the type that the slot is used with.
    [[nodiscard]] data_version version_beside(const std::string& incoming, const std::optional<usage>& game) const {
        data_version known = game ? game->version : data_version{.key = "version"};
        known.number = (std::min)(known.number, inspect(incoming, known, depth::header).line.header.version);
        known.number = (std::max)(known.number, known.probe.version);
        return known;
    }

    [[nodiscard]] file_appraiser appraiser(usage game, std::string_view new_body = {}) const {
        return {*this, unread_, std::move(game), new_body};
    }

    /// Makes an appraiser that counts every version past `known` as too new.
    [[nodiscard]] file_appraiser appraiser_at(const data_version& known, const std::optional<usage>& game) const {
        return appraiser(usage{game ? known : data_version{known.number, known.key}, game && game->is_proven});
    }

    /// Unless forced, it refuses where a newer build has been at work.
    [[nodiscard]] result<void> replace(const std::string& name, std::span<const std::string_view> parts,
                                       const file_appraiser& game, bool force, replace_extras extras,
                                       const std::string& latest) const {
        const data_version& known = game.version();
        const file_verdict old = judge(name, known);
        if (lacks_memory(old.fault)) return old.fault;
        if (!force && !old.fault) {
            const bool replaceable = old.is_worthless() || failed_with(old.fault, errc::edited) ||
                                     (old.whole && !failed_with(old.fault, errc::io));
            if (!replaceable) return refusal(old.fault.error());
            // The backup is now the only good copy.
            const examination backup = inspect(backup_of(name), known, depth::header);
            if (backup.is(errc::too_new)) return refusal(backup.fault.error());
        }
        if (known.probe.type != nullptr) {
            const file_verdict last = latest == name ? old : judge(latest, known, depth::header);
            if (result<void> kept = keep_early(latest, last, game, extras.notes); lacks_memory(kept)) return kept;
        }
        if (old.fault) {
            result<void> cleared = clear_backup(name, name, game, extras.notes);
            if (lacks_memory(cleared)) return cleared;
            if (!cleared) {
                // A backup that another program holds on to must not stop the game from saving.
                extras.notes.warn(with_remark(cleared.error(), "saved, but the backup is an older one"));
                return changes().replace(name, parts, "", std::move(extras));
            }
        }
        return displace(name, parts, old, std::move(extras));
    }

    /// Appraises the save that the game is continuing, and copies it aside if it holds unread data. By the time that it
    /// is dropped, a patch or another level may have left the store unable to tell. If no copy can be made now, it is
    /// appraised again then.
    [[nodiscard]] result<void> keep_early(const std::string& name, const file_verdict& file, const file_appraiser& game,
                                          result<void>& notes) const {
        if (!file.fault) return {};
        const worth value = game.of(name, name, file);
        result<void> done = value == worth::keep ? copy_aside(name, file, value, game, notes) : result<void>();
        if (done && value != worth::spare) game.note_whole(file.fingerprint);
        return done;
    }

    [[nodiscard]] result<void> copy_aside(const std::string& name, const file_verdict& why, worth value,
                                          const file_appraiser& game, result<void>& notes) const {
        return changes().with_copy_of(
            name, [&](const std::string& copy) { return set_aside(copy, name, why, value, game, notes); });
    }

    [[nodiscard]] result<void> displace(const std::string& name, std::span<const std::string_view> parts,
                                        const file_verdict& old, replace_extras extras) const {
        if (old.fault) {
            // Once the file has been saved over, going back to it is a new attempt.
            history().clear(old.fingerprint, &file_history::record::restored);
            return changes().replace(name, parts, backup_suffix, std::move(extras));
        }
        if (failed_with(old.fault, errc::not_found) && !old.whole) {
            return changes().replace(name, parts, "", std::move(extras));
        }
        extras.why_kept = old.fault.error();
        result<void> done = changes().replace(name, parts, suffix_for(old), std::move(extras));
        if (done) unread_.forget(*this, old.fingerprint);
        return done;
    }

    /// Sets the backup of `name` aside, beside `owner`, unless it may be dropped.
    [[nodiscard]] result<void> clear_backup(const std::string& name, const std::string& owner,
                                            const file_appraiser& game, result<void>& notes) const {
        const std::string backup = backup_of(name);
        const file_verdict old = judge(backup, game.version(), depth::header);
        if (lacks_memory(old.fault)) return old.fault;
        const worth value = game.of(backup, owner, old);
        if (value == worth::nothing) {
            unread_.forget(*this, old.fingerprint);
            return {};
        }
        result<void> kept = set_aside(backup, owner, old, value, game, notes);
        return failed_with(kept, errc::not_found) && !exists(backup) ? result<void>() : kept;
    }

    [[nodiscard]] result<void> set_aside(const std::string& file, const std::string& owner, const file_verdict& why,
                                         worth value, const file_appraiser& game, result<void>& notes) const {
        const auto kept = put_beside(file, owner, value == worth::spare ? spare_suffix : suffix_for(why), game);
        if (!kept) return kept.error();
        if (!why.fault) notes.warn(with_remark(why.fault.error(), "it is kept as " + *kept));
        if (why.fault && value == worth::keep) {
            notes.warn({.code = errc::unknown_key,
                        .detail = "an earlier save holds data that this build did not load; it is kept as " + *kept,
                        .file = owner});
        }
        unread_.forget(*this, why.fingerprint);
        return {};
    }

    /// A save has two spares at most. The earlier one is appraised once more before it is dropped, as the store may
    /// have learnt the game's type since.
    [[nodiscard]] result<std::string> put_beside(const std::string& file, const std::string& owner,
                                                 std::string_view suffix, const file_appraiser& game) const {
        const aside_name spares{owner, spare_suffix};
        if (const std::string earlier = spares.numbered(1); suffix == spare_suffix && exists(spares.numbered(0))) {
            const file_verdict old = judge(earlier, game.version());
            if (is_transient(old.fault)) return old.fault.error();
            const result<void> gone = game.of(earlier, owner, old) == worth::keep
                                          ? changes().set_aside(earlier, owner, suffix_for(old)).status()
                                          : changes().remove(earlier);
            if (!gone) return gone.error();
        }
        return changes().set_aside(file, owner, suffix);
    }

    /// The save goes last, so that an interruption cannot leave a backup to bring a removed slot back. The files that
    /// were set aside go from the highest number down, so that it leaves no gap.
    [[nodiscard]] result<void> remove_files(const std::string& name) const {
        const auto kept = companions_.beside(files(), name);
        result<void> removed = kept ? changes().remove(backup_of(name)) : kept.error();
        for (std::size_t i = removed ? kept->size() : 0; removed && i-- > 0;) removed = changes().remove((*kept)[i]);
        if (removed) removed = files().sync();
        if (removed) removed = changes().remove(name);
        return removed ? files().sync() : removed;
    }

    /// The save is set aside first, so that at no step is it only in a temporary file.
    [[nodiscard]] result<void> swap_with_backup(const std::string& name,
                                                std::span<const std::string_view> parts) const {
        const auto before = set_aside_beside(files(), name);
        if (!before) return before.error();
        const auto is_twin = [&](const std::string& kept) { return changes().same_bytes(name, kept); };
        if (std::ranges::any_of(*before, is_twin)) return changes().replace(name, parts, backup_suffix);

        const std::string kept = concat({name, kept_suffix});
        const std::string backup = backup_of(name);
        result<void> done = changes().replace(name, parts, kept_suffix);
        // The restore is done, and if this fails the old save is still beside it.
        if (done) ignoring_exceptions([&] { return changes().rename(kept, backup) && files().sync(); });
        return done;
    }

    mutable unread_files unread_;
    companion_finder companions_;
};

}  // namespace keepsake::detail
