#pragma once

// Joins two sides' changes to a list. Its elements have no names, so each is known by its text or by its place.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake::detail {

using element_texts = std::vector<std::string_view>;

class list_merge {
public:
    /// Returns nothing if the changes conflict, or if there is more than one way to read them.
    static std::optional<element_texts> of(const element_texts& base, const element_texts& ours,
                                           const element_texts& theirs) {
        const auto shared_with = [&](const element_texts& side) {
            return static_cast<std::size_t>(std::ranges::mismatch(base, side).in1 - base.begin());
        };
        const std::size_t same = (std::min)(shared_with(ours), shared_with(theirs));
        const elements was = elements(base).subspan(same);
        const elements our_rest = elements(ours).subspan(same);
        const elements their_rest = elements(theirs).subspan(same);

        list_merge work;
        work.add(elements(base).first(same));
        if (shared_with(ours) == base.size()) {
            work.append_to(their_rest, our_rest.subspan(was.size()), was);
        } else if (shared_with(theirs) == base.size()) {
            work.append_to(our_rest, their_rest.subspan(was.size()), was);
        } else if (ours.size() == base.size() && theirs.size() == base.size()) {
            if (!work.by_place(was, our_rest, their_rest)) return std::nullopt;
        } else if (!work.by_text(was, our_rest, their_rest)) {
            return std::nullopt;
        }
        return std::move(work.merged_);
    }

private:
    using elements = std::span<const std::string_view>;
    using places = std::map<std::string_view, std::size_t>;

    /// What one side has done to a list of distinct elements.
    struct edits {
        /// Each old element has its own place here if it stays, or else the place of the next one that stays.
        std::vector<std::size_t> next_kept;
        /// What is new in front of each old element, and at the end.
        std::vector<element_texts> added;

        [[nodiscard]] bool keeps(std::size_t place) const { return next_kept[place] == place; }
        [[nodiscard]] const element_texts& added_at(std::size_t place) const { return added[next_kept[place]]; }
    };

    void add(elements more) { merged_.insert(merged_.end(), more.begin(), more.end()); }

    void note_additions(elements side, elements base) {
        for (const std::string_view element : side) ++other_additions_[element];
        for (const std::string_view element : base) --other_additions_[element];
    }

    /// An element that both sides have added is added only once.
    void add_unless_noted(elements more) {
        for (const std::string_view element : more) {
            if (other_additions_[element]-- <= 0) merged_.push_back(element);
        }
    }

    void append_to(elements side, elements tail, elements base) {
        note_additions(side, base);
        add(side);
        add_unless_noted(tail);
    }

    /// Whether an element that has left its place is in another one.
    static bool moves_any(elements side, elements base) {
        std::set<std::string_view> gone;
        for (std::size_t i = 0; i < base.size(); ++i) {
            if (side[i] != base[i]) gone.insert(base[i]);
        }
        for (std::size_t i = 0; i < base.size(); ++i) {
            if (side[i] != base[i] && gone.contains(side[i])) return true;
        }
        return false;
    }

    bool by_place(elements base, elements ours, elements theirs) {
        // Where elements have moved, one text in one place need not be one change.
        const bool may_agree = !moves_any(ours, base) && !moves_any(theirs, base);
        for (std::size_t i = 0; i < base.size(); ++i) {
            if (ours[i] != base[i] && theirs[i] != base[i] && (theirs[i] != ours[i] || !may_agree)) return false;
            merged_.push_back(ours[i] != base[i] ? ours[i] : theirs[i]);
        }
        return true;
    }

    /// Returns nothing if the side has reordered the elements.
    static std::optional<edits> edits_of(elements side, const places& old) {
        edits found{{}, std::vector<element_texts>(old.size() + 1)};
        element_texts waiting;
        for (const std::string_view element : side) {
            const auto at = old.find(element);
            if (at != old.end() && at->second >= found.next_kept.size()) {
                found.next_kept.resize(at->second + 1, at->second);
                found.added[at->second] = std::exchange(waiting, {});
            } else if (at == old.end() || found.keeps(at->second)) {
                waiting.push_back(element);
            } else {
                return std::nullopt;
            }
        }
        found.next_kept.resize(old.size(), old.size());
        found.added.back() = std::move(waiting);
        return found;
    }

    bool by_text(elements base, elements our_side, elements their_side) {
        places old;
        for (const std::string_view element : base) {
            if (!old.emplace(element, old.size()).second) return false;
        }
        const std::optional<edits> ours = edits_of(our_side, old);
        const std::optional<edits> theirs = edits_of(their_side, old);
        if (!ours || !theirs) return false;
        note_additions(their_side, base);
        for (std::size_t i = 0; i < base.size(); ++i) {
            // Both have replaced this element, or have put something in front of it in an order that nobody knows.
            const bool is_shared = ours->keeps(i) == theirs->keeps(i);
            // A run that both have removed is looked at once.
            const bool is_seen = i != 0 && !ours->keeps(i) && !ours->keeps(i - 1) && !theirs->keeps(i - 1);
            const element_texts& our_news = ours->added_at(i);
            const element_texts& their_news = theirs->added_at(i);
            if (is_shared && !is_seen && !our_news.empty() && !their_news.empty() && our_news != their_news)
                return false;
            add(theirs->added[i]);
            add_unless_noted(ours->added[i]);
            if (ours->keeps(i) && theirs->keeps(i)) merged_.push_back(base[i]);
        }
        add(theirs->added.back());
        add_unless_noted(ours->added.back());
        return true;
    }

    element_texts merged_;
    std::map<std::string_view, std::ptrdiff_t> other_additions_;
};

}  // namespace keepsake::detail
