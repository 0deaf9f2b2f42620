// Counts the bytes that `new` has handed out. heap_test.cpp replaces the operators for this suite.
#pragma once

#include <cstddef>

namespace heap {

inline std::size_t live = 0;
inline std::size_t peak = 0;
/// The largest single block.
inline std::size_t largest = 0;

struct usage {
    /// The most that was held at once beyond what the result keeps.
    std::size_t passing;
    /// Still held once the result is gone.
    std::size_t pinned;
};

template <class Call> usage during(Call call) {
    const std::size_t before = peak = live;
    std::size_t passing = 0;
    {
        [[maybe_unused]] const auto outcome = call();
        passing = peak - live;
    }
    return {passing, live - before};
}

}  // namespace heap
