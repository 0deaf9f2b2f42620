// Saves a game's own classes: subclasses, pointers in a cycle, private members, a queue, dice and a mod's item.
#include <iostream>
#include <memory>

#include <keepsake/save.hpp>

#include "saving.hpp"

namespace ks = keepsake;

namespace {

void play(Dungeon& dungeon) {
    for (int turn = 0; turn < 2; ++turn) {
        const Monster& struck = dungeon.play_turn();
        std::cout << "  " << struck.name << " is down to " << struck.hp() << ", with rage " << struck.rage() << '\n';
    }
}

template <class Result> int fail(const Result& outcome) {
    std::cerr << outcome.error().message() << '\n';
    return 1;
}

}  // namespace

int main() {
    Dungeon dungeon;
    for (const char* name : {"Orc", "Troll"}) {
        dungeon.monsters.emplace_back(std::make_shared<Monster>())->name = name;
        dungeon.turns.push(dungeon.monsters.back().get());
    }
    dungeon.index();
    dungeon.by_name["Orc"]->target = dungeon.by_name["Troll"];
    dungeon.by_name["Troll"]->target = dungeon.by_name["Orc"];

    // A pack from a time when a mod was on.
    const auto packed =
        ks::from_json_into(dungeon.by_name["Orc"]->pack,
                           R"({"contents":[{"$type":"sword"},{"$type":"mod.wand","weight":2,"charges":5}]})");
    if (!packed) return fail(packed);

    ks::save_store store(std::make_shared<ks::memory_storage>());
    if (const auto saved = store.save("quick", dungeon); !saved) return fail(saved);
    std::cout << "Saved " << *ks::to_json(dungeon) << '\n';
    play(dungeon);

    if (const auto loaded = store.load_into("quick", dungeon); !loaded) return fail(loaded);
    std::cout << "Loaded. The orc carries " << dungeon.by_name["Orc"]->pack.total_weight()
              << ", and the dice repeat:\n";
    play(dungeon);
}
