#pragma once

#include <memory>
#include <vector>

namespace keepsake {
class save_store;
}

/// game.cpp, as built in one mode.
struct mode {
    std::shared_ptr<keepsake::save_store> (*open)();
    bool (*save)(keepsake::save_store&);
    bool (*load)(keepsake::save_store&);
};

/// Those that the program was linked with.
inline std::vector<mode>& modes() {
    static std::vector<mode> all;
    return all;
}
