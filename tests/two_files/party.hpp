// A game that takes a value out of its result where it cannot see that the value points into itself.
#pragma once

#include <keepsake/json/read.hpp>

#include "on_abort.hpp"

struct Member {
    Member* follows = nullptr;
};
struct Party {
    Member leader;
};

keepsake::result<Party> load_party();
