#pragma once

// What the store does with a binary body, none of which needs a type.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/binary/text.hpp>
#include <keepsake/save/format/file.hpp>

namespace keepsake::detail {

/// `header.format` alone does not tell, as the public calls turn such a body into JSON.
inline bool has_binary_body(const save_file& file) {
    return file.header.format == save_header::binary_format && is_binary(file.body);
}

inline result<void> check_body_kind(const save_header& header, std::string_view body) {
    if ((header.format == save_header::binary_format) == is_binary(body)) return {};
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

/// The text is in the native style whatever the store's is, so that it loads just as the bytes do.
inline result<std::string> json_of_binary(const save_file& file, const limits& bounds) {
    return binary_to_json(file.body, {.limits = bounds});
}

/// Turns a binary body into JSON in place, for a caller that was promised text.
inline result<void> make_json(save_file& file, const limits& bounds) {
    if (!has_binary_body(file)) return {};
    auto json = json_of_binary(file, bounds);
    if (json) file.body = std::move(*json);
    return json.status();
}

}  // namespace keepsake::detail
