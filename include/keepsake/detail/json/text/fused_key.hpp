#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <keepsake/detail/reflect/record_fields.hpp>

namespace keepsake::detail {

/// With `char`, GCC 12 takes a place in a constant array for a string of one character, and warns of any longer
/// comparison with it.
using key_byte = unsigned char;

/// A key with its punctuation, as in `,"level":`, padded to whole words so that it is stored or compared in a few.
template <std::size_t Size> struct fused_key {
    static constexpr std::size_t size = Size;
    std::array<key_byte, (Size + 7) / 8 * 8> text{};

    constexpr fused_key(key_byte opener, std::string_view name) {
        text[0] = opener;
        text[1] = '"';
        for (std::size_t i = 0; i < name.size(); ++i) text[2 + i] = static_cast<key_byte>(name[i]);
        text[Size - 2] = '"';
        text[Size - 1] = ':';
    }
};

/// The first or the second key of a map's layout. The first opens the object.
template <class Layout, std::size_t I>
inline constexpr fused_key<layout_names<Layout>.name(I).size() + 4> fused_key_of{I == 0 ? '{' : ',',
                                                                                 layout_names<Layout>.name(I)};

/// All the keys of a record, side by side in one constant, which compiles far faster than one for each. Whole words can
/// be loaded from any of them.
template <std::size_t Count, std::size_t Size> struct fused_keys {
    key_byte text[Size + 8]{};
    std::size_t starts[Count + 1]{};

    constexpr explicit fused_keys(const name_table& names) {
        for (std::size_t i = 0, at = 0; i != Count; starts[++i] = at) {
            const std::string_view name = names.name(i);
            text[at++] = i == 0 ? '{' : ',';
            text[at++] = '"';
            for (const char c : name) text[at++] = static_cast<key_byte>(c);
            text[at++] = '"';
            text[at++] = ':';
        }
    }
};

constexpr std::size_t fused_size(const name_table& names) {
    std::size_t size = 0;
    for (std::size_t i = 0; i != names.count; ++i) size += names.name(i).size() + 4;
    return size;
}

template <class T>
inline constexpr fused_keys<field_names<T>.count, (fused_size(field_names<T>) + 63) / 64 * 64> fused_keys_of{
    field_names<T>};

}  // namespace keepsake::detail
