#pragma once

#include <cstddef>

namespace keepsake {

/// Bounds on one read or write. Both have the same defaults, so that whatever is written can be read.
struct limits {
    /// Arrays and objects inside one another. Each level takes stack: in an optimized build, up to about 4 KB with
    /// subclasses and migrations.
    std::size_t max_depth = 256;
    /// Bytes of JSON text. simdjson stops at 4 GiB whatever this says.
    std::size_t max_size = std::size_t{512} << 20U;
    /// Warnings kept, and as many again for dropped values. One more, `errc::more_warnings`, counts the rest.
    std::size_t max_warnings = 100;
};

}  // namespace keepsake
