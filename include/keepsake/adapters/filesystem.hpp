#pragma once

#include <filesystem>
#include <string>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

struct path_adapter {
    static std::string save(const std::filesystem::path& path) {
        const std::u8string text = path.generic_u8string();
        return {text.begin(), text.end()};
    }
    static std::filesystem::path load(const std::string& text) { return std::u8string(text.begin(), text.end()); }
};

}  // namespace detail

/// A path is UTF-8 with forward slashes, on every system.
template <> struct describe<std::filesystem::path> {
    static constexpr detail::path_adapter value{};
};

}  // namespace keepsake
