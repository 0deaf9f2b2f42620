// An EnTT registry, saved and then loaded into one where the entities' numbers are already taken.
#include <iostream>
#include <string>

#include <keepsake/scene/entt.hpp>

#include "components.hpp"

namespace ks = keepsake;
using namespace voyage;

/// Not saved: it is made again whenever an entity gets a position.
struct Sprite {
    int frame = 0;
};

struct Game {
    entt::registry registry;
    ks::scene scene;
    ks::saveable handle =
        *scene.add("world", {ks::entt_component<ks::entt_pool<Name, "Name">, ks::entt_pool<Position, "Position">,
                                                ks::entt_pool<Crew, "Crew">, ks::entt_pool<Aboard, "Aboard">,
                                                ks::entt_pool<Captain, "Captain">>("Entities", registry)});

    Game() { registry.on_construct<Position>().connect<&entt::registry::emplace_or_replace<Sprite>>(); }

    entt::entity create(const std::string& name) {
        const entt::entity entity = registry.create();
        registry.emplace<Name>(entity, Name{name});
        return entity;
    }

    void print() const {
        const auto name = [&](entt::entity entity) {
            return ks::printable(registry.get<Name>(entity).text) + " (entity " +
                   std::to_string(entt::to_integral(entity)) + ")";
        };
        for (const auto [ship, crew, position] : registry.view<Crew, Position>().each()) {
            std::cout << "  " << name(ship) << " at " << position.at.x << ", " << position.at.y
                      << (registry.all_of<Sprite>(ship) ? ", with a sprite\n" : "\n");
            for (const entt::entity sailor : crew.members) {
                std::cout << "    " << name(sailor) << (registry.all_of<Captain>(sailor) ? " commands " : " is aboard ")
                          << name(registry.get<Aboard>(sailor).ship) << '\n';
            }
        }
    }
};

template <class Result> bool succeeded(const Result& outcome) {
    if (!outcome) std::cerr << outcome.error().message() << '\n';
    return static_cast<bool>(outcome);
}

int main() {
    ks::save_store store("saves");

    Game first;
    const entt::entity ship = first.create("Heron");
    const entt::entity captain = first.create("Ines");
    const entt::entity cook = first.create("Tam");
    first.registry.emplace<Position>(ship, Position{{12, 7.5F}});
    first.registry.emplace<Crew>(ship, Crew{{captain, cook}});
    first.registry.emplace<Aboard>(captain, Aboard{ship});
    first.registry.emplace<Aboard>(cook, Aboard{ship});
    first.registry.emplace<Captain>(captain);
    if (!succeeded(first.scene.save_all(store, "voyage"))) return 1;
    std::cout << "Saved:\n";
    first.print();

    Game second;
    const entt::entity cursor = second.registry.create();
    second.registry.emplace<Sprite>(cursor);
    second.create("A gull on the title screen");
    if (!succeeded(second.scene.load_all(store, "voyage"))) return 1;
    std::cout << "Loaded:\n";
    second.print();
    std::cout << second.registry.view<Name>().size() << " entities have names; the cursor, with nothing to save, is "
              << (second.registry.valid(cursor) ? "still there\n" : "gone\n");
}
