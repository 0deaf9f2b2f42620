// A grid world: small tiles of a fixed size, 6.3 MB in memory and 76 MB as JSON.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace grid {

enum class Terrain : std::uint8_t { Grass, Dirt, Water, StoneWall, Forest };

struct Tile {
    Terrain terrain{};
    std::uint8_t light{};
    std::uint16_t furniture{};
    bool explored{};
    std::uint8_t height{};
    bool operator==(const Tile&) const = default;
};

struct Map {
    int width{}, height{};
    std::vector<Tile> tiles;
    bool operator==(const Map&) const = default;
};

/// Patches of 16 like tiles.
inline Map make_map(int width = 1024, int height = 1024) {
    std::minstd_rand engine(1);
    Map map{width, height, std::vector<Tile>(static_cast<std::size_t>(width * height))};
    for (std::size_t i = 0, bits = 0; i != map.tiles.size(); ++i) {
        if (i % 16 == 0) bits = engine();
        map.tiles[i] = {static_cast<Terrain>(bits % 5), static_cast<std::uint8_t>(bits >> 4U & 15U),
                        static_cast<std::uint16_t>(i % 37 == 0 ? bits % 300 : 0), bits % 3 == 0,
                        static_cast<std::uint8_t>(bits >> 8U & 7U)};
    }
    return map;
}

}  // namespace grid
