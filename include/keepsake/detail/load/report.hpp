#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/load/reader.hpp>

// A load keeps only places. Once it is over, one pass over each view that has some turns them into paths.

namespace keepsake::detail {

class locator {
public:
    /// `lines` is the text as the caller has it, if the input is text.
    locator(const reader& r, std::optional<std::string_view> lines) : r_(r), lines_(lines) {}

    /// The warnings come in the order of their values, whatever the source.
    KEEPSAKE_COLD result<void> report(findings& notes) {
        if (notes.failure) want(notes.failure->where);
        for (const finding& note : notes.warnings) want(note.where);
        for (auto& [view, wanted] : wanted_) search(view, wanted);
        result<void> outcome;
        std::vector<std::size_t> ranks;
        if (notes.failure) outcome = worded(*notes.failure, ranks);
        std::multimap<std::vector<std::size_t>, diagnostic> in_order;
        for (finding& note : notes.warnings) {
            diagnostic what = worded(note, ranks);
            in_order.emplace(ranks, std::move(what));
        }
        for (auto& [rank, what] : in_order) outcome.warn(std::move(what));
        return notes.count_the_rest(std::move(outcome));
    }

private:
    /// Within its view.
    struct location {
        std::string path;
        /// 0 until it is found.
        std::size_t rank = 0;
        std::size_t line = 0, column = 0;
    };
    using locations = std::map<position, location>;

    location& want(const place& where) {
        const auto [found, is_new] = wanted_[where.view].try_emplace(where.in->locate(where));
        if (is_new && where.view != 0) want(r_.views[where.view - 1].object);
        return found->second;
    }

    diagnostic worded(finding& note, std::vector<std::size_t>& ranks) {
        note.what.line = want(note.where).line;
        note.what.column = want(note.where).column;
        ranks.clear();
        for (place at = note.where;; at = r_.views[at.view - 1].object) {
            note.what.path.insert(0, want(at).path);
            ranks.insert(ranks.begin(), want(at).rank);
            if (at.view == 0) return std::move(note.what);
        }
    }

    void search(std::size_t view, locations& wanted) {
        left_ = wanted.size();
        walk(view == 0 ? r_.root : r_.views[view - 1].made.root, wanted);
        if (view != 0 || !lines_) return;
        line_counter lines(*lines_);
        for (auto& [at, found] : wanted) {
            lines.move_to(static_cast<std::size_t>(at.address - text_of(r_.root).text().data()));
            found.line = lines.line();
            found.column = lines.column();
        }
    }

    void walk(place at, locations& wanted) {
        note(at, wanted);
        if (peek(at) < token::list || open_.size() > r_.options.limits.max_depth) return;
        items all(at);
        open_.push_back(&all);
        while (left_ != 0 && next(all, at) == advance::item) {
            const place item = at;
            if (all.key.in != nullptr) note(all.key, wanted);
            const bool has_end = leap(at);
            // The values of a tree have no bytes that would show what lies inside them.
            const auto first = wanted.lower_bound({item.in->locate(item).address});
            if (at == item || (first != wanted.end() && first->first <= position{at.in->locate(at).address, ~0U}))
                walk(item, wanted);
            if (!has_end) break;
        }
        open_.pop_back();
    }

    void note(const place& at, locations& wanted) {
        const auto found = wanted.find(at.in->locate(at));
        if (found == wanted.end() || found->second.rank != 0) return;
        --left_;
        found->second.rank = ++rank_;
        std::string scratch;
        for (const items* const all : open_) {
            std::string_view name;
            place key = all->key;
            if (key.in == nullptr) name = scratch = std::to_string(all->begun - 1);
            if (key.in != nullptr) key.in->take(key, name, scratch);
            // A huge key is cut short, or every warning below it would hold a copy.
            append_pointer_key(found->second.path, name.size() + 2 > 4096 ? excerpt(name) : std::string(name));
        }
    }

    const reader& r_;
    std::optional<std::string_view> lines_;
    std::map<std::size_t, locations> wanted_;
    std::vector<const items*> open_;
    std::size_t left_ = 0;
    std::size_t rank_ = 0;
};

}  // namespace keepsake::detail
