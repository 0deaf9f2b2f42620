#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/store/slot_listing.hpp>

namespace keepsake::detail {

inline std::string autosave_name(std::size_t number) { return "autosave-" + std::to_string(number); }

/// One autosave slot, as it was found.
struct autosave_slot : slot_info {
    std::string file{};
    std::uint64_t fingerprint = 0;
    bool has_backup = false;
    /// 0 unless the backup has a header.
    std::uint64_t backup_sequence = 0;
    std::uint64_t backup_fingerprint = 0;
    /// Its number, from 1.
    std::size_t place = 0;

    [[nodiscard]] bool is_empty() const noexcept { return state == slot_state::empty; }
};

/// The autosave slots, newest first and empty ones last.
class autosave_ring {
public:
    /// Slots past `in_use` were left by a build that had more: they are read, but not written. Plain files have no
    /// sequence of their own, and go by `order`, which is what `order_with` last gave.
    autosave_ring(std::vector<autosave_slot> found, std::size_t in_use, bool plain, std::string order)
        : slots_(std::move(found)), in_use_(in_use), plain_(plain), order_(std::move(order)) {
        for (autosave_slot& at : slots_) {
            const std::size_t line = order_.find(at.slot + '\n');
            if (line != std::string::npos) at.sequence = order_.size() - line;
            wraps_ = wraps_ || (std::max)(at.sequence, at.backup_sequence) > last_sequence - near_the_end;
        }
        const auto age = [&](const autosave_slot& at) {
            return std::tuple(!at.is_empty(), rank(at.sequence), at.time, at.place);
        };
        std::ranges::sort(slots_, [&](const autosave_slot& a, const autosave_slot& b) { return age(a) > age(b); });
    }

    [[nodiscard]] std::span<const autosave_slot> all() const noexcept { return slots_; }
    [[nodiscard]] const autosave_slot& newest() const { return slots_.front(); }

    /// Returns the oldest slot that can be read. A save to an unreadable one would be refused every time, and so stop
    /// all autosaves.
    [[nodiscard]] const autosave_slot& least_needed() const {
        const auto in_use = [&](const autosave_slot& at) { return at.place <= in_use_; };
        const auto found = std::find_if(slots_.rbegin(), slots_.rend(),
                                        [&](const autosave_slot& at) { return in_use(at) && !is_unread(at); });
        return found != slots_.rend() ? *found : *std::find_if(slots_.rbegin(), slots_.rend(), in_use);
    }

    /// Returns a sequence past all others, and leaves room for the files that cannot be read just now.
    [[nodiscard]] std::uint64_t next_sequence() const {
        std::uint64_t last = newest().sequence;
        for (const autosave_slot& at : slots_) {
            if (is_later(at.backup_sequence, last)) last = at.backup_sequence;
        }
        const auto unread = static_cast<std::uint64_t>(std::ranges::count_if(slots_, is_unread));
        return (std::max)(last + 1 + unread, std::uint64_t{1});
    }

    [[nodiscard]] bool is_later(std::uint64_t first, std::uint64_t second) const { return rank(first) > rank(second); }

    /// A warning for each sign that `newest` is not the last autosave that was made.
    [[nodiscard]] std::vector<warning> doubts() const {
        std::vector<warning> found;
        for (const autosave_slot& at : slots_) {
            if (&at != &newest() && at.problem && (at.state != slot_state::too_new || at.sequence == 0)) {
                // Its place in the order is in the very bytes that cannot be trusted.
                found.push_back(with_remark(*at.problem, "it may have been the newest autosave"));
            } else if (const char* const why = at.is_empty() ? doubt_of_empty(at) : doubt_of(at)) {
                found.push_back({.code = at.is_empty() ? errc::not_found : errc::invalid_state,
                                 .detail = concat({why, ", so the autosave that was read may not be the newest"}),
                                 .file = at.file});
            }
        }
        return found;
    }

    /// Whether an autosave that is found under another name may be later than `newest`. A plain one has only its
    /// file's time to go by, so it counts until the ring has gone round.
    [[nodiscard]] bool may_be_older_than(const save_header& other, std::uint64_t fingerprint) const {
        if (std::ranges::count(slots_, fingerprint, &autosave_slot::fingerprint) != 0) return false;
        if (plain_) return std::ranges::any_of(slots_, [&](const autosave_slot& at) { return at.time <= other.time; });
        return other.sequence != 0 && (!is_later(newest().sequence, other.sequence) || other.time > newest().time);
    }

    /// The order file once `slot` holds the file with `fingerprint`, as the newest or else as the oldest.
    /// A fingerprint of 0 leaves it out.
    [[nodiscard]] std::string order_with(const std::string& slot, std::uint64_t fingerprint, bool as_newest) const {
        std::string names;
        std::string prints;
        const auto add = [&](const std::string& name, std::uint64_t print) {
            names += name + '\n';
            prints += print_line(name, print);
        };
        if (as_newest) add(slot, fingerprint);
        for (const autosave_slot& at : slots_) {
            if (at.slot != slot && !at.is_empty()) add(at.slot, at.fingerprint);
        }
        if (!as_newest && fingerprint != 0) add(slot, fingerprint);
        return names + prints;
    }

private:
    static constexpr std::uint64_t last_sequence = (std::numeric_limits<std::uint64_t>::max)();
    static constexpr std::uint64_t near_the_end = std::uint64_t{1} << 32U;

    /// After the last sequence comes 1 again.
    [[nodiscard]] std::pair<bool, std::uint64_t> rank(std::uint64_t sequence) const {
        return {wraps_ && sequence != 0 && sequence < near_the_end, sequence};
    }

    static bool is_unread(const autosave_slot& at) {
        return at.state == slot_state::damaged && at.problem->code != errc::damaged;
    }

    static std::string print_line(const std::string& slot, std::uint64_t fingerprint) {
        return concat({slot, "=", std::to_string(fingerprint), "\n"});
    }

    [[nodiscard]] const char* doubt_of_empty(const autosave_slot& at) const {
        const bool was_next = !plain_ && newest().sequence >= in_use_ && at.place == newest().place % in_use_ + 1;
        return at.has_backup || was_next || (plain_ && at.sequence > newest().sequence) ? "this autosave is gone"
                                                                                        : nullptr;
    }

    [[nodiscard]] const char* doubt_of(const autosave_slot& at) const {
        const bool is_other = &at != &newest();
        if (plain_) {
            // The first release wrote no fingerprints, and left only the files' times to check against.
            const bool has_prints = order_.find('=') != std::string::npos;
            if (!has_prints && (slots_.size() < 2 || slots_[1].is_empty())) return nullptr;
            if (at.sequence == 0) return "the list of autosaves lacks this one";
            if (has_prints) {
                const bool as_listed = order_.find(print_line(at.slot, at.fingerprint)) != std::string::npos;
                return as_listed ? nullptr : "this autosave has changed since the list of them was written";
            }
        } else if (is_later(at.backup_sequence, newest().sequence) ||
                   (is_other && at.backup_sequence != 0 && at.backup_fingerprint == at.fingerprint)) {
            return "an earlier file has taken this autosave's place";
        } else if (is_other && at.fingerprint != newest().fingerprint &&
                   (at.sequence == newest().sequence || (at.sequence == 0 && at.time == newest().time))) {
            return "this autosave has no place of its own in the order";
        }
        return at.time > newest().time ? "this autosave has a later time, from another device or clock" : nullptr;
    }

    std::vector<autosave_slot> slots_;
    std::size_t in_use_;
    bool plain_;
    std::string order_;
    bool wraps_ = false;
};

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
