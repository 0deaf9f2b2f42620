#pragma once

// A body's way through a list of codecs, and back.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/findings.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

inline constexpr std::size_t max_codecs = 8;

/// Anyone can write unencrypted data with a valid checksum, so where saves are encrypted that is an edit.
inline result<void> check_authenticated(const save_header& header, const std::vector<codec>& codecs) {
    for (const codec& step : codecs) {
        if (step.authenticates && std::ranges::find(header.codecs, step.name) == header.codecs.end()) {
            return error{.code = errc::edited, .detail = "the save is not encrypted, so it may be edited"};
        }
    }
    return {};
}

/// The most that codecs can make of `size` bytes that do not compress.
inline std::size_t max_encoded_size(std::size_t size) { return (std::max)(size, size + size / 64 + 4096); }

inline const codec* find_codec(const std::vector<codec>& codecs, const std::string& name) {
    const auto found = std::find_if(codecs.begin(), codecs.end(), [&](const codec& one) { return one.name == name; });
    return found != codecs.end() ? &*found : nullptr;
}

inline result<void> check_codecs(const save_header& header, const std::vector<codec>& codecs) {
    for (const std::string& name : header.codecs) {
        if (find_codec(codecs, name) != nullptr) continue;
        return error{.code = errc::missing_codec,
                     .detail = concat({"the save needs the codec ", in_quotes(name), ", which was not given"})};
    }
    return {};
}

/// `bound` is the text that a cipher authenticates along with the body.
inline result<void> undo_codecs(std::string& body, const save_header& header, std::string_view bound,
                                const std::vector<codec>& codecs, std::size_t max_size) {
    if (result<void> known = check_codecs(header, codecs); !known) return known;
    for (std::size_t i = header.codecs.size(); i-- > 0;) {
        const codec* const step = find_codec(codecs, header.codecs[i]);
        if (!step->decode) return error{.code = errc::missing_codec, .detail = "a codec has no decode function"};
        auto decoded = step->decode(body, bound, i == 0 ? max_size : max_encoded_size(max_size));
        if (!decoded) return decoded.error();
        body = *std::move(decoded);
    }
    if (body.size() > max_size) return size_error(max_size);
    return {};
}

inline result<void> name_codecs(save_header& header, const std::vector<codec>& codecs) {
    if (codecs.size() > max_codecs) return error{.code = errc::too_large, .detail = "a save has 8 codecs at most"};
    header.codecs.clear();
    for (const codec& step : codecs) {
        if (printable(step.name) != step.name) {
            return error{.code = errc::invalid_name, .detail = "a codec's name must be printable UTF-8"};
        }
        header.codecs.push_back(step.name);
    }
    return {};
}

/// With no codecs `coded` stays empty, so that a large body is never copied.
inline result<void> apply_codecs(std::optional<std::string>& coded, std::string_view body, std::string_view bound,
                                 const std::vector<codec>& codecs, std::size_t max_size) {
    for (const codec& step : codecs) {
        auto encoded = step.encode(coded ? *coded : body, bound);
        if (!encoded) return encoded.error();
        if (encoded->size() > max_encoded_size(max_size)) return size_error(max_size);
        coded = *std::move(encoded);
    }
    return {};
}

}  // namespace keepsake::detail
