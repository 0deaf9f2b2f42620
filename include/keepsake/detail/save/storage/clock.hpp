#pragma once

#include <chrono>
#if !defined(KEEPSAKE_NO_THREADS)
#include <thread>
#endif

#include <keepsake/save/time.hpp>

namespace keepsake::detail {

inline save_time time_now() { return std::chrono::floor<save_time::duration>(std::chrono::system_clock::now()); }

inline void pause_for(std::chrono::milliseconds time) {
#if defined(KEEPSAKE_NO_THREADS)
    const auto end = std::chrono::steady_clock::now() + time;
    while (std::chrono::steady_clock::now() < end) {
    }
#else
    std::this_thread::sleep_for(time);
#endif
}

/// Calls `attempt` until it returns true or `patience` has passed, and returns whether it did.
template <class Attempt> bool keep_trying(std::chrono::milliseconds patience, Attempt attempt) {
    constexpr std::chrono::milliseconds step{2};
    // Counting the pauses, not reading a clock, gives a process that was suspended its full share of attempts.
    for (std::chrono::milliseconds waited{0}; !attempt(); waited += step) {
        if (waited >= patience) return false;
        pause_for(step);
    }
    return true;
}

}  // namespace keepsake::detail
