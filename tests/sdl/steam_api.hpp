// A stand-in for Steam's library, with the calls that SDL's backend makes and the rules that Steam documents for them.
#pragma once

#include <cstddef>
#include <map>
#include <string>

struct steam_cloud {
    bool enabled = false;
    std::size_t quota = 1'000'000'000;
    std::size_t most_files = 1000;
    /// By their names in lower case.
    std::map<std::string, std::string> files;
    /// A file that is listed, and cannot be found just now.
    std::string out_of_reach;
    int batches = 0;
    bool in_batch = false;
    int changes_outside_batch = 0;
    /// What a refused write returns: a false `bool` in the lowest byte.
    int refusal = 0;
};

steam_cloud& the_steam_cloud();
