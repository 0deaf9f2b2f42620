#pragma once

// Joins two sides' changes to a value whose parts have no names: a list, a bitset or flags.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/save/typed/surplus.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

using element_texts = std::vector<std::string_view>;

/// Each element is known by its text or by its place.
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

/// Merges bit by bit, as `merge_flags` does. Both give nothing for a text that they cannot read, and take an empty base
/// for one with no bit set.
inline std::optional<std::string> merge_bitsets(std::string_view base, std::string_view ours, std::string_view theirs) {
    const auto is_bitset = [](std::string_view text) {
        return text.starts_with('"') && text.find_first_not_of("01", 1) == text.size() - 1;
    };
    if (!is_bitset(ours) || !is_bitset(theirs) || !(base.empty() || is_bitset(base))) return std::nullopt;
    // Places count back from the closing quote, as a text may leave out leading zeros.
    const auto has = [](std::string_view text, std::size_t place) {
        return place < text.size() && text[text.size() - 1 - place] == '1';
    };
    std::string merged = '"' + std::string((std::max)(ours.size(), theirs.size()) - 2, '0') + '"';
    for (std::size_t place = 1; place + 1 < merged.size(); ++place) {
        if (has(has(ours, place) != has(base, place) ? ours : theirs, place)) merged[merged.size() - 1 - place] = '1';
    }
    return merged;
}

inline std::optional<std::uint64_t> bits_of_flags(std::string_view json, const enum_table& table) {
    return enum_value_of(unquote_json(json).value_or(std::string(json)), table);
}

/// Writes names where each bit has one, so that the text keeps its meaning if the enumerators move.
inline std::string text_of_flags(std::uint64_t bits, const enum_table& table) {
    std::string names;
    std::uint64_t rest = table.settings.as_numbers ? 0 : bits;
    for (std::size_t i = 0; i < table.values.size(); ++i) {
        const std::uint64_t flag = table.values[i];
        const std::string_view name = table.names.name(i);
        if ((flag & bits) != flag || (flag & rest) == 0 || name.find_first_of("\"\\") != name.npos) continue;
        names.append(names.empty() ? "\"" : "|").append(name);
        rest &= ~flag;
    }
    if (!names.empty() && rest == 0) return names + '"';
    return table.min < 0 ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

inline std::optional<std::string> merge_flags(std::string_view base, std::string_view ours, std::string_view theirs,
                                              const enum_table& table) {
    const auto was = bits_of_flags(base, table);
    const auto our_bits = bits_of_flags(ours, table);
    const auto their_bits = bits_of_flags(theirs, table);
    if (!was || !our_bits || !their_bits) return std::nullopt;
    const std::uint64_t changed = *was ^ *our_bits;
    return text_of_flags((*our_bits & changed) | (*their_bits & ~changed), table);
}

}  // namespace keepsake::detail
