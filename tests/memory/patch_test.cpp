#include <cstddef>
#include <memory>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/save.hpp>

#include "memory/heap.hpp"
#include "patched.hpp"

namespace patch_test {

namespace ks = keepsake;

/// The memory that `load` needs beyond its result, as a multiple of `size`.
template <class Load> double overhead(const char* name, std::size_t size, Load load) {
    const heap::usage used = heap::during([&] {
        auto loaded = load();
        REQUIRE(loaded);
        return loaded;
    });
    CHECK(used.pinned < 4096);
    const double multiple = static_cast<double>(used.passing) / static_cast<double>(size);
    MESSAGE(std::string(name), ": ", multiple, " times the text");
    return multiple;
}

TEST_CASE("migrations need memory for what they touch") {
    const patched::First world{7, game::make_world().units};
    const std::size_t size = ks::to_json(world)->size();
    ks::save_store store(std::make_shared<ks::memory_storage>());
    REQUIRE(store.save(1, world));
    // The file itself is counted, and so is the copy of it that keeps alive what a step puts by.
    CHECK(overhead("two steps at the root", size, [&] { return store.load<patched::AtRoot>(1); }) < 4.3);
    CHECK(overhead("a step in each unit", size, [&] { return store.load<patched::InEachUnit>(1); }) < 6.5);
}

TEST_CASE("a save with unknown keys needs no more memory than one without") {
    ks::value newer = *ks::to_value(game::make_world());
    for (ks::value& unit : *newer["units"].as_array()) {
        unit["mount"] = ks::value::object{{"mountId", "mount.wolf"}, {"bags", ks::value::array{"item.ore"}}};
        unit["reputation"] = 5;
    }
    const std::string text = *ks::to_json(newer);
    CHECK(overhead("unknown keys", text.size(), [&] { return ks::from_json<game::SaveGame>(text); }) < 0.2);
}

TEST_CASE("reading into an object makes no copy of it") {
    const std::string text = *ks::to_json(game::make_world());
    game::SaveGame live;
    heap::peak = heap::live;
    REQUIRE(ks::from_json_into(live, text));
    CHECK(heap::peak - heap::live < text.size() / 5);
}

}  // namespace patch_test
