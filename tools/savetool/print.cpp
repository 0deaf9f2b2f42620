#include "print.hpp"

#include <algorithm>
#include <iostream>

#include <keepsake/json/write.hpp>

#include "json_text.hpp"

namespace savetool {
namespace {

/// JSON allows DEL and the C1 controls in a string as they are, and terminals obey them.
void append_defused(std::string& out, std::string_view token) {
    for (std::size_t i = 0; i < token.size(); ++i) {
        const bool c1 = token[i] == '\xC2' && i + 1 < token.size() && static_cast<unsigned char>(token[i + 1]) < 0xA0;
        if (!c1 && token[i] != '\x7F') {
            out += token[i];
            continue;
        }
        constexpr std::string_view hex = "0123456789abcdef";
        const unsigned code = static_cast<unsigned char>(token[c1 ? ++i : i]);
        out += {'\\', 'u', '0', '0', hex[code >> 4U], hex[code & 15U]};
    }
}

std::string folded(std::string_view value) {
    std::size_t count = 0;
    for (ks::json_items item(value); item.next();) ++count;
    if (count == 0) return is_list(value) ? "[]" : "{}";
    return is_list(value) ? "[" + counted(count, "element") + "]" : "{" + counted(count, "key") + "}";
}

bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; }

/// The first `count` characters, each of four bytes at most, whatever the text.
std::string_view first_characters(std::string_view text, std::size_t count) {
    std::size_t size = 0;
    for (; count > 0 && size < text.size(); --count) {
        const std::size_t most = (std::min)(size + 4, text.size());
        for (++size; size < most && !starts_character(text[size]);) ++size;
    }
    return text.substr(0, size);
}

bool at_closer(ks::json_cursor cursor) { return cursor.skip_comments().peek() == ']' || cursor.peek() == '}'; }

}  // namespace

std::string excerpt(std::string_view text) {
    const std::string_view start = first_characters(text, 48);
    return std::string(start).append(start.size() < text.size() ? "..." : "");
}

std::string in_quotes(std::string_view text) { return '"' + excerpt(text) + '"'; }

std::string key_text(std::string_view key) {
    const bool is_plain =
        !key.empty() && key.find_first_of("\" (") == std::string_view::npos && ks::printable(key) == key;
    if (is_plain) return std::string(key);
    std::string text;
    append_defused(text, ks::to_json(std::string(key)).value_or(""));
    return text;
}

std::string counted(std::size_t count, std::string_view noun) {
    return (std::to_string(count) + " ").append(noun).append(count == 1 ? "" : "s");
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            // One long key must not widen every line.
            if (width_of(row[i]) <= 80) widths[i] = (std::max)(widths[i], width_of(row[i]));
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            line.append(row[i]).append(widths[i] - (std::min)(widths[i], width_of(row[i])) + 2, ' ');
        }
        std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    }
}

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

void print_json(std::ostream& out, std::string_view value, std::size_t max_depth) {
    std::string text;
    std::size_t depth = 0;
    const auto new_line = [&] { text.append(1, '\n').append(2 * depth, ' '); };
    for (ks::json_cursor cursor(value); !cursor.skip_comments().at_end() && out;) {
        const ks::json_cursor before = cursor;
        const std::string_view token = cursor.next();
        const bool opens = is_list(token) || is_object(token);
        if (opens && (depth == max_depth || at_closer(cursor))) {
            cursor = before;
            text += folded(cursor.next_value());
        } else if (opens || (token == "," && !at_closer(cursor))) {
            text += token;
            if (opens) ++depth;
            new_line();
        } else if (at_closer(before)) {
            --depth;
            new_line();
            text += token;
        } else if (token != ",") {
            append_defused(text, token == ":" ? ": " : token);
        }
        if (text.size() > 65536) {
            out << text;
            text.clear();
        }
    }
    out << text << '\n';
}

std::string one_line(std::string_view value) {
    const std::string compact = compacted(value);
    const std::string_view start = first_characters(compact, 200);
    std::string text;
    append_defused(text, start);
    return start.size() < compact.size() ? text + "..." : text;
}

std::string marked_line(std::string_view text, const ks::error& error) {
    if (error.line == 0 || error.found.starts_with("UTF-16")) return {};
    text = after_bom(text);
    for (std::size_t line = 1; line < error.line; ++line) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find('\n'));
    if (text.ends_with('\r')) text.remove_suffix(1);

    // A whole save may be on this line.
    constexpr std::size_t reach = 50;
    const std::size_t skipped = error.column > reach ? error.column - reach : 0;
    text.remove_prefix(first_characters(text, skipped).size());
    std::string shown(first_characters(text, 2 * reach));
    std::ranges::replace(shown, '\t', ' ');
    const std::string lead = skipped != 0 ? "  ..." : "  ";
    const std::string before = lead + ks::printable(first_characters(shown, error.column - 1 - skipped));
    return lead + ks::printable(shown) + (shown.size() < text.size() ? "...\n" : "\n") +
           std::string(width_of(before), ' ') + "^\n";
}

}  // namespace savetool
