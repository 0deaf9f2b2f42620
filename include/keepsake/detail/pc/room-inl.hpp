#pragma once

#include <cstddef>
#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/parts.hpp>
#include <keepsake/pc/room.hpp>

namespace keepsake::pc {

KEEPSAKE_ONCE result<header> read_header(std::string_view bytes, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<header> {
        constexpr std::string_view line_feed = detail::pc_file::masked_line_feed;
        const std::size_t end = bytes.find(line_feed);
        if (end != std::string_view::npos) bytes = bytes.substr(0, end + line_feed.size());
        const auto file = detail::pc_file::split(bytes, options.limits);
        if (!file) return file.error();
        return detail::pc_file::read_header_text<header>(file->header, options);
    });
}

KEEPSAKE_ONCE result<room> read(std::string_view bytes, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<room> {
        const auto file = detail::pc_file::split(bytes, options.limits);
        if (!file) return file.error();
        result<header> head = detail::pc_file::read_header_text<header>(file->header, options);
        if (!head) return head.error();
        result<room> loaded = room{std::move(*head), std::nullopt, file->crlf ? line_break::crlf : line_break::lf};
        loaded.warn(head.warnings());
        if (json_cursor(file->body).at_end()) return loaded;

        result<body> rest = detail::pc_file::read_body_text<body>(file->body, options);
        if (!rest) return rest.error();
        loaded->body = std::move(*rest);
        loaded.warn(rest.warnings());
        return loaded;
    });
}

KEEPSAKE_ONCE result<std::string> write(const room& state, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        result<std::string> head = to_json(state.header, {.dialect = dialect::unity, .limits = bounds});
        if (!head) return head;
        result<std::string> rest = std::string();
        if (state.body) rest = to_json(*state.body, {.dialect = dialect::newtonsoft, .limits = bounds});
        if (!rest) return rest;
        result<std::string> bytes = detail::pc_file::join(*head, *rest, state.separator == line_break::crlf, bounds);
        bytes.warn(head.warnings());
        bytes.warn(rest.warnings());
        return bytes;
    });
}

}  // namespace keepsake::pc
