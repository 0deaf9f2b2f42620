#include "print.hpp"

#include <algorithm>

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
    for (scan::items item(value); item.next();) ++count;
    if (count == 0) return is_list(value) ? "[]" : "{}";
    const std::string number = std::to_string(count);
    const std::string plural = count == 1 ? "" : "s";
    return is_list(value) ? "[" + number + " element" + plural + "]" : "{" + number + " key" + plural + "}";
}

/// The first `count` characters.
std::string_view first_characters(std::string_view text, std::size_t count) {
    std::size_t size = 0;
    for (; count > 0 && size < text.size(); --count) {
        size += ks::detail::decode_utf8(text.data() + size, text.data() + text.size()).size;
    }
    return text.substr(0, size);
}

}  // namespace

void print_json(std::ostream& out, std::string_view value, std::size_t max_depth) {
    std::string text;
    std::size_t depth = 0;
    const auto new_line = [&] { text.append(1, '\n').append(2 * depth, ' '); };
    for (std::string_view rest = value; !rest.empty() && out; rest = scan::after_space(rest)) {
        const char c = rest.front();
        std::size_t size = 1;
        if (c == '[' || c == '{') {
            const char next = scan::after_space(rest.substr(1)).front();
            if (depth == max_depth || next == ']' || next == '}') {
                size = scan::value_size(rest);
                text += folded(rest.substr(0, size));
            } else {
                text += c;
                ++depth;
                new_line();
            }
        } else if (c == ']' || c == '}') {
            --depth;
            new_line();
            text += c;
        } else if (c == ',') {
            text += c;
            new_line();
        } else if (c == ':') {
            text += ": ";
        } else {
            size = scan::value_size(rest);
            append_defused(text, rest.substr(0, size));
        }
        rest.remove_prefix(size);
        if (text.size() > 65536) {
            out << text;
            text.clear();
        }
    }
    out << text << '\n';
}

std::string one_line(std::string_view value) {
    const std::string compact = scan::compacted(value);
    const std::string_view start = first_characters(compact, 200);
    std::string text;
    append_defused(text, start);
    return start.size() < compact.size() ? text + "..." : text;
}

std::string marked_line(std::string_view text, const ks::error& error) {
    if (error.line == 0 || error.found.starts_with("UTF-16")) return {};
    text = scan::after_bom(text);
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
    const auto width = std::ranges::count_if(before, [](char c) { return !ks::detail::is_utf8_continuation(c); });
    return lead + ks::printable(shown) + (shown.size() < text.size() ? "...\n" : "\n") +
           std::string(static_cast<std::size_t>(width), ' ') + "^\n";
}

}  // namespace savetool
