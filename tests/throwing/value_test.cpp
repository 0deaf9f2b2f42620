#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

#include "throwing/faults.hpp"

namespace value_test {

namespace ks = keepsake;

std::string key(std::size_t number) { return "a key that needs its own memory, " + std::to_string(number); }

/// Fails each allocation of `change` in turn, until it succeeds. Gives the number of failures.
template <class Change> std::int64_t retry(ks::value& json, Change change) {
    const ks::value before = json;  // NOLINT(performance-unnecessary-copy-initialization): `change` alters `json`.
    const std::string text = *ks::to_json(json);
    const auto attempt = [&] {
        try {
            change();
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the fuse reports it.
        }
    };
    std::int64_t point = 0;
    for (; faults::allocations.during(point, attempt); ++point) {
        REQUIRE(*ks::to_json(json) == text);
        if (const ks::value::object* const members = before.as_object()) {
            for (const ks::value::member& member : *members) REQUIRE(json.contains(member.key));
        }
    }
    return point;
}

TEST_CASE("a value is as it was if memory runs out while a key is added or renamed, or while it is assigned to") {
    ks::value json = "not an object yet";
    for (std::size_t i = 0; i < 70; ++i) {
        const std::string added = key(i);
        const std::string renamed = key(i + 100);
        REQUIRE(retry(json, [&] { json[added] = true; }) > 0);
        REQUIRE(retry(json, [&] { json.rename(added, renamed); }) > 0);
    }
    const std::string first = key(100);
    const std::string last = key(169);
    CHECK(retry(json, [&] { json.rename(first, last); }) > 0);
    CHECK(json.size() == 69);
    ks::value copy = ks::value::object{{"old", 1}};
    CHECK(retry(copy, [&] { copy = json; }) > 69);
    CHECK(copy == json);
}

TEST_CASE("a small object takes two allocations, and its copy one") {
    ks::value tile;
    CHECK_FALSE(faults::allocations.during(2, [&] {
        for (const char* const name : {"terrain", "light", "furniture", "explored", "height", "glow"}) tile[name] = 1;
    }));
    ks::value copy;
    CHECK_FALSE(faults::allocations.during(1, [&] { copy = tile; }));
    CHECK(copy == tile);
}

TEST_CASE("an object whose keys come and go reuses its memory") {
    ks::value queue;
    const auto turn_over = [&](int from, int to) {
        for (int i = from; i < to; ++i) {
            queue[std::to_string(i)] = true;
            queue.erase(std::to_string(i - 50));
        }
    };
    turn_over(0, 100);
    CHECK_FALSE(faults::allocations.during(0, [&] { turn_over(100, 5000); }));
    CHECK(queue.size() == 50);
}

}  // namespace value_test
