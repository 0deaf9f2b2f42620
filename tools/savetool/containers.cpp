#include "containers.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <utility>

#include <keepsake/save/files.hpp>
#include <keepsake/save/format.hpp>
#if defined(KEEPSAKE_WITH_ZSTD)
#include <keepsake/save/zstd.hpp>
#endif
#if defined(KEEPSAKE_WITH_SODIUM)
#include <keepsake/save/sodium.hpp>
#endif

#include "print.hpp"

namespace savetool {
namespace {

fault fault_in(std::string_view text, const ks::error& error) { return {error, marked_line(text, error)}; }

void open_store(opened& file, const std::string& bytes, const secret& key) {
    file.kind = container::save;
    const auto codecs = codecs_named(file.header ? file.header->codecs : std::vector<std::string>(), key);
    // Without the codecs this still checks the checksum, and damage outranks a missing key.
    auto decoded = ks::decode_save(bytes, {.codecs = codecs.value_or({}), .accept_edited = true});
    if (!decoded) {
        const bool for_lack = !codecs && decoded.error().code == ks::errc::missing_codec;
        file.fault = fault_in(bytes, for_lack ? codecs.error() : decoded.error());
        return;
    }
    auto json = json_text::parse(std::move(decoded->body));
    if (!json) {
        file.fault = fault_in(decoded->body, json.error());
        return;
    }
    if (!decoded.warnings().empty()) file.fault = fault{decoded.warnings().front()};
    file.save = save{.kind = container::save, .header = std::move(decoded->header), .json = std::move(*json)};
}

/// To show the line of an error. A .pc file has bits 0 and 7 of each character flipped; in UTF-8, bit 7 is what makes
/// an ASCII character two bytes long, and in a longer one it stands in the last byte but one.
std::string unmasked(std::string_view bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size();) {
        const unsigned lead = static_cast<unsigned char>(bytes[i]);
        const std::size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (size > bytes.size() - i) break;
        const unsigned last = static_cast<unsigned char>(bytes[i + size - 1]) ^ 1U;
        if (size == 1) {
            text += {static_cast<char>(0xC2U | last >> 6U), static_cast<char>(0x80U | (last & 0x3FU))};
        } else if (lead < 0xC4) {
            text += static_cast<char>((lead & 1U) << 6U | (last & 0x3FU));
        } else {
            text += bytes.substr(i, size - 2);
            text += {static_cast<char>(bytes[i + size - 2] ^ 2), static_cast<char>(last)};
        }
        i += size;
    }
    return text;
}

void open_pc(opened& file, const std::string& bytes) {
    auto parts = ks::pc::decode(bytes);
    if (!parts) {
        file.fault = fault_in(unmasked(after_bom(bytes)), parts.error());
        if (parts.error().code != ks::errc::foreign_file) file.kind = container::pc;
        return;
    }
    file.kind = container::pc;
    // Each part ends its line, in case it ends in a comment.
    std::string text = "{\"header\":" + parts->header + "\n";
    if (parts->separator == ks::pc::line_break::crlf) text += ",\"separator\":\"crlf\"\n";
    if (!is_blank(parts->body)) text.append(",\"body\":").append(parts->body).append("\n");
    auto json = json_text::parse(std::move(text += "}"));
    if (json) file.save = save{.kind = container::pc, .parts = std::move(*parts), .json = std::move(*json)};
    if (!json) file.fault = fault{json.error()};
}

void open_plain(opened& file, std::string& bytes) {
    auto json = json_text::parse(std::move(bytes));
    // The store tells an empty, a zeroed and a foreign file from a damaged one, and ignores padding after the data.
    const std::string& text = bytes;  // NOLINT(bugprone-use-after-move): a failed parse leaves it
    const ks::result<void> judged = json ? ks::result<void>() : ks::decode_save(text).status();
    if (!json && judged) json = json_text::parse(text.substr(0, text.find_last_of("]}") + 1));
    if (json) {
        file.kind = container::json;
        file.save = save{.kind = container::json, .json = std::move(*json)};
        return;
    }
    ks::error why = judged ? json.error() : judged.error();
    if (why.code == ks::errc::foreign_file) why.detail = "the file is not JSON, a keepsake save or a .pc file";
    if (why.code != ks::errc::foreign_file) file.kind = container::json;
    file.fault = fault_in(text, why);
}

/// `json` with whatever stands around the value in `original`.
std::string in_place_of(std::string original, std::string_view json) {
    const auto parsed = json_text::parse(std::move(original));
    return parsed ? parsed->replaced(parsed->root(), json) : std::string(json);
}

}  // namespace

std::filesystem::path path_of(const std::string& name) { return std::u8string(name.begin(), name.end()); }

std::vector<ks::codec> codecs_at_hand([[maybe_unused]] const secret& key) {
    std::vector<ks::codec> known;
#if defined(KEEPSAKE_WITH_ZSTD)
    known.push_back(ks::zstd_codec());
#endif
#if defined(KEEPSAKE_WITH_SODIUM)
    if (!key.empty()) known.push_back(ks::sodium_codec(key));
#endif
    return known;
}

ks::result<std::vector<ks::codec>> codecs_named(const std::vector<std::string>& names, const secret& key) {
#if defined(KEEPSAKE_WITH_SODIUM)
    if (key.empty() && std::ranges::count(names, encryption) != 0) {
        return ks::error{ks::errc::missing_codec, "an encrypted save needs its key: give --key-file or KEEPSAKE_KEY"};
    }
#endif
    const std::vector<ks::codec> known = codecs_at_hand(key);
    std::vector<ks::codec> codecs;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(known, name, &ks::codec::name);
        if (found == known.end()) {
            return ks::error{ks::errc::missing_codec, "this savetool has no codec " + in_quotes(name)};
        }
        codecs.push_back(*found);
    }
    return codecs;
}

std::string target_of_link(const std::string& name) {
    // Not `canonical`: the file may be gone, and its backup still there.
    std::filesystem::path path = path_of(name);
    std::error_code ignored;
    for (int links = 0; links < 40 && std::filesystem::is_symlink(path, ignored); ++links) {
        path = path.parent_path() / std::filesystem::read_symlink(path, ignored);
    }
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::string backup_of(const std::string& name) {
    std::error_code ignored;
    return (std::filesystem::exists(path_of(name + ".bak"), ignored) ? name : target_of_link(name)) + ".bak";
}

bool is_stream(const std::string& name) {
    std::error_code ignored;
    return std::filesystem::is_other(path_of(name), ignored);
}

ks::result<std::string> read_bytes(const std::string& name) {
    if (is_world(name)) return ks::error{ks::errc::io, "this is a world; give --part KEY, which `savetool list` shows"};
    if (is_world_log(name)) return ks::error{ks::errc::io, "this is the log of a world; give the world's own name"};
    std::error_code ignored;
    if (name != "-" && std::filesystem::is_directory(path_of(name), ignored)) {
        return ks::error{
            .code = ks::errc::io, .detail = "this is a folder; `savetool list` shows its saves", .file = name};
    }
    if (name != "-" && !is_stream(name)) return ks::read_file(path_of(name));
    std::ifstream opened_stream;
    if (name != "-") opened_stream.open(path_of(name), std::ios::binary);
    std::istream& in = name == "-" ? std::cin : opened_stream;
    std::string bytes;
    std::array<char, 65536> piece{};
    while (in.read(piece.data(), piece.size()).gcount() > 0) {
        bytes.append(piece.data(), static_cast<std::size_t>(in.gcount()));
        if (starts_as_world(bytes))
            return ks::error{ks::errc::io, "this is a world, which can only be read from a file"};
        if (bytes.size() > ks::limits().max_size) return ks::error{ks::errc::too_large, "it is longer than 512 MiB"};
    }
    if (!in.eof()) return ks::error{ks::errc::io, "cannot read it"};
    return bytes;
}

opened open_bytes(const std::string& name, std::string bytes, const secret& key) {
    opened file;
    auto header = ks::decode_save_header(bytes);
    if (header || header.error().code != ks::errc::foreign_file) {
        if (header) file.header = std::move(*header);
        open_store(file, bytes, key);
    } else {
        if (looks_masked(bytes)) open_pc(file, bytes);
        if (!file.kind) open_plain(file, bytes);
    }
    if (file.fault) file.fault->error.file = name;
    return file;
}

opened open_file(const std::string& name, const secret& key) {
    const std::string shown = name == "-" ? "standard input" : name;
    auto bytes = read_bytes(name);
    if (bytes) return open_bytes(shown, std::move(*bytes), key);
    opened file{.fault = fault{bytes.error()}};
    file.fault->error.file = shown;
    return file;
}

ks::result<std::string> encode_store(const ks::save_header& header, std::string body, const secret& key,
                                     const std::string& version_key) {
    const auto codecs = codecs_named(header.codecs, key);
    if (!codecs) return codecs.error();
    return ks::encode_save({header, std::move(body)}, *codecs, version_key);
}

ks::result<std::string> encode_pc(const json_text& json, const ks::pc::document& original) {
    const ks::error wrong_shape{.code = ks::errc::type_mismatch,
                                .expected = R"({"header":{...},"body":{...}} for a .pc file, with at most )"
                                            R"("separator":"lf" or "crlf" besides)"};
    if (!is_object(json.root())) return wrong_shape;
    ks::pc::document parts;
    for (ks::json_items member(json.root()); member.next();) {
        const std::string_view text = member.value;
        if (member.key == "header") {
            const bool one_line = text.find('\n') == std::string_view::npos;
            parts.header = in_place_of(original.header, one_line ? text : compacted(member.value));
        } else if (member.key == "body") {
            parts.body = in_place_of(original.body, text);
        } else if (member.key == "separator" && (text == "\"lf\"" || text == "\"crlf\"")) {
            parts.separator = text == "\"lf\"" ? ks::pc::line_break::lf : ks::pc::line_break::crlf;
        } else {
            return wrong_shape;
        }
    }
    if (parts.body.empty() && is_blank(original.body)) parts.body = original.body;
    return parts.header.empty() ? wrong_shape : ks::pc::encode(parts);
}

}  // namespace savetool
