// What keepsake needs to know of entities.hpp.
#pragma once

#include <keepsake/reflect.hpp>

#include "entities.hpp"

template <> struct keepsake::describe<game::Entity> {
    using T = game::Entity;
    static constexpr auto value = members(field<&T::name>, field<&T::x>, field<&T::y>).identity();
    static constexpr auto subclasses =
        tagged(tag<game::Weapon>("weapon"), tag<game::Chest>("chest"), tag<game::Monster>("monster")).key("$type");
};
template <> struct keepsake::describe<game::Weapon> {
    using T = game::Weapon;
    static constexpr auto value = members(base<game::Entity>, field<&T::damage>, field<&T::wear>);
};
template <> struct keepsake::describe<game::Chest> {
    using T = game::Chest;
    static constexpr auto value = members(base<game::Entity>, field<&T::locked>, field<&T::contents>);
};
template <> struct keepsake::describe<game::Monster> {
    using T = game::Monster;
    static constexpr auto value =
        members(base<game::Entity>, field<&T::hp>, field<&T::level>, field<&T::held>, field<&T::target>);
};
