#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/save/autosave_ring.hpp>
#include <keepsake/save/guarded_files.hpp>
#include <keepsake/save/slot_names.hpp>

namespace keepsake::detail {

/// What a store does, done at once on the calling thread. `text_store` gives the contracts.
class slot_folder {
public:
    slot_folder(std::shared_ptr<storage> files, const store_options& options)
        : saves_(std::move(files), options), names_(pattern_of(options), options.plain) {
        remove_temporary_files(saves_.files());
    }

    [[nodiscard]] const store_options& options() const noexcept { return saves_.options(); }

    [[nodiscard]] save_event save(const slot_id& slot, std::string json, const data_version& version,
                                  save_options how) const {
        save_event event{slot.name(), check_slot(slot, options().slots)};
        if (event.status && json.size() > options().limits.max_size)
            event.status = size_error(options().limits.max_size);
        if (event.status && how.check_text) event.status = outline::validate(json, options().limits.max_depth);
        if (!event.status) return event;

        save_header header{.time = how.time.value_or(time_now()),
                           .metadata = std::move(how.metadata),
                           .thumbnail = std::move(how.thumbnail)};
        event.status = saves_.files().exclusively([&]() -> result<void> {
            if (!slot.is_autosave()) return write(event.slot, std::move(json), std::move(header), version, how.force);
            const autosave_ring ring = autosaves(version);
            for (const slot_info& at : ring.slots()) {
                if (at.state != slot_state::too_new || how.force) continue;
                // Its version may only be damage to its header.
                const examination found = saves_.inspect(file_of(at.slot), version, depth::checksum);
                if (found.is(errc::too_new)) return guarded_files::refusal(found.fault.error());
            }
            event.slot = ring.least_needed().slot;
            header.sequence = ring.newest().sequence + 1;
            result<void> saved = write(event.slot, std::move(json), std::move(header), version, how.force);
            if (saved && options().plain) {
                const std::string order = ring.order_after(event.slot);
                admit(saved, saves_.changes().replace(order_file(), std::array<std::string_view, 1>{order}, ""), false);
            }
            return saved;
        });
        return event;
    }

    [[nodiscard]] load_result<save_file> load(const slot_id& slot, const data_version& known,
                                              const load_options& how) const {
        const auto from = source_of(slot, known);
        if (!from) return {from.error(), {.slot = slot.name()}};
        auto loaded = saves_.load(from->slot, file_of(from->slot), from->fallbacks, known, how);
        loaded.warn(from.warnings());
        return loaded;
    }

    [[nodiscard]] bool exists(const slot_id& slot) const {
        const auto from = source_of(slot, {});
        return from && saves_.exists(file_of(from->slot));
    }

    [[nodiscard]] result<slot_info> info(const slot_id& slot, const data_version& known) const {
        const auto from = source_of(slot, known);
        if (!from) return from.error();
        return {from.status(), with_backup(glance(from->slot, known), from->fallbacks, known)};
    }

    [[nodiscard]] result<std::vector<slot_info>> list(const data_version& known) const {
        if (!names_.status()) return names_.status().error();
        const auto files = saves_.files().list();
        if (!files) return files.error();
        std::set<std::tuple<bool, int, std::string>> slots;
        for (int i = 0; i < options().slots; ++i) slots.emplace(false, i, std::to_string(i));
        for (std::string_view file : *files) {
            auto slot = names_.slot_of(file);
            // A slot of which only the backup is left is shown, so that it can be restored.
            if (!slot && file.ends_with(backup_suffix)) slot = names_.slot_of(file.substr(0, file.rfind('.')));
            if (slot) slots.emplace(!number_of(*slot), number_of(*slot).value_or(0), *slot);
        }
        std::vector<slot_info> rows;
        rows.reserve(slots.size());
        for (const auto& entry : slots) {
            const auto& slot = std::get<std::string>(entry);
            rows.push_back(with_backup(glance(slot, known), {backup_of(file_of(slot))}, known));
        }
        return rows;
    }

    [[nodiscard]] result<void> remove(const slot_id& slot) const {
        if (result<void> valid = check_one(slot); !valid) return valid;
        const std::string name = file_of(slot.name());
        return saves_.files().exclusively([&] {
            const result<void> own = check_is_own_file(name);
            return own ? remove_files(name) : own;
        });
    }

    [[nodiscard]] result<void> restore(const slot_id& slot) const {
        return saves_.files().exclusively([&]() -> result<void> {
            const auto from = source_of(slot, {});
            return from ? saves_.restore(file_of(from->slot), from->fallbacks) : from.error();
        });
    }

    /// The source goes only once the target is safe, so an interruption leaves both and never neither.
    [[nodiscard]] result<void> transfer(const slot_id& from, const slot_id& to, copy_options how, bool moving) const {
        if (result<void> valid = check_one(to, options().slots); !valid) return valid;
        return saves_.files().exclusively([&]() -> result<void> {
            const auto origin = source_of(from, {});
            if (!origin) return origin.error();
            const std::string source = file_of(origin->slot);
            const std::string target = file_of(to.name());
            result<void> done = copy_file(source, target, saves_.exists(target) && !how.overwrite);
            if (!done || !moving || source == target) return done;
            for (const std::string_view suffix : kept_suffixes) {
                const std::string kept = concat({source, suffix});
                if (!saves_.exists(kept) || saves_.exists(concat({target, suffix}))) continue;
                admit(done, saves_.changes().rename(kept, concat({target, suffix})), false);
            }
            if (done) admit(done, remove_files(source), false);
            return done;
        });
    }

private:
    using depth = guarded_files::depth;

    static constexpr std::array kept_suffixes{backup_suffix, damaged_suffix, edited_suffix, newer_suffix};

    /// The slot that a read goes to, and the files that can stand in for it.
    struct read_source {
        std::string slot;
        std::vector<std::string> fallbacks;
    };

    static std::string pattern_of(const store_options& options) {
        if (!options.pattern.empty()) return options.pattern;
        return options.plain ? "{}.json" : "{}.sav";
    }

    static std::optional<int> number_of(const std::string& slot) {
        const auto number = outline::integer_of<int>(slot);
        return number && *number >= 0 && std::to_string(*number) == slot ? number : std::nullopt;
    }

    /// Only for a name that has passed `check_slot`.
    [[nodiscard]] std::string file_of(const std::string& slot) const { return *names_.file_of(slot); }

    [[nodiscard]] std::string order_file() const { return file_of("autosave") + ".order"; }

    /// Only a slot that is written must be below `slots`: a build with more of them may have left saves beyond.
    [[nodiscard]] result<void> check_slot(const slot_id& slot, int slots = 0) const {
        const int count = slots > 0 ? slots : (std::numeric_limits<int>::max)();
        if (slot.is_number() && number_of(slot.name()).value_or(count) >= count) {
            return error{.code = errc::invalid_name,
                         .expected = "a slot from 0 to " + std::to_string(count - 1),
                         .found = slot.name()};
        }
        if (slot.is_autosave() && options().autosaves < 1) {
            return error{.code = errc::invalid_name, .detail = "store_options.autosaves allows no autosave"};
        }
        return names_.file_of(slot.is_autosave() ? autosave_name(autosave_count()) : slot.name()).status();
    }

    [[nodiscard]] result<void> check_one(const slot_id& slot, int slots = 0) const {
        if (!slot.is_autosave()) return check_slot(slot, slots);
        return error{.code = errc::invalid_name, .detail = "autosave is several slots: name one, such as autosave-1"};
    }

    /// Plain files keep their slots' letters, so on some systems two names would be one file.
    [[nodiscard]] result<void> check_is_own_file(const std::string& name) const {
        if (!options().plain) return {};
        const auto files = saves_.files().list();
        if (!files) return files.error();
        if (std::find(files->begin(), files->end(), name) != files->end()) return {};
        const auto is_alike = [&](const std::string& other) { return equal_ignoring_case(other, name); };
        if (std::none_of(files->begin(), files->end(), is_alike) && !saves_.files().read(name, 0, 0)) return {};
        return error{.code = errc::already_exists, .detail = "another file's name differs only in case", .file = name};
    }

    [[nodiscard]] slot_info glance(const std::string& slot, const data_version& known) const {
        examination found = saves_.inspect(file_of(slot), known, depth::header);
        slot_info row{std::move(found.line.header), slot, number_of(slot)};
        if (found.is(errc::not_found)) return row;
        row.state = found.fault ? slot_state::good : slot_state::damaged;
        if (found.is(errc::edited)) row.state = slot_state::edited;
        if (found.is(errc::too_new)) row.state = slot_state::too_new;
        if (!found.fault) row.problem = found.fault.error();
        return row;
    }

    /// Only a backup that is about to be offered is worth reading whole.
    [[nodiscard]] slot_info with_backup(slot_info row, const std::vector<std::string>& fallbacks,
                                        const data_version& known) const {
        const auto is_there = [&](const std::string& name) { return saves_.exists(name); };
        row.backup_available = row.state == slot_state::good || row.state == slot_state::too_new
                                   ? std::any_of(fallbacks.begin(), fallbacks.end(), is_there)
                                   : saves_.first_good(fallbacks, known) != nullptr;
        return row;
    }

    [[nodiscard]] std::size_t autosave_count() const { return static_cast<std::size_t>(options().autosaves); }

    [[nodiscard]] autosave_ring autosaves(const data_version& known) const {
        std::vector<slot_info> slots;
        for (std::size_t number = 1;; ++number) {
            const auto file = names_.file_of(autosave_name(number));
            if (number > autosave_count() && !(file && saves_.files().read(*file, 0, 0))) break;
            slots.push_back(glance(autosave_name(number), known));
        }
        const auto order = options().plain ? saves_.read(order_file()) : file_part();
        return {std::move(slots), autosave_count(), order ? std::string_view(order->bytes) : ""};
    }

    [[nodiscard]] result<void> write(const std::string& slot, std::string json, save_header header,
                                     const data_version& version, bool force) const {
        const std::string name = file_of(slot);
        if (result<void> own = check_is_own_file(name); !own) return own;
        return saves_.save(name, std::move(json), std::move(header), version, force);
    }

    [[nodiscard]] result<read_source> source_of(const slot_id& slot, const data_version& known) const {
        if (const result<void> valid = check_slot(slot); !valid) return valid.error();
        if (!slot.is_autosave()) return read_source{slot.name(), {backup_of(file_of(slot.name()))}};

        const autosave_ring ring = autosaves(known);
        result<read_source> from = read_source{ring.newest().slot, {}};
        for (const slot_info& at : ring.slots().subspan(1)) {
            const std::string name = file_of(at.slot);
            from->fallbacks.push_back(name);
            const bool gone = at.state == slot_state::empty && saves_.exists(backup_of(name));
            if (!gone && (!at.problem || at.sequence != 0)) continue;
            warning note = gone ? no_such_file(name) : *at.problem;
            note.detail += "; it may have been the newest autosave";
            from.warn(std::move(note));
        }
        for (const slot_info& at : ring.slots()) from->fallbacks.push_back(backup_of(file_of(at.slot)));
        return from;
    }

    [[nodiscard]] result<void> copy_file(const std::string& source, const std::string& target, bool blocked) const {
        const examination found = saves_.inspect(source, {}, depth::checksum);
        if (!found.fault && !found.is(errc::edited) && !found.is(errc::too_new)) return found.fault;
        if (source == target) return {};
        if (blocked) return error{.code = errc::already_exists, .detail = "the slot holds a save", .file = target};
        for (const std::string& name : {source, target}) {
            if (result<void> own = check_is_own_file(name); !own) return own;
        }
        return saves_.copy_over(source, target);
    }

    /// The save goes last, so that an interruption cannot leave a backup to bring a removed slot back.
    [[nodiscard]] result<void> remove_files(const std::string& name) const {
        result<void> removed;
        for (const std::string_view suffix : kept_suffixes) {
            if (removed) removed = saves_.changes().remove(concat({name, suffix}));
        }
        if (removed) removed = saves_.files().sync();
        if (removed) removed = saves_.changes().remove(name);
        return removed ? saves_.files().sync() : removed;
    }

    guarded_files saves_;
    slot_names names_;
};

}  // namespace keepsake::detail
