// A very short visual novel with save slots, options, and endings that stay unlocked.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "game.hpp"

namespace {

namespace fs = std::filesystem;
namespace ks = keepsake;

void play(const fs::path& folder) {
    novel::Game game(folder);
    for (std::string line; std::cout << "> " && std::getline(std::cin, line) && line != "quit";) {
        game.run(line);
        game.finish_saves();
    }
}

/// A script has a command a line, and also `# a remark`, `!restart` and `!damage FILE`.
void play_script(std::istream& script, const fs::path& folder) {
    using namespace std::chrono;
    std::optional<novel::Game> game(std::in_place, folder);
    for (std::string line; std::getline(script, line);) {
        if (line.ends_with('\r')) line.pop_back();
        if (line.starts_with('#')) {
            std::cout << "\n" << line << "\n";
        } else if (line == "!restart") {
            game.emplace(folder);
        } else if (line.starts_with("!damage ")) {
            std::error_code ignored;
            fs::resize_file(folder / fs::path(line.substr(8)).filename(), 400, ignored);
        } else if (!line.empty()) {
            std::cout << "> " << line << "\n";
            game->fixed_time = sys_days(2026y / October / 12) + 21h + 40min;
            game->run(line);
            game->finish_saves();
        }
    }
}

int fail(const std::string& reason) {
    std::cerr << ks::printable(reason) << "\n";
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> args(argv + 1, argv + argc);
    if (args.empty()) {
        const auto folder = ks::save_folder("keepsake", "Embers");
        if (!folder) return fail(folder.error().message());
        play(*folder);
    } else if (args.size() == 2 && args[0] == "--folder") {
        play(args[1]);
    } else if (args.size() == 2 && args[0] == "--script") {
        std::ifstream script(args[1]);
        if (!script) return fail("cannot read " + args[1]);
        // A script damages and deletes saves, so it gets a folder of its own.
        std::error_code ignored;
        const fs::path folder = fs::temp_directory_path(ignored) / ("embers-" + std::to_string(std::random_device()()));
        play_script(script, folder);
        fs::remove_all(folder, ignored);
    } else {
        return fail("usage: visual_novel [--folder SAVES | --script FILE]");
    }
}
