#include <array>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

#include "memory/heap.hpp"
#include "workloads.hpp"

namespace peak_test {

namespace ks = keepsake;

/// The memory that a read needs beyond the text and the result, as a multiple of the text.
template <class T> double overhead(const std::string& text) {
    const heap::usage used = heap::during([&] {
        auto loaded = ks::from_json<T>(text, {.lenient = true, .unknown_keys = ks::key_policy::ignore});
        REQUIRE(loaded);
        return loaded;
    });
    // simdjson makes its table of kernels on first use.
    CHECK(used.pinned < 4096);
    return static_cast<double>(used.passing) / static_cast<double>(text.size());
}

template <class T> void check_both_paths(const char* workload, const T& value) {
    std::string text = *ks::to_json(value);
    const double predicted = overhead<T>(text);
    // Only the reader takes a comment.
    const double indexed = overhead<T>(text.insert(1, "/**/"));
    MESSAGE(std::string(workload), ": ", predicted, " times the text when predicted, ", indexed, " through simdjson");
    CHECK(predicted < 0.2);
    CHECK(indexed > 1);
    CHECK(indexed < 3);
}

TEST_CASE("a read needs little beyond the text and the result, and keeps none of it") {
    for (const int scale : {7, 10, 14}) {
        check_both_paths("world", game::make_world(100 * scale));
        check_both_paths("transforms", game::make_transforms(1000 * scale));
        check_both_paths("dialogue", game::make_dialogue(1000 * scale));
    }
}

struct Tile {
    int kind = 0;
    std::array<int, 63> cache{};
};
struct Map {
    std::vector<Tile> tiles;
};

TEST_CASE("a list never reserves more than three times what it comes to hold") {
    for (const std::size_t count : {1U, 129U, 140U, 300U, 1025U, 5000U}) {
        for (const std::size_t rest : {0U, 10'000U, 300'000U, 3'000'000U}) {
            std::string text = R"({"tiles":[{})";
            for (std::size_t i = 1; i < count; ++i) text += ",{}";
            text += "]" + std::string(rest, ' ') + "}";
            heap::largest = 0;
            CHECK(ks::from_json<Map>(text)->tiles.size() == count);
            CHECK(heap::largest >= count * sizeof(Tile));
            CHECK(heap::largest <= 3 * count * sizeof(Tile));
        }
    }
}

}  // namespace peak_test
