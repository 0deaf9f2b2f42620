#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/json/value/hash.hpp>

namespace keepsake::detail {

/// Finds the members of a wide object, by key and by position. A member's slot is its place in the object's vector,
/// whose data each function takes as `all`.
///
/// Erasing leaves a hole. A member is settled when no hole lies between it and the first one, and its address is given
/// out only then. So the object is contiguous to all who look, and a run of erasures moves each member once.
///
/// The keys are on loan once an iterator has given out a reference through which they can change unseen. The table is
/// then only a hint, until adding a key ends all references.
///
/// `find`, `slot_at` and `lend` may be called from several threads.
template <class Member> class key_index {
public:
    static constexpr std::size_t none = ~std::size_t{};

    key_index(const Member* all, std::size_t count)
        : table_(2 * std::bit_ceil(count + count / 4 + 1)), size_(count), gap_(count), past_gap_(count) {
        entry_of_.reserve(table_.size() / 2);
        entry_of_.resize(count);
        refill(all);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    /// How long the object's vector has to be.
    [[nodiscard]] std::size_t slot_count() const { return entry_of_.size(); }
    [[nodiscard]] bool has_room() const { return slot_count() < table_.size() / 2; }

    void lend() {
        if (!is_lent_) is_lent_ = true;
    }

    /// The slot of the member that has `position` others before it, once the first `count` are settled.
    std::size_t slot_at(Member* all, std::size_t position, std::size_t count) {
        if (is_settled_) return first_ + position;
        const turn alone(busy_);
        while (gap_ - first_ < (std::min)(count, size_)) settle_next(all);
        if (gap_ - first_ == size_) is_settled_.store(true, std::memory_order_release);
        return first_ + position;
    }

    /// Unless it `settles` the member, the slot is good only until another is settled.
    std::size_t find(Member* all, std::string_view key, bool settles) {
        if (is_settled_ && !is_lent_) return probe(all, key);
        const turn alone(busy_);
        std::size_t slot = probe(all, key);
        if (slot == none && is_lent_) slot = search(all, key);
        if (slot == none || !settles) return slot;
        const entry& found = table_[entry_of_[slot]];
        while (found.slot >= gap_) settle_next(all);
        return found.slot;
    }

    /// After a member was put at the end of the vector.
    void add(const Member* all) {
        entry_of_.push_back(0);
        ++size_;
        is_settled_.store(false, std::memory_order_relaxed);
        if (is_lent_) {
            is_lent_ = false;
            refill(all);
        } else {
            enter(all, slot_count() - 1);
        }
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
        if (slot + 1 < gap_) past_gap_ = slot;
        while (!entry_of_.empty() && entry_of_.back() == hole) entry_of_.pop_back();
        first_ = (std::min)(first_, slot_count());
        gap_ = (std::min)({gap_, slot, slot_count()});
        past_gap_ = (std::min)(past_gap_, slot_count());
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

    /// Looks for a key that has changed on loan. Where one has, others are likely to, so all are entered again.
    std::size_t search(const Member* all, std::string_view key) {
        for (std::size_t slot = first_; slot < slot_count(); ++slot) {
            if (all[slot].key == key && entry_of_[slot] != hole) return refill(all), slot;
        }
        return none;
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

    /// Settles at least one more member.
    void settle_next(Member* all) {
        while (entry_of_[past_gap_] == hole) ++past_gap_;
        // Holes at the front need not be closed.
        if (gap_ == first_) first_ = gap_ = past_gap_;
        if (gap_ != past_gap_) {
            all[gap_] = std::move(all[past_gap_]);
            entry_of_[gap_] = std::exchange(entry_of_[past_gap_], hole);
            table_[entry_of_[gap_]].slot = static_cast<std::uint32_t>(gap_);
        }
        ++gap_;
        ++past_gap_;
        if (first_ + size_ == slot_count()) gap_ = past_gap_ = slot_count();
    }

    key_hash hash_;
    std::vector<entry> table_;
    std::size_t used_ = 0;
    /// For each slot, its place in the table.
    std::vector<std::uint32_t> entry_of_;
    std::size_t size_;
    /// The slots are holes up to `first_`, settled members up to `gap_`, holes up to `past_gap_`, and then either.
    std::size_t first_ = 0;
    std::size_t gap_;
    std::size_t past_gap_;
    std::atomic<bool> is_settled_{true};
    std::atomic<bool> is_lent_{false};
    std::atomic<bool> busy_{false};
};

}  // namespace keepsake::detail
