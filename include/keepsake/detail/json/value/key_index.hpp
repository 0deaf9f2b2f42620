#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/json/value/hash.hpp>

namespace keepsake::detail {

/// Finds the members of a wide object, by key and by position. A member's slot is its place in the object's vector,
/// whose data each function takes as `all`.
///
/// Erasing leaves a hole. An address is given out only from the run, a stretch of members with no hole, which grows by
/// moving its neighbours up to it. So the object is contiguous to all who look. Adding a key ends all references, and
/// so does erasing one ahead of the run: the run is then free to start again at whichever member is asked for next.
///
/// A key is on loan once an iterator has given out a reference through which it can change unseen. The table is only a
/// hint for such keys, until a key is added or renamed.
///
/// `find`, `slot_at` and `lend` may be called from several threads.
template <class Member> class key_index {
public:
    static constexpr std::size_t none = ~std::size_t{};

    key_index(const Member* all, std::size_t count)
        : table_(2 * std::bit_ceil(count + count / 4 + 1)), size_(count), end_(count), after_(count) {
        entry_of_.reserve(table_.size() / 2);
        entry_of_.resize(count);
        refill(all);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    /// How long the object's vector has to be.
    [[nodiscard]] std::size_t slot_count() const { return entry_of_.size(); }
    [[nodiscard]] bool has_room() const { return slot_count() < table_.size() / 2; }

    /// Changes whenever the loans end.
    [[nodiscard]] std::size_t era() const { return era_; }

    void lend(std::size_t slot, bool with_the_others) {
        last_lent_.store(slot, std::memory_order_relaxed);
        const std::size_t from = with_the_others ? 0 : slot;
        const std::size_t to = with_the_others ? slot_count() : slot + 1;
        if (lent_from_ <= from && to <= lent_to_) return;
        const turn alone(busy_);
        widen_loan(from, to);
    }

    /// With `but_the_last`, a loop may still change the key that it stands at.
    void end_loans(const Member* all, bool but_the_last) {
        if (lent_to_ == 0) return;
        enter_lent_keys(all);
        ++era_;
        lent_from_ = but_the_last ? last_lent_.load() : none;
        lent_to_ = but_the_last ? last_lent_ + 1 : 0;
    }

    /// The slot of the member that has `position` others before it, once the first `count` are in the run.
    std::size_t slot_at(Member* all, std::size_t position, std::size_t count) {
        if (is_settled_ || size_ == 0) return first_ + position;
        const turn alone(busy_);
        settle(all, first_);
        while (end_ - begin_ < (std::min)(count, size_)) grow_forwards(all);
        if (end_ - begin_ == size_) is_settled_.store(true, std::memory_order_release);
        return first_ + position;
    }

    /// Unless it `settles` the member, the slot is good only until another is settled.
    std::size_t find(Member* all, std::string_view key, bool settles) {
        if (is_settled_ && lent_to_ == 0) return probe(all, key);
        const turn alone(busy_);
        std::size_t slot = probe(all, key);
        if (slot == none) slot = search_lent_keys(all, key);
        return slot != none && settles ? settle(all, slot) : slot;
    }

    /// After a member was put at the end of the vector. Gives its slot.
    std::size_t add(Member* all) {
        end_loans(all, false);
        const std::size_t slot = slot_count();
        entry_of_.push_back(0);
        ++size_;
        enter(all, slot);
        // A run that nearly reaches the new member is worth more than the few moves.
        constexpr std::size_t few = 16;
        is_held_ = slot - after_ <= few;
        is_settled_.store(false, std::memory_order_relaxed);
        return settle(all, slot);
    }

    /// After a member has got a new key.
    void rekey(const Member* all, std::size_t slot) {
        table_[entry_of_[slot]].slot = hole;
        enter(all, slot);
    }

    void erase(std::size_t slot) {
        table_[std::exchange(entry_of_[slot], hole)].slot = hole;
        --size_;
        is_settled_.store(false, std::memory_order_relaxed);
        if (slot <= begin_) is_held_ = false;
        if (slot >= begin_ && slot < end_) {
            if (slot == begin_) {
                ++begin_;
            } else if (std::exchange(end_, slot) != slot + 1) {
                after_ = slot;
            }
        }
        while (!entry_of_.empty() && entry_of_.back() == hole) entry_of_.pop_back();
        for (std::size_t* const each : {&first_, &before_, &begin_, &end_, &after_})
            *each = (std::min)(*each, slot_count());
        while (first_ < slot_count() && entry_of_[first_] == hole) ++first_;
    }

private:
    static constexpr std::uint32_t unused = 0xFFFFFFFF;
    /// A slot or an entry whose member has gone.
    static constexpr std::uint32_t hole = unused - 1;

    struct entry {
        std::uint32_t hash = 0;
        std::uint32_t slot = unused;
    };

    /// Lets one of several readers move members or mend the table.
    class turn {
    public:
        explicit turn(std::atomic<bool>& busy) : busy_(busy) {
            while (busy_.exchange(true, std::memory_order_acquire)) {
            }
        }
        turn(const turn&) = delete;
        turn& operator=(const turn&) = delete;
        ~turn() { busy_.store(false, std::memory_order_release); }

    private:
        std::atomic<bool>& busy_;
    };

    [[nodiscard]] std::uint32_t hash(std::string_view key) const { return static_cast<std::uint32_t>(hash_(key)); }
    [[nodiscard]] std::size_t wrapped(std::size_t at) const { return at & (table_.size() - 1); }

    std::size_t probe(const Member* all, std::string_view key) const {
        const std::uint32_t wanted = hash(key);
        for (std::size_t at = wrapped(wanted); table_[at].slot != unused; at = wrapped(at + 1)) {
            const entry& each = table_[at];
            if (each.hash == wanted && each.slot != hole && all[each.slot].key == key) return each.slot;
        }
        return none;
    }

    [[nodiscard]] bool is_member(std::size_t slot) const { return slot < slot_count() && entry_of_[slot] != hole; }
    [[nodiscard]] std::size_t end_of_loan() const { return (std::min)(lent_to_.load(), slot_count()); }

    void widen_loan(std::size_t from, std::size_t to) {
        lent_from_ = (std::min)(lent_from_.load(), from);
        lent_to_ = (std::max)(lent_to_.load(), to);
    }

    /// A loop most likely changed the key that it stands at. Where another has changed, many are likely to have.
    std::size_t search_lent_keys(const Member* all, std::string_view key) {
        if (lent_to_ == 0) return none;
        if (const std::size_t slot = last_lent_; is_member(slot) && all[slot].key == key) return rekey(all, slot), slot;
        for (std::size_t slot = lent_from_, to = end_of_loan(); slot < to; ++slot) {
            if (all[slot].key == key && is_member(slot)) return enter_lent_keys(all), slot;
        }
        return none;
    }

    void enter_lent_keys(const Member* all) {
        for (std::size_t slot = lent_from_, to = end_of_loan(); slot < to; ++slot) {
            if (is_member(slot) && table_[entry_of_[slot]].hash != hash(all[slot].key)) rekey(all, slot);
        }
    }

    void enter(const Member* all, std::size_t slot) {
        insert(all, slot);
        if (used_ > table_.size() / 4 * 3) refill(all);
    }

    void insert(const Member* all, std::size_t slot) {
        const std::uint32_t wanted = hash(all[slot].key);
        std::size_t at = wrapped(wanted);
        while (table_[at].slot < hole) at = wrapped(at + 1);
        used_ += static_cast<std::size_t>(table_[at].slot == unused);
        table_[at] = {wanted, static_cast<std::uint32_t>(slot)};
        entry_of_[slot] = static_cast<std::uint32_t>(at);
    }

    void refill(const Member* all) {
        std::fill(table_.begin(), table_.end(), entry{});
        used_ = 0;
        for (std::size_t slot = first_; slot < slot_count(); ++slot) {
            if (entry_of_[slot] != hole) insert(all, slot);
        }
    }

    /// Brings a member into the run, and gives its slot there.
    std::size_t settle(Member* all, std::size_t slot) {
        if (is_settled_) return slot;
        if (first_ + size_ == slot_count()) {
            start_run(first_, slot_count());
        } else if (begin_ == end_ || (!is_held_ && (slot < begin_ || slot >= end_))) {
            start_run(slot, slot + 1);
        }
        is_held_ = true;
        const entry& member = table_[entry_of_[slot]];
        while (member.slot < begin_) grow_backwards(all);
        while (member.slot >= end_) grow_forwards(all);
        if (end_ - begin_ == size_) is_settled_.store(true, std::memory_order_release);
        return member.slot;
    }

    void start_run(std::size_t from, std::size_t to) {
        before_ = begin_ = from;
        after_ = end_ = to;
    }

    void grow_forwards(Member* all) {
        while (entry_of_[after_] == hole) ++after_;
        move_member(all, after_++, end_++);
    }

    void grow_backwards(Member* all) {
        while (entry_of_[before_ - 1] == hole) --before_;
        move_member(all, --before_, --begin_);
    }

    void move_member(Member* all, std::size_t from, std::size_t to) {
        if (from == to) return;
        all[to] = std::move(all[from]);
        entry_of_[to] = std::exchange(entry_of_[from], hole);
        table_[entry_of_[to]].slot = static_cast<std::uint32_t>(to);
        if (from == first_) first_ = to;
        if (from >= lent_from_ && from < lent_to_) widen_loan(to, to + 1);
    }

    key_hash hash_;
    std::vector<entry> table_;
    std::size_t used_ = 0;
    /// For each slot, its place in the table.
    std::vector<std::uint32_t> entry_of_;
    std::size_t size_;
    /// The slot of the first member.
    std::size_t first_ = 0;
    /// The run is from `begin_` to `end_`. The other slots from `before_` to `after_` are holes.
    std::size_t before_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_;
    std::size_t after_;
    /// Someone may have the address of a member of the run.
    bool is_held_ = true;
    /// The run is held, and has every member.
    std::atomic<bool> is_settled_{true};
    /// The keys on loan lie in these slots.
    std::atomic<std::size_t> lent_from_{none};
    std::atomic<std::size_t> lent_to_{0};
    std::atomic<std::size_t> last_lent_{0};
    std::size_t era_ = 0;
    std::atomic<bool> busy_{false};
};

}  // namespace keepsake::detail
