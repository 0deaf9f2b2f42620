#include "wreck.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <functional>
#include <numeric>
#include <span>

#include <keepsake/binary/calls.hpp>
#include <keepsake/save/format.hpp>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace savetool {
namespace {

constexpr std::string_view gap_bytes("\0\xFF", 2);
constexpr std::string_view header_start = R"({"$keepsake":)";

bool has_magic(std::string_view body) { return ks::is_binary(body) || body.starts_with(zstd_magic); }

bool ends_as_a_header(std::string_view line) {
    constexpr std::string_view key = R"("checksum":")";
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.size() < key.size() + 18 || !line.ends_with("\"}")) return false;
    line = line.substr(line.size() - key.size() - 18);
    return line.starts_with(key) && line.find_first_not_of("0123456789abcdef", key.size()) == line.size() - 2;
}

/// Whether it is the start of one document, and not, say, the first of several elements.
bool may_be_a_body(std::string_view text) {
    if (!is_object(text) && !is_list(text)) return has_magic(text);
    ks::json_cursor cursor(text);
    cursor.next_value();
    return cursor.at_end();
}

/// Each member is looked for by itself, as the damage may be before it. It is whole if the next one starts after it.
std::string_view whole_member(std::string_view line, const std::string& key) {
    const std::string opening = '"' + key + "\":";
    const std::size_t start = line.find(opening);
    if (start == std::string_view::npos) return {};
    ks::json_cursor cursor(line.substr(start + opening.size()));
    const std::string_view value = cursor.next_value();
    const bool is_number = !value.empty() && value[0] != '"' && !is_object(value) && !is_list(value);
    return !is_number || cursor.peek() == ',' ? value : std::string_view();
}

void read_members(wreck& file) {
    std::string line = std::string(header_start) + R"(1,"version":1)";
    for (const std::string key : {"version", "time", "revision", "sequence", "metadata", "thumbnail", "codecs"}) {
        std::string longer = line;
        longer.append(",\"").append(key).append("\":").append(whole_member(file.line, key));
        const auto header = ks::decode_save_header(longer + "}");
        if (!header) continue;
        file.header = *header;
        file.keys.push_back(key);
        line = longer;
    }
    file.size = integer_of<std::size_t>(whole_member(file.line, "size"));
    file.version_is_lost = std::ranges::count(file.keys, std::string_view("version")) == 0;
}

wreck split_after_header(std::string_view text) {
    const std::string_view line = ks::json_cursor(text).next_value();
    std::string_view body(line.data() + line.size(), text.data() + text.size());
    body.remove_prefix((std::min)(body.find_first_not_of(" \t\r"), body.size()));
    // The line feed, or what has become of it.
    if (!body.empty() && !is_object(body) && !is_list(body) && !has_magic(body)) body.remove_prefix(1);
    return {.kind = container::save, .line = line, .body = body};
}

wreck split_by_signs(std::string_view text) {
    if (has_magic(text)) return {.kind = container::save, .body = text};
    const std::string_view intact = text.substr(0, text.find_first_of(gap_bytes));
    const std::size_t alike =
        static_cast<std::size_t>(std::ranges::mismatch(intact, header_start).in1 - intact.begin());
    const bool starts_as_header = alike > 3 && (alike == intact.size() || alike + 1 >= header_start.size());
    const char first = ks::json_cursor(intact).skip_comments().peek();
    const bool has_no_start = alike == intact.size() || (first != '{' && first != '[');

    if (const std::size_t end = text.find('\n'); end != std::string_view::npos) {
        const std::string_view line = text.substr(0, end);
        const std::string_view body = text.substr(end + 1);
        const bool has_signs = starts_as_header || has_no_start || line.find(R"(,"time":")") < 64;
        const bool is_header = ends_as_a_header(line) || (starts_as_header && line.ends_with("\"}"));
        if (is_header ? !is_blank(body) : has_signs && may_be_a_body(body))
            return {.kind = container::save, .line = line, .body = body};
    }
    if (!starts_as_header && !has_no_start) return {.kind = container::json, .body = text};

    // The gap goes on into the body, or up to it.
    wreck file{.line = intact, .body = text.substr(intact.size())};
    const std::string_view after =
        file.body.substr((std::min)(file.body.find_first_not_of(gap_bytes), file.body.size()));
    if (has_magic(after)) file.body = after;
    if (starts_as_header || has_magic(after)) file.kind = container::save;
    return file;
}

/// As docs/spec/save-format.md defines it.
std::string checksum_of(std::string_view line, std::string_view body) {
    XXH3_state_t state{};
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, line.data(), line.rfind(R"(,"checksum":)"));
    XXH3_64bits_update(&state, body.data(), body.size());
    std::string hex(16, '0');
    std::snprintf(hex.data(), hex.size() + 1, "%016" PRIx64, XXH3_64bits_digest(&state));
    return hex;
}

}  // namespace

std::optional<std::string> with_digit_put_back(std::string_view bytes) {
    std::string line(bytes.substr(0, bytes.find('\n')));
    if (line.size() == bytes.size() || !line.ends_with('}') || !ends_as_a_header(line)) return {};
    const std::string_view body = bytes.substr(line.size() + 1);
    const std::size_t size_at = line.rfind(R"(,"size":)" + std::to_string(body.size()) + R"(,"checksum":)");
    if (size_at == std::string::npos) return {};

    const std::size_t stated_at = line.size() - 18;
    const std::string stated = line.substr(stated_at, 16);
    const std::string found = checksum_of(line, body);
    const int unlike =
        std::inner_product(found.begin(), found.end(), stated.begin(), 0, std::plus(), std::not_equal_to());
    if (unlike == 0) return {};
    if (unlike == 1) return line.replace(stated_at, 16, found).append("\n").append(body);

    // Each try reads the whole body, so only the few numbers ahead of the game's own text are tried.
    const std::size_t end =
        (std::min)({size_at, line.find(R"("metadata")"), line.find(R"("thumbnail")"), std::size_t{160}});
    for (char& digit : std::span(line).first(end)) {
        const char was = digit;
        if (was < '0' || was > '9') continue;
        for (digit = '0'; digit <= '9'; ++digit) {
            if (digit != was && checksum_of(line, body) == stated) return line.append("\n").append(body);
        }
        digit = was;
    }
    return {};
}

wreck survey(std::string_view bytes) {
    const std::string_view text = after_bom(bytes);
    const bool has_header = static_cast<bool>(ks::decode_save_header(bytes));
    wreck file = has_header ? split_after_header(text) : split_by_signs(text);
    file.offset = bytes.size() - file.body.size();
    if (file.kind != container::json) read_members(file);
    file.header_is_whole =
        has_header && file.size && ends_as_a_header(compacted(file.line)) && bytes[file.offset - 1] == '\n';
    return file;
}

}  // namespace savetool
