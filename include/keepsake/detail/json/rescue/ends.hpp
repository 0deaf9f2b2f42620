#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/json/text.hpp>

// Damaged JSON is read from both ends: from its start to the first fault, and from its last gap to its end.

namespace keepsake::detail {

/// What a disk and an erased flash cell read as. No JSON has either.
inline constexpr std::string_view gap_bytes("\0\xFF", 2);

/// A list or an object that the damage is in.
struct open_value {
    /// From its opening bracket to the end of its last whole item.
    std::string_view text;
    std::size_t count = 0;
    /// The keys of its last whole member and of the one under way, as they are spelled.
    std::string_view last_key{};
    std::string_view key{};
    /// The first character of the value under way, or NUL.
    char value_start{};

    [[nodiscard]] bool is_object() const { return text.starts_with('{'); }
    [[nodiscard]] char closer() const { return is_object() ? '}' : ']'; }
};

inline std::string_view value_under(std::string_view object, std::string_view spelled_key) {
    for (json_items member(object); member.next();) {
        if (!member.key.empty() && member.whole.starts_with(spelled_key)) return member.value;
    }
    return {};
}

/// The text from its start to the first fault.
class json_head {
public:
    json_head(std::string_view text, std::size_t max_depth) {
        const std::string_view before_gap = text.substr(0, text.find_first_of(gap_bytes));
        good_ = blank_lenient_syntax(before_gap, blanked_);
        const auto fault = syntax_checker::first_fault(good_, {.lenient = true, .limits = {.max_depth = max_depth}});
        too_deep = fault && fault->what.code == errc::too_deep;
        is_misspelt_ = fault && fault->what.code != errc::unexpected_end;
        ends_at_gap_ = before_gap.size() != text.size();
        const char* const gap = good_.data() + good_.size();
        if (fault) good_ = good_.substr(0, fault->where.offset());
        walk(gap);
    }
    json_head(const json_head&) = delete;
    json_head& operator=(const json_head&) = delete;

    /// From the root inwards.
    std::vector<open_value> open;
    /// The root, if it is whole, and how much of the text it takes.
    std::string_view root;
    std::size_t root_end = 0;
    bool too_deep = false;

    [[nodiscard]] bool has_comments() const { return !blanked_.empty(); }

private:
    void walk(const char* gap) {
        for (json_cursor cursor(good_); !cursor.at_end();) {
            std::string_view piece = cursor.next();
            const char* const end = piece.data() + piece.size();
            const char c = piece[0];
            if (c == ',' || c == ':') continue;
            if (c == '[' || c == '{') {
                open.push_back({piece});
                continue;
            }
            if (c == ']' || c == '}') {
                piece = {open.back().text.data(), end};
                open.pop_back();
            } else if (cursor.at_end() && !is_whole_at_end(piece)) {
                return;
            }
            if (open.empty()) {
                root = piece;
                root_end = static_cast<std::size_t>(end - good_.data());
                return;
            }
            open_value& parent = open.back();
            if (parent.is_object() && parent.key.empty()) {
                parent.key = piece;
                if (json_cursor ahead({end, gap}); ahead.next() == ":") parent.value_start = ahead.peek();
            } else {
                parent = {{parent.text.data(), end}, parent.count + 1, parent.key};
            }
        }
    }

    /// What is left of a number is a number, and a wrong byte may have ended any token early.
    [[nodiscard]] bool is_whole_at_end(std::string_view piece) const {
        if (is_misspelt_) return false;
        if (piece[0] == '"') return unquote_json(piece).has_value();
        if (piece == "true" || piece == "false" || piece == "null") return true;
        const std::string_view space(piece.data() + piece.size(), good_.data() + good_.size());
        // An editor adds a line break to a file.
        return !space.empty() && (ends_at_gap_ || (space != "\n" && space != "\r\n"));
    }

    std::string blanked_;
    std::string_view good_;
    bool is_misspelt_ = false;
    bool ends_at_gap_ = false;
};

// The writer starts an object with its id, its tag and its versions: its *preamble*. Without its tag an object does not
// load, and without a version it is migrated again. The game chooses their keys, so these rules go by the values.

/// A class and its bases seldom have more versions than this.
inline constexpr std::size_t most_versions = 3;

/// Whether the damage may have begun before the end of the object's preamble. A list of numbers under plain keys is
/// taken for data, unless `is_tagged` says that the object's tag stands outside it.
inline bool may_end_in_preamble(const open_value& object, bool is_tagged, bool is_root) {
    bool has_preamble = is_tagged || object.count == 0;
    std::size_t position = 0;
    for (json_items member(object.text); member.next();) {
        const bool is_tag = position == 0 && member.value.starts_with('"');
        if (!is_tag && member.value.find_first_not_of("0123456789") != std::string_view::npos) return false;
        // A mistake at the root costs the whole save, so there it takes a key such as "$sword" to suspect another
        // version.
        if (!is_tag && is_root && (!member.key.starts_with('$') || member.key == "$version")) return false;
        has_preamble = has_preamble || is_tag || member.key.starts_with('$');
        if (member.key != "$id" && ++position > most_versions) return false;
    }
    const char next = object.value_start;
    return has_preamble && (next == '\0' || is_digit(next) || (next == '"' && position == 0));
}

/// Whether two objects have the same keys and differ in each of their first two values, which a tag that is followed
/// by a version would not.
inline bool start_with_data(std::string_view first, std::string_view second) {
    json_items a(first);
    json_items b(second);
    std::size_t position = 0;
    while (a.next()) {
        if (!b.next() || a.key != b.key) return false;
        if (a.key != "$id" && ++position <= 2 && (a.value == b.value || a.key.starts_with('$'))) return false;
    }
    return position != 0 && !b.next();
}

/// Whether earlier items of `parent` show that the key which `object` ends with is neither a tag nor a version.
inline bool has_plain_siblings(const open_value& parent, const open_value& object) {
    if (object.last_key == R"("$id")") return false;
    std::string_view previous;
    for (json_items item(parent.text); item.next();) {
        if (value_under(item.value, object.last_key).empty()) continue;
        if (start_with_data(previous, item.value)) return true;
        previous = item.value;
    }
    return false;
}

/// The text from its last gap to its end. The last bracket is the root's, so the depth of each token is known.
class json_tail {
public:
    /// It stays empty unless `text` can be the end of a document.
    json_tail(std::string_view text, std::size_t max_depth, bool has_comments) : max_depth_(max_depth) {
        if (!has_comments && split(after_open_string(text)) && blanked_.empty()) return;
        // The gap may end inside a comment. No string, and no comment of one line, goes past a line break.
        if (split(text.substr((std::min)(text.find('\n'), text.size())))) return;
        levels.clear();
        root = {};
    }
    json_tail(const json_tail&) = delete;
    json_tail& operator=(const json_tail&) = delete;

    /// A list or an object that opens before the text, with the items that are whole in it.
    struct level {
        char closer;
        std::string_view items;

        [[nodiscard]] std::string closed() const { return concat({closer == '}' ? "{" : "[", items, {&closer, 1}}); }
    };
    /// From the root inwards.
    std::vector<level> levels;
    /// All of the root, if the gap ends before it starts.
    std::string_view root;

private:
    /// A document ends outside a string, so an odd number of quotes means that the text starts inside one.
    static std::string_view after_open_string(std::string_view text) {
        // A backslash in the gap may change the meaning of these.
        if (text.starts_with('"') || text.starts_with('\\'))
            text.remove_prefix((std::min)(text.find_first_not_of('\\'), text.size() - 1) + 1);
        std::size_t quotes = 0;
        std::size_t first = 0;
        for (std::size_t i = 0; i < text.size(); i += text[i] == '\\' ? 2U : 1U) {
            if (text[i] == '"' && quotes++ == 0) first = i;
        }
        return text.substr(quotes % 2 == 0 ? 0 : first + 1);
    }

    bool split(std::string_view text) {
        levels.clear();
        blanked_.clear();
        root = {};
        json_cursor cursor(blank_lenient_syntax(text, blanked_));
        if (cursor.peek() == '{' || cursor.peek() == '[') {
            json_cursor ahead = cursor;
            if (const std::string_view value = ahead.next_value(); ahead.at_end()) {
                root = value;
                return static_cast<bool>(check_syntax(root, max_depth_));
            }
        }
        // The first item has lost its start, unless that is a key.
        json_cursor ahead = cursor;
        const char* items = ahead.next().starts_with('"') && ahead.peek() == ':' ? cursor.rest().data() : nullptr;
        while (!cursor.at_end() && levels.size() < max_depth_) {
            const std::string_view piece = cursor.next_value();
            if (piece == "]" || piece == "}") {
                levels.push_back({piece[0], {items != nullptr ? items : piece.data(), piece.data()}});
                items = nullptr;
                if (cursor.at_end()) return is_sound(text);
            } else if (items == nullptr && piece == ",") {
                items = cursor.rest().data();
            } else if (items == nullptr && !levels.empty()) {
                return false;
            }
        }
        return false;
    }

    bool is_sound(std::string_view text) {
        // A bracket that is indented on its line is not the root's: the text is cut short as well.
        const std::string_view line = text.substr(0, text.find_last_of("]}"));
        const std::size_t margin = line.find_last_not_of(" \t");
        if (margin != std::string_view::npos && line[margin] == '\n' && margin + 1 != line.size()) return false;
        std::ranges::reverse(levels);
        std::size_t depth = max_depth_;
        return std::ranges::all_of(levels, [&](const level& at) { return !!check_syntax(at.closed(), depth--); });
    }

    std::size_t max_depth_;
    std::string blanked_;
};

}  // namespace keepsake::detail
