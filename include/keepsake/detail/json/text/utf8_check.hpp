#pragma once

#include <cstddef>
#include <string_view>

#include <keepsake/detail/core/utf8.hpp>

// simdjson validates UTF-8 with the widest vectors that the processor has. The writer must build without it, so the
// reader lends it: a program that has the reader in any of its files sets this pointer before `main`.

namespace keepsake::detail {

KEEPSAKE_PER_BINARY inline bool (*vector_utf8_check)(const char* text, std::size_t size) = nullptr;

inline bool is_utf8(std::string_view text) {
    return vector_utf8_check != nullptr && text.size() > 16 ? vector_utf8_check(text.data(), text.size())
                                                            : decodes_as_utf8(text);
}

}  // namespace keepsake::detail
