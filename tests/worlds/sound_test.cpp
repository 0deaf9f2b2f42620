// Random worlds whose saves are whole.
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "worlds/mutations.hpp"
#include "worlds/sample.hpp"

namespace sound_test {

using namespace worlds;

std::size_t steps_needed(const plan& objects) {
    std::size_t steps = 0;
    for (const planned_object& object : objects) {
        for (std::size_t i = 0; i < object.numbers.size(); ++i)
            steps += object.rule->numbers[i].keys.size() - static_cast<std::size_t>(object.numbers[i].version);
    }
    return steps;
}

/// Either call, with or without a store, and with options that a sound save does not need.
load_request any_request(const sample& world, dice& random) {
    return {.into = random.one_in(2) ? &world.live : nullptr,
            .through_store = random.one_in(4),
            .lenient = random.one_in(3),
            .salvage = random.one_in(3),
            .save_as = &world.next_form};
}

TEST_CASE("a world loads as it was planned, and comes back from a save in any format with the mod on or off") {
    for_each_seed(64, [](dice& random, std::size_t seed) {
        const sample world(random, seed);
        const outcome loaded = expect_round_trip(world.file(), world.objects, world.state, any_request(world, random));
        expect(loaded.made.hooks == loaded.world.units, "after_load did not run once for each unit");
        expect(loaded.made.steps <= steps_needed(world.objects), "a step ran twice for one object");
        if (world.state == mod::on && !loaded.warnings.empty())
            expect_none("a needless warning: " + loaded.warnings[0].message());
    });
}

TEST_CASE("the order of keys, their letter case and the earlier value of a repeated key change nothing") {
    for_each_seed(64, [](dice& random, std::size_t seed) {
        sample world(random, seed);
        if (random.one_in(2)) shuffle_keys(world.tree, random);
        if (random.one_in(2)) change_key_case(world.tree, random);
        for (std::size_t n = random.below(6); n > 0; --n)
            repeat_key(world.tree, world.objects, world.form.dialect, random);
        expect_round_trip(world.file(), world.objects, world.state, any_request(world, random));
    });
}

TEST_CASE("a load that after_load refuses leaves the live world as it was, and leaks nothing") {
    for_each_seed(48, [](dice& random, std::size_t seed) {
        const sample world(random, seed);
        std::vector<std::string> refusers{"world"};
        for (const std::size_t index : owned_by(world.objects, {0}, world.state)) {
            if (world.objects[index].rule->is == family::unit) refusers.push_back(world.objects[index].name);
        }
        load_request request = any_request(world, random);
        request.refuser = random.one_in(2) ? "world" : random.among(refusers);
        request.salvage = false;
        request.into = random.one_in(4) ? nullptr : &world.live;
        expect_error(load(world.file(), request), ks::errc::invalid_value);
    });
}

// Newtonsoft writes the object at that pointer. Few random worlds have this.
TEST_CASE("with the mod off, an object that only the mod owns is kept though the game's pointer to it comes first") {
    for_each_seed(16, [](dice& random, std::size_t seed) {
        planner maker(random, era::mixed);
        maker.point(0, "selected", maker.add(maker.add(0, "items", "wand"), "familiar", "unit"));
        const format& form = formats[seed % 4];
        const save file = with_mod(mod::off, save_of(layout(maker.objects, form.dialect).root, form));
        expect_round_trip(file, maker.objects, mod::off, {.save_as = &formats[seed / 4 % 4]});
    });
}

/// Removes objects, so that others take their addresses. As a game must, it first clears its own weak and raw pointers.
void replace_objects(World& world) {
    world.selected = nullptr;
    world.turns.clear();
    for (Item* const item : Listed<Item>::alive()) {
        item->near = nullptr;
        if (item->tag() == bag_tag) static_cast<Bag*>(item)->match.reset();
    }
    for (Unit* const unit : Listed<Unit>::alive()) {
        unit->target = nullptr;
        unit->rival.reset();
        unit->set_leader(nullptr);
    }
    if (!world.crowd.empty()) world.crowd.erase(world.crowd.begin());
    world.boss.reset();
    world.boss = std::make_unique<Unit>();
    world.boss->name = "newcomer";
}

TEST_CASE("the pointer of a mod's object never moves to a stranger while the mod is off") {
    for_each_seed(32, [](dice& random, std::size_t seed) {
        planner maker(random, era::mixed);
        for (const std::size_t victim :
             {maker.add(0, "boss", "unit"), maker.add(0, "crowd", "unit"), maker.add(0, "crowd", "unit")}) {
            maker.point(maker.add(0, "items", "wand"), "victim", victim);
            maker.point(maker.add(0, "loot", "spell"), "victim", victim);
        }
        const plan objects = maker.grow(20);
        const format& form = formats[seed % 4];
        const save live = other_world(random, mod::off);
        const outcome off = load(
            with_mod(mod::off, save_of(layout(objects, form.dialect).root, form)),
            {.into = random.one_in(2) ? &live : nullptr, .play = replace_objects, .save_as = &formats[seed / 4 % 4]});
        expect_world(off, facts_of(objects, mod::off));
        facts possible = facts_of(objects, mod::on);
        possible["world.boss"] = {"newcomer"};
        possible["newcomer.class"] = {"unit"};
        expect_part_of(load(with_mod(mod::on, off.saved)), possible);
    });
}

}  // namespace sound_test
