#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <keepsake/core/result.hpp>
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

// Where a file system tells letter case apart, Steam may download a game's saves into a folder that it has named in
// lower case.

/// The paths that differ from `folder` at most in the case of its last `depth` names, and lead to something.
inline std::vector<std::filesystem::path> spellings_of(const std::filesystem::path& folder, int depth) {
    if (depth == 0) return {folder};
    std::vector<std::filesystem::path> found;
    const std::string name = path_to_utf8(folder.filename());
    for (const std::filesystem::path& parent : spellings_of(folder.parent_path(), depth - 1)) {
        std::error_code failure;
        for (std::filesystem::directory_iterator at(parent, failure), end; !failure && at != end;
             at.increment(failure)) {
            if (equal_ignoring_case(path_to_utf8(at->path().filename()), name)) found.push_back(at->path());
        }
    }
    std::sort(found.begin(), found.end());
    return found;
}

/// `folder`, unless it is missing or empty and another spelling of its last `depth` names has files. Each further one
/// with files is a warning.
inline result<std::filesystem::path> folder_in_use(const std::filesystem::path& folder, int depth) {
    namespace fs = std::filesystem;
    std::error_code failure;
    const auto has_files = [&](const fs::path& at) {
        return fs::is_directory(at, failure) && !fs::is_empty(at, failure);
    };
    std::vector<fs::path> others = spellings_of(folder, depth);
    std::erase_if(others, [&](const fs::path& other) { return !has_files(other); });
    result<fs::path> taken = has_files(folder) || others.empty() ? folder : others.front();
    for (const fs::path& other : others) {
        if (fs::equivalent(other, *taken, failure)) continue;
        taken.warn({.code = errc::already_exists,
                    .detail = "this folder's name differs from the save folder's only in case, and it is not used",
                    .file = path_to_utf8(other)});
    }
    return taken;
}

}  // namespace keepsake::detail
