// What one load may cost. Each limit is linear in the input, so that a slow path fails a test without a clock.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "memory/heap.hpp"
#include "worlds/model.hpp"

namespace worlds {

struct cost {
    std::size_t bytes;
    std::size_t peak;
    std::size_t blocks;
    game_calls made;
};

/// Measures from its construction on.
class meter {
public:
    meter() {
        heap::peak = heap::live;
        calls = {};
    }

    [[nodiscard]] cost read() const {
        return {heap::total - total_, heap::peak - live_, heap::blocks - blocks_, calls};
    }

private:
    std::size_t total_ = heap::total;
    std::size_t live_ = heap::live;
    std::size_t blocks_ = heap::blocks;
};

struct budget {
    /// Raised for a save whose references are read as copies, each of which is input once more.
    std::size_t times = 1;

    /// Says which limit `spent` is over, or nothing.
    [[nodiscard]] std::string excess(const cost& spent, std::string_view input) const {
        std::string found;
        const auto limit = [&](const char* what, std::size_t used, std::size_t fixed, std::size_t per_kilobyte) {
            const std::size_t allowed = fixed + per_kilobyte * times * input.size() / 1000;
            if (used > allowed)
                found += "over budget: " + std::to_string(used) + what + ", of " + std::to_string(allowed) + "\n";
        };
        limit(" bytes allocated", spent.bytes, 300'000, 100'000);
        limit(" bytes held at once", spent.peak, 150'000, 60'000);
        limit(" allocations", spent.blocks, 1000, 300);
        limit(" migration steps", spent.made.steps, 40, 50);
        limit(" calls of setters and adapters", spent.made.conversions, 100, 200);
        limit(" constructions", spent.made.constructions, 100, 275);
        return found;
    }
};

}  // namespace worlds
