#pragma once

#include <array>
#include <string_view>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class Alternative> struct tag_description : nameable<tag_description<Alternative>> {};

template <class... Alternatives> struct variant_description {
    std::array<spellings, sizeof...(Alternatives)> tags{};
    std::string_view tag_key{};

    /// Stores the tag under this key inside the alternative, which must be a struct: `{"$type":"sword","damage":3}`.
    [[nodiscard]] constexpr variant_description key(std::string_view name) const { return {tags, name}; }
};

template <class T>
concept described_variant = described<T> && requires { describe<T>::value.tag_key; };

}  // namespace detail

/// The name that stands for one alternative of a variant in a file.
template <class Alternative> constexpr detail::tag_description<Alternative> tag(std::string_view name) {
    return detail::tag_description<Alternative>{}.name(name);
}

/// The tags of a variant, in any order. It is stored as `{"sword":{"damage":3}}` unless `.key()` says otherwise.
template <class... Alternatives>
constexpr detail::variant_description<Alternatives...> tagged(detail::tag_description<Alternatives>... tags) {
    return {{tags.names...}};
}

}  // namespace keepsake
