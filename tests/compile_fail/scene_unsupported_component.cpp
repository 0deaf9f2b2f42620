// expect: keepsake: a raw pointer cannot be saved
#include <keepsake/scene/component.hpp>

struct sprite {
    int* pixels;
};

sprite state;
const keepsake::component part("Sprite", state);
