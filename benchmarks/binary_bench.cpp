// The binary format against raw memory, cereal and msgpack-cxx, and after a patch against JSON.
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>

#include "binary_baseline.hpp"
#include "contenders/binary.hpp"
#include "grid.hpp"
#include "harness.hpp"
#include "workloads.hpp"

namespace binary_bench {

namespace ks = keepsake;

/// The grid after a patch that leaves its tiles alone, and after one that adds, removes, moves and widens their fields.
struct NamedMap {
    std::string name;
    std::vector<grid::Tile> tiles;
    int width{}, height{};
};
struct NewTile {
    std::uint32_t furniture{};
    grid::Terrain terrain{};
    bool explored{}, burning{};
    std::uint8_t height{};
};
struct NewMap {
    int width{}, height{};
    std::vector<NewTile> tiles;
};

/// The grid after a migration that edits its root, and after one that goes through structs.
struct EditedMap {
    int columns{}, height{};
    std::vector<grid::Tile> tiles;
};
struct RebuiltMap {
    int area{};
    std::vector<grid::Tile> tiles;
};

}  // namespace binary_bench

template <> struct keepsake::describe<binary_bench::EditedMap> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& map) { map.rename("width", "columns"); }));
};
template <> struct keepsake::describe<binary_bench::RebuiltMap> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](grid::Map old) { return binary_bench::RebuiltMap{old.width * old.height, std::move(old.tiles)}; }));
};

namespace binary_bench {
namespace {

/// Adds a rival, once it has read back what it wrote.
template <class T, class Library>
void enter(const char* name, const T& value, std::string& bytes, std::vector<bench::contender>& readers,
           std::vector<bench::contender>& writers) {
    T back;
    Library::write(bytes, value);
    Library::read(bytes, back);
    bench::require(back == value, std::string(name) + " reads back what it wrote");
    readers.push_back({name, [&] {
                           T fresh;
                           Library::read(bytes, fresh);
                           bench::keep(&fresh);
                       }});
    writers.push_back({name, [&] { Library::write(bytes, value); }});
}

template <class T> struct raw_memory {
    static void write(std::string& bytes, const T& value) {
        char* at = bytes.data();
        baseline::transfer(at, value);
    }
    static void read(std::string& bytes, T& value) {
        char* at = bytes.data();
        baseline::transfer(at, value);
    }
};

template <class T> bench::contender reading(const std::string& bytes) {
    return {"keepsake", [&] { bench::keep(ks::from_binary<T>(bytes).operator->()); }};
}

template <class Make> void measure(const std::string& name, Make make, double read_target, double write_target) {
    using T = decltype(make());
    if (!bench::wanted("binary read " + name) && !bench::wanted("binary write " + name)) return;
    const T value = make();
    std::string bytes = *ks::to_binary(value);
    bench::require(*ks::from_binary<T>(bytes) == value, "keepsake reads back what it wrote");
    // A length takes four bytes there, and at least one here.
    std::string raw(4 * bytes.size(), '\0');
    std::string archive;
    std::vector<bench::contender> readers;
    std::vector<bench::contender> writers;
    enter<T, raw_memory<T>>("binary_baseline.hpp", value, raw, readers, writers);
    readers[0].targets = {{"target", read_target}};
    writers[0].targets = {{"target", write_target}};
    enter<T, bench::cereal_binary<T>>("cereal", value, archive, readers, writers);
#if defined(KEEPSAKE_BENCH_MSGPACK)
    std::string message;
    enter<T, bench::msgpack_binary<T>>("msgpack-cxx", value, message, readers, writers);
#endif
    bench::compare("binary read " + name, bytes.size(), reading<T>(bytes), readers);
    bench::compare(
        "binary write " + name, bytes.size(),
        {"keepsake", [&] { bench::require(static_cast<bool>(ks::to_binary_into(bytes, value)), "it writes"); }},
        writers);
}

template <class New> void measure_patch(const std::string& row) {
    if (!bench::wanted(row)) return;
    const grid::Map old = grid::make_map(512, 512);
    const std::string bytes = *ks::to_binary(old);
    const std::string text = *ks::to_json(old);
    const auto patched = ks::from_binary<New>(bytes);
    bench::require(patched->tiles.size() == old.tiles.size() && patched->tiles[37].furniture == old.tiles[37].furniture,
                   "the patched game has the tiles");
    const auto unpatched = [&] { bench::keep(ks::from_json<grid::Map>(text).operator->()); };
    bench::compare(row, 0, reading<New>(bytes), {{"JSON with no patch", unpatched, {{"target", 1}}}});
}

template <class New> void measure_migration(const std::string& row) {
    if (!bench::wanted(row)) return;
    const grid::Map old = grid::make_map(512, 512);
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files);
    bench::require(store.save(1, old) && ks::save_store(files, {.body = ks::body_format::binary}).save(2, old) &&
                       store.load<New>(2)->tiles == old.tiles,
                   "the migrated game has the tiles");
    const auto unpatched = [&](int slot) {
        return [&, slot] { bench::keep(store.load<grid::Map>(slot).operator->()); };
    };
    bench::compare(row, 0, {"keepsake", [&] { bench::keep(store.load<New>(2).operator->()); }},
                   {{"JSON with no patch", unpatched(1), {{"target", 1}}}, {"binary with no patch", unpatched(2)}});
}

/// The targets are those against zpp_bits, times its own speed against the baseline.
void run() {
    measure("world", [] { return game::make_world(); }, 0.95, 0.94);
    measure("transforms", [] { return game::make_transforms(); }, 0.81, 0.79);
    measure("dialogue", +[] { return game::make_dialogue(); }, 0.95, 0.95);
    measure("dialogue.ja", &game::make_japanese_dialogue, 0.95, 0.95);
    measure("dialogue.ru", &game::make_russian_dialogue, 0.95, 0.95);
    measure("player", [] { return game::make_player(); }, 0.76, 0.63);
    measure("tiles", [] { return grid::make_map(); }, 0.61, 0.81);
    measure_patch<NamedMap>("binary read, the grid's parent patched");
    measure_patch<NewMap>("binary read, each tile patched");
    measure_migration<EditedMap>("binary load, a migration edits the root");
    measure_migration<RebuiltMap>("binary load, a migration through structs");
}

const bench::section binary{"binary", run};

}  // namespace
}  // namespace binary_bench
