// expect: keepsake: a raw pointer cannot be saved
#include <keepsake/scene/component.hpp>

struct sprite {
    int* pixels;
};

keepsake::component saved(sprite& picture) { return {"Sprite", picture}; }
