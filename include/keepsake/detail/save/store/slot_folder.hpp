#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/detail/save/files/judge.hpp>
#include <keepsake/detail/save/store/autosaves.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>

namespace keepsake::detail {

/// What a store does, done at once on the calling thread. `text_store` gives the contracts.
class slot_folder {
public:
    slot_folder(std::shared_ptr<storage> files, const store_options& options)
        : saves_(std::move(files), options), names_(pattern_of(options), options.plain) {
        saves_.note_files(remove_temporary_files(saves_.files()));
    }

    slot_folder(const slot_folder&) = delete;
    slot_folder& operator=(const slot_folder&) = delete;
    ~slot_folder() {
        if (has_unrecorded_loads()) write_unread();
    }

    /// Whether a load has fallen short, and the folder does not say so yet.
    [[nodiscard]] bool has_unrecorded_loads() const noexcept { return unread_files::has_unrecorded_loads(saves_); }
    void write_unread() const noexcept {
        ignoring_exceptions([&] { return changing([] { return result<void>(); }); });
    }

    [[nodiscard]] const store_options& options() const noexcept { return saves_.options(); }

    /// `name` is the slot's, and becomes that of the one that an autosave goes to.
    [[nodiscard]] result<void> save(const slot_id& slot, std::string& name, result<std::string>& json,
                                    const data_version& version, save_options how) const {
        if (!json) return json.status();
        if (result<void> valid = check_slot(slot, slot_count(options())); !valid) return valid;
        if (result<void> free = check_not_reserved(slot); !free) return free;
        if (options().plain && !(how.metadata.empty() && how.thumbnail.empty())) {
            return error{.code = errc::invalid_state,
                         .detail = "a plain file has no place for metadata or a thumbnail"};
        }
        if (json->size() > options().limits.max_size) return size_error(options().limits.max_size);
        if (how.check_text) {
            if (result<void> valid = check_syntax(*json, options().limits.max_depth); !valid) return valid;
        }
        save_header header{.time = how.time.value_or(time_now()),
                           .metadata = std::move(how.metadata),
                           .thumbnail = std::move(how.thumbnail)};
        replace_extras extras{.notes = json.status()};
        const auto write = [&](std::uint64_t* fingerprint, const std::string* latest) {
            const std::string file = file_of(name);
            if (result<void> own = listing_.claim(file); !own) return own;
            return saves_.save(file, *json, std::move(header), version, how.force, std::move(extras), fingerprint,
                               latest);
        };
        const auto work = [&]() -> result<void> {
            if (!slot.is_autosave()) return write(nullptr, nullptr);
            const auto ring = autosaves_.read_ring(version, depth::header);
            if (!ring) return ring.error();
            for (const autosave_slot& at : ring->all()) {
                if (at.state != slot_state::too_new || how.force) continue;
                // Its version may only be damage to its header.
                const examination found = saves_.inspect(at.file, version, depth::checksum);
                if (found.is(errc::too_new)) return saves_.refusal(found.fault.error());
            }
            name = ring->least_needed().slot;
            const std::uint64_t sequence = header.sequence = ring->next_sequence();
            std::uint64_t fingerprint = 0;
            if (options().plain)
                extras.then = [&] { return autosaves_.write_order(ring->order_with(name, fingerprint, true)); };
            result<void> saved = write(options().plain ? &fingerprint : nullptr, &ring->newest().file);
            if (saved && !options().plain) last_autosave_ = sequence;
            return saved;
        };
        return changing(std::cref(work), &version);
    }

    [[nodiscard]] load_result<void> load(const slot_id& slot, const data_version& known, const load_options& how,
                                         const file_use& use) const {
        const auto note_unreadable = [&](const std::string& name) {
            file_load(saves_, name, {}, known, how).note_unreadable();
        };
        unless_finished ring_unread([&] {
            for (std::size_t number = 1; slot.is_autosave() && number <= autosaves_.count(); ++number) {
                ignoring_exceptions([&] { note_unreadable(file_of(autosave_name(number))); });
            }
        });
        const auto from = source_of(slot, known);
        if (!is_transient(from)) ring_unread.finished();
        if (!from) return {from.error(), {.slot = slot.name()}};
        std::ranges::for_each(from->unreadable, note_unreadable);
        auto loaded = file_load(saves_, file_of(from->slot), from->fallbacks, known, how).run(from->slot, use);
        if (loaded.recovered() || failed_with(loaded, errc::damaged) || failed_with(loaded, errc::edited)) {
            ignoring_exceptions([&] { suspects_.insert(from->slot); });
        }
        // An empty slot is no fault of the disk, though the storage words it as one.
        if (failed_with(loaded, errc::not_found) && !loaded.backup_available() && !saves_.exists(loaded.info().file)) {
            static_cast<result<void>&>(loaded) =
                error{.code = errc::not_found,
                      .detail = slot.is_autosave() ? "there is no autosave" : "the slot is empty",
                      .file = slot.is_autosave() ? "" : loaded.error().file};
        }
        loaded.warn(from.warnings());
        return loaded;
    }

    [[nodiscard]] bool exists(const slot_id& slot) const {
        const auto from = source_of(slot, {}, depth::header);
        throw_if_lacks_memory(from.status());
        return from && saves_.exists(file_of(from->slot));
    }

    [[nodiscard]] result<slot_info> info(const slot_id& slot, const data_version& known) const {
        const auto from = source_of(slot, known);
        if (!from) return from.error();
        result<slot_info> row = describe(from->slot, from->fallbacks, known);
        row.warn(from.warnings());
        return row;
    }

    [[nodiscard]] result<std::vector<slot_info>> list(const data_version& known) const {
        if (!names_.status()) return names_.status().error();
        const auto files = listing_.list();
        if (!files) return files.error();
        result<std::vector<slot_info>> rows = std::vector<slot_info>();
        std::set<std::tuple<bool, int, std::string>> found;
        for (int i = 0; i < slot_count(options()); ++i) found.emplace(false, i, std::to_string(i));
        for (const std::string& file : *files) {
            auto slot = names_.slot_of(file);
            // A slot of which only the backup is left is shown, so that it can be restored.
            if (!slot && file.ends_with(backup_suffix)) slot = names_.slot_of(file.substr(0, file.rfind('.')));
            if (slot) found.emplace(!slot_number(*slot), slot_number(*slot).value_or(0), *slot);
            if (slot || !is_renamed_save(file)) continue;
            rows.warn({.code = errc::invalid_name,
                       .detail = "this save's name is no slot's; to load it, give it one such as " +
                                 names_.file_of("found").value_or(pattern_of(options())),
                       .file = file});
        }
        rows->reserve(found.size());
        for (const auto& entry : found) {
            const auto& slot = std::get<std::string>(entry);
            const auto file = names_.file_of(slot);
            if (!file) return file.error();
            auto row = describe(slot, std::array{backup_of(*file)}, known);
            if (!row) return row.error();
            if (!is_junk_file(*row)) rows->push_back(*std::move(row));
        }
        return rows;
    }

    [[nodiscard]] result<void> remove(const slot_id& slot) const {
        if (result<void> valid = check_one(slot); !valid) return valid;
        const std::string name = file_of(slot.name());
        return changing([&] {
            const result<void> own = listing_.check_is_own(name);
            last_autosave_ = slot.name().starts_with("autosave-") ? 0 : last_autosave_;
            result<void> removed = own ? saves_.remove(name) : own;
            if (removed) listing_.release(name);
            return removed;
        });
    }

    [[nodiscard]] result<void> restore(const slot_id& slot) const {
        if (result<void> valid = check_slot(slot); !valid) return valid;
        return changing([&]() -> result<void> {
            if (!slot.is_autosave()) return saves_.restore(file_of(slot.name()));
            result<void> stepped = autosaves_.step_back();
            if (stepped) last_autosave_ = 0;
            return stepped;
        });
    }

    /// The source goes only once the target is safe, so an interruption leaves both and never neither.
    [[nodiscard]] result<void> transfer(const slot_id& from, const slot_id& to, copy_options how, bool moving) const {
        if (result<void> valid = check_one(to, slot_count(options())); !valid) return valid;
        if (result<void> free = check_not_reserved(to); !free && (moving || !how.overwrite)) return free;
        return changing([&]() -> result<void> {
            const auto origin = source_of(from, {});
            if (!origin) return origin.error();
            const std::string source = file_of(origin->slot);
            const std::string target = file_of(to.name());
            result<void> done = copy_file(source, target, saves_.exists(target) && !how.overwrite, moving);
            if (!done) return done;
            done.warn(origin.warnings());
            if (!moving || source == target) return done;
            if (origin->slot.starts_with("autosave-")) last_autosave_ = 0;
            result<void> moved = saves_.finish_move(source, target, done);
            if (moved) listing_.release(source);
            return moved ? std::move(done) : std::move(moved);
        });
    }

private:
    using depth = file_keeper::depth;

    /// The slot that a read goes to, and the files that can stand in for it.
    struct read_source {
        std::string slot;
        std::vector<std::string> fallbacks;
        /// Autosaves that cannot be read just now, any of which may be the newest.
        std::vector<std::string> unreadable{};
    };

    /// `saving` is the version of the save that `work` makes, if it makes one.
    [[nodiscard]] result<void> changing(const std::function<result<void>()>& work,
                                        const data_version* saving = nullptr) const {
        return saves_.files().exclusively([&] {
            saves_.update_unread(saving);
            return work();
        });
    }

    static std::string pattern_of(const store_options& options) {
        if (!options.pattern.empty()) return options.pattern;
        return options.plain ? "{}.json" : "{}.sav";
    }

    /// The name must have passed `check_slot`.
    [[nodiscard]] std::string file_of(const std::string& slot) const { return *names_.file_of(slot); }

    /// Only a slot that is written must be below `limit`: a build with more of them may have left saves beyond.
    [[nodiscard]] result<void> check_slot(const slot_id& slot, int limit = 0) const {
        const int count = limit > 0 ? limit : (std::numeric_limits<int>::max)();
        if (slot.is_number() && slot_number(slot.name()).value_or(count) >= count) {
            return error{.code = errc::invalid_name,
                         .expected = "a slot from 0 to " + std::to_string(count - 1),
                         .found = slot.name()};
        }
        if (slot.is_autosave() && options().autosaves < 1) {
            return error{.code = errc::invalid_name, .detail = "store_options.autosaves allows no autosave"};
        }
        return names_.file_of(slot.is_autosave() ? autosave_name(autosaves_.count()) : slot.name()).status();
    }

    [[nodiscard]] result<void> check_one(const slot_id& slot, int limit = 0) const {
        if (!slot.is_autosave()) return check_slot(slot, limit);
        return error{.code = errc::invalid_name, .detail = "autosave is several slots: name one, such as autosave-1"};
    }

    /// A player's own save under such a name would be replaced by the autosaves.
    [[nodiscard]] result<void> check_not_reserved(const slot_id& slot) const {
        if (options().autosaves < 1 || !is_autosave_name(options().plain ? lowered(slot.name()) : slot.name()))
            return {};
        return error{.code = errc::invalid_name,
                     .detail = concat({"the name ", in_quotes(slot.name()), " is reserved for the autosaves"})};
    }

    /// Only a backup that is about to be offered is worth reading whole.
    [[nodiscard]] result<slot_info> describe(const std::string& slot, std::span<const std::string> fallbacks,
                                             const data_version& known) const {
        saves_.history().note_usage(file_of(slot), known);
        examination found =
            saves_.inspect(file_of(slot), known, suspects_.contains(slot) ? depth::checksum : depth::header);
        if (found.is(errc::out_of_memory)) return found.fault.error();
        if (found.fault) suspects_.erase(slot);
        slot_info row = slot_row(slot, std::move(found));
        if (row.state == slot_state::good || row.state == slot_state::too_new) {
            row.backup_available = saves_.has_untried(fallbacks);
            return row;
        }
        const auto good = saves_.first_usable(fallbacks, known);
        if (!good) return good.error();
        row.backup_available = *good != nullptr;
        return row;
    }

    /// Whether the file is a tool's hidden one, such as the `._1.json` of macOS or an editor's lock file.
    static bool is_junk_file(const slot_info& row) {
        const bool is_hidden = row.slot.starts_with('.') || row.slot.starts_with('~');
        return is_hidden && !row.backup_available &&
               (row.state == slot_state::damaged || row.state == slot_state::empty);
    }

    [[nodiscard]] bool is_renamed_save(const std::string& file) const {
        if (!is_stray(names_, file)) return false;
        const auto start = saves_.files().read(file, 0, 64);
        if (!start || has_header(start->bytes)) return static_cast<bool>(start);
        return options().plain && saves_.inspect(file, {}, depth::header).fault;
    }

    /// Chooses the file for a read. Autosaves are verified by default, as a damaged header may give a wrong place in
    /// the order.
    [[nodiscard]] result<read_source> source_of(const slot_id& slot, const data_version& known,
                                                depth how_deep = depth::checksum) const {
        if (const result<void> valid = check_slot(slot); !valid) return valid.error();
        if (!slot.is_autosave()) return read_source{slot.name(), {backup_of(file_of(slot.name()))}};

        const auto ring = autosaves_.read_ring(known, how_deep);
        if (!ring) return ring.error();
        result<read_source> from = read_source{ring->newest().slot, autosave_files::fallbacks_in(*ring)};
        for (const autosave_slot& at : ring->all()) {
            if (at.problem && at.problem->code == errc::io) from->unreadable.push_back(at.file);
        }
        from.warn(ring->doubts());
        if (how_deep == depth::checksum) {
            const result<void> copies = autosaves_.conflict_copies_in(*ring);
            if (lacks_memory(copies)) return copies.error();
            if (!copies) from.warn(with_remark(copies.error(), "a later autosave may have been missed"));
            from.warn(copies.warnings());
        }
        if (from.warnings().empty() && ring->is_later(last_autosave_, ring->newest().sequence)) {
            from.warn({.code = errc::not_found,
                       .detail = "the last autosave that this store made is gone, so this one may not be the newest"});
        }
        return from;
    }

    [[nodiscard]] result<void> copy_file(const std::string& source, const std::string& target, bool blocked,
                                         bool moving) const {
        const examination found = saves_.inspect(source, {}, depth::checksum);
        if (!found.fault && !found.is(errc::edited) && !found.is(errc::too_new)) return found.fault;
        if (source == target) return {};
        if (blocked) return error{.code = errc::already_exists, .detail = "the slot holds a save", .file = target};
        for (const std::string& name : {source, target}) {
            if (result<void> own = listing_.claim(name); !own) return own;
        }
        // What is written through a link to one of the source's files would go with them.
        const auto is_of_source = [&](const std::string& name) {
            return equal_ignoring_case(owning_save(name), source);
        };
        if (moving && std::ranges::any_of(saves_.files().links_from(target), is_of_source)) {
            if (result<void> unlinked = saves_.changes().remove(target); !unlinked) return unlinked;
        }
        return saves_.copy_over(source, target);
    }

    file_keeper saves_;
    slot_names names_;
    slot_listing listing_{saves_, names_};
    autosave_files autosaves_{saves_, names_};
    /// The sequence of the last autosave that this store made, unless it has dropped one since.
    mutable std::uint64_t last_autosave_ = 0;
    /// Slots whose damage a load has found, and their header may not show. Background saves do not touch it.
    mutable std::set<std::string> suspects_;
};

}  // namespace keepsake::detail
