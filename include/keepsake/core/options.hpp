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

/// How a game writes its JSON. No file says so, but a migration that edits a `value` must see the same form whether the
/// text comes from the file or from the step before.
struct json_style {
    keepsake::dialect dialect = keepsake::dialect::native;
    std::optional<enum_style> enums{};
};

namespace detail {

/// What a part of the library, such as a store, says of a read that it makes. A game leaves it alone.
struct read_caller {
    /// The style of the save, in which a migration hands a struct on.
    json_style style{};
    /// The game cannot set the options, so no message advises it to.
    bool fixes_options = false;
    /// The game never gets the object, so no `after_load` is called.
    bool skips_hooks = false;
    /// The guard made the input up. No adapter need accept that, so their errors must be told from all others.
    bool made_it_up = false;
};

/// The same for a write.
struct write_caller {
    /// It hands an old save on to the next version, and so must pass on whatever that save held.
    bool is_migration = false;
    /// Where the ids start of a value that becomes part of another, which then has no table of rows. Otherwise 0.
    std::uint64_t first_id = 0;
    /// The values come from a save that the guard made up, so the game's getters and adapters are not called.
    bool made_it_up = false;
};

}  // namespace detail

struct write_options {
    bool pretty = false;
    keepsake::dialect dialect = keepsake::dialect::native;
    /// Unset: names in the native dialect, numbers in the others.
    std::optional<enum_style> enums{};
    keepsake::context context{};
    keepsake::limits limits{};
    /// Ends the lines of pretty text with CRLF, as Newtonsoft does on Windows.
    bool crlf = false;
    detail::write_caller caller{};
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
    detail::read_caller caller{};
};

}  // namespace keepsake
