#include "game.hpp"

#include <iostream>
#include <utility>

#include "saving.hpp"

namespace ks = keepsake;

namespace {

constexpr std::size_t menu_rows = 4;
constexpr int turns_per_autosave = 10;

ks::slot_id slot_of_row(std::size_t row) { return row == 0 ? ks::slot_id(ks::autosave) : ks::slot_id(row); }

}  // namespace

std::string name_of_row(std::size_t row) { return row == 0 ? "Autosave" : "Slot " + std::to_string(row); }

Game::Game(std::shared_ptr<ks::storage> files, Photographer photograph)
    : store_(std::move(files), {.body = ks::body_format::binary}), photograph_(std::move(photograph)) {
    const auto loaded = store_.load_into(ks::autosave, world, {.recover = true});
    for (const ks::warning& note : loaded.warnings()) std::cerr << note.message() << '\n';
    if (loaded) {
        tell(loaded.warnings().empty() ? "Welcome back" : "Welcome back. This may not be your last autosave");
        return;
    }
    new_game();
    if (loaded.error().code != ks::errc::not_found) tell_of(loaded.error(), "The autosave did not load");
}

void Game::press(SDL_Keycode key) {
    if (menu.empty()) return play(key);
    choose(key);
}

void Game::poll(bool wait) {
    for (const ks::save_event& event : wait ? store_.flush() : store_.poll()) {
        if (event.status) tell("Autosaved");
        if (!event.status) tell_of(event.status.error(), "The autosave failed");
    }
}

void Game::quit() {
    autosave();
    poll(true);
}

void Game::play(SDL_Keycode key) {
    if (key == SDLK_ESCAPE) return open_menu();
    const Point direction{(key == SDLK_RIGHT) - (key == SDLK_LEFT), (key == SDLK_DOWN) - (key == SDLK_UP)};
    if (direction == Point{} || world.hp == 0) return;

    const int turn = world.turn;
    const int depth = world.depth;
    world.step(direction);
    message.clear();
    if (world.hp == 0) tell("Your lantern goes out. Esc: load, or start again");
    if (world.depth != depth || (world.turn != turn && world.turn % turns_per_autosave == 0)) autosave();
}

void Game::choose(SDL_Keycode key) {
    switch (key) {
        case SDLK_ESCAPE: menu.clear(); break;
        case SDLK_UP: cursor = (cursor + menu_rows - 1) % menu_rows; break;
        case SDLK_DOWN: cursor = (cursor + 1) % menu_rows; break;
        case SDLK_RETURN: load(); break;
        case SDLK_S: save(); break;
        case SDLK_R: restore(); break;
        case SDLK_N: new_game(); break;
        default: break;
    }
}

void Game::open_menu() {
    menu.clear();
    for (std::size_t row = 0; row < menu_rows; ++row) {
        const auto info = store_.info<World>(slot_of_row(row));
        if (!info) tell_of(info.error(), name_of_row(row) + " cannot be read");
        menu.push_back(info.value_or({.state = ks::slot_state::damaged}));
    }
}

void Game::new_game() {
    world = {};
    world.descend();
    menu.clear();
    tell("Arrows: walk and fight. Esc: save and load");
}

ks::save_options Game::card() const {
    return {.metadata = {{"summary", world.summary()}}, .thumbnail = photograph_(world)};
}

void Game::autosave() {
    if (world.hp > 0) store_.save_in_background(ks::autosave, world, card());
}

void Game::save() {
    if (world.hp == 0) return tell("The dead cannot save");
    const auto saved = store_.save(slot_of_row(cursor), world, card());
    if (!saved) return tell_of(saved.error(), "The save failed");
    tell("Saved to " + name_of_row(cursor));
    open_menu();
}

void Game::load() {
    const auto loaded = store_.load_into(slot_of_row(cursor), world);
    if (loaded) {
        menu.clear();
        return tell("Loaded " + name_of_row(cursor));
    }
    const ks::errc code = loaded.error().code;
    if (code == ks::errc::not_found) return tell(name_of_row(cursor) + " is empty");
    tell_of(loaded.error(), name_of_row(cursor) + (code == ks::errc::damaged ? " is damaged" : " did not load"));
    open_menu();
}

void Game::restore() {
    if (menu[cursor].state == ks::slot_state::good || !menu[cursor].backup_available) return;
    const auto restored = store_.restore_backup(slot_of_row(cursor));
    if (!restored) return tell_of(restored.error(), "The backup could not be restored");
    tell(name_of_row(cursor) + " has gone back to its backup");
    open_menu();
}

void Game::tell(std::string text) {
    std::cout << text << '\n';
    message = std::move(text);
}

/// The player gets a few words, and the log the whole cause.
void Game::tell_of(const ks::error& failure, std::string text) {
    std::cerr << failure.message() << '\n';
    tell(std::move(text));
}
