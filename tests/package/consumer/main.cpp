#include <keepsake/keepsake.hpp>

enum class Weapon { Sword, Bow };

struct Player {
    Weapon weapon{};
    float health{};
};

int main() {
    // Keys out of order, so that the linked simdjson does the reading.
    const auto player = keepsake::from_json<Player>(R"({"health": 0.5, "weapon": "Bow"})");
    return player && *keepsake::to_json(*player) == R"({"weapon":"Bow","health":0.5})" ? 0 : 1;
}
