#pragma once

#include <string_view>

#include <keepsake/detail/core/utf8.hpp>

#if defined(KEEPSAKE_BODIES) && !defined(KEEPSAKE_NO_OS)
// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <simdjson.h>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on
#endif

namespace keepsake::detail {

/// Validates `text` with the widest vectors that the processor has.
bool is_utf8(std::string_view text);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_NOINLINE KEEPSAKE_ONCE bool is_utf8(std::string_view text) {
#if defined(KEEPSAKE_NO_OS)
    return decodes_as_utf8(text);
#else
    return text.empty() || simdjson::validate_utf8(text.data(), text.size());
#endif
}
#endif

}  // namespace keepsake::detail
