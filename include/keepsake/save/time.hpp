#pragma once

#include <chrono>

namespace keepsake {

/// In microseconds, so that any year that a file can claim fits. `std::chrono::floor<save_time::duration>` makes one
/// of `system_clock::now()`.
using save_time = std::chrono::sys_time<std::chrono::microseconds>;

namespace detail {

inline save_time time_now() { return std::chrono::floor<save_time::duration>(std::chrono::system_clock::now()); }

}  // namespace detail
}  // namespace keepsake
