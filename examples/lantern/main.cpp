// Lantern: a small cave game on SDL3. Run it with no arguments to play, or with `--script FILE`, which needs no
// display.
#include <fstream>
#include <iostream>
#include <string_view>

#include <SDL3/SDL.h>
#include <SDL3/SDL_main.h>
#include <keepsake/save/storage/sdl.hpp>

#include "game.hpp"
#include "screen.hpp"
#include "script.hpp"

namespace {

void play_by_keyboard(Screen& screen) {
    Game game(keepsake::sdl_user_storage("keepsake", "lantern"),
              [&](const World& world) { return screen.photograph(world); });
    while (true) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_EVENT_QUIT) return game.quit();
            if (event.type == SDL_EVENT_KEY_DOWN) game.press(event.key.key);
        }
        game.poll();
        screen.show(game);
        // Nothing moves between turns, so it need only wake for a save that has ended.
        SDL_WaitEventTimeout(nullptr, 100);
    }
}

bool run(const char* script_file) {
    if (script_file != nullptr) SDL_SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "dummy", SDL_HINT_OVERRIDE);
    const auto screen = SDL_Init(SDL_INIT_VIDEO) ? Screen::open() : nullptr;
    if (!screen) return false;
    if (script_file == nullptr) return play_by_keyboard(*screen), true;
    std::ifstream script(script_file);
    return script ? play_script(script, *screen) : SDL_SetError("cannot open the script");
}

}  // namespace

int main(int argc, char** argv) {
    const bool is_scripted = argc == 3 && std::string_view(argv[1]) == "--script";
    if (argc != 1 && !is_scripted) {
        std::cerr << "usage: lantern [--script FILE]\n";
        return 2;
    }
    const bool ran = run(is_scripted ? argv[2] : nullptr);
    if (!ran) std::cerr << "lantern: " << SDL_GetError() << '\n';
    SDL_Quit();
    return ran ? 0 : 1;
}
