// All that the world needs in order to be saved.
#pragma once

#include <algorithm>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>

#include "world.hpp"

template <> struct keepsake::describe<Entity> {
    static constexpr auto value = members(field<&Entity::at>);
    static constexpr auto subclasses = tagged(tag<Chest>("chest"), tag<Slime>("slime"), tag<Bat>("bat"));
};
template <> struct keepsake::describe<Chest> {
    static constexpr auto value = members(base<Entity>, field<&Chest::gold>);
};
template <> struct keepsake::describe<Monster> {
    static constexpr auto value = members(base<Entity>, field<&Monster::hp>);
};
template <> struct keepsake::describe<Slime> {
    static constexpr auto value = members(base<Monster>, field<&Slime::resting>);
};
template <> struct keepsake::describe<Bat> {
    static constexpr auto value = members(base<Monster>);
};

/// What the game takes for granted, and so a load must check.
inline keepsake::result<void> check_world(World& world) {
    const auto stands = [&](const auto& entity) { return entity && world.tile(entity->at) != Tile::Wall; };
    const auto is_tile = [](Tile tile) { return tile <= Tile::Stairs; };
    if (world.tiles.size() == World::width * World::height && std::ranges::all_of(world.tiles, is_tile) &&
        world.tile(world.hero) != Tile::Wall && std::ranges::all_of(world.entities, stands)) {
        return {};
    }
    return keepsake::error{.code = keepsake::errc::invalid_value, .detail = "this is not a cave"};
}

template <> struct keepsake::describe<World> {
    static constexpr auto value = record().after_load(&check_world);
};
