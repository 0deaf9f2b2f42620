#pragma once

// What a save carries over from the settings file that it replaces: a player's comments, and the keys of a newer build
// or a mod that it has no field for.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/table/type_table.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

/// Each comment stays with its key or element, and goes to the next one if that is gone.
class comment_carrier {
public:
    /// `fresh` is pretty text with no comments. `old` passes a lenient check, or is blank.
    static std::string carry(std::string_view old, std::string_view fresh) {
        comment_carrier work(fresh);
        work.walk(fresh, true);
        work.walk(old, false);
        work.put_below(fresh.size(), "");
        return work.joined();
    }

private:
    static constexpr std::size_t none = std::string_view::npos;

    /// Where a member, an element or the root is in the fresh text. `end` is past its last token.
    struct item {
        std::size_t start;
        std::size_t end = none;
        /// In a list or an object, this is the end of the last token before the closing bracket.
        std::size_t inner_end = none;
    };
    struct level {
        std::size_t item;
        bool is_list;
        std::size_t count = 0;
    };

    explicit comment_carrier(std::string_view fresh) : fresh_(fresh) {}

    /// The same walk notes the items of the fresh text, and then finds them again in the old one.
    void walk(std::string_view text, bool is_fresh) {
        std::vector<level> open{{none, true}};
        std::size_t current = none;
        std::size_t last_end = 0;
        char last = ',';
        for (json_cursor cursor(text); !cursor.at_end();) {
            const std::string_view lexeme = cursor.next();
            const auto start = static_cast<std::size_t>(lexeme.data() - text.data());
            const char c = lexeme[0];
            if (c == '/') {
                const bool shares_line = text.substr(last_end, start - last_end).find_first_of("\r\n") == none;
                shares_line&& current != none&& waiting_.empty() ? put_beside(items_[current], last, lexeme)
                                                                 : waiting_.push_back(lexeme);
                last_end = start + lexeme.size();
                continue;
            }
            if ((c == '}' || c == ']') && open.size() > 1) {
                current = open.back().item;
                open.pop_back();
                is_fresh ? void(items_[current].inner_end = last_end) : put_inside(current);
            } else if (c != ',' && c != ':' && last != ':') {
                current = enter(open, lexeme, start, is_fresh);
            }
            if (c == '{' || c == '[') open.push_back({current, c == '['});
            last = c;
            last_end = start + lexeme.size();
            if (is_fresh && c != ',') items_[current].end = last_end;
        }
    }

    /// The item that starts with `lexeme`. A key matches in any letter case, and a plain element by its text, so that a
    /// comment follows it through a set.
    std::size_t enter(std::vector<level>& open, std::string_view lexeme, std::size_t start, bool is_fresh) {
        level& parent = open.back();
        const bool by_index = parent.is_list && (open.size() == 1 || lexeme[0] == '{' || lexeme[0] == '[');
        std::string name = by_index ? '#' + std::to_string(parent.count) : std::string(lexeme);
        ++parent.count;
        if (!parent.is_list) std::ranges::transform(name, name.begin(), ascii_lower);
        if (is_fresh) {
            index_.try_emplace({parent.item, std::move(name)}, items_.size());
            items_.push_back({start});
            return items_.size() - 1;
        }
        const auto found = index_.find({parent.item, name});
        if (found == index_.end() || (parent.item == none && open.size() > 1)) return none;
        put_above(items_[found->second].start);
        return found->second;
    }

    [[nodiscard]] std::string_view indent_at(std::size_t position) const {
        const std::string_view line = fresh_.substr(fresh_.substr(0, position).rfind('\n') + 1);
        return line.substr(0, line.find_first_not_of(' '));
    }

    void put_above(std::size_t position) {
        for (const std::string_view comment : std::exchange(waiting_, {})) {
            added_[position] += concat({comment, "\n", indent_at(position)});
        }
    }

    void put_below(std::size_t position, std::string_view indent) {
        for (const std::string_view comment : std::exchange(waiting_, {})) {
            added_[position] += concat({"\n", indent, comment});
        }
    }

    void put_inside(std::size_t container) {
        if (container == none || items_[container].inner_end == none || waiting_.empty()) return;
        const item& at = items_[container];
        const std::string_view outer = indent_at(at.start);
        const bool is_empty = at.inner_end + 1 == at.end;
        put_below(at.inner_end, concat({outer, "  "}));
        if (is_empty) added_[at.inner_end] += concat({"\n", outer});
    }

    /// At the end of the item's last line, or of its first if the old text has yet to close it.
    void put_beside(const item& at, char last, std::string_view comment) {
        const bool is_open = last == '{' || last == '[' || last == ':';
        const std::size_t position = (std::min)(fresh_.find('\n', is_open ? at.start : at.end), fresh_.size());
        std::string& text = added_[position];
        // What is there already may be a comment that runs to the end of the line.
        text += text.find("//") == none ? concat({" ", comment}) : concat({"\n", indent_at(at.start), comment});
    }

    [[nodiscard]] std::string joined() const {
        std::string text;
        std::size_t done = 0;
        for (const auto& [position, comments] : added_) {
            text.append(fresh_.substr(done, position - done)).append(comments);
            done = position;
        }
        return text.append(fresh_.substr(done));
    }

    std::string_view fresh_;
    std::vector<item> items_;
    /// Finds an item by its parent and its name.
    std::map<std::pair<std::size_t, std::string>, std::size_t> index_;
    /// Comments that go above the next item that the fresh text has.
    std::vector<std::string_view> waiting_;
    /// Maps a position in the fresh text to the comments that go there.
    std::map<std::size_t, std::string> added_;
};

/// Appends `fresh` to `out`, with the unknown members of `old`. False if there were none.
inline bool append_with_unknown_keys(std::string& out, std::string_view fresh, std::string_view old,
                                     const facts_table& type) {
    if (type.kind == shape::adapted || type.kind == shape::optional)
        return append_with_unknown_keys(out, fresh, old, type.part(0));
    const bool is_record = type.kind == shape::record;
    const bool has_keys = is_record || (type.kind == shape::map && type.form == map_form::automatic);
    if (!has_keys || !fresh.starts_with('{') || !old.starts_with('{')) return out += fresh, false;

    std::set<std::string> present;
    for (json_items member(fresh); is_record && member.next();) present.insert(member.key);

    // A record's members go by their fields' names, whatever alias or letter case the file has.
    std::map<std::string, std::string_view> before;
    std::string unknown;
    for (json_items member(old); member.next();) {
        const std::size_t field = is_record ? type.names->find_in_any_case(member.key) : name_table::none;
        before[field != name_table::none ? std::string(type.names->name(field)) : member.key] = member.value;
        if (!is_record || field != name_table::none || type.keeps_unknown_keys || member.key.starts_with('$')) continue;
        if (present.contains(member.key)) continue;
        unknown.append(member.whole.data(), member.value.data() + member.value.size()).push_back(',');
    }
    const std::size_t start = out.size();
    bool has_any = !unknown.empty();
    out += '{';
    for (json_items member(fresh); member.next(); out += ',') {
        const std::size_t part = is_record ? type.names->find(member.key) : 1;
        // A migration has dealt with the keys of an older object.
        if (is_record && part != name_table::none && type.flags[part].is_version && before[member.key] != member.value)
            return out.replace(start, std::string::npos, fresh), false;
        out.append(member.whole.data(), member.value.data());
        if (part == name_table::none) {
            out += member.value;
        } else if (append_with_unknown_keys(out, member.value, before[member.key], type.part(part))) {
            has_any = true;
        }
    }
    out.append(unknown).push_back('}');
    return has_any;
}

/// Adds to `json` the members of `old` that `type` has no field for. `old` is of the same version.
/// Lists are not looked into, as their elements may have changed places.
inline result<void> carry_unknown_keys(std::string& json, std::string_view old, const facts_table& type,
                                       const write_options& options) {
    std::string joined;
    if (!append_with_unknown_keys(joined, json, json_cursor(after_bom(old)).skip_comments().rest(), type)) return {};
    auto laid_out = reformat_json(joined, options);
    if (!laid_out) return laid_out.error();
    json = std::move(*laid_out);
    return {};
}

}  // namespace keepsake::detail
