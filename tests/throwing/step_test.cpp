#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/detail/json/value/lazy_read.hpp>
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

/// Its first look at each part is through a function that cannot throw.
void raise_tiles(ks::value& save) {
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

TEST_CASE("a lazy list that no load watches is never written as empty") {
    std::string text = "[1,2,3]";
    ks::value list = ks::detail::read_lazily(text, {}).value_or(nullptr);
    const ks::value::array* elements = nullptr;
    REQUIRE(faults::allocations.during(0, [&] { elements = list.as_array(); }));
    CHECK(elements == nullptr);
    CHECK(std::as_const(list).as_array()->empty());
    CHECK(ks::to_json(list).error().code == ks::errc::out_of_memory);
    CHECK(*ks::to_json(ks::value(list)) == "[1,2,3]");
}

}  // namespace step_test
