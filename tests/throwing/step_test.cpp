#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save.hpp>

#include "throwing/faults.hpp"

namespace step_test {

namespace ks = keepsake;

struct Old {
    std::vector<int> tiles = std::vector<int>(600, 1);
    std::vector<int> heights = std::vector<int>(600, 2);
};
struct New {
    std::vector<int> tiles;
    std::vector<int> heights;
};

ks::value put_by;

void raise_tiles(ks::value& save) {
    put_by = save["tiles"];
    const ks::value::array* const heights = std::as_const(save)["heights"].as_array();
    if (heights == nullptr) return;
    const ks::value height = heights->at(599);
    for (ks::value& tile : *save["tiles"].as_array()) tile = height;
}

}  // namespace step_test

template <> struct keepsake::describe<step_test::New> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](value& save) { step_test::raise_tiles(save); }));
};

namespace step_test {

void load_with_each_allocation_failing(ks::save_store store) {
    REQUIRE(store.save(1, Old{}));
    std::int64_t point = 0;
    for (bool reached = true; reached; ++point) {
        std::optional<ks::result<New>> loaded;
        reached = faults::allocations.during(point, [&] { loaded.emplace(store.load<New>(1)); });
        if (*loaded) {
            CHECK(((*loaded)->tiles == Old{}.heights && (*loaded)->heights == Old{}.heights));
        } else {
            CHECK(loaded->error().code == ks::errc::out_of_memory);
        }
    }
    CHECK(point > 10);
}

TEST_CASE("a step that has no memory to look into a list fails its load") {
    load_with_each_allocation_failing(ks::save_store(std::make_shared<ks::memory_storage>()));
    load_with_each_allocation_failing(
        ks::save_store(std::make_shared<ks::memory_storage>(), {.body = ks::body_format::binary}));
}

TEST_CASE("a list that a step has put by is whole after its load, and after a look that had no memory") {
    ks::save_store store(std::make_shared<ks::memory_storage>());
    REQUIRE((store.save(1, Old{}) && store.load<New>(1)));
    const auto look = [] { return std::as_const(put_by).as_array()->size(); };
    CHECK_THROWS_AS(faults::allocations.during(0, look), std::bad_alloc);
    CHECK(look() == 600);
    CHECK(*ks::from_value<std::vector<int>>(put_by) == Old{}.tiles);
}

}  // namespace step_test
