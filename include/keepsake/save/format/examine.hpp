#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/json/writer/indent.hpp>
#include <keepsake/save/format/header_line.hpp>
#include <keepsake/save/format/plain_version.hpp>

namespace keepsake::detail {

/// Whether a file is what was saved, and where its parts are. It takes no codec to tell.
struct examination {
    header_line line;
    plain_version version;
    /// `damaged`, `edited`, `foreign_file`, or `too_new` for a later format. In a store, also why it was not read.
    result<void> fault;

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

inline examination examine_plain(std::string_view bytes, std::string_view version_key) {
    const std::string_view json = outline::after_bom(bytes);
    if (const result<void> whole = outline::validate(json); !whole) {
        const std::string_view text = outline::after_space(json);
        if (text.empty()) return unreadable({.code = errc::damaged, .detail = "the file is empty"});
        if (text.find_first_not_of('\0') == std::string_view::npos) {
            return unreadable({.code = errc::damaged, .detail = "the file holds only zeros, as after a power cut"});
        }
        if (text.find_first_of("{[/") == 0 || whole.error().found.starts_with("UTF-16")) {
            return unreadable(damage_from_syntax(whole.error(), 0));
        }
        return unreadable({.code = errc::foreign_file, .detail = "the file is neither a save nor JSON"});
    }
    examination found;
    found.version = find_plain_version(json, version_key);
    found.line.header = {.format = 0, .version = found.version.number};
    found.line.body_offset = bytes.size() - json.size();
    found.line.body_size = json.size();
    return found;
}

/// An editor's line ends and indentation change no value, so they are not an edit.
KEEPSAKE_COLD inline bool is_only_reformatted(const header_line& line, std::string_view body) {
    std::string unix_lines(body);
    std::erase(unix_lines, '\r');
    const std::string compact = outline::compacted(body);
    if (line.vouches_for(unix_lines) || line.vouches_for(compact)) return true;
    if (std::string copy; blank_lenient_syntax(body, copy) != body) return false;

    // A pretty save had one of two layouts. The bound is for deep nesting, whose indentation grows as its square.
    const limits bounds{.max_size = compact.size() * 16 + 4096};
    std::string pretty;
    for (const dialect layout : {dialect::native, dialect::unity}) {
        if (indent(pretty, compact, {.dialect = layout, .limits = bounds}) && line.vouches_for(pretty)) return true;
    }
    return false;
}

KEEPSAKE_COLD inline result<void> explain_mismatch(const header_line& line, std::string_view bytes) {
    const std::string_view body = bytes.substr(line.body_offset);
    const bool is_text = line.header.codecs.empty();
    const result<void> whole = is_text ? outline::validate(body) : result<void>();
    if (is_text && whole) {
        if (is_only_reformatted(line, body)) return {};
        return error{.code = errc::edited, .detail = "the save was edited: its checksum does not match"};
    }
    const bool ends_early =
        !is_text || whole.error().code == errc::unexpected_end || whole.error().code == errc::empty_input;
    if (ends_early && body.size() < line.body_size) {
        return error{.code = errc::damaged,
                     .detail = concat({"the file is cut short: its body has ", std::to_string(body.size()), " of ",
                                       std::to_string(line.body_size), " bytes"})};
    }
    if (is_text) return damage_from_syntax(whole.error(), count_lines(bytes.substr(0, line.body_offset)));
    return error{.code = errc::damaged, .detail = "the save is damaged: its checksum does not match"};
}

inline examination examine(std::string_view bytes, std::string_view version_key) {
    if (!has_header(bytes)) return examine_plain(bytes, version_key);
    auto line = header_line::parse(bytes);
    if (!line) return unreadable(line.error());
    examination found{.line = *std::move(line), .version = {}, .fault = {}};
    if (!found.line.vouches_for(bytes.substr(found.line.body_offset))) {
        found.fault = explain_mismatch(found.line, bytes);
        found.line.body_size = bytes.size() - found.line.body_offset;
    }
    return found;
}

}  // namespace keepsake::detail
