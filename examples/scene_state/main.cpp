// A cellar with a door, a chest and spawned enemies, saved in one run of the game and loaded in the next.
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <string>

#include <keepsake/scene.hpp>

#include "components.hpp"

namespace ks = keepsake;
using namespace cellar;

// Each handle is the last member, so that it goes before the components it refers to.
struct Door {
    BoxCollider frame, panel;
    ks::saveable handle;
};

struct Chest {
    Loot loot;
    ks::saveable handle;
};

struct Enemy {
    Transform transform;
    Brain brain;
    ks::saveable handle;
};

template <class Result> void check(const Result& outcome) {
    for (const ks::warning& note : outcome.warnings()) std::cout << "warning: " << note.message() << '\n';
    if (outcome) return;
    std::cerr << outcome.error().message() << '\n';
    std::exit(1);
}

struct Game {
    ks::scene scene;
    std::string level;
    ks::saveable session = *scene.add("session", {{"Level", level, {.phase = ks::restore_phase::before_scene}}});
    std::unique_ptr<Door> door;
    std::unique_ptr<Chest> chest;
    std::map<std::string, Enemy> enemies;

    Game() {
        // Declared now, a load checks these before the level or any enemy exists.
        check(scene.declare<Transform>("Transform"));
        check(scene.declare<BoxCollider>("BoxCollider", {.module = "physics3d"}));
        check(scene.declare<Loot>("Loot"));
        check(scene.declare<Brain>("Brain"));
        scene.set_factory("goblin", [this](const ks::spawn_request& request) { spawn_goblin(request.id); });
    }

    void load_level() {
        door = std::make_unique<Door>();
        door->handle = *scene.add("door.cellar", {{"BoxCollider", door->frame}, {"BoxCollider", door->panel}});
        chest = std::make_unique<Chest>();
        chest->handle = *scene.add("chest.tutorial", {{"Loot", chest->loot}}, {.remove = [this] { chest.reset(); }});
    }

    Enemy& spawn_goblin(const std::string& id) {
        Enemy& goblin = enemies[id];
        goblin.handle = *scene.add(id, {{"Transform", goblin.transform}, {"Brain", goblin.brain}},
                                   {.prefab = "goblin", .owner = &goblin, .remove = [this, id] { enemies.erase(id); }});
        return goblin;
    }

    void print() const {
        std::cout << "  the door's frame is " << (door->frame.enabled ? "solid" : "open") << ", its panel "
                  << (door->panel.enabled ? "solid" : "open") << "; the chest is " << (chest ? "there" : "gone")
                  << '\n';
        for (const auto& [id, goblin] : enemies) {
            std::cout << "  a goblin at x = " << goblin.transform.position.x << " with " << goblin.brain.health
                      << " health";
            if (goblin.brain.follows) std::cout << " follows the one with " << goblin.brain.follows->brain.health;
            std::cout << '\n';
        }
    }
};

void play_and_save(ks::save_store& store) {
    Game game;
    const auto toast = game.scene.on_saved([](const ks::save_event& event) {
        if (event.status) std::cout << "Game saved to " << event.slot << '\n';
    });
    game.level = "Cellar";
    game.load_level();

    game.door->panel.enabled = false;
    game.chest->handle.destroy();
    game.chest.reset();
    Enemy& scout = game.spawn_goblin(game.scene.generate_id("goblin"));
    Enemy& chief = game.spawn_goblin(game.scene.generate_id("goblin"));
    scout.transform.position.x = 4;
    scout.brain = {.health = 12, .follows = {game.scene, chief.handle.id()}};

    check(game.scene.save_all(store, "slot1", {.metadata = {{"chapter", "3"}, {"playtime", "01:22"}}}));
    game.print();
}

void load(Game& game, const ks::save_store& store) {
    check(game.scene.begin_load(store, "slot1"));
    bool level_loaded = false;
    // One turn of this loop is one frame. A level that loads in the background would skip the step until it is in.
    while (game.scene.step(16)) {
        if (game.scene.phase() == ks::restore_phase::after_scene && !level_loaded) {
            std::cout << "Loading " << ks::printable(game.level) << " at "
                      << static_cast<int>(game.scene.progress() * 100) << "%\n";
            game.load_level();
            level_loaded = true;
        }
    }
    const ks::scene_load_result& loaded = *game.scene.last_load();
    check(loaded);
    std::cout << "Chapter " << ks::printable(loaded.header().metadata.at("chapter")) << ": " << loaded->restored
              << " restored, " << loaded->spawned << " spawned, " << loaded->removed << " removed\n";
    game.print();
}

int main() {
    ks::save_store store("saves");
    play_and_save(store);

    Game next_run;
    load(next_run, store);
    next_run.spawn_goblin(next_run.scene.generate_id("goblin"));
    load(next_run, store);
}
