#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/format/header_line.hpp>

namespace keepsake::detail {

// A file with no header keeps its data version in the body: in the game's own field, or else in one added for it.

inline constexpr std::string_view added_version_key = "$version";

struct plain_version {
    int number = 1;
    bool added = false;
    /// The place of the whole member if it was added, and otherwise of its number. Size 0 if there is none.
    std::size_t offset = 0;
    std::size_t size = 0;
};

/// `json` has passed `check_syntax`.
inline plain_version find_plain_version(std::string_view json, std::string_view key) {
    plain_version found;
    if (key.empty() && json.find(added_version_key) == std::string_view::npos) return found;
    if (json_cursor(json).skip_comments().peek() != '{') return found;
    for (json_items member(json); !found.added && member.next();) {
        const bool added = member.key == added_version_key;
        const auto number = integer_of<int>(member.value);
        if (!number || (!added && (key.empty() || member.key != key))) continue;
        const std::string_view place = added ? member.whole : member.value;
        // A field that the game never set is 0.
        found = {(std::max)(*number, 1), added, static_cast<std::size_t>(place.data() - json.data()), place.size()};
    }
    return found;
}

/// Whether a build that looks under the default key would take `json` for a later version than 1.
inline bool seems_later(std::string_view json) {
    if (json.find("\"version\"") == std::string_view::npos || json_cursor(json).peek() != '{') return false;
    return integer_of<int>(member_of(json, "version")).value_or(1) > 1;
}

/// Makes `json` load as `version`, so that a migration never runs on data that has been through it.
inline result<void> set_plain_version(std::string& json, const data_version& version) {
    const plain_version found = find_plain_version(json, version.key);
    const std::string number = std::to_string(version.number);
    // A load takes the first added key out, so one that is the game's own needs another in front of it.
    const bool misleads = found.added ? !version.is_in_body : version.is_undeclared && seems_later(json);
    if (found.number == version.number && !misleads) return {};
    if (found.size != 0 && !found.added) {
        json.replace(found.offset, found.size, number);
        return {};
    }
    std::string copy;
    const std::string_view blanked = blank_lenient_syntax(json, copy);
    const std::string_view root = after_space(blanked);
    if (!root.starts_with('{')) {
        return error{.code = errc::type_mismatch, .detail = "in a plain file, only an object can hold a version"};
    }
    const std::string_view members = after_space(root.substr(1));
    // It goes ahead of any comments, which belong to the first member, and is indented as that is.
    const std::string_view gap = root.substr(1, root.size() - 1 - members.size());
    const std::size_t line = gap.find_last_not_of(" \t");
    const std::string_view indent = copy.empty() || line == std::string_view::npos ? gap : gap.substr(line);
    json.insert(json.size() - root.size() + 1, concat({indent, "\"", added_version_key, indent.empty() ? "\":" : "\": ",
                                                       number, members.starts_with('}') ? "" : ","}));
    return {};
}

/// Whether a file is what was saved, and where its parts are. It takes no codec to tell.
struct examination {
    header_line line;
    plain_version version;
    /// `damaged`, `edited`, `foreign_file`, or `too_new` for a later format. In a store, also why it was not read.
    result<void> fault;
    /// Two files with the same content have the same fingerprint. It is 0 if the file was not read.
    std::uint64_t fingerprint = 0;

    [[nodiscard]] bool is(errc code) const { return !fault && fault.error().code == code; }
};

inline std::size_t count_lines(std::string_view text) {
    return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

/// What is known of a file whose header, if it has one, cannot be read.
inline examination unreadable(error fault) {
    examination found;
    found.line.header.format = 0;
    found.fault = std::move(fault);
    if (found.is(errc::unexpected_end)) found.fault.annotate([](error& e) { e.code = errc::damaged; });
    return found;
}

KEEPSAKE_COLD inline error damage_from_syntax(error fault, std::size_t lines_before) {
    fault.code = errc::damaged;
    fault.line += lines_before;
    fault.detail = concat({"the save is damaged", fault.detail.empty() ? "" : ": ", fault.detail});
    return fault;
}

/// `json` without its padding. What is left of a number may be a number, so only after a bracket is there padding.
inline std::string_view unpadded(std::string_view json) {
    const std::string_view trimmed = before_padding(json);
    const std::size_t last = trimmed.find_last_not_of(" \t\r\n");
    return last != std::string_view::npos && (json[last] == '}' || json[last] == ']') ? trimmed : json;
}

/// Describes a plain file that is already known to be JSON.
inline examination describe_plain(std::string_view bytes, std::string_view version_key) {
    const std::string_view json = unpadded(after_bom(bytes));
    examination found;
    found.version = find_plain_version(json, version_key);
    found.line.header = {.format = 0, .version = found.version.number};
    found.line.body_offset = bytes.size() - after_bom(bytes).size();
    found.line.body_size = json.size();
    found.fingerprint = fingerprint_of(bytes);
    return found;
}

inline examination examine_plain(std::string_view bytes, std::string_view version_key, std::size_t max_depth) {
    const std::string_view json = unpadded(after_bom(bytes));
    if (const result<void> whole = check_syntax(json, max_depth); !whole) {
        if (whole.error().code == errc::too_deep) return unreadable(whole.error());
        const std::string_view text = after_space(json);
        if (text.empty()) return unreadable({.code = errc::damaged, .detail = "the file is empty"});
        if (text.find_first_not_of('\0') == std::string_view::npos) {
            return unreadable({.code = errc::damaged, .detail = "the file holds only zeros, as after a power cut"});
        }
        const std::string_view first = text.substr(0, text.find('\n'));
        if (whole.error().line == 2 && first.ends_with("\"}") && first.rfind(checksum_key) != std::string_view::npos) {
            return unreadable({.code = errc::damaged,
                               .detail = concat({"the header is damaged: its first key is not ", format_key})});
        }
        if (text.find_first_of("{[/") == 0 || whole.error().found.starts_with("UTF-16")) {
            return unreadable(damage_from_syntax(whole.error(), 0));
        }
        return unreadable({.code = errc::foreign_file, .detail = "the file is neither a save nor JSON"});
    }
    return describe_plain(bytes, version_key);
}

KEEPSAKE_COLD inline bool matches_without_returns(const header_line& line, std::string_view body) {
    checksum sum = line.start_checksum();
    for (std::uint64_t left = line.body_size; left != 0 && !body.empty();) {
        const auto size = static_cast<std::size_t>((std::min<std::uint64_t>)({left, body.find('\r'), body.size()}));
        sum.add(body.substr(0, size));
        left -= size;
        body.remove_prefix(size != 0 ? size : 1);
    }
    return sum.hex() == line.stated_checksum && after_space(body).empty();
}

/// Whether `body` was saved as the JSON writer lays it out with an indent of `step`, or compact for 0.
KEEPSAKE_COLD inline bool matches_laid_out(const header_line& line, std::string_view body, std::size_t step) {
    checksum sum = line.start_checksum();
    std::string margin = "\n";
    // This bounds the work on deeply nested text, whose indentation grows as the square of its depth.
    std::size_t allowance = body.size() * 16 + 4096;
    bool opened = false;
    bool line_ended = false;
    for (json_cursor cursor(body); !cursor.at_end();) {
        const std::string_view lexeme = cursor.next();
        const char c = lexeme[0];
        const bool closes = c == ']' || c == '}';
        if (closes) margin.resize(margin.size() - (std::min)(step, margin.size() - 1));
        if (step != 0 && (closes ? !opened : line_ended)) {
            if (margin.size() > allowance) return false;
            allowance -= margin.size();
            sum.add(margin);
        }
        sum.add(c == ':' && step != 0 ? ": " : lexeme);
        opened = c == '[' || c == '{';
        line_ended = opened || c == ',';
        if (opened) margin.append(step, ' ');
    }
    return sum.hex() == line.stated_checksum;
}

/// An editor's line ends and indentation change no value, so they are not an edit.
KEEPSAKE_COLD inline bool is_only_reformatted(const header_line& line, std::string_view body) {
    return matches_without_returns(line, body) || matches_laid_out(line, body, 0) || matches_laid_out(line, body, 2) ||
           matches_laid_out(line, body, 4);
}

KEEPSAKE_COLD inline result<void> explain_mismatch(const header_line& line, std::string_view bytes,
                                                   std::size_t max_depth) {
    const std::string_view body = bytes.substr(line.body_offset);
    const bool is_text = line.header.codecs.empty() && !line.header.is_binary();
    const result<void> whole = is_text ? check_syntax(unpadded(body), max_depth) : result<void>();
    if (is_text && whole) {
        if (is_only_reformatted(line, unpadded(body))) return {};
        return error{.code = errc::edited, .detail = "the save was edited: its checksum does not match"};
    }
    if (line.has_wrong_size(body))
        return error{.code = errc::damaged, .detail = "the header is damaged: its size is wrong"};
    const bool ends_early =
        !is_text || whole.error().code == errc::unexpected_end || whole.error().code == errc::empty_input;
    if (ends_early && body.size() < line.body_size) {
        return error{.code = errc::damaged,
                     .detail = concat({"the file is cut short: its body has ", std::to_string(body.size()), " of ",
                                       std::to_string(line.body_size), " bytes"})};
    }
    if (!ends_early) return damage_from_syntax(whole.error(), count_lines(bytes.substr(0, line.body_offset)));
    return error{.code = errc::damaged, .detail = "the save is damaged: its checksum does not match"};
}

/// Whether a file that seems to be of a later format is a whole one of ours, but for the digit that says so.
KEEPSAKE_COLD inline bool has_damaged_format(std::string_view bytes) {
    std::string start(bytes.substr(0, 2 * save_header::max_size));
    const std::size_t digit = start.find_first_of("0123456789");
    for (int format = 1; format <= save_header::binary_format; ++format) {
        start[digit] = static_cast<char>('0' + format);
        const auto line = header_line::parse(start);
        if (line && line->matches(bytes.substr(line->body_offset))) return true;
    }
    return false;
}

/// Checks a whole file. It follows nesting well past `max_depth`, which the load enforces, but not so far that it costs
/// memory.
inline examination examine(std::string_view bytes, std::string_view version_key, std::size_t max_depth) {
    max_depth = (std::max)(max_depth, std::size_t{4096});
    if (!has_header(bytes)) return examine_plain(bytes, version_key, max_depth);
    auto line = header_line::parse(bytes);
    if (!line && line.error().code == errc::too_new && has_damaged_format(bytes)) {
        return unreadable({.code = errc::damaged, .detail = "the header is damaged: its format number has changed"});
    }
    if (!line) return unreadable(line.error());
    examination found{.line = *std::move(line), .version = {}, .fault = {}};
    if (const std::string_view body = bytes.substr(found.line.body_offset); !found.line.matches(body)) {
        found.fault = explain_mismatch(found.line, bytes, max_depth);
        found.line.body_size = unpadded(body).size();
    }
    found.fingerprint = found.fault ? found.line.fingerprint() : fingerprint_of(bytes);
    return found;
}

}  // namespace keepsake::detail
