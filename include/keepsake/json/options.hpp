#pragma once

/// The options of the four calls. They are shared by every format, so they stand in the core.

#include <optional>

#include <keepsake/core/options.hpp>

namespace keepsake {

/// How a game writes its JSON. No file says so, but a migration that edits a `value` must see the same form whether the
/// text comes from the file or from the step before.
struct json_style {
    keepsake::dialect dialect = keepsake::dialect::native;
    std::optional<enum_style> enums{};
};

}  // namespace keepsake
