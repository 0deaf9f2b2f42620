#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/scene/entt.hpp>
#include "scene/game.hpp"

namespace entt_test {

using namespace scene_game;

struct links {
    entt::entity parent = entt::null;
    std::map<entt::entity, int> threat;
    std::unique_ptr<entt::entity> boxed;
};

struct boss {};

struct fixture {
    entt::registry registry;
    ks::scene world;
    ks::saveable handle =
        *world.add("ecs", {ks::entt_component<ks::entt_pool<health, "Health">, ks::entt_pool<links, "Links">,
                                              ks::entt_pool<boss, "Boss">>("Entities", registry)});

    entt::entity with_hp(int hp) {
        const entt::entity entity = registry.create();
        registry.emplace<health>(entity, hp);
        return entity;
    }
};

TEST_CASE("EnTT: entities come back under new numbers, wherever they are named, and twice doubles nothing") {
    fixture from;
    const entt::entity first = from.with_hp(1);
    const entt::entity second = from.with_hp(2);
    from.registry.emplace<boss>(second);
    from.registry.emplace<links>(first, links{second, {{second, 5}}, std::make_unique<entt::entity>(first)});
    const std::string body = *from.world.capture();
    CHECK(body == R"({"saveables":{"ecs":{"Entities":{"module":"core","data":{)"
                  R"("Health":[{"entity":0,"data":{"hp":1}},{"entity":1,"data":{"hp":2}}],)"
                  R"("Links":[{"entity":0,"data":{"parent":1,"threat":[{"key":1,"value":5}],"boxed":0}}],)"
                  R"("Boss":[{"entity":1}]}}}}})");

    fixture to;
    const entt::entity camera = to.registry.create();
    const entt::entity stray = to.with_hp(9);
    for (int round = 0; round < 2; ++round) {
        CHECK(complaints(to.world.restore(body)).empty());
        CHECK(to.registry.valid(camera));
        CHECK(!to.registry.valid(stray));
        CHECK(to.registry.view<health>().size() == 2);
        const entt::entity minion = to.registry.view<links>().front();
        const entt::entity leader = to.registry.view<boss>().front();
        const links& link = to.registry.get<links>(minion);
        CHECK(to.registry.get<health>(leader).hp == 2);
        CHECK((link.parent == leader));
        CHECK(link.threat.at(leader) == 5);
        CHECK((*link.boxed == minion));
    }
}

TEST_CASE("EnTT: an entity that was destroyed becomes null, even if its index was used again") {
    fixture f;
    const entt::entity dead = f.with_hp(1);
    f.registry.destroy(dead);
    f.registry.emplace<links>(f.with_hp(2), links{dead, {}, {}});
    CHECK(warned(f.world.restore(*f.world.capture()), ks::errc::broken_reference) ==
          strings{"/saveables/ecs/Entities/data/Links/0/data/parent"});
    CHECK((f.registry.get<links>(f.registry.view<links>().front()).parent == entt::null));
}

TEST_CASE("EnTT: a save fails while a component names a live entity that is not in it") {
    fixture f;
    const entt::entity camera = f.registry.create();
    f.registry.emplace<links>(f.with_hp(2), links{camera, {}, {}});
    const auto refused = f.world.capture();
    REQUIRE_FALSE(refused);
    CHECK(refused.error().code == ks::errc::broken_reference);
    CHECK(refused.error().path == "/saveables/ecs/Entities/data/Links/0/data/parent");
    CHECK_FALSE(f.handle.unload());

    f.registry.emplace<boss>(camera);
    CHECK(complaints(f.world.restore(*f.world.capture())).empty());
    CHECK((f.registry.get<links>(f.registry.view<links>().front()).parent == f.registry.view<boss>().front()));
}

TEST_CASE("EnTT: a save with a pool that this build does not list stays in the folder") {
    const auto files = std::make_shared<ks::memory_storage>();
    REQUIRE(ks::save_store(files).save_text(
        1, R"({"saveables":{"ecs":{"Entities":{"module":"core","data":{"Pets":[{"entity":4,"data":"Rex"}]}}}}})"));
    for (int run = 0; run < 3; ++run) {
        ks::save_store store(files);
        fixture f;
        REQUIRE(f.world.load_all(store, 1));
        f.with_hp(run);
        REQUIRE(f.world.save_all(store, 1));
    }
    const auto has_pet = [&](const std::string& name) {
        return files->read(name, 0, 4096)->bytes.find("Rex") != std::string::npos;
    };
    CHECK(std::ranges::any_of(*files->list(), has_pet));
}

TEST_CASE("EnTT: bad data leaves the registry as it was") {
    fixture f;
    f.with_hp(1);
    const std::string before = *f.world.capture();
    CHECK(f.world.restore(R"({"saveables":{"ecs":{"Entities":{"data":{"Health":[{"entity":4},{"data":{}}]}}}}})")
              .error()
              .path == "/saveables/ecs/Entities/data/Health/1/entity");
    CHECK(*f.world.capture() == before);
}

TEST_CASE("EnTT: a second component of one registry, which would split its entities, is refused") {
    fixture game;
    const auto second = ks::entt_component<ks::entt_pool<boss, "Boss">>("Mod", game.registry);
    CHECK(game.handle.attach(second).error().code == ks::errc::duplicate_id);
    CHECK_FALSE(game.world.add("mod", {second}));
    game.handle.unregister();
    CHECK(game.world.add("mod", {second}));
}

}  // namespace entt_test
