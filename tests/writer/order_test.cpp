#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <doctest/doctest.h>

#include <keepsake/json/write.hpp>

namespace order_test {

namespace ks = keepsake;

enum class Depth : std::int16_t { Cellar = -1, Hall };

TEST_CASE_TEMPLATE("a hashed set of numbers is written as a sorted one", Key, std::int8_t, int, std::int64_t,
                   std::uint64_t, Depth) {
    std::mt19937_64 random(3);
    for (const std::size_t count : {0U, 1U, 2U, 47U, 48U, 49U, 700U}) {
        for (const std::uint64_t varying : {std::uint64_t{0xFF00FF}, std::numeric_limits<std::uint64_t>::max()}) {
            std::set<Key> sorted;
            for (std::size_t i = 0; i < count; ++i) sorted.insert(static_cast<Key>(random() & varying));
            REQUIRE(*ks::to_json(std::unordered_set<Key>(sorted.begin(), sorted.end())) == *ks::to_json(sorted));
        }
    }
}

TEST_CASE("the values of one key in a hashed multimap keep their order") {
    for (const int count : {10, 500}) {
        std::unordered_multimap<int, int> hashed;
        for (int i = 0; i < count; ++i) hashed.emplace(i % 7 * 1000 - 3000, i);
        CHECK(*ks::to_json(hashed) == *ks::to_json(std::multimap<int, int>(hashed.begin(), hashed.end())));
    }
}

}  // namespace order_test
