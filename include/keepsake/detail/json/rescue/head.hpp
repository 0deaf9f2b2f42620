#pragma once

// Damaged JSON, from its start to the first fault.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/json/text.hpp>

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

}  // namespace keepsake::detail
