#pragma once

// Between bytes and JSON text. It needs no type and no simdjson, so every store has it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/transcoder.hpp>

namespace keepsake {
namespace detail::bin {

/// For the JSON that `size` bytes stand for. It may be as long as the names of any sensible struct make it.
inline limits limits_for_text(limits bounds, std::size_t size) {
    const std::uint64_t roomy = (std::max<std::uint64_t>)(bounds.max_size, std::uint64_t{size} * 256);
    bounds.max_size = static_cast<std::size_t>((std::min<std::uint64_t>)(roomy, 0xFFFFFFFFU));
    return bounds;
}

}  // namespace detail::bin

KEEPSAKE_ONCE result<std::string> binary_to_json(std::string_view bytes, const write_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        detail::bin::body in(bytes);
        std::string text;
        result<void> outcome = in.open();
        if (outcome) outcome = detail::bin::transcoder(in, text, options).run();
        if (outcome && options.pretty) outcome = detail::indent(text, std::string(std::move(text)), options);
        return {std::move(outcome), std::move(text)};
    });
}

KEEPSAKE_ONCE result<std::string> json_to_binary(std::string_view text, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const result<void> valid = check_json(text, options); !valid) return valid.error();
        std::string compact;
        detail::compact_into(compact, detail::after_bom(text));
        // Comments and trailing commas are gone, but a bare NaN or key has no place in the format.
        if (options.lenient) {
            const result<void> strict = detail::check_syntax(compact, options.limits.max_depth, false);
            if (!strict) return strict.error();
        }
        std::string bytes = detail::bin::header_around(std::string(1, static_cast<char>(detail::bin::form::json)));
        detail::bin::append_run(bytes, compact);
        if (bytes.size() > options.limits.max_size) return detail::bin::too_many_bytes(options.limits.max_size);
        return bytes;
    });
}

}  // namespace keepsake
