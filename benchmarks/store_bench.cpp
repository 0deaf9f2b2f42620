// What the store's safety costs, against the least that a game could do by hand.
#include <array>
#include <cstdio>
#include <filesystem>
#include <string>

#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save.hpp>

#include "harness.hpp"
#include "workloads.hpp"

namespace {

namespace fs = std::filesystem;
namespace ks = keepsake;
namespace os = ks::detail::os;  // The system's calls and nothing more, under one name on every system.

/// No checksum, no backup, no lock, and no sync of the folder.
void bare_save(const fs::path& folder, const game::SaveGame& world) {
    const std::string json = *ks::to_json(world);
    os::file file;
    std::size_t size = json.size();
    const bool failed = file.create(folder / "bare.tmp") || file.write(json.data(), size) || file.sync() ||
                        file.close() || os::rename(folder / "bare.tmp", folder / "bare.json");
    bench::require(!failed && size == json.size(), "the bare save succeeds");
}

game::SaveGame bare_load(const fs::path& folder) {
    const fs::path path = folder / "bare.json";
    std::string json(fs::file_size(path), '\0');
    os::file file;
    std::size_t size = json.size();
    bench::require(!file.open(path) && !file.read(0, json.data(), size), "the bare read succeeds");
    return *ks::from_json<game::SaveGame>(json);
}

void compare_world(const fs::path& folder) {
    const game::SaveGame world = game::make_world();
    const std::string json = *ks::to_json(world);
    ks::save_store store(folder);
    const auto save = [&] { bench::require(static_cast<bool>(store.save(0, world)), "the save succeeds"); };
    save();
    bare_save(folder, world);
    bench::require(*ks::to_json(*store.load<game::SaveGame>(0)) == json && *ks::to_json(bare_load(folder)) == json,
                   "both ways load what they saved");

    bench::compare("store save world", json.size(), {"keepsake", save},
                   {{"to_json, write, sync, rename", [&] { bare_save(folder, world); }, {{"target", 1 / 1.3}}}});

    const auto load = [&] {
        const auto loaded = store.load<game::SaveGame>(0);
        bench::keep(&*loaded);
    };
    const auto read_by_hand = [&] {
        const game::SaveGame loaded = bare_load(folder);
        bench::keep(&loaded);
    };
    bench::compare("store load world", json.size(), {"keepsake", load},
                   {{"read, from_json", read_by_hand, {{"target", 1 / 1.2}}}});

    // Each side's text is written and freed outside the timing, so both start with the same caches and heap.
    std::string text;
    const auto finish = [&] {
        for (const ks::save_event& event : store.flush())
            bench::require(!!event.status, "the background save succeeds");
    };
    const auto write_text = [&] {
        store.save_text_in_background(0, std::move(text), {1}, {.check_text = false});
        finish();
    };
    bench::compare("store background save", json.size(),
                   {"keepsake", [&] { store.save_in_background(0, world); }, {}, finish},
                   {{"to_json", [&] { text = *ks::to_json(world); }, {{"target", 1 / 1.2}}, write_text}});
}

void compare_lists(const fs::path& folder) {
    constexpr const char* row = "store list 8 saves";
    if (!bench::wanted(row)) return;
    const auto filled = [&](const char* name, std::size_t size) {
        ks::save_store store(folder / name, {.slots = 8});
        const std::string body(size, 'a');
        for (int slot = 0; slot < 8; ++slot) bench::require(!!store.save(slot, body), "the save succeeds");
        return store;
    };
    const auto list = [](const ks::save_store& store) {
        return [&store] { bench::require(store.list()->back().state == ks::slot_state::good, "the list is right"); };
    };
    const ks::save_store large = filled("large", 50'000'000);
    const ks::save_store small = filled("small", 1000);
    bench::compare(row, 0, {"50 MB each", list(large)}, {{"1 KB each", list(small), {{"target", 0.9}}}});
}

void run() {
    // Under the working directory: the temporary one may be in memory, where a sync costs nothing.
    const fs::path folder = fs::absolute("keepsake_bench_saves");
    fs::remove_all(folder);
    compare_world(folder);
    compare_lists(folder);
    fs::remove_all(folder);
}

const bench::section store{"save store", run};

}  // namespace
