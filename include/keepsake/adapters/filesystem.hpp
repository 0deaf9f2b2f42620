#pragma once

#include <filesystem>
#include <string>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {

/// A path is UTF-8 with forward slashes, on every system.
template <> struct describe<std::filesystem::path> {
    static constexpr adapter value{
        [](const std::filesystem::path& path) {
            const std::u8string text = path.generic_u8string();
            return std::string(text.begin(), text.end());
        },
        [](const std::string& text) { return std::filesystem::path(std::u8string(text.begin(), text.end())); }};
};

}  // namespace keepsake
