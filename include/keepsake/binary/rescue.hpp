#pragma once

/// What can be kept of damaged bytes of `to_binary`, for tools. It needs no type.
/// tools/savetool/README.md has the rules.

#include <span>
#include <string>
#include <string_view>

#include <keepsake/binary/byte_range.hpp>
#include <keepsake/json/rescue.hpp>

namespace keepsake {

/// As `rescue_json`, and it gives JSON. Any byte may be part of a value, so the caller says which are `lost`, in
/// ascending order, and all others are believed. If those cannot be what was written, it keeps what stands before the
/// fault, and the last warning is `errc::damaged`. It fails if the schema is not whole.
result<std::string> rescue_binary(std::string_view bytes, std::span<const byte_range> lost,
                                  const rescue_options& options = {});

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/rescue-inl.hpp>
#endif
