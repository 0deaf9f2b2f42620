#pragma once

// With KEEPSAKE_NO_THREADS defined, nothing here needs <mutex> or <thread>, and a store never starts a thread.

#include <chrono>

#if !defined(KEEPSAKE_NO_THREADS)
#include <condition_variable>
#include <mutex>
#include <thread>
#endif

namespace keepsake::detail {

#if defined(KEEPSAKE_NO_THREADS)

struct mutex {};
struct mutex_lock {
    explicit mutex_lock(mutex& /*unused*/) {}
    void lock() {}
    void unlock() {}
};

inline void pause_for(std::chrono::milliseconds time) {
    const auto end = std::chrono::steady_clock::now() + time;
    while (std::chrono::steady_clock::now() < end) {
    }
}

#else

using mutex = std::mutex;
using mutex_lock = std::unique_lock<std::mutex>;

inline void pause_for(std::chrono::milliseconds time) { std::this_thread::sleep_for(time); }

#endif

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
