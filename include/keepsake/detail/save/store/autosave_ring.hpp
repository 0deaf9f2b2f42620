#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/save/slots.hpp>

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

}  // namespace keepsake::detail
