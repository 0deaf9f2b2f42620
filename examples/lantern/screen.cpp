#include "screen.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sprites.hpp"

namespace {

constexpr int tile_size = 24;
constexpr int view_width = World::width * tile_size;
constexpr int map_height = World::height * tile_size;
constexpr int view_height = map_height + 36;

constexpr int photo_tile = 4;
constexpr int photo_width = World::width * photo_tile;
constexpr int photo_height = World::height * photo_tile;
constexpr int photo_pitch = photo_width * 3;
constexpr std::size_t photo_bytes = std::size_t{photo_pitch} * photo_height;

constexpr float menu_left = 240;

constexpr SDL_Color night{14, 12, 22, 255};
constexpr SDL_Color chalk{232, 228, 216, 255};
constexpr SDL_Color grey{140, 136, 156, 255};
constexpr SDL_Color amber{255, 208, 80, 255};
constexpr SDL_Color blood{255, 104, 96, 255};

SDL_Texture* load_sprites(SDL_Renderer* renderer) {
    std::vector<std::uint32_t> pixels;
    for (const std::string_view row : sprite_sheet) {
        for (const char letter : row) pixels.push_back(palette(letter));
    }
    const int width = static_cast<int>(sprite_sheet[0].size());
    SDL_Texture* const sheet =
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC, width, sprite_size);
    SDL_UpdateTexture(sheet, nullptr, pixels.data(), width * 4);
    return sheet;
}

std::string local_time(keepsake::save_time time) {
    SDL_DateTime local{};
    // A header may claim a year that SDL's nanoseconds cannot hold.
    const Sint64 micro = std::clamp<Sint64>(time.time_since_epoch().count(), 0, SDL_MAX_TIME / 1000);
    SDL_TimeToDateTime(micro * 1000, &local, true);
    char text[32];
    SDL_snprintf(text, sizeof text, "%d-%02d-%02d %02d:%02d", local.year, local.month, local.day, local.hour,
                 local.minute);
    return text;
}

}  // namespace

std::unique_ptr<Screen> Screen::open() {
    auto screen = std::make_unique<Screen>();
    screen->window_.reset(SDL_CreateWindow("Lantern", 2 * view_width, 2 * view_height, SDL_WINDOW_RESIZABLE));
    if (screen->window_) screen->renderer_.reset(SDL_CreateRenderer(screen->window_.get(), nullptr));
    SDL_Renderer* const renderer = screen->renderer_.get();
    if (renderer == nullptr) return nullptr;
    SDL_SetRenderLogicalPresentation(renderer, view_width, view_height, SDL_LOGICAL_PRESENTATION_LETTERBOX);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    SDL_SetDefaultTextureScaleMode(renderer, SDL_SCALEMODE_NEAREST);
    screen->sprites_.reset(load_sprites(renderer));
    screen->film_.reset(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_XRGB8888, SDL_TEXTUREACCESS_TARGET,
                                          World::width * sprite_size, World::height * sprite_size));
    screen->slide_.reset(
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB24, SDL_TEXTUREACCESS_STATIC, photo_width, photo_height));
    return screen->sprites_ && screen->film_ && screen->slide_ ? std::move(screen) : nullptr;
}

void Screen::show(const Game& game) {
    SDL_SetRenderDrawColor(renderer_.get(), night.r, night.g, night.b, night.a);
    SDL_RenderClear(renderer_.get());
    // The menu covers the right half, so the hero is brought into the left.
    draw_world(game.world, tile_size, game.menu.empty() ? 0 : std::clamp(game.world.hero.x - 5, 0, World::width / 2));
    draw_status(game);
    if (!game.menu.empty()) draw_menu(game);
    SDL_RenderPresent(renderer_.get());
}

std::vector<std::byte> Screen::photograph(const World& world) {
    SDL_SetRenderTarget(renderer_.get(), film_.get());
    draw_world(world, sprite_size, 0);
    const Owned<SDL_Surface> shot(SDL_RenderReadPixels(renderer_.get(), nullptr), SDL_DestroySurface);
    SDL_SetRenderTarget(renderer_.get(), nullptr);

    std::vector<std::byte> pixels(photo_bytes);
    const Owned<SDL_Surface> photo(
        SDL_CreateSurfaceFrom(photo_width, photo_height, SDL_PIXELFORMAT_RGB24, pixels.data(), photo_pitch),
        SDL_DestroySurface);
    if (!SDL_BlitSurfaceScaled(shot.get(), nullptr, photo.get(), nullptr, SDL_SCALEMODE_LINEAR)) return {};
    return pixels;
}

void Screen::draw_world(const World& world, float tile, int first_column) {
    const auto draw = [&](Sprite sprite, Point at) {
        const auto away = static_cast<float>(std::hypot(at.x - world.hero.x, at.y - world.hero.y));
        const float light = std::clamp((world.hp > 0 ? 1.25F : 0) - away / 8, 0.35F, 1.0F);
        draw_sprite(sprite,
                    {static_cast<float>(at.x - first_column) * tile, static_cast<float>(at.y) * tile, tile, tile},
                    light);
    };
    for (int y = 0; y < World::height; ++y) {
        for (int x = 0; x < World::width; ++x) draw(static_cast<Sprite>(world.tile({x, y})), {x, y});
    }
    for (const auto& entity : world.entities) draw(entity->sprite(), entity->at);
    draw(Sprite::Hero, world.hero);
}

void Screen::draw_sprite(Sprite sprite, SDL_FRect place, float light) {
    const SDL_FRect source{static_cast<float>(sprite) * sprite_size, 0, sprite_size, sprite_size};
    // The lantern is warm, and the dark is blue.
    SDL_SetTextureColorModFloat(sprites_.get(), light, 0.06F + 0.88F * light, 0.35F + 0.45F * light);
    SDL_RenderTexture(renderer_.get(), sprites_.get(), &source, &place);
}

void Screen::draw_status(const Game& game) {
    for (int i = 0; i < World::max_hp; ++i) {
        draw_sprite(Sprite::Heart, {static_cast<float>(8 + 10 * i), map_height + 6, 8, 8},
                    i < game.world.hp ? 1 : 0.2F);
    }
    print(100, map_height + 6, amber, game.world.summary());
    print(8, map_height + 22, chalk, game.message);
}

void Screen::draw_menu(const Game& game) {
    fill({menu_left, 0, view_width - menu_left, map_height}, {night.r, night.g, night.b, 236});
    for (std::size_t row = 0; row < game.menu.size(); ++row) draw_row(game.menu[row], row, row == game.cursor);
    print(menu_left + 12, map_height - 28, grey, "Enter: load   S: save");
    print(menu_left + 12, map_height - 16, grey, "Esc: back     N: new game");
}

void Screen::draw_row(const keepsake::slot_info& row, std::size_t number, bool is_chosen) {
    const float top = 8 + 56 * static_cast<float>(number);
    if (is_chosen) fill({menu_left + 5, top - 1, 230, 54}, amber);
    fill({menu_left + 6, top, 228, 52}, {36, 32, 52, 255});

    const SDL_FRect frame{menu_left + 10, top + 4, photo_width, photo_height};
    fill(frame, night);
    if (row.thumbnail.size() == photo_bytes) {
        SDL_UpdateTexture(slide_.get(), nullptr, row.thumbnail.data(), photo_pitch);
        SDL_RenderTexture(renderer_.get(), slide_.get(), nullptr, &frame);
    }

    const float left = frame.x + frame.w + 6;
    print(left, top + 8, is_chosen ? amber : chalk, name_of_row(number));
    using enum keepsake::slot_state;
    if (row.state == good) {
        const auto summary = row.metadata.find("summary");
        if (summary != row.metadata.end()) print(left, top + 23, chalk, summary->second);
        print(left, top + 36, grey, local_time(row.time));
        return;
    }
    if (row.state == empty) print(left, top + 23, grey, "Empty");
    if (row.state != empty) print(left, top + 23, blood, row.state == too_new ? "Of a newer game" : "Damaged");
    if (row.backup_available) print(left, top + 36, chalk, "R: use backup");
}

void Screen::fill(SDL_FRect area, SDL_Color colour) {
    SDL_SetRenderDrawColor(renderer_.get(), colour.r, colour.g, colour.b, colour.a);
    SDL_RenderFillRect(renderer_.get(), &area);
}

void Screen::print(float x, float y, SDL_Color colour, const std::string& text) {
    SDL_SetRenderDrawColor(renderer_.get(), colour.r, colour.g, colour.b, colour.a);
    SDL_RenderDebugText(renderer_.get(), x, y, text.c_str());
}
