// All that the game adds in order to be saved.
#pragma once

#include <keepsake/adapters/random.hpp>
#include <keepsake/json.hpp>

#include "game.hpp"

/// Stands in for an item of a mod that is off.
struct UnknownItem : Item {
    [[nodiscard]] std::string_view kind() const override { return ""; }
    keepsake::value kept;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = members(field<&Item::weight>);
    static constexpr auto subclasses =
        tagged(tag<Sword>("sword"), tag<Bag>("bag")).key("$type").otherwise<UnknownItem>().told_by(&Item::kind);
};
template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(base<Item>, field<&Sword::damage>);
};
template <> struct keepsake::describe<Bag> {
    static constexpr auto value = members(base<Item>, field<&Bag::contents>);
};
template <> struct keepsake::describe<UnknownItem> {
    static constexpr auto value = members(base<Item>, field<&UnknownItem::kept>);
};

template <> struct keepsake::describe<Monster> {
    static constexpr auto value =
        members(field<&Monster::name>, property<&Monster::hp, &Monster::set_hp>("hp"),
                field<&Monster::rage_>.name("rage"), field<&Monster::target>, field<&Monster::pack>)
            .identity();
};

template <> struct keepsake::describe<Dungeon> {
    static constexpr auto value = record(field<&Dungeon::by_name>.skip()).after_load(&Dungeon::index);
};
