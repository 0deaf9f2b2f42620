#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string_view>

#include <keepsake/core/context.hpp>
#include <keepsake/core/limits.hpp>

namespace keepsake {

/// Whose spelling of numbers, enums, maps and bytes to write. Reading needs no dialect.
enum class dialect : std::uint8_t { native, unity, newtonsoft };

enum class enum_style : std::uint8_t { names, numbers };

/// What a read does about an unknown or a repeated key.
enum class key_policy : std::uint8_t { ignore, warn, reject };

struct write_options {
    bool pretty = false;
    keepsake::dialect dialect = keepsake::dialect::native;
    /// Unset: names in the native dialect, numbers in the others.
    std::optional<enum_style> enums{};
    keepsake::context context{};
    keepsake::limits limits{};
    /// Ends the lines of pretty text with CRLF, as Newtonsoft does on Windows.
    bool crlf = false;
};

struct read_options {
    /// Also takes comments, trailing commas, bare NaN and Infinity, and numbers in quotes.
    bool lenient = false;
    key_policy unknown_keys = key_policy::warn;
    /// Unless it is rejected, the last value wins.
    key_policy duplicate_keys = key_policy::warn;
    /// Leaves out each field or list element that does not fit its type, with an `errc::dropped_value` warning.
    bool salvage = false;
    /// Where the `std::pmr` strings and containers that are read allocate. Null leaves them as they are.
    std::pmr::memory_resource* arena = nullptr;
    keepsake::context context{};
    keepsake::limits limits{};
    /// The memory that the text lies in. If that has 64 bytes after the text, a read never needs a copy of it.
    std::string_view buffer{};
};

}  // namespace keepsake
