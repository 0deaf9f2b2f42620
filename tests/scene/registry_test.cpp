#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "scene/game.hpp"

namespace registry_test {

struct cached {
    int shown = 0;
    int cache = 0;
};

struct lamp {
    std::array<cached, 2> bulbs{};
    std::unique_ptr<int> fuel;
    keepsake::saveable handle;
};

}  // namespace registry_test

template <> struct keepsake::describe<registry_test::cached> {
    static constexpr auto value = record(field<&registry_test::cached::cache>.skip());
};
template <> struct keepsake::describe<registry_test::lamp> {
    static constexpr auto value = record(field<&registry_test::lamp::handle>.skip());
};

namespace registry_test {

using namespace scene_game;

TEST_CASE("the body has one entry for each object and component, with #1 for a second of a type") {
    ks::scene world;
    health frame{1};
    health panel{2};
    int day = 3;
    const auto player = *world.add("player", {{"Day", [&] { return day; }, [&](int saved) { day = saved; }}});
    const auto door = *world.add("door.cellar", {{"Box", frame, {.module = "physics3d"}}, {"Box", panel}});
    const std::string body = *world.capture();
    CHECK(body == R"({"saveables":{"door.cellar":{"Box":{"module":"physics3d","data":{"hp":1}},)"
                  R"("Box#1":{"module":"physics3d","data":{"hp":2}}},"player":{"Day":{"module":"core","data":3}}}})");
    frame.hp = panel.hp = day = 0;
    const auto loaded = world.restore(body);
    CHECK(complaints(loaded).empty());
    CHECK(loaded->restored == 2);
    CHECK(std::array{frame.hp, panel.hp, day} == std::array{1, 2, 3});
}

TEST_CASE("a duplicate id or a bad name is an error, and the first object stays") {
    game g;
    g.place("a", 4);
    health other;
    int number = 0;
    CHECK(g.world.add("a", {{"Health", other}}).error().code == ks::errc::duplicate_id);
    CHECK(g.world.add("", {}).error().code == ks::errc::invalid_name);
    CHECK(g.world.add("\xFF", {}).error().code == ks::errc::invalid_name);
    CHECK(g.world.add("b", {}, {.prefab = "\xFF"}).error().code == ks::errc::invalid_name);
    CHECK(g.world.add("b", {{"Health#1", other}}).error().code == ks::errc::invalid_name);
    CHECK(g.world.add("b", {{"Health", other}, {"Health", number}}).error().code == ks::errc::invalid_name);
    CHECK(g.world.add("b", {{"Health", other, {.module = "mod"}}}).error().code == ks::errc::invalid_name);
    CHECK(g.world.declare<health>("Health", {.phase = ks::restore_phase::ready}).error().code ==
          ks::errc::invalid_name);
    CHECK(*g.world.capture() == body_with(R"({"hp":4})"));
}

TEST_CASE("any text is an id, and the order of registering does not show in the body") {
    const strings ids{"a/b~c", "quote\"\\", "存档", std::string("nul\0x", 5), "A", "a", "#1", std::string(5000, 'x')};
    game forward;
    game backward;
    for (const std::string& id : ids) forward.spawn(id, static_cast<int>(id.size()));
    for (auto id = ids.rbegin(); id != ids.rend(); ++id) backward.spawn(*id, static_cast<int>(id->size()));
    const std::string body = *forward.world.capture();
    CHECK(*backward.world.capture() == body);
    game fresh;
    CHECK(complaints(fresh.world.restore(body)).empty());
    for (const std::string& id : ids) CHECK(fresh.wolves.at(id).life.hp == static_cast<int>(id.size()));
    ks::scene empty;
    CHECK(warned(empty.restore(body), ks::errc::unclaimed_data).at(3) == "/saveables/a~1b~0c");
}

TEST_CASE("a handle unregisters, moves, and outlives its scene") {
    health life;
    ks::saveable outer;
    ks::object_ref<health> reference;
    {
        ks::scene first;
        {
            const auto brief = *first.add("brief", {{"Health", life}});
        }
        CHECK(first.size() == 0);
        ks::saveable inner = *first.add("a", {{"Health", life}}, {.owner = &life});
        outer = *first.add("replaced", {});
        outer = std::move(inner);
        reference = {first, "a"};
        const ks::scene second = std::move(first);
        CHECK(second.size() == 1);
        CHECK(outer.id() == "a");
        CHECK(reference.get() == &life);
        CHECK(second.find<wolf>("a") == nullptr);
    }
    CHECK(!outer);
    CHECK(!reference);
    CHECK(outer.unload().error().code == ks::errc::invalid_state);
    CHECK(outer.attach({"Health", life}).error().code == ks::errc::invalid_state);
    outer.destroy();
}

TEST_CASE("a handle from before unregister_all does not take a newer object of its id along") {
    game g;
    ks::saveable old = *g.world.add("a", {});
    g.world.unregister_all();
    CHECK(!old);
    g.place("a");
    old.unregister();
    CHECK(*g.world.capture() == body_with(R"({"hp":10})"));
}

TEST_CASE("an owner that moves is refused until it is rebound") {
    ks::scene world;
    std::vector<chest> chests(1);
    chests[0].handle = *world.add("a", {{"Health", chests[0].wear}}, {.owner = chests.data()});
    chests.resize(100);
    CHECK(world.capture().error().code == ks::errc::invalid_state);
    CHECK(world.restore(body_with(R"({"hp":7})")).error().code == ks::errc::invalid_state);
    CHECK(world.find<chest>("a") == nullptr);
    chests[0].handle.rebind(chests[0]);
    CHECK(complaints(world.restore(body_with(R"({"hp":7})"))).empty());
    CHECK(chests[0].wear.hp == 7);
    CHECK(world.find<chest>("a") == chests.data());
}

TEST_CASE("a restore leaves skipped fields alone, the object's own handle among them") {
    ks::scene world;
    lamp one{.bulbs = {{{1, 0}, {2, 0}}}, .fuel = std::make_unique<int>(5), .handle = {}};
    one.handle = *world.add("lamp", {{"Lamp", one}}, {.owner = &one});
    const std::string body = *world.capture();
    one.bulbs[1] = {9, 99};
    one.fuel.reset();
    CHECK(complaints(world.restore(body)).empty());
    CHECK(one.bulbs[1].shown == 2);
    CHECK(one.bulbs[1].cache == 99);
    CHECK(*one.fuel == 5);
    CHECK(one.handle);
}

TEST_CASE("a generated id is none that is live, kept, destroyed or being loaded") {
    game earlier;
    earlier.spawn(earlier.world.generate_id("x"));
    earlier.place(earlier.world.generate_id("x"));
    earlier.place(earlier.world.generate_id("x"));
    earlier.smash("x.0000000000000003");
    const std::string body = *earlier.world.capture();

    game after;
    REQUIRE(after.world.restore(body));
    CHECK(after.world.generate_id("x") == "x.0000000000000004");
    game during;
    REQUIRE(during.world.begin_restore(body));
    CHECK(during.world.generate_id("x") == "x.0000000000000004");
    CHECK(ks::scene().generate_id() != ks::scene().generate_id());
}

TEST_CASE("capture functions may register, unregister and unload objects, their own too") {
    game g;
    ks::saveable self;
    const auto meddle = [&] {
        g.chests.erase("c");
        REQUIRE(g.chests.at("d").handle.unload());
        for (int i = 0; i < 100; ++i) g.spawn("later" + std::to_string(i));
        CHECK(g.world.capture().error().code == ks::errc::invalid_state);
        self.unregister();
        return 1;
    };
    self = *g.world.add("b", {{"Meddler", meddle, [](int) {}}}, {.prefab = "meddler"});
    g.place("c");
    g.place("d", 4);
    CHECK(*g.world.capture() == R"({"saveables":{"d":{"Health":{"module":"core","data":{"hp":4}}}}})");
}

TEST_CASE("what an object's functions hold goes when it is unregistered, other handles too") {
    ks::scene world;
    std::vector<ks::saveable> parents;
    for (int i = 0; i < 100; ++i) {
        const auto child = std::make_shared<ks::saveable>(*world.add(world.generate_id(), {}));
        parents.push_back(*world.add(world.generate_id(), {}, {.remove = [child] {}}));
    }
    parents.resize(10);
    CHECK(world.size() == 20);
    CHECK(ks::from_json<ks::value>(*world.capture())->find("saveables")->size() == 20);
}

TEST_CASE("unclaimed data does not bring back a spawned object that is gone") {
    game g;
    REQUIRE(g.world.restore(R"({"saveables":{"w":{"Hat":{"data":1}}},"spawned":{"w":"wolf"}})"));
    REQUIRE(g.wolves.erase("w") == 1);
    CHECK(*g.world.capture() == R"({"saveables":{}})");
}

TEST_CASE("unloading an object that never claimed its kept data fails, and that data stays") {
    game g;
    CHECK(complaints(g.place("chest", 5).handle.unload()).empty());
    CHECK(g.place("chest", 20).handle.unload().error().code == ks::errc::invalid_state);
    CHECK(g.world.unclaimed().at(0).json == R"({"hp":5})");
    g.world.forget("chest");
    CHECK(complaints(g.chests.at("chest").handle.unload()).empty());
}

TEST_CASE("a new object never takes the id that a broken reference names") {
    game first;
    const std::string dead = first.world.generate_id("wolf");
    first.spawn("mourner").pack.leader = {first.world, dead};
    game second;
    REQUIRE(second.world.restore(*first.world.capture()));
    CHECK(second.world.generate_id("wolf") != dead);
}

}  // namespace registry_test
