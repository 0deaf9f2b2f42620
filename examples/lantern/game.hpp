// What the keys do: the turns, the slot menu, and every call to the store.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <SDL3/SDL_keycode.h>
#include <keepsake/save/store.hpp>

#include "world.hpp"

class Game {
public:
    using Photographer = std::function<std::vector<std::byte>(const World&)>;

    /// Continues from the newest autosave, if there is one. `photograph` makes a save's thumbnail.
    Game(std::shared_ptr<keepsake::storage> files, Photographer photograph);

    void press(SDL_Keycode key);
    /// Notes how the background saves have ended, once all of them have if it is to `wait`.
    void poll(bool wait = false);
    /// Autosaves, and waits for that.
    void quit();

    World world;
    /// The autosave, and then slots 1 to 3. Empty while the menu is closed.
    std::vector<keepsake::slot_info> menu;
    std::size_t cursor = 0;
    /// The last thing that the player was told.
    std::string message;

private:
    void play(SDL_Keycode key);
    void choose(SDL_Keycode key);
    void open_menu();
    void new_game();
    void autosave();
    void save();
    void load();
    void restore();
    void tell(std::string text);
    void tell_of(const keepsake::error& failure, std::string text);
    [[nodiscard]] keepsake::save_options card() const;

    keepsake::save_store store_;
    Photographer photograph_;
};

std::string name_of_row(std::size_t row);
