#include <cstddef>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>

#include "grid.hpp"
#include "memory/heap.hpp"
#include "workloads.hpp"

namespace binary_test {

template <class T> void stays_within_a_tenth(const T& value) {
    const std::string bytes = *keepsake::to_binary(value);
    heap::peak = heap::live;
    REQUIRE(keepsake::to_binary(value));
    CHECK(heap::peak - heap::live < bytes.size() + bytes.size() / 10);
    CHECK(heap::during([&] { return keepsake::from_binary<T>(bytes); }).passing < bytes.size() / 10);
}

TEST_CASE("a binary write or read needs under a tenth of the bytes, beyond them and the result") {
    stays_within_a_tenth(game::make_dialogue());
    stays_within_a_tenth(std::vector<grid::Map>(9, grid::make_map(64, 64)));
}

}  // namespace binary_test
