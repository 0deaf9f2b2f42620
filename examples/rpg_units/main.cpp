// Units with optional components, saved and restored in place, with definitions found through a catalog.
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "world.hpp"

namespace {

template <class Result> void check(const Result& outcome) {
    for (const ks::warning& note : outcome.warnings()) std::cout << "  warning: " << note.message() << '\n';
    if (outcome) return;
    std::cerr << outcome.error().message() << '\n';
    std::exit(1);
}

Catalog make_catalog(std::string_view without = {}) {
    Catalog catalog;
    for (const char* id : {"ranger", "merchant", "tower", "longbow", "arrow", "timber", "cursed_ring", "gold", "haste",
                           "wolf_hunt", "fletching", "fire_arrow", "eagle_eye", "agility", "volley", "north_gate"}) {
        if (id != without) catalog.add(id, {id});
    }
    return catalog;
}

/// What the level has before any save is loaded.
void place_level(World& world) {
    world.add_clock();
    world.add_stash("stash.camp");
    world.add_player();
}

void play(World& world) {
    const auto the = [&](std::string_view id) { return world.catalog.find(id); };
    world.scene_name = "Greywood";
    world.clock = WorldClockState{.day = 12, .timeOfDay = 17.5F, .speed = 2, .paused = true};
    world.stashes.at("stash.camp").stacks = {{.item = the("timber"), .count = 40}};

    Unit& player = world.units.at("player");
    player.position = {10, 0, -4};
    player.rotation = {0, 1, 0, 0};
    player.pools[ResourceKind::HP] = 64;
    player.level = {7, 320};
    player.equipment->emplace(EquipmentSlot::MainHand, Equipped{the("longbow"), 81, 20});
    player.backpack = Backpack{{{the("cursed_ring"), 1, 3, 5, "", 2}, {the("arrow"), 30, 0, 0, "belt", 1}}, "belt", 1};
    player.wallet->push_back({the("gold"), 250});
    player.buffs->push_back({the("haste"), 8.5F});
    player.quests->push_back({the("wolf_hunt"), QuestState::Active, {3, 0}, 600, 1, 30});
    player.crafting = Crafting{{{the("fletching"), {2, 15}}}, {the("fire_arrow")}};
    player.dialogue_flags->insert("met_the_warden");
    player.respawn = Respawn{4.0F, {9, 0, -3}, ks::vector3{1, 0, 1}};
    player.progression = Progression{{{the("eagle_eye"), 2}}, {{the("agility"), 6}}, 1, 2, {the("north_gate")}};
    player.controls = Controls{{nullptr, the("volley")}, {{{"item:arrow", ""}}}, {"player.1042"}};

    Unit& merchant = world.add_merchant("merchant.oda");
    merchant.vendor = {{the("arrow"), -1, 0}, {the("longbow"), 1, 90}};

    Unit& tower = world.build_watchtower("tower.1");
    tower.position = {30, 0, 12};
    tower.paid_from_stash = "stash.camp";
    tower.pools[ResourceKind::HP] = 410;
}

SaveGame snapshot(const World& world) { return world.capture_game("2026-10-12T21:40:00Z"); }

void load(World& world, const ks::save_store& store, const char* slot, const World& original) {
    const ks::scene_load_result loaded = world.scene.load_all(store, slot);
    check(loaded);
    const bool same = *ks::to_json(snapshot(world)) == *ks::to_json(snapshot(original));
    std::cout << "  version " << loaded.header().version << ", " << ks::printable(world.scene_name) << ", day "
              << world.clock->day << ": " << world.units_restored << " units restored, " << loaded->spawned
              << " of them spawned, " << loaded->removed << " removed; "
              << (same ? "every field is as it was\n" : "something differs\n");
}

}  // namespace

int main() {
    const Catalog catalog = make_catalog();
    ks::save_store store("saves", {.pattern = "{}.json"});
    World first(catalog);
    place_level(first);
    play(first);
    check(first.scene.save_all(store, "camp"));

    std::cout << "A new run, with no merchant and no tower yet:\n";
    World second(catalog);
    place_level(second);
    load(second, store, "camp", first);

    std::cout << "In place, after a second tower was built:\n";
    second.build_watchtower("tower.2");
    second.units.at("player").wallet->clear();
    load(second, store, "camp", first);

    std::cout << "Without the transform:\n";
    Unit& replica = second.units.at("player");
    replica.position.x = 99;
    replica.level = Level{};
    check(restore(replica, capture(first.units.at("player"), catalog), catalog, false));
    std::cout << "  level " << replica.level->level << ", still at x = " << replica.position.x << '\n';

    std::cout << "A version 1 file, in Unity's JSON:\n";
    check(ks::save_store("saves", {.plain = true}).save("old", snapshot(first)));
    World third(catalog);
    place_level(third);
    load(third, store, "old", first);

    std::cout << "After a patch that took out the cursed ring:\n";
    const Catalog patched = make_catalog("cursed_ring");
    World fourth(patched);
    place_level(fourth);
    load(fourth, store, "camp", first);
    for (const Stack& stack : fourth.units.at("player").backpack->stacks) {
        std::cout << "  the backpack has " << stack.count << " x " << stack.item->name << '\n';
    }
}
