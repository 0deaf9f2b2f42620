#pragma once

// Damaged JSON, from its last gap to its end. The last bracket is the root's, so the depth of each token is known.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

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
