// The game whose worlds worlds.py gives to savetool. `world_game FILE [SECRET]` obeys the commands on standard input.
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <string>

#include <keepsake/save/world.hpp>
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
#include <keepsake/save/sodium.hpp>
#include <keepsake/save/zstd.hpp>
#endif

namespace ks = keepsake;

struct Chunk {
    int turn = 0;
    std::string tiles;
};

int main([[maybe_unused]] int argc, char** argv) {
    ks::world_options options;
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
    if (argc > 2) options.codecs = {ks::zstd_codec(), ks::sodium_codec(argv[2])};
#endif
    ks::world_store world(argv[1], options);
    auto change = world.begin();
    std::string command;
    std::string key;
    int first = 0;
    int second = 0;
    while (std::cin >> command >> std::quoted(key) >> first >> second) {
        ks::result<void> done;
        if (command == "put") {
            const std::string mark = "<" + key + " " + std::to_string(first) + ">";
            done = change.put(key, Chunk{first, mark + std::string(static_cast<std::size_t>(second), '.')});
        } else if (command == "versioned") {
            done = change.put_text(key, R"({"turn":0})", {.number = first, .revision = second});
        } else if (command == "commit") {
            done = change.commit({.metadata = {{"name", key}}, .time = ks::save_time(std::chrono::hours(first))});
        } else if (command == "get") {
            const auto chunk = world.get<Chunk>(key);
            std::cout << (chunk ? chunk->turn : -1) << '\n';
        } else if (command == "crash") {
            std::_Exit(0);
        }
        if (!done) return std::cerr << done.error().message(), 1;
    }
}
