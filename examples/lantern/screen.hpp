// The window, and all that is drawn in it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <SDL3/SDL.h>

#include "game.hpp"

class Screen {
public:
    /// Null if there is no window to be had, and `SDL_GetError` says why.
    static std::unique_ptr<Screen> open();

    void show(const Game& game);
    /// A thumbnail of the world, as rows of RGB bytes.
    std::vector<std::byte> photograph(const World& world);

private:
    template <class T> using Owned = std::unique_ptr<T, void (*)(T*)>;

    void draw_world(const World& world, float tile, int first_column);
    void draw_sprite(Sprite sprite, SDL_FRect place, float light = 1);
    void draw_status(const Game& game);
    void draw_menu(const Game& game);
    void draw_row(const keepsake::slot_info& row, std::size_t number, bool is_chosen);
    void fill(SDL_FRect area, SDL_Color colour);
    void print(float x, float y, SDL_Color colour, const std::string& text);

    Owned<SDL_Window> window_{nullptr, SDL_DestroyWindow};
    Owned<SDL_Renderer> renderer_{nullptr, SDL_DestroyRenderer};
    Owned<SDL_Texture> sprites_{nullptr, SDL_DestroyTexture};
    /// What a thumbnail is drawn on, and what one is shown from.
    Owned<SDL_Texture> film_{nullptr, SDL_DestroyTexture};
    Owned<SDL_Texture> slide_{nullptr, SDL_DestroyTexture};
};
