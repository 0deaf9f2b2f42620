#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <keepsake/reflect/record_fields.hpp>

namespace keepsake::detail {

/// A key with its punctuation, as in `,"level":`, padded to whole words so that it is stored or compared in a few.
template <std::size_t Size> struct fused_key {
    static constexpr std::size_t size = Size;
    std::array<char, (Size + 7) / 8 * 8> text{};

    constexpr fused_key(char opener, std::string_view name) {
        text[0] = opener;
        text[1] = '"';
        for (std::size_t i = 0; i < name.size(); ++i) text[2 + i] = name[i];
        text[Size - 2] = '"';
        text[Size - 1] = ':';
    }
};

/// The key of `Names::name(I)`. The first opens the object.
template <const name_table& Names, std::size_t I>
inline constexpr fused_key<Names.name(I).size() + 4> fused_key_of{I == 0 ? '{' : ',', Names.name(I)};

}  // namespace keepsake::detail
