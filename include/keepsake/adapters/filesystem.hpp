#pragma once

/// A path is known by what it can do, so that in the compiled mode a file need not parse <filesystem>.

#include <concepts>
#include <string>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/utf8.hpp>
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
    /// Where names are bytes, they need not be UTF-8. A wide path would throw on those.
    static result<Path> load(const std::string& text) {
        if constexpr (sizeof(typename Path::value_type) == 1) {
            return Path(text);
        } else {
            if (!decodes_as_utf8(text)) return error{errc::invalid_utf8, "the path has bytes that are not Unicode"};
            return Path(std::u8string(text.begin(), text.end()));
        }
    }
};

}  // namespace detail

/// A path is UTF-8 with forward slashes, on every system.
template <detail::path_like Path> struct describe<Path> : detail::built_in {
    static constexpr detail::path_adapter<Path> value{};
};

}  // namespace keepsake
