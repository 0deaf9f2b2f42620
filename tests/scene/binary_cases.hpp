// Scenes in a binary store. One suite includes this after <keepsake/binary.hpp> and another without, and both must give
// the same bytes.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary/calls.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene/entt.hpp>

#include "scene/game.hpp"

namespace binary_cases {

struct purse {
    int gold = 0;
};
struct pockets {
    std::shared_ptr<purse> left, right;
};
struct rune {
    std::string sign;
    std::vector<float> powers;
};
struct wide_health {
    std::int64_t hp = 0;
    bool poisoned = false;
};
struct counted_health {
    static inline int steps = 0;
    int points = 0;
};
struct tame {};
struct rider {
    entt::entity mount = entt::null;
};

}  // namespace binary_cases

template <> struct keepsake::describe<binary_cases::purse> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<binary_cases::counted_health> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](keepsake::value& health) { health.rename("hp", "points"), ++binary_cases::counted_health::steps; }));
};

namespace binary_cases {

using namespace scene_game;

struct stores {
    std::shared_ptr<ks::memory_storage> files = std::make_shared<ks::memory_storage>();
    ks::text_store json{files};
    ks::text_store binary{files, {.body = ks::body_format::binary}};

    [[nodiscard]] std::string body(int slot) const {
        const std::string file = files->read(std::to_string(slot) + ".sav", 0, std::string::npos)->bytes;
        return file.substr(file.find('\n') + 1);
    }
};

inline std::size_t count_of(std::string_view part, std::string_view whole) {
    std::size_t count = 0;
    for (std::size_t at = whole.find(part); at != std::string_view::npos; at = whole.find(part, at + 1)) ++count;
    return count;
}

/// The game with its mod: every kind of object and component.
struct modded : game {
    pockets money{std::make_shared<purse>(purse{12}), nullptr};
    std::map<std::string, rune> runes;
    health hinge{2};

    modded() {
        money.right = money.left;
        place("chest.tutorial");
        smash("chest.tutorial");
        chest& door = place("door", 40);
        REQUIRE(door.handle.attach({"Health", hinge}));
        REQUIRE(door.handle.attach({"Pockets", [this] { return money; }, [this](pockets p) { money = std::move(p); }}));
        for (const std::string id : {"wolf.1", "wolf.2", "wolf.3"}) {
            wolf& one = spawn(id, 8);
            one.pack.leader = {world, "wolf.1"};
            runes[id] = {"caf\xE9", {1.5F}};
            REQUIRE(one.handle.attach({R"(Rune "A\B")", runes[id], {.module = "a \"mod\""}}));
        }
    }
};

TEST_CASE_FIXTURE(stores, "binary scene: it stands for its JSON, holds each schema once, and any store loads it") {
    modded g;
    const std::string text = *g.world.capture();
    g.world.save_all_in_background(binary, 1);
    REQUIRE(binary.flush().at(0).status);
    CHECK(json.load_text(1)->body == text);
    CHECK(count_of("powers", body(1)) == 1);
    CHECK(count_of("module", body(1)) == 1);
    CHECK(body(1) == ks::read_file(KEEPSAKE_FIXTURE_DIR "/binary2/scene.bin").value_or(""));

    g.hinge.hp = 0;
    g.money = {};
    g.runes.at("wolf.2") = {};
    const auto loaded = g.world.load_all(json, 1);
    CHECK(complaints(loaded) == "");
    CHECK(loaded.header().format == ks::save_header::binary_format);
    CHECK(g.money.left == g.money.right);
    CHECK(*g.world.capture() == text);
}

TEST_CASE_FIXTURE(stores, "binary scene: the fixtures of both binary formats load whole") {
    for (const std::string format : {"format2", "format3"}) {
        const std::string bytes = *ks::read_file(KEEPSAKE_FIXTURE_DIR "/" + format + "/scene.sav");
        const std::string_view view = bytes;
        REQUIRE(files->write("1.sav", {&view, 1}));
        game g;
        g.place("door");
        REQUIRE(g.world.load_all(binary, 1));
        CHECK(g.wolves.at("wolf.3").pack.leader->life.hp == 8);
        CHECK(*g.world.capture() == binary.load_text(1)->body);
    }
}

TEST_CASE_FIXTURE(stores, "binary scene: unclaimed data goes through any row of formats with no type, and comes back") {
    modded first;
    const std::string text = *first.world.capture();
    for (unsigned formats = 0; formats != 16; ++formats) {
        CAPTURE(formats);
        const auto store = [&](unsigned turn) -> ks::text_store& {
            return (formats >> turn & 1U) != 0 ? binary : json;
        };
        REQUIRE(first.world.save_all(store(0), 1));
        const std::string bytes = body(1);
        for (unsigned turn = 1; turn != 4; ++turn) {
            game plain;
            plain.place("door");
            REQUIRE(plain.world.load_all(json, 1));
            CHECK(plain.world.unclaimed().back().json == R"({"sign":"caf\udce9","powers":[1.5]})");
            REQUIRE(plain.world.save_all(store(turn), 1));
            CHECK(json.load_text(1)->body == text);
        }
        CHECK((formats != 15 || body(1) == bytes));
        first.runes.at("wolf.1") = {};
        CHECK(complaints(first.world.load_all(json, 1)) == "");
        CHECK(*first.world.capture() == text);
    }
}

TEST_CASE_FIXTURE(stores, "binary scene: what was unloaded is saved as binary, and a level claims it") {
    game g;
    for (int i = 0; i != 200; ++i) REQUIRE(g.place("chest." + std::to_string(i), i).handle.unload());
    g.place("live", 7);
    REQUIRE(g.world.save_all(binary, 1));
    CHECK(count_of("hp", body(1)) == 1);

    game later;
    REQUIRE(later.world.load_all(binary, 1));
    later.place("chest.150");
    REQUIRE(later.world.claim());
    CHECK(later.chests.at("chest.150").wear.hp == 150);
    REQUIRE(later.world.save_all(binary, 2));
    CHECK(body(2) == body(1));
}

/// What a game whose `Health` is a `T` makes of slot 1 and of slot 2, which must be the same.
template <class T> std::string load_as(stores& both, const ks::load_options& how = {}) {
    std::vector<std::string> outcomes;
    for (const int slot : {1, 2}) {
        ks::scene world;
        T data{};
        const ks::saveable door = *world.add("door", {{"Health", data}});
        ks::result<void> said = world.load_all(both.json, slot, how).status();
        said.annotate([](ks::diagnostic& note) { note.line = note.column = 0, note.file.clear(); });
        REQUIRE(world.save_all(slot == 1 ? both.json : both.binary, 3));
        outcomes.push_back(complaints(said) + both.json.load_text(3)->body);
    }
    CHECK(outcomes[0] == outcomes[1]);
    return outcomes[1];
}

TEST_CASE_FIXTURE(stores, "binary scene: a changed component is resolved, migrated or salvaged as in JSON") {
    modded g;
    REQUIRE((g.world.save_all(json, 1) && g.world.save_all(binary, 2)));
    CHECK(count_of(R"({"hp":40,"poisoned":false})", load_as<wide_health>(*this)) == 1);
    CHECK(count_of(R"({"$version":2,"points":40})", load_as<counted_health>(*this)) == 1);
    CHECK(count_of("/saveables/door/Health/data/hp: ", load_as<pockets>(*this)) == 1);
    CHECK(load_as<std::string>(*this).starts_with("/saveables/door/Health/data: "));
    CHECK(count_of(R"("allow":"salvage")", load_as<std::string>(*this, {.salvage = true})) == 4);
}

TEST_CASE_FIXTURE(stores, "binary scene: a step runs once, though a later component fails") {
    modded g;
    REQUIRE(g.world.save_all(binary, 1));
    ks::scene world;
    REQUIRE((world.declare<counted_health>("Health") && world.declare<int>("Hunt")));
    counted_health::steps = 0;
    CHECK(world.load_all(binary, 1).error().path == "/saveables/wolf.1/Hunt/data");
    CHECK(counted_health::steps == 3);
}

TEST_CASE_FIXTURE(stores, "binary scene: kept JSON whose ids are larger than binary data can have stays JSON") {
    ks::scene world;
    REQUIRE(world.declare<pockets>("P"));
    const std::string text = R"({"saveables":{"a":{"P":{"module":"core","data":)"
                             R"({"left":{"$id":"5000","gold":1},"right":{"$ref":"5000"}}}}}})";
    REQUIRE((world.restore(text) && world.save_all(binary, 1) && world.load_all(binary, 1)));
    CHECK(*world.capture() == text);
}

TEST_CASE_FIXTURE(stores, "binary scene: one with names that are too long for binary data is saved as JSON") {
    std::string text = R"({"saveables":{)";
    const std::string component = R"(":{")" + std::string(30'000, 'k') + R"(":{"module":"core","data":1}})";
    for (int i = 1000; i != 1400; ++i) text += (i == 1000 ? "\"" : ",\"") + std::to_string(i) + component;
    ks::scene world;
    REQUIRE((world.restore(text + "}}") && world.save_all(binary, 1)));
    CHECK(world.load_all(binary, 1));
}

TEST_CASE_FIXTURE(stores, "binary scene: a bad byte in one object has no other captured twice, in either format") {
    ks::scene world;
    std::vector<std::string> lines(40, "é");
    lines.emplace_back("Ren\xE9");
    int captures = 0;
    const auto first = world.add("a", {{"Lines", lines}});
    const auto second = world.add("b", {{"Count", [&] { return ++captures; }, [](int /*count*/) {}}});
    REQUIRE((world.save_all(json, 1) && world.save_all(binary, 1)));
    CHECK(captures == 2);
}

TEST_CASE("binary scene: a bad byte in kept data goes to a foreign dialect as U+FFFD") {
    const ks::write_options unity{.pretty = true, .dialect = ks::dialect::unity};
    ks::scene world;
    REQUIRE(world.restore(R"({"saveables":{"a":{"K":{"module":"core","data":["\ud83d\udd25","Ren\uDCE9"]}}}})"));
    const auto text = world.capture(unity);
    CHECK(count_of("Ren\uFFFD", *text) + count_of("\\ud83d\\udd25", *text) == 2);
    CHECK(count_of("/saveables/a/K/data/1: ", complaints(text)) == 1);
}

TEST_CASE_FIXTURE(stores, "binary scene: a save fails where and why a JSON one does") {
    const auto failure = [&](game& g) {
        const std::string expected = complaints(g.world.save_all(json, 1));
        CHECK(complaints(g.world.save_all(binary, 1)) == expected);
        return expected;
    };
    modded shared;
    pockets twin = shared.money;
    REQUIRE(shared.wolves.at("wolf.2").handle.attach({"Pockets", twin}));
    CHECK(count_of("/saveables/wolf.2/Pockets/data/left: ", failure(shared)) == 1);

    game crowded;
    pockets money = shared.money;
    for (int i = 0; i != 200; ++i)
        REQUIRE((i == 0 ? crowded.place("a") : crowded.chests.at("a")).handle.attach({"N", money.left->gold}));
    REQUIRE((crowded.chests.at("a").handle.attach({"P", money}) && crowded.chests.at("a").handle.attach({"P", twin})));
    CHECK(count_of("/saveables/a/P#1/data/left: ", failure(crowded)) == 1);

    game early;
    REQUIRE(early.place("a").handle.unload());
    early.place("a");
    CHECK(count_of("call claim()", failure(early)) == 1);
}

TEST_CASE_FIXTURE(stores, "binary scene: an object may have many components, and kept JSON of any kind") {
    ks::scene world;
    std::vector<int> numbers(300, 5);
    ks::saveable many = *world.add("many", {});
    for (int& number : numbers) REQUIRE(many.attach({"N", number}));
    for (const std::string data : {"1.50", "NaN"}) {
        REQUIRE(world.restore(R"({"saveables":{"odd":{"":{"data":)" + data + "}}}}"));
        REQUIRE(world.save_all(binary, 1));
        CHECK(ks::is_binary(body(1)) == (data != "NaN"));
        const std::string text = *world.capture();
        numbers.back() = 0;
        REQUIRE(world.load_all(binary, 1));
        CHECK(*world.capture() == text);
    }
}

TEST_CASE_FIXTURE(stores, "binary scene: one that only JSON can hold is captured once") {
    const std::string longest(255, 'n');
    struct odd_case {
        std::string live_name, kept_name, kept_data;
        bool needs_json;
    };
    for (const odd_case& odd : {odd_case{longest, longest, "1", false}, odd_case{"N", "K", "NaN", true},
                                odd_case{"N", longest + "n", "1", true}, odd_case{longest + "n", "K", "1", true}}) {
        ks::scene world;
        int calls = 0;
        int restored = 0;
        const ks::saveable handle =
            *world.add("a", {{odd.live_name, [&] { return ++calls; }, [&](int number) { restored = number; }}});
        REQUIRE(world.restore(R"({"saveables":{"z":{")" + odd.kept_name + R"(":{"data":)" + odd.kept_data + "}}}}"));
        REQUIRE(world.save_all(binary, 1));
        CHECK(calls == 1);
        CHECK((body(1).find(R"({"saveables":)") != std::string::npos) == odd.needs_json);
        REQUIRE(world.load_all(binary, 1));
        CHECK(restored == 1);
    }
}

TEST_CASE_FIXTURE(stores, "binary scene: EnTT's pools are binary, and their entities are mapped") {
    entt::registry registry;
    ks::scene world;
    const ks::saveable handle = *world.add(
        "ecs",
        {ks::entt_component<ks::entt_pool<health, "Health">, ks::entt_pool<rider, "Rider">, ks::entt_pool<tame, "Tame">,
                            ks::entt_pool<pockets, "Pockets">>("Entities", registry)});
    const entt::entity horse = registry.create();
    registry.emplace<tame>(horse);
    const auto money = std::make_shared<purse>();
    for (int i = 0; i != 100; ++i) {
        const entt::entity one = registry.create();
        registry.emplace<health>(one, i);
        registry.emplace<rider>(one, horse);
        registry.emplace<pockets>(one, money, nullptr);
    }
    REQUIRE(world.save_all(binary, 1));
    CHECK(count_of("mount", body(1)) == 1);
    CHECK(json.load_text(1)->body == *world.capture());
    CHECK(complaints(world.load_all(binary, 1)) == "");
    const entt::entity one = registry.view<rider>().front();
    CHECK(registry.view<health>().size() == 100);
    CHECK((registry.get<rider>(one).mount == registry.view<tame>().front()));
    CHECK(registry.get<pockets>(one).left.use_count() == 100);

    registry.get<rider>(one).mount = registry.create();
    CHECK(complaints(world.save_all(binary, 1)) == complaints(world.capture()));
}

}  // namespace binary_cases
