#pragma once

#include <chrono>

namespace keepsake {

/// In microseconds, so that any year that a file can claim fits. `std::chrono::floor<save_time::duration>` makes one
/// of `system_clock::now()`.
using save_time = std::chrono::sys_time<std::chrono::microseconds>;

namespace detail {

inline constexpr std::chrono::milliseconds default_patience{500};

}  // namespace detail
}  // namespace keepsake
