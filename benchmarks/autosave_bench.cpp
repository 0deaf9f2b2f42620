// How long a background save of a large grid holds the game up, against a copy of the grid.
#include <filesystem>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>

#include "grid.hpp"
#include "harness.hpp"

namespace {

namespace fs = std::filesystem;
namespace ks = keepsake;

void run_autosaves() {
    constexpr const char* row = "store background save tiles";
    if (!bench::wanted(row)) return;
    const fs::path folder = fs::absolute("keepsake_bench_autosaves");
    const grid::Map map = grid::make_map();
    {
        ks::save_store store(folder, {.body = ks::body_format::binary});
        const auto save = [&] { store.save_in_background(ks::autosave, map); };
        const auto finish = [&] { bench::require(!!store.flush().at(0).status, "the background save succeeds"); };
        save();
        finish();
        bench::require(store.load<grid::Map>(ks::autosave)->tiles == map.tiles, "it loads what it saved");

        // Into memory that is already there, which is the least that a snapshot can cost.
        grid::Map snapshot = map;
        const auto copy = [&] {
            snapshot = map;
            bench::keep(snapshot.tiles.data());
        };
        // A save follows each copy too, outside the timing, so that both sides start with the same caches.
        const auto save_afterwards = [&] {
            save();
            finish();
        };
        bench::compare(row, map.tiles.size() * sizeof(grid::Tile), {"keepsake", save, {}, finish},
                       {{"a copy", copy, {{"target", 1 / 1.5}}, save_afterwards}});
    }
    fs::remove_all(folder);
}

const bench::section autosave{"autosave", run_autosaves};

}  // namespace
