#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/classes.hpp"
#include "support/json.hpp"

namespace identity_test {

namespace ks = keepsake;
using namespace classes;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

struct Tower {
    int height = 0;
};
struct Siege {
    std::vector<Tower> towers;
    Unit* attacker = nullptr;
};

}  // namespace identity_test

template <> struct keepsake::describe<identity_test::Tower> {
    static constexpr auto value = record().identity();
};

namespace identity_test {

template <class AnyWorld> auto units_of(AnyWorld& world) {
    std::vector<decltype(&world.hero)> all{&world.hero};
    for (auto& unit : world.shared) all.push_back(unit.get());
    for (auto& unit : world.crowd) all.push_back(&unit);
    for (auto& [name, unit] : world.named) all.push_back(&unit);
    return all;
}

/// Every pointer as the place of its object in the world, so that one which leads anywhere else shows.
std::string shape_of(const World& world) {
    const auto all = units_of(world);
    const auto index = [&](const Unit* unit) {
        return unit == nullptr ? "- " : std::to_string(std::ranges::find(all, unit) - all.begin()) + " ";
    };
    std::string text = index(world.selected);
    for (const Unit* unit : all) {
        text += unit->name + ": " + index(unit->ally.get()) + index(unit->enemy.lock().get()) + index(unit->target) +
                index(unit->leader()) + (world.awake.contains(const_cast<Unit*>(unit)) ? "awake " : "") +
                (unit->held ? "armed\n" : "\n");
    }
    return text;
}

void fill(World& world, std::mt19937& random) {
    world.loads = 1;
    for (std::size_t n = 1 + random() % 6; n > 0; --n) world.shared.push_back(std::make_shared<Unit>());
    world.crowd.resize(random() % 40);
    for (std::size_t n = random() % 4; n > 0; --n) world.named[std::to_string(random())];
    const auto all = units_of(world);
    const auto any = [&] { return random() % 4 == 0 ? nullptr : all[random() % all.size()]; };
    const auto shared = [&] { return random() % 4 == 0 ? nullptr : world.shared[random() % world.shared.size()]; };
    world.selected = any();
    for (Unit* const unit : all) {
        unit->name = std::to_string(random());
        unit->ally = shared();
        unit->enemy = shared();
        unit->target = any();
        unit->follow(any());
        if (random() % 3 == 0) unit->held = std::make_unique<Sword>();
        if (random() % 3 == 0) world.awake.insert(unit);
    }
}

TEST_CASE("pointers keep their objects, forwards, backwards and in cycles, also read into a live world") {
    std::mt19937 random(1);
    World live;
    for (int round = 0; round < 60; ++round) {
        World world;
        fill(world, random);
        const auto text =
            ks::to_json(world, {.pretty = round % 2 == 0, .dialect = static_cast<ks::dialect>(round % 3)});
        REQUIRE(text);
        INFO(*text);
        const auto read = ks::from_json<World>(*text);
        REQUIRE(read);
        CHECK(read.warnings().empty());
        CHECK(shape_of(*read) == shape_of(world));
        CHECK(read->loads == 1);
        CHECK(read->selected_name == (world.selected != nullptr ? world.selected->name : ""));

        for (const auto& unit : live.shared) unit->ally.reset();
        REQUIRE(ks::from_json_into(live, *text));
        CHECK(shape_of(live) == shape_of(world));
        CHECK(live.loads == round + 1);
    }
}

TEST_CASE("text that is cut, mended or salvaged leaks nothing and leaves no pointer outside the world") {
    std::mt19937 random(2);
    int loaded = 0;
    for (int round = 0; round < 25; ++round) {
        World world;
        fill(world, random);
        const std::string clean =
            *ks::to_json(world, {.dialect = round % 2 == 0 ? ks::dialect::native : ks::dialect::unity});
        const int alive = Counted::alive;
        for (int i = 0; i < 30; ++i) {
            std::string text = clean;
            const std::size_t digit = text.find_first_of("0123456789", random() % text.size());
            if (digit != std::string::npos) text[digit] = "0123456789x"[random() % 11];
            if (i % 3 == 0)
                text.replace(text.find("\"name\"", random() % text.rfind("\"name\"")), 6, R"("held":7,"name")");
            if (i % 5 == 0) text.insert(text.size() - 1, R"(,"hero":{"name":"cursed"})");
            {
                auto read = ks::from_json<World>(text, {.salvage = i % 2 == 0});
                if (read) {
                    ++loaded;
                    CHECK(ks::to_json(*read));
                    for (Unit* const unit : units_of(*read)) {
                        for (auto next = unit != nullptr ? std::move(unit->ally) : nullptr; next;)
                            next = std::move(next->ally);
                    }
                }
            }
            CHECK(Counted::alive == alive);
        }
    }
    CHECK(loaded > 100);
}

TEST_CASE("ids are spelled as Newtonsoft does") {
    const auto unit = std::make_shared<Unit>();
    unit->enemy = unit;
    CHECK(
        *ks::to_json(std::vector{unit, unit}) ==
        R"([{"$id":"1","name":"","ally":null,"enemy":{"$ref":"1"},"target":null,"held":null,"leader":null},{"$ref":"1"}])");
}

TEST_CASE("a chain of raw pointers costs no depth") {
    World world;
    world.crowd.resize(20'000);
    for (std::size_t i = 1; i < world.crowd.size(); ++i) world.crowd[i - 1].target = &world.crowd[i];
    const auto read =
        ks::from_json<World>(*ks::to_json(world, {.limits = {.max_depth = 4}}), {.limits = {.max_depth = 4}});
    REQUIRE(read);
    std::size_t length = 0;
    for (const Unit* at = read->crowd.data(); at != nullptr; at = at->target) ++length;
    CHECK(length == world.crowd.size());
}

TEST_CASE("a pointer to what the save does not own is an error at its path") {
    World world;
    Unit outside;
    world.hero.target = &outside;
    CHECK(failure_of(ks::to_json(world)) == place(errc::broken_reference, "/hero/target"));
    world.hero.target = nullptr;

    const std::shared_ptr<Unit> by_value(&world.hero, [](Unit* /*unit*/) {});
    world.hero.enemy = by_value;
    CHECK(failure_of(ks::to_json(world)) == place(errc::broken_reference, "/hero/enemy"));
    world.shared = {by_value};
    CHECK(failure_of(ks::to_json(world)) == place(errc::duplicate_id, "/hero"));
}

TEST_CASE("an unknown or repeated id and a wrong type are errors at their paths, and salvage leaves null") {
    const std::string unknown = R"({"hero":{"$id":"1","target":{"$ref":"2"}}})";
    CHECK(failure_of(ks::from_json<World>(unknown)) == place(errc::broken_reference, "/hero/target"));
    const auto salvaged = ks::from_json<World>(unknown, {.salvage = true});
    CHECK(warnings_of(salvaged) == place(errc::broken_reference, "/hero/target"));
    CHECK(salvaged->hero.target == nullptr);
    CHECK(failure_of(ks::from_json<World>(R"({"crowd":[{"$id":"1"},{"$id":"1"}]})")) ==
          place(errc::duplicate_id, "/crowd/1"));
    CHECK(failure_of(ks::from_json<World>(R"({"hero":{"$id":"1","enemy":{"$ref":"1"}}})")) ==
          place(errc::broken_reference, "/hero/enemy"));
    CHECK(failure_of(ks::from_json<Siege>(R"({"towers":[{"$id":"1"}],"attacker":{"$ref":"1"}})")) ==
          place(errc::broken_reference, "/attacker"));
}

TEST_CASE("a shared object is found under a key that is gone, and at a weak pointer") {
    const auto read = ks::from_json<World>(
        R"({"gone":{"$id":"1","name":"a"},"hero":{"enemy":{"$id":"2","name":"b"}},"shared":[{"$ref":"1"},{"$ref":"2"}]})");
    REQUIRE(read);
    CHECK(read->shared[0]->name == "a");
    CHECK(read->hero.enemy.lock() == read->shared[1]);
    CHECK(read->shared[1]->name == "b");
}

TEST_CASE("an after_load that fails leaves a live world as it was") {
    std::mt19937 random(3);
    World live;
    World other;
    fill(live, random);
    fill(other, random);
    other.hero.name = "cursed";
    const std::string before = shape_of(live);
    const int alive = Counted::alive;
    CHECK(ks::from_json_into(live, *ks::to_json(other)).error().detail == "the hero is cursed");
    CHECK(shape_of(live) == before);
    CHECK(Counted::alive == alive);
}

TEST_CASE("a mod's object keeps its pointers while the ids around it change") {
    auto read = ks::from_json<World>(
        R"({"shared":[{"$id":"1","name":"a"},{"$id":"2","name":"b"}],"hero":{"$id":"3","held":)"
        R"({"$type":"mod.Pet","likes":[{"$ref":"1"},{"$ref":"2"},{"$ref":"9"}],"toy":{"$id":"9"}}}})");
    REQUIRE(read);
    read->shared.erase(read->shared.begin());
    const auto text = ks::to_json(*read);
    CHECK(warnings_of(text) == place(errc::broken_reference, "/hero/held/likes/0"));
    const ks::value json = *ks::from_json<ks::value>(*text);
    const auto at = [&](const char* path) { return *ks::find_pointer(json, path); };
    CHECK(at("/hero/held/likes/0").is_null());
    CHECK(at("/hero/held/likes/1/$ref") == at("/shared/0/$id"));
    CHECK(at("/hero/held/likes/2/$ref") == at("/hero/held/toy/$id"));
}

}  // namespace identity_test
