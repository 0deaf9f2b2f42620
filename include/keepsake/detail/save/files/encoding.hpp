#pragma once

// A whole file to its header and body, and back: the checks, the version and the codecs.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/text.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/format/codec_chain.hpp>
#include <keepsake/detail/save/format/examine.hpp>
#include <keepsake/detail/save/format/known_versions.hpp>
#include <keepsake/save/format/file.hpp>

namespace keepsake::detail {

/// `header.format` alone does not tell, as the public calls turn such a body into JSON.
inline bool has_binary_body(const save_file& file) { return file.header.is_binary() && is_binary(file.body); }

inline result<void> check_body_kind(const save_header& header, std::string_view body) {
    if (header.is_binary() == is_binary(body)) return {};
    return error{.code = errc::damaged,
                 .detail = "the save is damaged: its body is not of the format that its header gives"};
}

inline result<void> check_binary_body(std::string_view bytes, std::size_t max_depth) {
    bin::body in(bytes);
    const result<void> opened = in.open();
    return opened ? bin::walker(in, max_depth, true).check_all() : opened;
}

/// Whether `body` is binary, or has been made so. A bare NaN or key has no place in a binary body, so such text stays.
inline result<bool> make_binary(std::string& body, std::size_t max_size) {
    if (is_binary(body)) return true;
    auto bytes =
        json_to_binary(body, {.lenient = true, .limits = {.max_depth = std::string::npos, .max_size = max_size}});
    if (!bytes && bytes.error().code == errc::syntax) return false;
    if (!bytes) return bytes.error();
    body = *std::move(bytes);
    return true;
}

/// Turns a binary body into JSON in place, for a caller that was promised text. The text is in the native style
/// whatever the store's is, so that it loads just as the bytes do.
inline result<void> make_json(save_file& file, const limits& bounds) {
    if (!has_binary_body(file)) return {};
    auto json = binary_to_json(file.body, {.limits = bounds});
    if (json) file.body = std::move(*json);
    return json.status();
}

inline void require_authentication(examination& found, const std::vector<codec>& codecs) {
    if (found.fault) found.fault = check_authenticated(found.line.header, codecs);
}

/// A file as its two parts, so that a large body is never copied.
struct encoded_file {
    std::string line{};
    /// What the codecs made of the body, if there are any.
    std::optional<std::string> coded{};

    [[nodiscard]] std::string_view stored(const std::string& body) const { return coded ? *coded : body; }
};

/// Gives `body` the form that the header's format calls for, in place. It refuses what a load with the same `max_size`
/// would.
inline result<encoded_file> encode_parts(save_header header, std::string& body, const std::vector<codec>& codecs,
                                         data_version version, std::size_t max_size) {
    if (header.version < 1 || header.version == data_version().number) {
        return error{.code = errc::out_of_range, .detail = "a save needs a data version, from 1"};
    }
    if (header.format == 0) {
        if (!codecs.empty()) return error{.code = errc::invalid_state, .detail = "a plain file cannot use a codec"};
        if (has_header(body)) return error{.code = errc::invalid_value, .detail = "the key $keepsake is reserved"};
        version.number = header.version;
        result<encoded_file> file(set_plain_version(body, version), encoded_file());
        if (body.size() > max_size) return size_error(max_size);
        if (!header.metadata.empty() || !header.thumbnail.empty()) {
            file.warn({.code = errc::lossy_value, .detail = "a plain file has no place for metadata or a thumbnail"});
        }
        return file;
    }
    if (header.is_binary()) {
        const result<bool> made = make_binary(body, max_size);
        if (!made) return made.error();
        header.format = *made ? save_header::binary_format : save_header::current_format;
    }
    if (const result<void> named = name_codecs(header, codecs); !named) return named.error();
    result<std::string> line = begin_header_line(header);
    if (!line) return line.error();
    encoded_file file{std::move(*line)};
    if (const result<void> coded = apply_codecs(file.coded, body, file.line, codecs, max_size); !coded)
        return coded.error();
    end_header_line(file.line, file.stored(body));
    return {line.status(), std::move(file)};
}

/// `decode_save`, which leaves a binary body as it is, and also gives the file's fingerprint.
inline result<save_file> decode_file(std::string bytes, const decode_options& options, std::uint64_t& fingerprint) {
    if (!has_header(bytes) && unpadded(after_bom(bytes)).size() > options.limits.max_size) {
        return size_error(options.limits.max_size);
    }
    examination found = examine(bytes, options.version.key, options.limits.max_depth);
    fingerprint = found.fingerprint;
    require_authentication(found, options.codecs);
    result<void> outcome;
    admit(outcome, found.fault, options.accept_edited && found.is(errc::edited));
    admit(outcome, check_version(found.line.header, options.version), options.force);
    if (!outcome) return outcome.error();

    std::size_t lines_before = count_lines(std::string_view(bytes).substr(0, found.line.body_offset));
    bytes.erase(0, found.line.body_offset);
    bytes.resize(static_cast<std::size_t>(found.line.body_size));
    if (found.version.added) {
        lines_before += count_lines(std::string_view(bytes).substr(found.version.offset, found.version.size));
        bytes.erase(found.version.offset, found.version.size);
    }
    admit(outcome,
          undo_codecs(bytes, found.line.header, found.line.fixed_part(), options.codecs, options.limits.max_size),
          false);
    if (outcome) admit(outcome, check_body_kind(found.line.header, bytes), false);
    return {std::move(outcome), save_file{std::move(found.line.header), std::move(bytes), lines_before, options.style}};
}

}  // namespace keepsake::detail
