#pragma once

#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>

namespace keepsake::detail::world {

/// How a message names a part. Keys often differ only at their ends, so all but the longest stand whole.
inline std::string place_of_part(std::string_view file, std::string_view key) {
    return concat({file, ", part ", key.size() <= 256 ? concat({"\"", key, "\""}) : in_quotes(key)});
}

}  // namespace keepsake::detail::world
