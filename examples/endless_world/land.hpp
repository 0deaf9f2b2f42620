// An endless land of chunks. Only those around the player are in memory.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <utility>

#include <keepsake/save/world.hpp>

namespace ks = keepsake;

enum class Tile : std::uint8_t { Grass, Rock, Gem, Hole };

struct Point {
    int x = 0;
    int y = 0;
    auto operator<=>(const Point&) const = default;
};

struct Chunk {
    static constexpr int side = 32;
    std::array<std::array<Tile, side>, side> tiles{};
};

struct Player {
    Point at;
    int gems = 0;
};

class Land {
public:
    explicit Land(ks::world_store& world) : world_(world) {}

    /// Loads the chunks next to the player, and lets go of the far ones.
    ks::result<void> follow(const Player& player) {
        const Point centre = chunk_of(player.at);
        for (auto one = loaded_.begin(); one != loaded_.end();) {
            const bool is_far = std::abs(one->first.x - centre.x) > 2 || std::abs(one->first.y - centre.y) > 2;
            // A changed chunk waits for the autosave, so that the file never has it without the player's gems.
            one = is_far && !one->second.is_changed ? loaded_.erase(one) : std::next(one);
        }
        for (int y = centre.y - 1; y <= centre.y + 1; ++y) {
            for (int x = centre.x - 1; x <= centre.x + 1; ++x) {
                if (ks::result<void> loaded = load({x, y}); !loaded) return loaded;
            }
        }
        return {};
    }

    [[nodiscard]] Tile tile_at(Point at) const {
        return loaded_.at(chunk_of(at)).chunk.tiles[inside(at.y)][inside(at.x)];
    }

    void set_tile(Point at, Tile tile) {
        Loaded& place = loaded_.at(chunk_of(at));
        place.chunk.tiles[inside(at.y)][inside(at.x)] = tile;
        place.is_changed = true;
    }

    /// The frame pays only for turning the changed chunks into bytes.
    void autosave(const Player& player) {
        auto change = world_.begin();
        // A put that fails makes the commit fail, so `poll` tells of it.
        static_cast<void>(change.put("player", player));
        for (auto& [where, place] : loaded_) {
            if (std::exchange(place.is_changed, false)) static_cast<void>(change.put(key_of(where), place.chunk));
        }
        change.commit_in_background({.metadata = {{"gems", std::to_string(player.gems)}}});
    }

    [[nodiscard]] std::size_t chunks_in_memory() const { return loaded_.size(); }

private:
    struct Loaded {
        Chunk chunk;
        bool is_changed = false;
    };

    static std::size_t inside(int coordinate) { return static_cast<unsigned>(coordinate) % Chunk::side; }
    static Point chunk_of(Point at) {
        return {(at.x - static_cast<int>(inside(at.x))) / Chunk::side,
                (at.y - static_cast<int>(inside(at.y))) / Chunk::side};
    }
    static std::string key_of(Point where) {
        return "chunk/" + std::to_string(where.x) + "/" + std::to_string(where.y);
    }

    /// A chunk that nobody has changed is made again each time, and takes no room in the file.
    static Chunk generate(Point where) {
        std::seed_seq seed{where.x, where.y};
        std::mt19937 random(seed);
        Chunk chunk;
        for (auto& row : chunk.tiles) {
            for (Tile& tile : row) {
                const auto roll = random() % 20;
                tile = roll == 0 ? Tile::Gem : roll < 5 ? Tile::Rock : Tile::Grass;
            }
        }
        return chunk;
    }

    ks::result<void> load(Point where) {
        if (loaded_.contains(where)) return {};
        // This finds a chunk whose commit is still under way, too.
        const auto saved = world_.get<Chunk>(key_of(where), {.recover = true});
        if (!saved && saved.error().code != ks::errc::not_found) return saved.error();
        loaded_[where].chunk = saved ? *saved : generate(where);
        return {};
    }

    ks::world_store& world_;
    std::map<Point, Loaded> loaded_;
};
