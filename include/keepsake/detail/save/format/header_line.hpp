#pragma once

// A header as text. The line has three parts: what a cipher authenticates, the body's size, and the checksum.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/adapters/iso8601.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/detail/json/writer/strings.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/format/codec_chain.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

inline constexpr std::string_view format_key = R"("$keepsake")";
inline constexpr std::string_view size_key = R"(,"size":)";
inline constexpr std::string_view checksum_key = R"(,"checksum":)";

/// The line up to its size.
inline result<std::string> begin_header_line(const save_header& header) {
    const std::int64_t seconds = std::chrono::floor<std::chrono::seconds>(header.time).time_since_epoch().count();
    const std::string time = format_iso8601({std::clamp(seconds, first_iso_second, last_iso_second), 0});

    const int format = header.is_binary() ? header.format : save_header::current_format;
    constexpr std::size_t room_for_the_rest = 64;
    const write_options options{.limits = {.max_size = save_header::max_size - room_for_the_rest}};
    std::string line;
    writer w(line, options);
    char* p = w.append(w.start(), concat({"{", format_key, ":", std::to_string(format), R"(,"version":)",
                                          std::to_string(header.version), R"(,"time":")", time, "\""}));
    const auto add = [&](std::string_view before, std::string_view text) {
        p = write_string(w, w.append(p, before), text);
    };
    if (header.revision != 0) p = w.append(p, R"(,"revision":)" + std::to_string(header.revision));
    if (header.sequence != 0) p = w.append(p, R"(,"sequence":)" + std::to_string(header.sequence));
    const char* before = R"(,"metadata":{)";
    for (const auto& [key, text] : header.metadata) {
        add(std::exchange(before, ","), key);
        add(":", text);
    }
    if (!header.metadata.empty()) p = w.append(p, "}");
    if (!header.thumbnail.empty()) p = write_base64(w, w.append(p, R"(,"thumbnail":)"), header.thumbnail);
    before = R"(,"codecs":[)";
    for (const std::string& name : header.codecs) add(std::exchange(before, ","), name);
    if (!header.codecs.empty()) p = w.append(p, "]");

    result<void> written = w.finish(p);
    if (seconds < first_iso_second || seconds > last_iso_second) {
        written.warn({.code = errc::lossy_value, .detail = "the save's time is beyond the years that a header holds"});
    }
    if (written) return {std::move(written), std::move(line)};
    return error{.code = errc::too_large, .detail = "the metadata and the thumbnail do not fit in a header's 4 MiB"};
}

inline void end_header_line(std::string& line, std::string_view body) {
    line += concat({size_key, std::to_string(body.size())});
    line += concat({checksum_key, "\"", checksum().add(line).add(body).hex(), "\"}\n"});
}

/// `header_line::fingerprint`, for a line that has just been ended.
inline std::uint64_t fingerprint_of_line(std::string_view line) {
    return fingerprint_of(line.substr(line.size() - 19, 16));
}

/// Whether the first key of the text is the format's.
inline bool has_header(std::string_view bytes) {
    json_cursor cursor(after_bom(bytes));
    return cursor.next() == "{" && cursor.rest().starts_with(format_key);
}

/// A header as it was found in a file.
class header_line {
public:
    /// `bytes` is the start of a file that `has_header`. `errc::unexpected_end` if the header goes on past it.
    static result<header_line> parse(std::string_view bytes) {
        const std::size_t start = bytes.find('{');
        const std::string_view json = json_cursor(bytes.substr(start, save_header::max_size)).next_value();
        const std::size_t size = json.size();
        if (size == 0 && bytes.size() - start >= save_header::max_size) return damaged("it does not end within 4 MiB");
        if (const auto fault = syntax_checker::first_fault(size == 0 ? bytes.substr(start) : json,
                                                           {.caller = {.fixes_options = true}})) {
            if (size != 0 || fault->what.code != errc::unexpected_end) return damaged(fault->what.message());
        }
        if (size == 0) return error{.code = errc::unexpected_end, .detail = "the file is cut short in its header"};
        header_line line;
        compact_into(line.text_, json);
        const std::size_t line_end = (std::min)(bytes.find_first_not_of(" \t\r", start + size), bytes.size());
        line.body_offset = bytes.substr(line_end).starts_with('\n') ? line_end + 1 : start + size;

        line.header.version = 0;
        for (json_items member(line.text_); member.next();) {
            if (!line.take(member.key, member.value)) return damaged(concat({"its ", member.key, " is not valid"}));
            if (line.header.format > save_header::binary_format) return too_new(line.header.format);
        }
        if (line.header.version == 0) return damaged("it has no version");
        return line;
    }

    /// The part that a cipher authenticates.
    [[nodiscard]] std::string_view fixed_part() const { return before(size_key); }

    /// A checksum to which only the body is still to be added.
    [[nodiscard]] checksum start_checksum() const { return checksum().add(before(checksum_key)); }

    /// Whether `body`, but for any padding after it, is what was saved.
    [[nodiscard]] bool matches(std::string_view body) const {
        const auto size = static_cast<std::size_t>(body_size);
        return body.size() >= body_size && after_space(before_padding(body.substr(size))).empty() &&
               start_checksum().add(body.substr(0, size)).hex() == stated_checksum;
    }

    /// Whether `body` is what was saved, and it is the stated size that has changed.
    [[nodiscard]] bool has_wrong_size(std::string_view body) const {
        return checksum().add(fixed_part()).add(size_key).add(std::to_string(body.size())).add(body).hex() ==
               stated_checksum;
    }

    /// The fingerprint is valid only if the file matches its checksum.
    [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_of(stated_checksum); }

    save_header header;
    std::size_t body_offset = 0;
    std::uint64_t body_size = 0;
    std::string stated_checksum;

private:
    KEEPSAKE_COLD static error damaged(std::string_view why) {
        return {.code = errc::damaged, .detail = concat({"the header is damaged: ", why})};
    }

    KEEPSAKE_COLD static error too_new(int format) {
        return {.code = errc::too_new,
                .detail = concat({"the file is of format ", std::to_string(format), ", from a later keepsake"})};
    }

    [[nodiscard]] std::string_view before(std::string_view key) const {
        return std::string_view(text_).substr(0, text_.rfind(key));
    }

    template <class T> static bool set(T& field, std::optional<T> found) {
        if (found) field = std::move(*found);
        return found.has_value();
    }

    /// A key that this release does not know is skipped.
    bool take(std::string_view key, std::string_view value) {
        if (key == "$keepsake") return set(header.format, integer_of<int>(value)) && header.format > 0;
        if (key == "version") return set(header.version, integer_of<int>(value)) && header.version > 0;
        if (key == "revision") return set(header.revision, integer_of<int>(value));
        if (key == "sequence") return set(header.sequence, integer_of<std::uint64_t>(value));
        if (key == "size") return set(body_size, integer_of<std::uint64_t>(value));
        if (key == "checksum") return set(stated_checksum, unquote_json(value));
        if (key == "time") return take_time(unquote_json(value));
        if (key == "thumbnail") return take_thumbnail(unquote_json(value));
        if (key != "metadata" && key != "codecs") return true;

        const bool is_metadata = key == "metadata";
        if (!value.starts_with(is_metadata ? '{' : '[')) return false;
        for (json_items item(value); item.next();) {
            std::string& text = is_metadata ? header.metadata[item.key] : header.codecs.emplace_back();
            if (!set(text, unquote_json(item.value))) return false;
        }
        return header.codecs.size() <= max_codecs;
    }

    bool take_time(const std::optional<std::string>& text) {
        const auto at = text ? iso8601_parser::parse(*text) : std::nullopt;
        if (at) header.time = save_time(std::chrono::seconds(at->seconds));
        return at.has_value();
    }

    bool take_thumbnail(const std::optional<std::string>& text) {
        const auto digits = text ? base64_text::parse(*text) : std::nullopt;
        if (!digits) return false;
        header.thumbnail.resize(digits->size());
        digits->decode(header.thumbnail.data());
        return true;
    }

    std::string text_;  // With no white space, whatever an editor did.
};

}  // namespace keepsake::detail
