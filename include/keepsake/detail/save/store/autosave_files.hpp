#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/detail/save/store/autosave_ring.hpp>
#include <keepsake/detail/save/store/slot_listing.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>

namespace keepsake::detail {

/// Reads the autosave ring from a folder, and steps it back. The autosaves' names must be valid in `names`.
class autosave_files {
public:
    using depth = file_keeper::depth;

    autosave_files(const file_keeper& saves, const slot_names& names) : saves_(saves), names_(names) {}

    [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(options().autosaves); }

    /// With `for_certain`, a file that cannot be read just now is an error, as the order would be a guess.
    [[nodiscard]] result<autosave_ring> read_ring(const data_version& known, depth how_deep,
                                                  bool for_certain = false) const {
        std::vector<autosave_slot> found;
        for (std::size_t number = 1; number <= count() || is_retired(number); ++number) {
            const std::string slot = autosave_name(number);
            const std::string file = file_of(slot);
            saves_.history().note_usage(file, known);
            examination save = saves_.inspect(file, known, how_deep);
            if (for_certain ? is_transient(save.fault) : lacks_memory(save.fault)) return save.fault.error();
            const std::uint64_t fingerprint = save.fingerprint;
            autosave_slot at{slot_row(slot, std::move(save)), file, fingerprint, saves_.exists(backup_of(file))};
            at.place = number;
            if (at.has_backup && !options().plain) {
                const examination backup = saves_.inspect(backup_of(file), {}, depth::header);
                at.backup_sequence = backup.line.header.sequence;
                at.backup_fingerprint = backup.fingerprint;
            }
            found.push_back(std::move(at));
        }
        auto order = options().plain ? saves_.read(order_file()) : file_part();
        if (for_certain ? is_transient(order) : lacks_memory(order)) return order.error();
        return autosave_ring(std::move(found), count(), options().plain, std::move(order).value_or({}).bytes);
    }

    [[nodiscard]] result<void> write_order(const std::string& order) const {
        return saves_.changes().replace(order_file(), std::array<std::string_view, 1>{order}, "");
    }

    static std::vector<std::string> fallbacks_in(const autosave_ring& ring) {
        std::vector<std::string> files;
        for (const autosave_slot& at : ring.all().subspan(1)) files.push_back(at.file);
        for (const autosave_slot& at : ring.all()) files.push_back(backup_of(at.file));
        return files;
    }

    /// A warning for each file that may be a later autosave, under the longer name that a sync gives to one of two
    /// in conflict.
    [[nodiscard]] result<void> conflict_copies_in(const autosave_ring& ring) const {
        const auto files = slot_listing(saves_, names_).list();
        if (!files) return files.error();
        std::string stem = file_of(autosave_name(1));
        stem.resize(stem.find(autosave_name(1)) + autosave_name(1).size() - 1);
        result<void> copies;
        for (const std::string& file : *files) {
            if (!file.starts_with(stem) || !is_digit(file[stem.size()]) || !is_stray(names_, file)) continue;
            if (std::ranges::count(ring.all(), file, &autosave_slot::file) != 0) continue;
            const examination found = saves_.inspect(file, {}, depth::header);
            if (is_transient(found.fault)) return found.fault;
            if (found.fingerprint == 0 || !ring.may_be_older_than(found.line.header, found.fingerprint)) continue;
            copies.warn({.code = errc::invalid_name,
                         .detail = "this autosave has another name, as after a conflict in a sync, so the one that was "
                                   "read may not be the newest",
                         .file = file});
        }
        return copies;
    }

    /// Sets the newest autosave aside, and each after it that this build cannot use. Every step leaves one file fewer
    /// in the ring, so restoring again and again goes through them all, and ends. A failure puts the ring back.
    [[nodiscard]] result<void> step_back() const {
        const auto game = saves_.history().usage_of(file_of(autosave_name(1)));
        const data_version known = game ? game->version : data_version();
        auto ring = read_ring(known, depth::header, true);
        if (!ring) return ring.error();
        const std::uint64_t unwanted = ring->newest().fingerprint;
        result<void> notes;
        rollback whole(saves_.files(), options().retry_time);
        for (std::size_t steps = 2 * ring->all().size(); steps > 0; --steps) {
            const std::vector<std::string> fallbacks = fallbacks_in(*ring);
            const auto good = saves_.first_usable(fallbacks, known, unwanted);
            if (!good) return good.error();
            if (*good == nullptr) break;

            const auto holds_a_file = [](const autosave_slot& at) { return !at.is_empty() || at.has_backup; };
            const auto going = std::ranges::find_if(ring->all(), holds_a_file);
            if (going == ring->all().end()) break;
            result<void> done = options().plain ? whole.cover(order_file()) : result<void>();
            if (done) done = whole.cover(going->file);
            if (done) done = whole.cover(backup_of(going->file));
            if (done) done = saves_.withdraw(going->file, known, notes);
            if (done && options().plain) {
                const examination left = saves_.inspect(going->file, {}, depth::header);
                done = is_transient(left.fault) ? left.fault
                                                : write_order(ring->order_with(going->slot, left.fingerprint, false));
            }
            if (!done) return done;
            ring = read_ring(known, depth::header, true);
            if (!ring) return ring.error();
            const file_verdict arrived = saves_.judge(ring->newest().file, known);
            if (is_transient(arrived.fault)) return arrived.fault;
            if (!arrived.fault || arrived.fingerprint == unwanted) continue;
            whole.commit();
            return notes;
        }
        return file_keeper::no_backup(ring->newest().file);
    }

private:
    [[nodiscard]] const store_options& options() const noexcept { return saves_.options(); }
    [[nodiscard]] std::string file_of(const std::string& slot) const { return *names_.file_of(slot); }
    [[nodiscard]] std::string order_file() const { return file_of("autosave") + ".order"; }

    /// Whether a build with more autosaves has left one with this number, or with one of the next: a restore or a
    /// player may have left a gap.
    [[nodiscard]] bool is_retired(std::size_t number) const {
        for (std::size_t next = number; next < number + 3; ++next) {
            const auto file = names_.file_of(autosave_name(next));
            if (file && saves_.files().read(*file, 0, 0)) return true;
        }
        return false;
    }

    const file_keeper& saves_;
    const slot_names& names_;
};

}  // namespace keepsake::detail
