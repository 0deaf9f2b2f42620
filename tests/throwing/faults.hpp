// Fails one allocation or one callback at a time. faults_test.cpp replaces `new` for this suite.
#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>

namespace faults {

/// What a game's callback throws.
struct thrown : std::runtime_error {
    thrown() : std::runtime_error("thrown by the test") {}
};

/// Counts the points that are passed, on any thread, and goes off at one of them.
class fuse {
public:
    bool blows() noexcept { return left_.load() >= 0 && left_.fetch_sub(1) == 0; }

    /// Runs `call` with its point number `point` failing. False if it did not get that far.
    template <class Call> bool during(std::int64_t point, Call call) {
        struct disarm {
            std::atomic<std::int64_t>& left;
            ~disarm() { left = -1; }
        } const at_exit{left_};
        left_ = point;
        call();
        return left_ < 0;
    }

private:
    std::atomic<std::int64_t> left_ = -1;
};

/// Each `new` is a point of the first, and each `callback()` of the second.
inline fuse allocations;
inline fuse callbacks;

inline void callback() {
    if (callbacks.blows()) throw thrown();
}

}  // namespace faults
