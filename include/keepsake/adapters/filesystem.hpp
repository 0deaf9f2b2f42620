#pragma once

/// A path is known by what it can do, so that in the compiled mode a file need not parse <filesystem>.

#include <concepts>
#include <string>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class T>
concept path_like = requires(const T& path) {
    T::preferred_separator;
    { path.generic_u8string() } -> std::same_as<std::u8string>;
    { path.parent_path() } -> std::same_as<T>;
};

template <class Path> struct path_adapter {
    static std::string save(const Path& path) {
        const auto text = path.generic_u8string();
        return {text.begin(), text.end()};
    }
    static Path load(const std::string& text) { return decltype(Path().generic_u8string())(text.begin(), text.end()); }
};

}  // namespace detail

/// A path is UTF-8 with forward slashes, on every system.
template <detail::path_like Path> struct describe<Path> {
    static constexpr detail::path_adapter<Path> value{};
};

}  // namespace keepsake
