// The components that a voyage saves.
#pragma once

#include <string>
#include <vector>

#include <keepsake/adapters/math.hpp>
#include <keepsake/scene/entt.hpp>

namespace voyage {

struct Name {
    std::string text;
};

struct Position {
    keepsake::vector2 at;
};

struct Crew {
    std::vector<entt::entity> members;
};

struct Aboard {
    entt::entity ship = entt::null;
};

struct Captain {};

}  // namespace voyage
