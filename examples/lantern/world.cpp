#include "world.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace {

// clang-format off
constexpr std::array<std::string_view, World::height> cave{
    "####################",
    "#C....##....b...##C#",
    "#..s..##..~~~......#",
    "#.........~~~~..s..#",
    "###..#.....~~...####",
    "#@...#C#...........#",
    "#....###..s..##....#",
    "#.~~.........##.b..#",
    "#.~~~..##........###",
    "#~~~...##C..###...>#",
    "####################"};
// clang-format on

std::unique_ptr<Entity> spawn(char letter, int depth) {
    if (letter == 'C') return std::make_unique<Chest>();
    std::unique_ptr<Monster> monster;
    if (letter == 's') monster = std::make_unique<Slime>();
    if (letter == 'b') monster = std::make_unique<Bat>();
    if (monster) monster->hp += depth - 1;
    return monster;
}

int distance(Point a, Point b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

}  // namespace

bool Chest::bump(World& world) {
    if (gold > 0) world.hp = (std::min)(world.hp + 2, World::max_hp);
    world.gold += std::exchange(gold, 0);
    return true;
}

bool Monster::bump(World& world) {
    if (--hp == 0) world.gold += 5;
    return hp > 0;
}

void Monster::hunt(World& world, bool flies) {
    const int gap = distance(at, world.hero);
    if (gap == 1) world.hp = (std::max)(world.hp - 1, 0);
    if (gap == 1 || gap > 5) return;
    for (const Point step : {Point{1, 0}, Point{-1, 0}, Point{0, 1}, Point{0, -1}}) {
        const Point next = at + step;
        const bool is_open = world.tile(next) == Tile::Floor || (flies && world.tile(next) == Tile::Water);
        if (!is_open || world.entity(next) != nullptr || distance(next, world.hero) >= gap) continue;
        at = next;
        return;
    }
}

void Slime::act(World& world) {
    resting = !resting;
    if (!resting) hunt(world, false);
}

void World::descend() {
    ++depth;
    tiles.clear();
    entities.clear();
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            // Each level is the one cave, flipped another way.
            const int row = depth % 4 >= 2 ? height - 1 - y : y;
            const int column = depth % 2 == 0 ? width - 1 - x : x;
            const char letter = cave.at(static_cast<std::size_t>(row)).at(static_cast<std::size_t>(column));
            tiles.push_back(letter == '#'   ? Tile::Wall
                            : letter == '~' ? Tile::Water
                            : letter == '>' ? Tile::Stairs
                                            : Tile::Floor);
            if (letter == '@') hero = {x, y};
            if (auto spawned = spawn(letter, depth)) entities.emplace_back(std::move(spawned))->at = {x, y};
        }
    }
}

void World::step(Point direction) {
    const Point next = hero + direction;
    if (Entity* const other = entity(next)) {
        if (!other->bump(*this)) std::erase_if(entities, [&](const auto& one) { return one.get() == other; });
    } else if (tile(next) == Tile::Stairs) {
        descend();
    } else if (tile(next) == Tile::Floor) {
        hero = next;
    } else {
        return;
    }
    ++turn;
    for (const auto& one : entities) one->act(*this);
}

Tile World::tile(Point at) const {
    if (at.x < 0 || at.x >= width || at.y < 0 || at.y >= height) return Tile::Wall;
    const int index = at.y * width + at.x;
    return tiles[static_cast<std::size_t>(index)];
}

Entity* World::entity(Point at) const {
    const auto found = std::ranges::find_if(entities, [&](const auto& one) { return one->at == at; });
    return found != entities.end() ? found->get() : nullptr;
}

std::string World::summary() const { return "Depth " + std::to_string(depth) + ", " + std::to_string(gold) + " gold"; }
