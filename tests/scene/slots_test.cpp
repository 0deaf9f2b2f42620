#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <keepsake/adapters/assets.hpp>
#include "scene/game.hpp"

namespace slots_test {

struct second_edition {};

void rename_life(keepsake::value& body) {
    for (auto& object : *body["saveables"].as_object()) object.value.rename("Life", "Health");
}

using catalog = keepsake::asset_catalog<int>;

struct armed {
    const int* weapon = nullptr;
};

}  // namespace slots_test

template <> struct keepsake::describe<slots_test::second_edition> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(slots_test::rename_life));
};

template <> struct keepsake::describe<slots_test::armed> {
    static constexpr auto value = record(field<&slots_test::armed::weapon>.via(asset_in<slots_test::catalog>));
};

namespace slots_test {

using namespace scene_game;

TEST_CASE("save_all and load_all keep their last result and raise events, and a damaged slot offers its backup") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files);
    game g;
    strings log;
    auto saves = g.world.on_saved([&](const ks::save_event& event) { log.push_back("saved " + event.slot); });
    const auto loads = g.world.on_loaded([&](const ks::scene_load_result& loaded) {
        log.emplace_back(loaded ? "loaded" : "failed");
        if (!loaded && loaded.backup_available()) CHECK(g.world.load_all(store, "one", {.recover = true}).recovered());
    });
    CHECK(g.world.load_all(store, "one").error().code == ks::errc::not_found);

    int& hp = g.place("a", 1).wear.hp;
    REQUIRE(g.world.save_all(store, "one", {.metadata = {{"chapter", "3"}}}));
    CHECK(g.world.last_save()->status);
    saves.reset();
    hp = 2;
    REQUIRE(g.world.save_all(store, "one"));
    const std::string_view rubbish = "{";
    REQUIRE(files->write("one.sav", {&rubbish, 1}));

    CHECK(!g.world.load_all(store, "one"));
    CHECK(hp == 1);
    CHECK(g.world.last_load()->header().metadata.at("chapter") == "3");
    CHECK(log == strings{"failed", "saved one", "failed", "loaded"});
}

TEST_CASE("a background save holds the state of its call, and none is made during a restore") {
    ks::save_store store(std::make_shared<ks::memory_storage>(), {.threads = false});
    game g;
    std::vector<bool> outcomes;
    const auto listener =
        g.world.on_saved([&](const ks::save_event& event) { outcomes.push_back(bool(event.status)); });
    int& hp = g.place("a", 5).wear.hp;
    g.world.save_all_in_background(store, 1);
    hp = 9;
    CHECK(outcomes.empty());
    REQUIRE(g.world.begin_load(store, 1));
    g.world.save_all_in_background(store, 1);
    CHECK(g.world.save_all(store, 1).error().code == ks::errc::invalid_state);
    while (g.world.step()) {
    }
    CHECK(g.world.poll(store).size() == 2);
    CHECK(outcomes == std::vector{false, true, false});
    CHECK(hp == 5);
    CHECK(store.load_text(1)->body == body_with(R"({"hp":5})"));
}

TEST_CASE("a scene's body is migrated, and a newer one is neither loaded nor overwritten") {
    for (const bool plain : {false, true}) {
        ks::save_store store(std::make_shared<ks::memory_storage>(), {.plain = plain});
        ks::scene old_game;
        health life{4};
        const auto handle = *old_game.add("a", {{"Life", life}});
        REQUIRE(old_game.save_all(store, 1));

        game g;
        g.world.set_version<second_edition>();
        g.place("a");
        CHECK(complaints(g.world.load_all(store, 1)).empty());
        CHECK(g.chests.at("a").wear.hp == 4);
        REQUIRE(g.world.save_all(store, 1));
        CHECK(complaints(g.world.load_all(store, 1)).empty());
        CHECK(old_game.load_all(store, 1).error().code == ks::errc::too_new);
        CHECK(old_game.save_all(store, 1).error().code == ks::errc::too_new);
    }
}

TEST_CASE("captured text has its version, and a restore migrates it or fails") {
    ks::scene old_game;
    health life{4};
    const auto handle = *old_game.add("a", {{"Life", life}});
    const std::string first = *old_game.capture();
    game g;
    g.world.set_version<second_edition>();
    const int& hp = g.place("a", 7).wear.hp;

    SUBCASE("text of this version") {
        CHECK(*g.world.capture() == R"({"$version":2,)" + body_with(R"({"hp":7})").substr(1));
        g.world.set_version<second_edition>(1);
        CHECK(complaints(g.world.restore(*g.world.capture({.pretty = true}))).empty());
        CHECK(old_game.restore(*g.world.capture()).error().code == ks::errc::too_new);
    }
    SUBCASE("text of an older one") {
        CHECK(complaints(g.world.restore("\xEF\xBB\xBF{\r\n \"$version\" : 1 ," + first.substr(1))).empty());
        CHECK(hp == 4);
    }
    SUBCASE("text with none, which a step would change") {
        CHECK(complaints(g.world.restore(first)).find("set_version<T>(n)") != std::string::npos);
        CHECK(hp == 7);
        g.world.set_version<second_edition>(1);
        CHECK(complaints(g.world.restore(first)).empty());
        CHECK(hp == 4);
    }
    SUBCASE("text with none, which no step would change") {
        CHECK(complaints(g.world.restore(body_with(R"({"hp": 5})"))).empty());
        CHECK(hp == 5);
    }
    SUBCASE("text that is cut short") {
        const std::string whole = *g.world.capture();
        for (std::size_t size = 1; size < whole.size(); ++size)
            CHECK(g.world.restore(whole.substr(0, size)).error().code != ks::errc::migration_failed);
    }
    SUBCASE("text that the game puts in a slot") {
        for (const bool plain : {false, true}) {
            ks::save_store store(std::make_shared<ks::memory_storage>(), {.plain = plain});
            REQUIRE(store.save_text(1, *g.world.capture(), {2}));
            CHECK(complaints(g.world.load_all(store, 1)).empty());
        }
    }
}

TEST_CASE("the context reaches adapters, also in a component that is parsed late") {
    const catalog weapons{{"axe", 7}};
    ks::save_store store(std::make_shared<ks::memory_storage>(), {.context = {weapons}});
    armed hero{weapons.find("axe")};
    ks::scene first;
    ks::saveable handle = *first.add("hero", {{"Armed", hero}});
    CHECK(first.capture().error().path == "/saveables/hero/Armed/data/weapon");
    CHECK(handle.unload().error().path == "/saveables/hero/Armed/data/weapon");
    REQUIRE(first.save_all(store, 1));

    hero = {};
    ks::scene second;
    second.set_spawn_missing(
        [&](const ks::spawn_request& request) { handle = *second.add(request.id, {{"Armed", hero}}); });
    CHECK(complaints(second.load_all(store, 1)).empty());
    CHECK(hero.weapon == weapons.find("axe"));
}

TEST_CASE("the committed scene save loads, and is written again byte for byte") {
    std::ifstream file(std::filesystem::path(KEEPSAKE_FIXTURE_DIR) / "scene1" / "cellar.sav", std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    const std::string_view view = bytes;
    const auto files = std::make_shared<ks::memory_storage>();
    REQUIRE(files->write("cellar.sav", {&view, 1}));
    ks::save_store store(files);

    game g;
    health hinge;
    REQUIRE(g.place("door.cellar").handle.attach({"Health", hinge}));
    g.place("chest.tutorial");
    const auto loaded = g.world.load_all(store, "cellar");
    REQUIRE(loaded);
    CHECK(warned(loaded, ks::errc::unclaimed_data) == strings{"/saveables/door.cellar/Rune"});
    CHECK(loaded.header().metadata.at("chapter") == "3");
    CHECK(g.chests.size() == 1);
    CHECK(g.chests.at("door.cellar").wear.hp == 40);
    CHECK(hinge.hp == 2);
    CHECK(g.wolves.at("wolf.1").pack.leader->life.hp == 8);
    CHECK(*g.world.capture() == store.load_text("cellar")->body);
}

TEST_CASE("a save that the scene could not load outlasts later saves, wherever the load failed") {
    enum class way { loads, in_the_read, in_the_restore, in_a_step, under_way };
    for (const way how : {way::loads, way::in_the_read, way::in_the_restore, way::in_a_step, way::under_way}) {
        const auto files = std::make_shared<ks::memory_storage>();
        ks::text_store store(files);
        const std::string data = how == way::in_the_read ? "99999999999" : how == way::loads ? "1" : "-1";
        REQUIRE(store.save_text(1, R"({"saveables":{"p":{"Gold":{"module":"core","data":)" + data + "}}}}"));
        ks::scene world{1};
        const auto restore = [](int gold) -> ks::result<void> {
            if (gold < 0) return ks::error{.code = ks::errc::invalid_value};
            return {};
        };
        const auto handle = world.add("p", {{"Gold", [] { return 0; }, restore}});
        if (how == way::in_a_step || how == way::under_way) {
            REQUIRE(world.begin_load(store, 1));
            while (how == way::in_a_step && world.step()) {
            }
        } else {
            CHECK(static_cast<bool>(world.load_all(store, 1)) == (how == way::loads));
        }
        // A load that has ended is in the folder, whatever becomes of its store.
        ks::text_store next_run(files);
        for (const char* later : {"1", "2"}) REQUIRE((how == way::under_way ? store : next_run).save_text(1, later));
        const char* const aside = how == way::under_way ? "1.sav.spare" : "1.sav.kept";
        CHECK(static_cast<bool>(files->read(aside, 0, 0)) == (how != way::loads));
    }
}

}  // namespace slots_test
