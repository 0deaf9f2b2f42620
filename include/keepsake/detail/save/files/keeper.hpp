#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/files/judge.hpp>

namespace keepsake::detail {

/// Changes save files, inside `storage::exclusively`, by one rule. A file that this build can use becomes the backup,
/// and a backup that it can use, or that is damaged, is dropped when another takes its place. Every other file that is
/// in the way is set aside, where only `remove` drops it.
class file_keeper : public file_judge {
public:
    using file_judge::file_judge;

    [[nodiscard]] replacer changes() const { return {files(), options().retry_time}; }

    /// Encodes `body` and replaces `name` with it. The caller keeps the string's memory.
    [[nodiscard]] result<void> save(const std::string& name, std::string& body, save_header header,
                                    const data_version& version, bool force, replace_extras extras = {},
                                    std::uint64_t* fingerprint = nullptr) const {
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
        history().note_version(name, version);
        if (!options().plain) history().add_opened(fingerprint_of_line(file->line));
        if (fingerprint != nullptr) *fingerprint = fingerprint_of(body);
        return replace(name, std::array<std::string_view, 2>{file->line, file->stored(body)}, version, force,
                       std::move(extras));
    }

    /// Puts `parts` in place of `name`. Unless forced, it refuses where a newer build has been at work.
    [[nodiscard]] result<void> replace(const std::string& name, std::span<const std::string_view> parts,
                                       const data_version& known, bool force, replace_extras extras = {}) const {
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
        if (old.fault) {
            result<void> cleared = clear_backup(name, name, &known, extras.notes);
            if (lacks_memory(cleared)) return cleared;
            if (!cleared) {
                // A backup that another program holds on to must not stop the game from saving.
                extras.notes.warn(with_remark(cleared.error(), "saved, but the backup is an older one"));
                return changes().replace(name, parts, "", std::move(extras));
            }
        }
        return displace(name, parts, old, std::move(extras));
    }

    /// Puts a copy of `source` in place of `target`.
    [[nodiscard]] result<void> copy_over(const std::string& source, const std::string& target) const {
        if (changes().same_bytes(source, target)) return {};
        const data_version* const game = version_for_copy(source, target);
        const data_version known = version_beside(source, game);
        const file_verdict old = judge(target, known);
        if (lacks_memory(old.fault)) return old.fault;
        const auto file = read(source);
        if (!file) return file.error();
        replace_extras extras{.model = exists(target) ? target : source};
        if (old.fault) {
            // If the game has not said what its version is, any backup may be too new for it.
            result<void> cleared = clear_backup(target, target, game != nullptr ? &known : nullptr, extras.notes);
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
        const file_verdict old = judge(name, version_beside(backup, history().version_of(name)));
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
        going->turned_down = going->handed_out && !is_undo;
        coming->turned_down = false;
        return done;
    }

    /// Sets a copy of `name` aside, beside `owner`. If `name` is to stay, a player may write over it in place, so the
    /// two then share their data only if no copy can be written, as on a full disk.
    [[nodiscard]] result<void> copy_aside(const std::string& name, const std::string& owner, const file_verdict& why,
                                          result<void>& notes, bool is_to_stay = false) const {
        const std::string copy = temporary_of(name);
        unless_finished tidy([&] { without_throwing([&] { return files().remove(copy); }); });
        const bool is_written = is_to_stay && or_out_of_memory([&] { return files().storage::copy(name, copy); });
        const result<void> copied = is_written ? result<void>() : files().copy(name, copy);
        return copied ? set_aside(copy, owner, why, notes) : copied;
    }

    /// Sets `name` aside, and leaves its backup, if it has one, in its place. Links and permissions stay.
    [[nodiscard]] result<void> withdraw(const std::string& name, const data_version& known, result<void>& notes) const {
        const file_verdict old = judge(name, known);
        if (is_passing(old.fault)) return old.fault;
        if (!failed_with(old.fault, errc::not_found)) {
            if (result<void> kept = copy_aside(name, name, old, notes); !kept) return kept;
        }
        const std::string backup = backup_of(name);
        const auto file = read(backup);
        if (is_passing(file)) return file.error();
        result<void> done;
        if (file) {
            done = changes().replace(name, std::array<std::string_view, 1>{file->bytes}, "");
            if (done) done = changes().vacate(backup);
        } else {
            done = failed_with(file, errc::not_found) ? changes().vacate(name) : changes().rename(backup, name);
        }
        return done ? files().sync() : done;
    }

    /// Once `source` has been copied to `target`, moves the files beside it there too.
    [[nodiscard]] result<void> move_companions(const std::string& source, const std::string& target,
                                               result<void>& notes) const {
        const auto kept = changes().set_aside_beside(source);
        if (!kept) return kept.error();
        for (const std::string& name : *kept) {
            const auto moved = changes().set_aside(name, target, aside_name::parse(name)->suffix);
            if (!moved) return moved.error();
        }
        if (!exists(backup_of(source))) return {};
        if (!exists(backup_of(target))) return changes().rename(backup_of(source), backup_of(target));
        const data_version* const game = version_for_copy(source, target);
        const data_version known = version_beside(target, game);
        const file_verdict save = judge(target, known);
        if (lacks_memory(save.fault)) return save.fault;
        return clear_backup(source, target, save.fault && game != nullptr ? &known : nullptr, notes);
    }

    /// The save goes last, so that an interruption cannot leave a backup to bring a removed slot back.
    [[nodiscard]] result<void> remove(const std::string& name) const {
        const auto kept = changes().set_aside_beside(name);
        result<void> removed = kept ? changes().remove(backup_of(name)) : kept.error();
        for (std::size_t i = 0; removed && i < kept->size(); ++i) removed = changes().remove((*kept)[i]);
        if (removed) removed = files().sync();
        if (removed) removed = changes().remove(name);
        return removed ? files().sync() : removed;
    }

    [[nodiscard]] KEEPSAKE_COLD error refusal(error why) const {
        return with_remark(std::move(why), role() == file_role::slot ? "it is not replaced unless the save is forced"
                                                                     : "only overwrite() replaces it");
    }

    KEEPSAKE_COLD static result<void> no_backup(const std::string& name) {
        return error{.code = errc::not_found, .detail = "there is no good backup", .file = name};
    }

private:
    [[nodiscard]] std::string_view suffix_for(const file_verdict& file) const {
        if (file.fault || (file.whole && role() == file_role::slot)) return kept_suffix;
        const errc code = file.fault.error().code;
        if (code == errc::too_new || code == errc::missing_codec) return newer_suffix;
        return code == errc::edited ? edited_suffix : damaged_suffix;
    }

    [[nodiscard]] const data_version* version_for_copy(const std::string& source, const std::string& target) const {
        const data_version* const own = history().version_of(target);
        return own != nullptr ? own : history().version_of(source);
    }

    /// For a call that is given no version: a save of a later one than `incoming`, or than the game's, is too new.
    [[nodiscard]] data_version version_beside(const std::string& incoming, const data_version* game) const {
        data_version known = game != nullptr ? *game : data_version{.key = "version"};
        known.number = (std::min)(known.number, inspect(incoming, known, depth::header).line.header.version);
        return known;
    }

    [[nodiscard]] result<void> displace(const std::string& name, std::span<const std::string_view> parts,
                                        const file_verdict& old, replace_extras extras) const {
        if (old.fault) {
            history().end_restore(old.fingerprint);
            return changes().replace(name, parts, backup_suffix, std::move(extras));
        }
        if (failed_with(old.fault, errc::not_found) && !old.whole) {
            return changes().replace(name, parts, "", std::move(extras));
        }
        extras.why_kept = old.fault.error();
        return changes().replace(name, parts, suffix_for(old), std::move(extras));
    }

    /// Sets the backup of `name` aside, beside `owner`, unless it may be dropped. With no `known`, no whole one may.
    [[nodiscard]] result<void> clear_backup(const std::string& name, const std::string& owner,
                                            const data_version* known, result<void>& notes) const {
        const std::string backup = backup_of(name);
        const file_verdict old = judge(backup, known != nullptr ? *known : data_version(), depth::header);
        if (lacks_memory(old.fault)) return old.fault;
        const bool may_drop = old.fault && known != nullptr && !history().find(old.fingerprint)->turned_down &&
                              !history().find(old.fingerprint)->is_in_doubt();
        if (may_drop || old.is_worthless()) return {};
        result<void> kept = set_aside(backup, owner, old, notes);
        return failed_with(kept, errc::not_found) && !exists(backup) ? result<void>() : kept;
    }

    [[nodiscard]] result<void> set_aside(const std::string& file, const std::string& owner, const file_verdict& why,
                                         result<void>& notes) const {
        const auto kept = changes().set_aside(file, owner, suffix_for(why));
        if (kept && !why.fault) notes.warn(with_remark(why.fault.error(), "it is kept as " + *kept));
        if (kept && why.fault && history().find(why.fingerprint)->is_in_doubt()) {
            notes.warn({.code = errc::invalid_value,
                        .detail = "this save, or a later one in its slot, has failed to load; it is kept as " + *kept,
                        .file = owner});
        }
        return kept.status();
    }

    /// The save is set aside first, so that at no step is it only in a temporary file.
    [[nodiscard]] result<void> swap_with_backup(const std::string& name,
                                                std::span<const std::string_view> parts) const {
        const auto before = changes().set_aside_beside(name);
        if (!before) return before.error();
        const auto is_twin = [&](const std::string& kept) { return changes().same_bytes(name, kept); };
        if (std::ranges::any_of(*before, is_twin)) return changes().replace(name, parts, backup_suffix);

        const std::string kept = concat({name, kept_suffix});
        const std::string backup = backup_of(name);
        result<void> done = changes().replace(name, parts, kept_suffix);
        // The restore is done, and if this fails the old save is still beside it.
        if (done) without_throwing([&] { return changes().rename(kept, backup) && files().sync(); });
        return done;
    }
};

}  // namespace keepsake::detail
