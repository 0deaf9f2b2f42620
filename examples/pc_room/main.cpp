// Loads a PC Simulator room, rebuilds its items, and saves it again.
//
//   pc_room           makes a sample room and works on that
//   pc_room FILE.pc   works on a copy of FILE
//
// Either way the room is imported into the folder `saves`, so nothing is overwritten.
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/adapters/assets.hpp>
#include <keepsake/pc.hpp>
#include <keepsake/save/files.hpp>

namespace ks = keepsake;
namespace pc = keepsake::pc;

namespace {

struct Prefab {
    std::string label;
    int watts = 0;
};

ks::asset_catalog<Prefab> make_prefabs() {
    ks::asset_catalog<Prefab> prefabs{{"Desk", {"desk", 0}}, {"Monitor", {"monitor", 30}}, {"Fan", {"case fan", 2}}};
    prefabs.alias("CaseFan", "Fan");
    return prefabs;
}

struct Thing {
    const Prefab* prefab;
    pc::item state;
};

struct World {
    pc::player player{.y = 1};  // At the spawn point.
    std::vector<Thing> things;
    /// Items with no prefab. They go back into the file, for a build that has one.
    std::vector<pc::item> unbuilt;
};

// The game's rules: what has fallen out of the room is not saved, and a player who has is not put back there.
bool has_fallen(const pc::item& item) { return item.position.y < -20; }
bool is_in_room(const pc::player& player) { return player.y > -100 && player.y < 100; }

World build(const pc::body& saved, const ks::asset_catalog<Prefab>& prefabs) {
    World world;
    const pc::player spawn = std::exchange(world.player, saved.player);
    if (!is_in_room(saved.player)) {
        world.player.x = spawn.x;
        world.player.y = spawn.y;
        world.player.z = spawn.z;
        std::cout << "the player was outside the room, and starts at the spawn point\n";
    }
    for (const pc::item& item : saved.items) {
        if (const Prefab* prefab = prefabs.resolve(item.spawn_id).value_or(nullptr)) {
            world.things.push_back({prefab, item});
            std::cout << "built " << prefab->label << " (" << prefab->watts << " W) at height " << item.position.y
                      << "\n";
        } else {
            world.unbuilt.push_back(item);
            std::cout << "no prefab for " << ks::printable(item.spawn_id) << "\n";
        }
    }
    std::cout << world.things.size() << " built, " << world.unbuilt.size() << " could not be built\n";
    return world;
}

void capture(const World& world, const ks::asset_catalog<Prefab>& prefabs, pc::body& saved) {
    saved.player = world.player;
    saved.items.clear();
    for (const Thing& thing : world.things) {
        saved.items.push_back(thing.state);
        saved.items.back().spawn_id = *prefabs.key_of(thing.prefab);
    }
    saved.items.insert(saved.items.end(), world.unbuilt.begin(), world.unbuilt.end());
    std::cout << std::erase_if(saved.items, has_fallen) << " fell out of the room\n";
}

ks::result<std::string> sample_file() {
    pc::body body{.player = {.x = 2, .y = -340, .ry = 90}};
    body.items = {{.spawn_id = "Desk", .id = 1, .position = {0, 0.5F, 2}},
                  {.spawn_id = "CaseFan", .id = 2, .position = {0, 1.25F, 2}, .data = ks::value::object{{"rpm", 900}}},
                  {.spawn_id = "LavaLamp", .id = 3, .position = {1, 1.25F, 2}},
                  {.spawn_id = "Monitor", .id = 4, .position = {3, -57, 0}}};
    return pc::write({{.version = "1.8.0", .room_name = "Workshop", .coin = 250, .gravity = true}, body});
}

int fail(const ks::error& why) {
    std::cerr << why.message() << "\n";
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        std::cerr << "usage: pc_room [FILE.pc]\n";
        return 2;
    }
    const auto bytes = argc == 2 ? ks::read_file(argv[1]) : sample_file();
    if (!bytes) return fail(bytes.error());
    const auto header = pc::read_header(*bytes);
    if (!header) return fail(header.error());

    pc::folder saves("saves");
    const auto file = saves.import(header->room_name, *bytes);
    if (!file) return fail(file.error());
    auto room = saves.load(*file);
    if (!room) return fail(room.error());
    for (const ks::warning& note : room.warnings()) std::cerr << "warning: " << note.message() << "\n";
    std::cout << ks::printable(room->header.room_name) << ", " << room->header.coin << " coins\n";

    if (room->body) {
        const auto prefabs = make_prefabs();
        capture(build(*room->body, prefabs), prefabs, *room->body);
    } else {
        std::cout << "a new room, with nothing to build\n";
    }
    if (room->header.read_only()) {
        std::cout << "the room is signed, so it is not saved\n";
        return 0;
    }
    if (const auto saved = saves.save(*file, *room); !saved) return fail(saved.error());

    const auto again = saves.load(*file);
    if (!again) return fail(again.error());
    std::cout << "saves/" << ks::printable(*file) << " holds:";
    const pc::body contents = again->body.value_or(pc::body());
    for (const pc::item& item : contents.items) std::cout << " " << ks::printable(item.spawn_id);
    std::cout << "\n";
}
