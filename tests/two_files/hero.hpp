// A game in which one source file misses a description, and which therefore stops before `main`.
#pragma once

#include <string>
#include <vector>

#include "on_abort.hpp"

struct Purse {
    int gold = 0;
};
struct Hero {
    std::vector<Purse> purses;
};

std::string save_elsewhere(const Hero& hero);
