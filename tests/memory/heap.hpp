// Counts the bytes that `new` has handed out, in a suite that has heap_test.cpp among its files.
#pragma once

#include <cstddef>

namespace heap {

inline std::size_t live = 0;
inline std::size_t peak = 0;
/// The largest single block.
inline std::size_t largest = 0;
/// The bytes and the blocks that were ever handed out.
inline std::size_t total = 0;
inline std::size_t blocks = 0;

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
