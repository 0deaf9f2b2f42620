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
    return widen_utf8<std::wstring>(text);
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
