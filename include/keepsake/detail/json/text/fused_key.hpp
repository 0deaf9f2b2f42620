#pragma once

#include <cstddef>
#include <string_view>

#include <keepsake/detail/reflect/record_fields.hpp>

namespace keepsake::detail {

/// With `char`, GCC 12 takes a place in a constant array for a string of one character, and warns of any longer
/// comparison with it.
using key_byte = unsigned char;

/// Holds each key with its punctuation, as in `,"level":`, so that it is stored or compared in a few words. One
/// constant for all the keys of a record compiles far faster than one for each. Whole words can be loaded from any key.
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

/// The two keys of an entry, or of parallel lists.
template <class Layout>
inline constexpr fused_keys<2, fused_size(layout_names<Layout>)> fused_layout_keys{layout_names<Layout>};

}  // namespace keepsake::detail
