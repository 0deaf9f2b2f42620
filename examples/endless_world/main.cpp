// A miner walks through an endless world, digs up gems, quits, and comes back. The world streams in and out around
// the miner, and is saved as it goes.
#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iostream>

#include "land.hpp"

namespace {

/// One run of the game, with a step in each frame.
ks::result<void> play(const std::filesystem::path& file, Point step, int frames) {
    ks::world_store world(file);
    Player player;
    if (world.contains("player")) {
        if (auto loaded = world.get_into("player", player); !loaded) return loaded.error();
    }

    Land land(world);
    const int gems_before = player.gems;
    int holes = 0;
    std::size_t most_chunks = 0;
    for (int frame = 1; frame <= frames; ++frame) {
        player.at = {player.at.x + step.x, player.at.y + step.y};
        if (ks::result<void> streamed = land.follow(player); !streamed) return streamed;
        most_chunks = std::max(most_chunks, land.chunks_in_memory());

        holes += land.tile_at(player.at) == Tile::Hole ? 1 : 0;
        if (land.tile_at(player.at) == Tile::Gem) {
            land.set_tile(player.at, Tile::Hole);
            ++player.gems;
        }

        if (frame % 120 == 0 || frame == frames) land.autosave(player);
        for (const ks::commit_event& event : world.poll()) {
            if (event.status) continue;
            // The disk may have room again soon. Until then the store holds the chunks that have left memory.
            if (event.status.error().code != ks::errc::io) return event.status;
            std::cout << "Cannot save: " << event.status.error().message() << "\n";
        }
        world.retry();
    }
    for (const ks::commit_event& event : world.flush()) {
        if (!event.status) return event.status;
    }
    std::cout << "Walked to " << player.at.x << ", " << player.at.y << ": dug up " << player.gems - gems_before
              << " gems and passed " << holes << " holes, with at most " << most_chunks << " chunks in memory\n";
    return {};
}

ks::result<void> show_menu(const std::filesystem::path& file) {
    const ks::world_store world(file);
    auto info = world.info();
    const auto chunks = world.keys("chunk/");
    if (!info || !chunks) return info ? chunks.status() : info.status();
    std::cout << "Continue with " << ks::printable(info->metadata["gems"]) << " gems, in a world of " << chunks->size()
              << " changed chunks\n";
    return {};
}

}  // namespace

int main() {
    const std::filesystem::path file = "saves/world.db";
    ks::result<void> outcome = play(file, {1, 0}, 3000);
    if (outcome) outcome = show_menu(file);
    if (outcome) outcome = play(file, {-1, 0}, 4000);
    if (outcome) outcome = show_menu(file);
    if (!outcome) std::cerr << outcome.error().message() << "\n";
    return outcome ? 0 : 1;
}
