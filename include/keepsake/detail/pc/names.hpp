#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/core/text.hpp>
#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>

namespace keepsake::detail::pc_file {

inline constexpr std::string_view extension = ".pc";

constexpr bool has_extension(std::string_view file) {
    return file.size() >= extension.size() &&
           equal_ignoring_case(file.substr(file.size() - extension.size()), extension);
}

/// Takes whatever the game may have called a file on this system, and nothing that leads out of the folder.
inline result<void> check_file_name(std::string_view file) {
#if defined(_WIN32)
    const bool plain = std::none_of(file.begin(), file.end(), is_forbidden_in_file_name) && !is_device_name(file);
#else
    const bool plain = std::none_of(file.begin(), file.end(), [](char c) { return c == '/' || c == '\0'; });
#endif
    if (plain && has_extension(file)) return {};
    return error{
        .code = errc::invalid_name, .expected = "the name of a .pc file, with no folder", .found = in_quotes(file)};
}

/// Any text as the stem of a file name that every system allows, with room left for a number.
inline std::string stem_for(std::string_view name) {
    if (has_extension(name)) name.remove_suffix(extension.size());
    constexpr std::size_t longest = max_file_name - 32;
    std::string stem;
    while (!name.empty() && stem.size() < longest) {
        const utf8_character next = decode_utf8(name.data(), name.data() + name.size());
        // A leading dot would hide the file.
        const bool kept = next.valid && !is_forbidden_in_file_name(name[0]) && (name[0] != '.' || !stem.empty());
        stem += kept ? name.substr(0, next.size) : "_";
        name.remove_prefix(next.size);
    }
    return stem.empty() || is_device_name(stem) ? "_" + stem : stem;
}

/// `Study` becomes `Study (1)`, and `Study (7)` becomes `Study (8)`.
inline std::string next_stem(const std::string& stem) {
    const std::size_t open = stem.rfind('(');
    if (open != std::string::npos && stem.ends_with(')')) {
        const char* const last = &stem.back();
        std::uint32_t number = 0;
        const auto [end, failure] = std::from_chars(stem.data() + open + 1, last, number);
        if (failure == std::errc() && end == last) {
            return concat({stem.substr(0, open + 1), std::to_string(std::uint64_t{number} + 1), ")"});
        }
    }
    return stem + " (1)";
}

}  // namespace keepsake::detail::pc_file
