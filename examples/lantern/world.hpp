// The cave and its rules. It knows nothing of SDL or of saving.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Point {
    int x = 0;
    int y = 0;

    bool operator==(const Point&) const = default;
    Point operator+(Point step) const { return {x + step.x, y + step.y}; }
};

enum class Tile : std::uint8_t { Floor, Wall, Water, Stairs };
enum class Sprite : std::uint8_t { Floor, Wall, Water, Stairs, Hero, Slime, Bat, Chest, OpenChest, Heart };

struct World;

/// Anything that stands on a tile.
struct Entity {
    virtual ~Entity() = default;
    [[nodiscard]] virtual Sprite sprite() const = 0;
    /// The hero has walked into it. Returns whether it is still there.
    virtual bool bump(World& world) = 0;
    virtual void act(World& /*world*/) {}

    Point at;
};

struct Chest : Entity {
    [[nodiscard]] Sprite sprite() const override { return gold > 0 ? Sprite::Chest : Sprite::OpenChest; }
    bool bump(World& world) override;

    int gold = 25;
};

struct Monster : Entity {
    bool bump(World& world) override;

    int hp = 2;

protected:
    /// Bites the hero if it can, and otherwise comes closer.
    void hunt(World& world, bool flies);
};

struct Slime : Monster {
    [[nodiscard]] Sprite sprite() const override { return Sprite::Slime; }
    void act(World& world) override;

    /// It moves every other turn.
    bool resting = false;
};

struct Bat : Monster {
    [[nodiscard]] Sprite sprite() const override { return Sprite::Bat; }
    void act(World& world) override { hunt(world, true); }
};

struct World {
    static constexpr int width = 20;
    static constexpr int height = 11;
    static constexpr int max_hp = 8;

    int depth = 0;
    int turn = 0;
    Point hero;
    int hp = max_hp;
    int gold = 0;
    std::vector<Tile> tiles;
    std::vector<std::unique_ptr<Entity>> entities;

    /// Builds the next level, and puts the hero in it.
    void descend();
    /// The hero walks, fights or opens, and then all the others act.
    void step(Point direction);

    [[nodiscard]] Tile tile(Point at) const;
    [[nodiscard]] Entity* entity(Point at) const;
    [[nodiscard]] std::string summary() const;
};
