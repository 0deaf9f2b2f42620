// The yardstick for the README's program: its struct, saved to a file and loaded with nlohmann/json.
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace with_nlohmann {

enum class Item { RustyKey, Matches };

struct PlayerData {
    std::string scene = "Bedroom";
    int hp = 100;
    std::vector<Item> inventory;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlayerData, scene, hp, inventory)

void save_and_load() {
    std::ofstream("save.json") << nlohmann::json(PlayerData{"Attic", 64, {Item::Matches}});
    std::cout << nlohmann::json::parse(std::ifstream("save.json")).get<PlayerData>().scene << '\n';
}

}  // namespace with_nlohmann
