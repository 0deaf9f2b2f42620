#pragma once

#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/parts.hpp>
#include <keepsake/pc/document.hpp>

namespace keepsake::pc {

KEEPSAKE_ONCE result<document> decode(std::string_view bytes, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<document> {
        auto file = detail::pc_file::split(bytes, bounds);
        if (!file) return file.error();
        const result<void> checked = detail::pc_file::validate(file->header, file->body, bounds);
        if (!checked) return checked.error();
        return document{std::move(file->header), std::move(file->body), file->crlf ? line_break::crlf : line_break::lf};
    });
}

KEEPSAKE_ONCE result<std::string> encode(const document& file, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (file.header.find('\n') != std::string::npos || !detail::pc_file::opens_object(file.header)) {
            return error{.code = errc::invalid_value,
                         .detail = "the header of a .pc file must be a JSON object on one line"};
        }
        const result<void> checked = detail::pc_file::validate(file.header, file.body, bounds);
        if (!checked) return checked.error();
        return detail::pc_file::join(file.header, file.body, file.separator == line_break::crlf, bounds);
    });
}

}  // namespace keepsake::pc
