// expect: keepsake: .owner must point to an object of a class
#include <keepsake/scene.hpp>

int gold = 0;
const keepsake::object_options options{.owner = &gold};
