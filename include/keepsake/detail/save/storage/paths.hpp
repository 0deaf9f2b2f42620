#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/detail/save/storage/suffixes.hpp>

namespace keepsake::detail {

// The standard conversions between UTF-8 and wide paths throw on a malformed name, which any folder may hold.

inline std::filesystem::path path_from_utf8(std::string_view text) {
#if defined(_WIN32)
    std::wstring wide;
    const char* const end = text.data() + text.size();
    for (const char* p = text.data(); p != end;) {
        const utf8_character next = decode_utf8(p, end);
        if (next.code >= 0x10000) wide += static_cast<wchar_t>(0xD800 + ((next.code - 0x10000) >> 10U));
        wide += static_cast<wchar_t>(next.code >= 0x10000 ? 0xDC00 + (next.code & 0x3FFU) : next.code);
        p += next.size;
    }
    return wide;
#else
    return text;
#endif
}

inline std::string path_to_utf8(const std::filesystem::path& path) {
#if defined(_WIN32)
    std::string text;
    for (const wchar_t* p = path.c_str(); *p != 0; ++p) {
        char32_t code = *p;
        if (is_high_surrogate(code) && is_low_surrogate(p[1])) code = join_surrogates(code, *++p);
        char bytes[4];
        text.append(bytes, encode_utf8(bytes, code));
    }
    return text;
#else
    return path.native();
#endif
}

}  // namespace keepsake::detail
