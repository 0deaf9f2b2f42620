#pragma once

#include <cstdint>
#include <utility>

#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/save/format.hpp>

namespace keepsake {

KEEPSAKE_ONCE result<save_file> decode_save(std::string bytes, const decode_options& options) {
    std::uint64_t fingerprint = 0;
    return detail::or_out_of_memory([&]() -> result<save_file> {
        auto file = detail::decode_file(std::move(bytes), options, fingerprint);
        const result<void> text = file ? detail::make_json(*file, options.limits) : result<void>();
        if (!text) return text.error();
        return file;
    });
}

KEEPSAKE_ONCE result<save_header> decode_save_header(std::string_view bytes) {
    return detail::or_out_of_memory([&]() -> result<save_header> {
        if (!detail::has_header(bytes))
            return error{.code = errc::foreign_file, .detail = "the file has no save header"};
        auto line = detail::header_line::parse(bytes);
        if (!line) return line.error();
        return std::move(line->header);
    });
}

KEEPSAKE_ONCE result<std::string> encode_save(save_file file, const std::vector<codec>& codecs,
                                              const std::string& version_key) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const result<void> whole = detail::check_syntax(file.body, std::string_view::npos); !whole)
            return whole.error();
        auto parts =
            detail::encode_parts(std::move(file.header), file.body, codecs, {.key = version_key}, std::string::npos);
        if (!parts) return parts.error();
        return {parts.status(), std::move(parts->line += parts->stored(file.body))};
    });
}

}  // namespace keepsake
