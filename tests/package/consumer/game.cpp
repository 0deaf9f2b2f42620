#include <keepsake/keepsake.hpp>

#include "modes.hpp"

// Not in the unnamed namespace: both modes then instantiate the same templates, and the linker keeps one of each.
enum class Weapon { Sword, Bow };

struct Player {
    Weapon weapon{};
    float health{};
};

namespace {

std::shared_ptr<keepsake::save_store> open_store() {
    return std::make_shared<keepsake::save_store>(std::make_shared<keepsake::memory_storage>());
}

bool save_player(keepsake::save_store& store) {
    // Keys out of order and a comment, so that the linked simdjson does the reading.
    const auto player = keepsake::from_json<Player>(R"({"health": 0.5, /**/ "weapon": "Bow"})", {.lenient = true});
    return player && store.save(1, *player);
}

bool load_player(keepsake::save_store& store) {
    const auto player = store.load<Player>(1);
    return player && *keepsake::to_json(*player) == R"({"weapon":"Bow","health":0.5})";
}

[[maybe_unused]] const mode& linked_mode = modes().emplace_back(mode{open_store, save_player, load_player});

}  // namespace
