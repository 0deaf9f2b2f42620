#pragma once

#include <cstddef>
#include <string>

namespace keepsake::detail {

/// An empty string with room for `size` bytes, and for those after them that spare the JSON reader a copy.
inline std::string padded_room(std::size_t size) {
    std::string room;
    if (size != 0) room.reserve(size + 64);
    return room;
}

}  // namespace keepsake::detail
