// Saves a game to a file, loads it again, and shows what a damaged file says.
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <keepsake/json.hpp>

namespace ks = keepsake;

namespace quickstart {

enum class Item { RustyKey, Flashlight, Matches };

struct PlayerData {
    std::string scene = "Bedroom";
    int hp = 100;
    float musicVolume = 0.15F;
    std::vector<Item> inventory;
    std::map<std::string, bool> doors;
};

int report(const ks::error& failure) {
    std::cerr << failure.message() << '\n';
    return 1;
}

int run() {
    const PlayerData player{"Attic", 64, 0.5F, {Item::RustyKey, Item::Matches}, {{"cellar", true}}};
    const auto text = ks::to_json(player, {.pretty = true});
    if (!text) return report(text.error());
    std::ofstream("player.json", std::ios::binary) << *text;
    std::cout << "Saved player.json:\n" << *text << "\n\n";

    std::ifstream file("player.json", std::ios::binary);
    const auto loaded = ks::from_json<PlayerData>(std::string(std::istreambuf_iterator<char>(file), {}));
    if (!loaded) return report(loaded.error());
    std::cout << "Loaded: " << loaded->hp << " hp in the " << loaded->scene << ", carrying " << loaded->inventory.size()
              << " items\n";

    const auto damaged = ks::from_json<PlayerData>(R"({"hp": 64, "inventory": ["Matches", "Sword"]})");
    std::cout << "A bad file: " << damaged.error().message() << '\n';
    return loaded->inventory == player.inventory ? 0 : 1;
}

}  // namespace quickstart

int main() { return quickstart::run(); }
