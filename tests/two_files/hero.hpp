// A game in which one source file misses a description, and which therefore stops before `main`.
#pragma once

#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

struct Purse {
    int gold = 0;
};
struct Hero {
    std::vector<Purse> purses;
};

std::string save_elsewhere(const Hero& hero);

/// CTest takes a signal for a failure, whatever was printed. Either file sets this before the other starts.
inline const auto on_abort = std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(1); });
