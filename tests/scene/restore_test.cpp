#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "scene/game.hpp"

namespace restore_test {

using namespace scene_game;
using phase = ks::restore_phase;

std::string two_wolves_and_no_chest() {
    game g;
    g.place("chest");
    g.smash("chest");
    g.spawn("wolf.1", 1).pack.leader = {g.world, "wolf.2"};
    g.spawn("wolf.2", 2).pack.leader = {g.world, "wolf.1"};
    return *g.world.capture();
}

TEST_CASE("a placed chest was destroyed, a spawned wolf points at a later one, and the save is loaded twice") {
    const std::string body = two_wolves_and_no_chest();
    game g;
    g.place("chest");
    int ready = 0;
    const auto listener = g.world.on_phase(phase::ready, [&] {
        ++ready;
        CHECK(g.wolves.at("wolf.1").pack.leader.get() == &g.wolves.at("wolf.2"));
        CHECK(g.wolves.at("wolf.2").pack.leader->life.hp == 1);
    });
    for (const std::size_t first : {1U, 0U}) {
        const auto loaded = g.world.restore(body);
        CHECK(complaints(loaded).empty());
        CHECK(loaded->restored == 2);
        CHECK(loaded->spawned == 2 * first);
        CHECK(loaded->removed == first);
        CHECK(g.chests.empty());
        CHECK(g.wolves.size() == 2);
        CHECK(*g.world.capture() == body);
    }
    CHECK(ready == 2);
}

TEST_CASE("a fault in the last component changes nothing, and is placed") {
    game g;
    g.place("a", 1);
    g.place("b", 2);
    g.place("gone");
    g.smash("gone");
    g.spawn("wolf");
    const std::string before = *g.world.capture();
    const auto listener = g.world.on_phase(phase::before_scene, [] { FAIL("the restore began"); });
    const auto loaded = g.world.restore(R"({"saveables":{"a":{"Health":{"module":"core","data":{"hp":5}}},
"b":{"Health":{"module":"core","data":{"hp":"x"}}}}})");
    CHECK(loaded.error().code == ks::errc::type_mismatch);
    CHECK(loaded.error().path == "/saveables/b/Health/data/hp");
    CHECK(loaded.error().line == 2);
    CHECK(loaded.error().column == 45);
    CHECK(g.world.restore(R"({"gold":5})").error().code == ks::errc::missing_field);
    CHECK(!g.world.restore(R"({"gold":5})", {.salvage = true}));
    CHECK(*g.world.capture() == before);
}

TEST_CASE("an object or a component with no data is left alone, with a warning") {
    game g;
    health extra{3};
    REQUIRE(g.place("a").handle.attach({"Health", extra}));
    g.place("new", 4);
    const auto loaded = g.world.restore(body_with(R"({"hp":1})"));
    CHECK(warned(loaded, ks::errc::missing_data) == strings{"/saveables/new", "/saveables/a/Health#1"});
    CHECK(g.chests.at("a").wear.hp == 1);
    CHECK(g.chests.at("new").wear.hp == 4);
    CHECK(extra.hp == 3);

    for (int i = 0; i < 9; ++i) g.place(g.world.generate_id());
    const auto capped = g.world.restore(body_with("{}"), {.limits = {.max_warnings = 2}});
    REQUIRE(capped.warnings().size() == 3);
    CHECK(capped.warnings()[2].detail.starts_with("9 more"));
}

TEST_CASE("unclaimed data is reported, and saved again until it is dropped") {
    const std::string body =
        R"({"saveables":{"a":{"Health":{"module":"core","data":{"hp":1}},"Aura":{"module":"mod","data":[1.50,"a b"]}},)"
        R"("bare":{},"far":{"Health":{"module":"core","data":{"hp":2}}}},"spawned":{"bare":"marker"}})";
    game g;
    g.place("a");
    const auto loaded = g.world.restore(*ks::to_json(*ks::from_json<ks::value>(body), {.pretty = true}));
    CHECK(warned(loaded, ks::errc::unclaimed_data) ==
          strings{"/saveables/a/Aura", "/saveables/bare", "/saveables/far"});
    CHECK(*g.world.capture() == body);
    REQUIRE(g.world.unclaimed().size() == 3);
    CHECK(g.world.unclaimed()[0].json == R"([1.50,"a b"])");

    g.world.drop_unclaimed([](const ks::unclaimed_component& data) { return data.module == "mod"; });
    CHECK(g.world.unclaimed().size() == 2);
    g.world.forget("far");
    CHECK(g.world.unclaimed().at(0).prefab == "marker");
    g.world.drop_unclaimed();
    CHECK(*g.world.capture() == body_with(R"({"hp":1})"));
}

TEST_CASE("kept data, destroyed marks and spawned objects follow the save that is loaded") {
    game g;
    g.place("a", 1);
    const std::string older = *g.world.capture();
    g.smash("a");
    g.spawn("wolf");
    REQUIRE(g.place("far").handle.unload());

    SUBCASE("with no way to bring the chest back, its data is kept") {
        const auto loaded = g.world.restore(older);
        CHECK(warned(loaded, ks::errc::unclaimed_data) == strings{"/saveables/a"});
        CHECK(loaded->removed == 1);
    }
    SUBCASE("the callback brings it back") {
        g.world.set_spawn_missing([&](const ks::spawn_request& request) {
            CHECK(request.prefab.empty());
            CHECK(request.find<health>("Health")->hp == 1);
            CHECK(request.find<hunt>("Health") == nullptr);
            g.place(request.id);
        });
        CHECK(complaints(g.world.restore(older)).empty());
        CHECK(g.chests.at("a").wear.hp == 1);
    }
    CHECK(g.wolves.empty());
    CHECK(!g.world.is_destroyed("a"));
    CHECK(*g.world.capture() == older);
}

TEST_CASE("a new game removes what was spawned and forgets the rest") {
    game g;
    REQUIRE(g.world.restore(two_wolves_and_no_chest()));
    REQUIRE(g.place("far").handle.unload());
    g.place("a");
    const auto stubborn = *g.world.add("stubborn", {}, {.prefab = "rock"});
    CHECK(warned(g.world.new_game(), ks::errc::invalid_state) == strings{"/saveables/stubborn"});
    CHECK(g.wolves.empty());
    CHECK(*g.world.capture() == body_with(R"({"hp":10})"));
}

TEST_CASE("a factory that fails costs one object, and not its data") {
    const std::string body = two_wolves_and_no_chest();
    game g;
    g.world.set_factory("wolf", [&](const ks::spawn_request& request) -> ks::result<void> {
        if (request.id == "wolf.2") return ks::error{.code = ks::errc::missing_asset, .detail = "no model"};
        g.spawn(request.id);
        g.spawn(g.world.generate_id("cub"));
        return {};
    });
    const auto loaded = g.world.restore(body);
    REQUIRE(loaded);
    CHECK(warned(loaded, ks::errc::missing_asset) == strings{"/saveables/wolf.2"});
    CHECK(g.wolves.size() == 1);
    CHECK(!g.wolves.at("wolf.1").pack.leader);
    CHECK(*g.world.capture() == body);
}

TEST_CASE("an object of another prefab under the same id is replaced") {
    game g;
    bool removed = false;
    const auto bear = *g.world.add("wolf.1", {}, {.prefab = "bear", .remove = [&] { removed = true; }});
    CHECK(complaints(g.world.restore(two_wolves_and_no_chest())).empty());
    CHECK(removed);
    CHECK(g.wolves.at("wolf.1").life.hp == 1);
}

TEST_CASE("a reference to an object that is nowhere is null, with a warning") {
    game g;
    g.spawn("a").pack.leader = {g.world, "b"};
    CHECK(warned(g.world.restore(*g.world.capture()), ks::errc::broken_reference) == strings{"/saveables/a"});
    CHECK(!g.wolves.at("a").pack.leader);
    CHECK(ks::from_json<hunt>(R"({"leader":"a"})").error().code == ks::errc::missing_context);
    CHECK(ks::from_json<hunt>(R"({"leader":"a"})", {.context = {g.world}})->leader.get() == &g.wolves.at("a"));
}

TEST_CASE("phases run in order, a step at a time, and nothing is saved meanwhile") {
    ks::scene world;
    strings log;
    const auto logged = [&](const std::string& name, phase when) {
        return ks::component(name, [] { return 0; }, [&log, name](int) { log.push_back(name); }, {.phase = when});
    };
    std::vector<ks::saveable> handles;
    for (const char* id : {"a", "b"}) {
        handles.push_back(*world.add(id, {logged("input", phase::ready), logged("music", phase::effects),
                                          logged("ui", phase::after_scene), logged("flags", phase::before_scene)}));
    }
    std::vector<ks::subscription> listeners;
    for (const phase each : {phase::before_scene, phase::after_scene, phase::effects, phase::ready}) {
        listeners.push_back(world.on_phase(each, [&] { log.emplace_back("|"); }));
    }
    const std::string body = *world.capture();
    REQUIRE(world.begin_restore(body));
    CHECK(log.empty());
    std::vector<float> progress;
    do {
        CHECK(world.capture().error().code == ks::errc::invalid_state);
        CHECK(world.restore(body).error().code == ks::errc::invalid_state);
        CHECK(!world.last_load());
        CHECK(static_cast<std::size_t>(*world.phase()) == log.size() / 3);
        progress.push_back(world.progress());
    } while (world.step(1));
    CHECK(log == strings{"flags", "flags", "|", "ui", "ui", "|", "music", "music", "|", "input", "input", "|"});
    CHECK(progress.size() == 8);
    CHECK(std::is_sorted(progress.begin(), progress.end()));
    CHECK(progress.back() < 1);
    CHECK(world.progress() == 1);
    CHECK((*world.last_load())->restored == 2);
}

TEST_CASE("a level that loads during the restore") {
    game g;
    int flags = 0;
    const auto state = *g.world.add("0", {{"Flags", flags, {.phase = phase::before_scene}}});
    const auto level = g.world.on_phase(phase::before_scene, [&] { g.place("a").wear.hp = flags; });
    const auto body = [](const std::string& hp) {
        return R"({"saveables":{"0":{"Flags":{"module":"core","data":5}},"a":{"Health":{"module":"core","data":{"hp":)" +
               hp + "}}}}}";
    };
    SUBCASE("gets its data") {
        CHECK(complaints(g.world.restore(body("3"))).empty());
        CHECK(g.chests.at("a").wear.hp == 3);
    }
    SUBCASE("is checked ahead of any change if its components were declared") {
        REQUIRE(g.world.declare<health>("Health"));
        CHECK(g.world.restore(body("[]")).error().path == "/saveables/a/Health/data/hp");
        CHECK(flags == 0);
        CHECK(g.chests.empty());
        CHECK(g.world.capture());
    }
    SUBCASE("is checked late if not, and then the mixture cannot be saved") {
        CHECK(g.world.restore(body("[]")).error().path == "/saveables/a/Health/data/hp");
        CHECK(g.chests.at("a").wear.hp == 5);
        CHECK(g.world.capture().error().code == ks::errc::invalid_state);
        g.chests.clear();
        REQUIRE(g.world.restore(body("3")));
        CHECK(*g.world.capture() == body("3"));
    }
}

TEST_CASE("an object that is replaced during the restore gets its data again") {
    game g;
    REQUIRE(g.world.declare<health>("Health", {.phase = phase::before_scene}));
    g.place("a");
    const auto reload = g.world.on_phase(phase::before_scene, [&] {
        g.smash("a");
        g.place("a");
    });
    const auto loaded = g.world.restore(body_with(R"({"hp":3})"));
    CHECK(complaints(loaded).empty());
    CHECK(loaded->restored == 1);
    CHECK(*g.world.capture() == body_with(R"({"hp":3})"));
}

TEST_CASE("objects may come and go between steps") {
    game g;
    for (const char* id : {"a", "b", "c", "d", "e"}) g.place(id, 1);
    g.spawn("w", 1);
    const std::string body = *g.world.capture();
    g.chests.erase("e");
    REQUIRE(g.world.begin_restore(body));
    g.chests.at("a").wear.hp = 2;
    while (g.chests.at("a").wear.hp == 2) REQUIRE(g.world.step(1));
    g.chests.at("a").wear.hp = 3;
    REQUIRE(g.chests.at("a").handle.unload());
    g.chests.erase("b");
    g.smash("c");
    g.place("e");
    g.wolves.at("w").handle.destroy();
    while (g.world.step(1)) {
    }
    CHECK(warned(*g.world.last_load(), ks::errc::unclaimed_data) == strings{"/saveables/a", "/saveables/b"});
    CHECK(g.world.unclaimed().at(0).json == R"({"hp":1})");
    CHECK(g.world.is_destroyed("c"));
    CHECK(g.chests.at("e").wear.hp == 1);
}

TEST_CASE("a restore function may warn, fail, or destroy its object or the scene") {
    auto world = std::make_unique<ks::scene>();
    ks::saveable handle;
    std::function<ks::result<void>()> action;
    int after = 1;
    handle = *world->add("a", {{"First", [] { return 0; }, [&](int) { return action(); }}, {"After", after}});
    const std::string body = *world->capture();
    after = 2;
    SUBCASE("warn") {
        action = [&] {
            CHECK(!world->step());
            CHECK(!world->new_game());
            ks::result<void> said;
            said.warn({.code = ks::errc::unknown_name, .path = "/item"});
            return said;
        };
        CHECK(warned(world->restore(body), ks::errc::unknown_name) == strings{"/saveables/a/First/data/item"});
        CHECK(after == 1);
        return;
    }
    SUBCASE("fail") {
        action = [] { return ks::error{.code = ks::errc::invalid_value}; };
        CHECK(world->restore(body).error().path == "/saveables/a/First/data");
        CHECK(!world->capture());
        REQUIRE(world->new_game());
        CHECK(world->capture());
    }
    SUBCASE("object") {
        action = [&] {
            handle.destroy();
            return ks::result<void>();
        };
        CHECK(complaints(world->restore(body)).empty());
        CHECK(*world->capture() == R"({"saveables":{},"destroyed":["a"]})");
    }
    SUBCASE("scene") {
        action = [&] {
            world.reset();
            return ks::result<void>();
        };
        CHECK(world->restore(body).error().code == ks::errc::invalid_state);
    }
    CHECK(after == 2);
}

TEST_CASE("an aborted load blocks saves only if it had begun to change the scene") {
    game g;
    const bool stepped = [] {
        SUBCASE("before a step") return false;
        SUBCASE("after one") {}
        return true;
    }();
    REQUIRE(g.world.begin_restore(two_wolves_and_no_chest()));
    if (stepped) REQUIRE(g.world.step());
    g.world.abort_load({.code = ks::errc::not_found, .detail = "no such level"});
    CHECK(g.world.last_load()->error().detail == "no such level");
    CHECK(!g.world.phase());
    CHECK(static_cast<bool>(g.world.capture()) == !stepped);
}

TEST_CASE("a load that fails once the game has registered objects for it blocks saves") {
    game g;
    REQUIRE(g.world.begin_restore(body_with(R"({"hp":[]})")));
    g.place("a");
    SUBCASE("on their data") { CHECK_FALSE(g.world.step()); }
    SUBCASE("by an abort") { g.world.abort_load({.code = ks::errc::not_found}); }
    CHECK_FALSE(*g.world.last_load());
    CHECK(g.world.capture().error().code == ks::errc::invalid_state);
}

TEST_CASE("a level that is left and entered again during play") {
    game g;
    g.place("a", 3);
    g.place("broken");
    g.smash("broken");
    g.spawn("wolf", 4);
    g.place("elsewhere", 5);
    const std::string body = *g.world.capture();
    REQUIRE(g.chests.at("a").handle.unload());
    REQUIRE(g.wolves.at("wolf").handle.unload());
    REQUIRE(g.chests.at("elsewhere").handle.unload());
    g.chests.clear();
    g.wolves.clear();
    CHECK(*g.world.capture() == body);

    g.place("broken");
    CHECK(g.world.capture().error().detail.starts_with(R"("broken" is registered, but is marked as destroyed)"));
    g.place("a");
    CHECK(g.world.capture().error().detail.starts_with(R"("a" is registered, but has not been given its kept data)"));

    g.spawn("companion");
    const auto claimed = g.world.claim();
    CHECK(complaints(claimed).empty());
    CHECK(claimed->restored == 2);
    CHECK(!g.world.last_load());
    CHECK(g.chests.size() == 1);
    CHECK(g.wolves.erase("companion") == 1);
    CHECK(*g.world.capture() == body);
}

}  // namespace restore_test
