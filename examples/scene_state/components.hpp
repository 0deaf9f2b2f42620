// What the cellar's objects save.
#pragma once

#include <keepsake/adapters/math.hpp>
#include <keepsake/scene.hpp>

struct Enemy;

namespace cellar {

struct Transform {
    keepsake::vector3 position;
    keepsake::quaternion rotation;
};

struct BoxCollider {
    keepsake::vector3 size{1, 1, 1};
    bool enabled = true;
};

struct Loot {
    int gold = 25;
};

struct Brain {
    int health = 30;
    keepsake::object_ref<Enemy> follows;
};

}  // namespace cellar
