#include "script.hpp"

#include <iostream>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/json.hpp>
#include <keepsake/save/storage/sdl.hpp>

namespace {

void look(const Game& game, Screen& screen) {
    const World& world = game.world;
    if (game.menu.empty()) {
        std::cout << "  " << world.summary() << ", " << world.hp << " hp, turn " << world.turn << ", at "
                  << world.hero.x << ' ' << world.hero.y << ", " << world.entities.size() << " others\n";
        return;
    }
    for (std::size_t number = 0; number < game.menu.size(); ++number) {
        const keepsake::slot_info& row = game.menu[number];
        std::cout << "  " << name_of_row(number) << ": " << *keepsake::to_json(row.state);
        if (row.state == keepsake::slot_state::good) {
            const bool is_now = row.thumbnail == screen.photograph(world);
            std::cout << ", " << row.metadata.at("summary") << (is_now ? ", a picture of now" : ", another picture");
        }
        std::cout << (row.backup_available ? ", has a backup\n" : "\n");
    }
}

bool damage(keepsake::storage& files, const std::string& name) {
    auto file = files.read(name, 0, std::string::npos);
    if (!file || file->bytes.empty()) return false;
    file->bytes.back() ^= 1;
    const std::string_view bytes = file->bytes;
    return static_cast<bool>(files.write(name, {&bytes, 1}));
}

}  // namespace

bool play_script(std::istream& script, Screen& screen) {
    const auto files = keepsake::sdl_user_storage("keepsake", "lantern-script");
    for (const std::string& name : files->list().value_or({})) {
        if (!files->remove(name)) return false;
    }
    const auto photograph = [&](const World& world) { return screen.photograph(world); };
    std::optional<Game> game(std::in_place, files, photograph);

    for (std::string word; script >> word;) {
        bool done = true;
        if (word.starts_with('#')) {
            std::getline(script, word);
        } else if (word == "look") {
            screen.show(*game);
            look(*game, screen);
        } else if (word == "restart" || word == "crash") {
            if (word == "restart") game->quit();
            game.emplace(files, photograph);
        } else if (word == "damage") {
            done = script >> word && damage(*files, word);
        } else {
            const SDL_Keycode key = SDL_GetKeyFromName(word.c_str());
            done = key != SDLK_UNKNOWN;
            game->press(key);
            game->poll(true);
        }
        if (!done) return SDL_SetError("the script cannot do '%s'", keepsake::printable(word).c_str());
    }
    return true;
}
