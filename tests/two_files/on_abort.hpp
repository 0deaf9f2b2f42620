#pragma once

#include <csignal>
#include <cstdlib>

/// CTest takes a signal for a failure, whatever was printed. Either file sets this before the other starts.
inline const auto on_abort = std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(1); });
