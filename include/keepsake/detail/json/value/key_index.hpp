#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/value/hash.hpp>

namespace keepsake::detail {

/// Finds the members of a wide object, by key and by position. A member's slot is its place in the object's vector.
///
/// Erasing leaves a hole, so that nothing moves. A slot is on loan once an iterator has given out a reference through
/// which its key can change unseen: the table is then only a hint for it, until adding a key ends all references.
template <class Member> class key_index {
public:
    using members = std::vector<Member>;
    static constexpr std::size_t none = ~std::size_t{};

    /// `all` has no holes.
    explicit key_index(const members& all)
        : room_(std::bit_ceil(all.size() + all.size() / 4 + 1)), table_(2 * room_), is_hole_(room_) {
        if (!refill(all)) lend(0), lend(all.size() - 1);
    }

    [[nodiscard]] std::size_t holes() const { return holes_; }
    [[nodiscard]] bool is_hole(std::size_t slot) const { return is_hole_[slot]; }
    [[nodiscard]] bool has_room(std::size_t slot) const { return slot < room_; }

    /// The slot of the member that has `position` others before it.
    [[nodiscard]] std::size_t slot_at(std::size_t position) const {
        if (holes_ == 0) return position;
        std::size_t slot = 0;
        for (std::size_t step = room_ / 2; step != 0; step /= 2) {
            const std::size_t filled = step - hole_sums_[slot + step];
            if (filled <= position) slot += step, position -= filled;
        }
        return slot;
    }

    /// Like `find`, it may be called from several threads.
    void lend(std::size_t slot) {
        for (std::size_t first = lent_first_; slot < first && !lent_first_.compare_exchange_weak(first, slot);) {
        }
        for (std::size_t end = lent_end_; slot >= end && !lent_end_.compare_exchange_weak(end, slot + 1);) {
        }
    }

    [[nodiscard]] std::size_t find(const members& all, std::string_view key) {
        const std::size_t end = lent_end_;
        if (end == 0) return probe(all, key);
        if (const std::size_t slot = locked([&] { return probe(all, key); }); slot != none) return slot;
        for (std::size_t slot = lent_first_; slot < end; ++slot) {
            if (all[slot].key != key || is_hole(slot)) continue;
            locked([&] { return enter_lent(all); });
            return slot;
        }
        return none;
    }

    /// After a slot has got a new key. False if another has it too, which only a loan can bring about.
    bool enter(const members& all, std::size_t slot) {
        return used_ < room_ + room_ / 2 ? insert(all, slot) : refill(all);
    }

    void end_loans(const members& all) {
        if (lent_end_ == 0 || !enter_lent(all)) return;
        lent_first_ = none;
        lent_end_ = 0;
    }

    void make_hole(std::size_t slot) {
        hole_sums_.resize(room_);
        for (std::size_t at = slot + 1; at < room_; at += at & (~at + 1)) ++hole_sums_[at];
        is_hole_[slot] = true;
        ++holes_;
    }

private:
    struct entry {
        std::uint32_t hash = 0;
        /// One more than the slot, or 0 if the entry is free. The slot may since have lost the key.
        std::uint32_t number = 0;
    };

    [[nodiscard]] std::uint32_t hash(std::string_view key) const { return static_cast<std::uint32_t>(hash_(key)); }
    entry& entry_at(std::size_t at) { return table_[at & (table_.size() - 1)]; }

    std::size_t probe(const members& all, std::string_view key) {
        const std::uint32_t wanted = hash(key);
        for (std::size_t at = wanted; entry_at(at).number != 0; ++at) {
            const std::size_t slot = entry_at(at).number - 1;
            if (entry_at(at).hash == wanted && !is_hole(slot) && all[slot].key == key) return slot;
        }
        return none;
    }

    bool insert(const members& all, std::size_t slot) {
        if (const std::size_t known = probe(all, all[slot].key); known != none) return known == slot;
        const std::uint32_t wanted = hash(all[slot].key);
        // A key that comes back takes its old entry, or they would pile up.
        const auto is_left_over = [&](const entry& old) {
            return old.hash == wanted && (is_hole(old.number - 1) || hash(all[old.number - 1].key) != wanted);
        };
        std::size_t at = wanted;
        while (entry_at(at).number != 0 && !is_left_over(entry_at(at))) ++at;
        used_ += static_cast<std::size_t>(entry_at(at).number == 0);
        entry_at(at) = {wanted, static_cast<std::uint32_t>(slot + 1)};
        return true;
    }

    bool refill(const members& all) {
        for (entry& old : table_) old = {};
        used_ = 0;
        bool distinct = true;
        for (std::size_t slot = 0; slot < all.size(); ++slot) distinct &= is_hole(slot) || insert(all, slot);
        return distinct;
    }

    bool enter_lent(const members& all) {
        bool distinct = true;
        for (std::size_t slot = lent_first_; slot < lent_end_; ++slot) distinct &= is_hole(slot) || enter(all, slot);
        return distinct;
    }

    /// While slots are on loan, a search may mend the table.
    template <class Work> auto locked(Work work) -> decltype(work()) {
        while (busy_.exchange(true, std::memory_order_acquire)) {
        }
        const auto outcome = work();
        busy_.store(false, std::memory_order_release);
        return outcome;
    }

    key_hash hash_;
    /// How many slots it can serve: a power of two.
    std::size_t room_;
    std::vector<entry> table_;
    std::size_t used_ = 0;
    std::vector<bool> is_hole_;
    /// A Fenwick tree over `is_hole_`.
    std::vector<std::uint32_t> hole_sums_;
    std::size_t holes_ = 0;
    std::atomic<std::size_t> lent_first_{none};
    std::atomic<std::size_t> lent_end_{0};
    std::atomic<bool> busy_{false};
};

}  // namespace keepsake::detail
