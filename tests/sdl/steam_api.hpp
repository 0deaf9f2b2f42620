// A stand-in for Steam's library, with the calls that SDL's backend makes.
#pragma once

#include <map>
#include <string>

struct steam_cloud {
    bool enabled = false;
    std::map<std::string, std::string> files;
    int batches = 0;
    bool in_batch = false;
    int changes_outside_batch = 0;
};

steam_cloud& the_steam_cloud();
