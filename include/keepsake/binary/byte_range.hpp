#pragma once

#include <cstddef>

namespace keepsake {

/// The bytes from `begin` up to but not including `end`.
struct byte_range {
    std::size_t begin = 0;
    std::size_t end = 0;
};

}  // namespace keepsake
