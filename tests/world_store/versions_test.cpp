// Patches, and builds that take turns with one world.
#include <keepsake/scene.hpp>

#include "world_store/helpers.hpp"

namespace world_versions_test {

using namespace parts;

struct Migrated {
    int age = 0;
    std::string tiles;
    static inline int steps = 0;
};
struct Wider {
    int turn = 0;
    std::string tiles;
    std::string weather;
};
struct Summary {
    int turn = 0;
};

enum class Known { Grass, Unknown };
enum class Later { Grass, Lava };

template <int Version> struct Door {
    int state = 0;
};
template <int Version> struct Room {
    std::vector<Door<Version>> doors;
};

}  // namespace world_versions_test

template <> struct keepsake::describe<world_versions_test::Migrated> {
    using Migrated = world_versions_test::Migrated;
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const parts::Chunk& old) {
        ++Migrated::steps;
        return Migrated{old.turn, old.tiles};
    }));
};
template <> struct keepsake::describe<world_versions_test::Known> {
    static constexpr auto value = enumeration().fallback(world_versions_test::Known::Unknown);
};
template <> struct keepsake::describe<world_versions_test::Door<1>> {
    static constexpr auto value = record().versioned();
};
template <> struct keepsake::describe<world_versions_test::Door<2>> {
    static constexpr int version = 2;
    static constexpr auto value = record().versioned();
    static constexpr auto migrations = migration_chain(from_version<1>());
};

namespace world_versions_test {

std::vector<ks::part_state> kept_of(const ks::world_store& world, std::string_view key) {
    std::vector<ks::part_state> states = *world.history(key);
    std::erase_if(states, [](const ks::part_state& state) { return !state.is_kept; });
    return states;
}

TEST_CASE("a part migrates when it is read, and no other does") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "near", chunk(1)));
    REQUIRE(put_one(world, "far", chunk(2)));

    world = ks::world_store(folder.file);
    Migrated::steps = 0;
    const auto visited = world.get<Migrated>("near");
    CHECK((visited->age == 1 && visited.header().version == 1));
    const auto committed = put_one(world, "near", *visited);
    CHECK((committed && committed.warnings().empty()));
    CHECK(world.get<Migrated>("near").header().version == 2);
    CHECK(world.get_text("far")->header.version == 1);
    CHECK(Migrated::steps == 1);
}

TEST_CASE("a part that is too new stops the whole commit, unless that is forced") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "new", Migrated{7, "x"}));
    CHECK(turn_of(world, "new") == gives(errc::too_new));
    CHECK(warns(world.get<Chunk>("new", {.force = true}), errc::too_new));

    auto change = world.begin();
    REQUIRE(change.put("bag", chunk(1)));
    REQUIRE(change.put("new", chunk(1)));
    CHECK(says(change.commit(), R"(part "new")"));
    CHECK(fails(change.commit(), errc::too_new));
    CHECK(!world.contains("bag"));

    CHECK(warns(change.commit({.force = true}), errc::too_new));
    for (int turn = 2; turn < 5; ++turn) REQUIRE(put_one(world, "new", chunk(turn)));
    CHECK(world.get<Migrated>(kept_of(world, "new").at(0))->age == 7);
}

TEST_CASE("so does a newer object in it, but a part that has none can be played on") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "hall", Room<2>{{{1}}}));
    REQUIRE(put_one(world, "yard", Room<2>{}));
    CHECK(fails(put_one(world, "hall", Room<1>{}), errc::too_new));
    CHECK(fails(world.get<Room<1>>("hall"), errc::too_new));
    CHECK(fails(put_one(world, "hall", Room<1>{}), errc::too_new));
    REQUIRE(world.get<Room<1>>("yard"));
    CHECK(put_one(world, "yard", Room<1>{}));
}

TEST_CASE("what a build did not take in is kept once, whether or not it read the part") {
    for (const bool reads : {false, true}) {
        const scratch_world folder;
        ks::world_store world(folder.file);
        REQUIRE(put_one(world, "wider", Wider{1, "x", "rain"}));
        REQUIRE(put_one(world, "lava", std::vector{Later::Lava}));
        REQUIRE(put_one(world, "grass", std::vector{Later::Grass}));
        REQUIRE(put_one(world, "other type", std::string("text")));
        for (int turn = 1; turn <= 4; ++turn) {
            world = ks::world_store(folder.file);
            if (reads) {
                CHECK(world.get<Chunk>("wider").warnings().size() == (turn == 1 ? 1 : 0));
                CHECK(world.get<std::vector<Known>>("lava"));
                CHECK(world.get<std::vector<Known>>("grass"));
                CHECK(static_cast<bool>(world.get<Chunk>("other type")) == (turn != 1));
            }
            auto change = world.begin();
            for (const char* key : {"wider", "other type"}) REQUIRE(change.put(key, chunk(turn)));
            for (const char* key : {"lava", "grass"}) REQUIRE(change.put(key, std::vector{Known::Grass}));
            const auto committed = change.commit();
            REQUIRE(committed);
            CHECK(committed.warnings().size() == (turn == 1 ? 3 : 0));
        }
        CHECK(world.history("wider")->size() == 3);
        CHECK(world.get<Wider>(kept_of(world, "wider").at(0))->weather == "rain");
        CHECK(*world.get<std::vector<Later>>(kept_of(world, "lava").at(0)) == std::vector{Later::Lava});
        CHECK(kept_of(world, "grass").empty());

        auto change = world.begin();
        REQUIRE(change.erase("wider"));
        REQUIRE(change.commit());
        CHECK(world.history("wider")->empty());
    }
}

TEST_CASE("a map that reads parts with a smaller struct, or a patch that adds a field, keeps nothing") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "a", chunk(1)));
    world = ks::world_store(folder.file);
    CHECK(world.get<Summary>("a")->turn == 1);
    REQUIRE(put_one(world, "a", chunk(2)));
    REQUIRE(put_one(world, "a", Wider{}));
    CHECK(kept_of(world, "a").empty());
}

TEST_CASE("a load that fell short counts whichever type is then saved, and so does an old part that was never loaded") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "lava", std::vector{Later::Lava}));
    for (const char* key : {"read", "unread"}) REQUIRE(put_one(world, key, chunk(1)));
    REQUIRE(put_one(world, "new", Migrated{}));

    world = ks::world_store(folder.file);
    REQUIRE(world.get<std::optional<std::vector<Known>>>("lava"));
    CHECK(warns(put_one(world, "lava", std::vector{Later::Grass}), errc::dropped_value));
    REQUIRE(world.get<Migrated>("read"));
    CHECK(put_one(world, "read", Migrated{}).warnings().empty());
    CHECK(warns(put_one(world, "unread", Migrated{}), errc::dropped_value));
    CHECK(fails(world.get<Summary>("new"), errc::too_new));
    const auto committed = put_one(world, "new", Migrated{});
    CHECK((committed && committed.warnings().empty()));
}

TEST_CASE("a scene is a part too, and what its components did not take in is kept") {
    const scratch_world folder;
    {
        ks::world_store world(folder.file);
        ks::scene later;
        Wider sky{1, "", "rain"};
        const auto handle = later.add("sky", {{"Sky", sky}}, {.owner = &sky});
        REQUIRE(put_one(world, "level", later));
    }
    for (int turn = 1; turn <= 3; ++turn) {
        ks::world_store world(folder.file);
        ks::scene level;
        Chunk sky;
        const auto handle = level.add("sky", {{"Sky", sky}}, {.owner = &sky});
        REQUIRE(level.restore(world.get_text("level")->body));
        CHECK(sky.turn++ == turn);
        const auto committed = put_one(world, "level", level);
        CHECK((committed && committed.warnings().size() == (turn == 1 ? 1 : 0)));
        CHECK(world.get_text(kept_of(world, "level").at(0))->body.find("rain") != std::string::npos);
    }
}

TEST_CASE("a part under another key of the cipher is kept") {
    const scratch_world folder;
    ks::world_store first(folder.file, {.codecs = {cipher('a')}});
    ks::world_store second(folder.file, {.codecs = {cipher('b')}, .limits = {.max_warnings = 0}});
    REQUIRE(put_one(first, "a", chunk(1)));
    CHECK(warns(put_one(second, "a", chunk(2)), errc::more_warnings));
    REQUIRE(put_one(second, "a", chunk(3)));
    CHECK(turn_of(first, kept_of(first, "a").at(0)) == 1);
}

}  // namespace world_versions_test
