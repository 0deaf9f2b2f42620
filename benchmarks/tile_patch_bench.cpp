// Loads of a released tile map by a build in which every tile has changed, against an ordinary JSON load of that map.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

#include "grid.hpp"
#include "harness.hpp"

namespace tile_patch_bench {

namespace ks = keepsake;

template <class Tile> struct Map {
    int width{}, height{};
    std::vector<Tile> tiles;
};

/// The released tile, with other types for its fields.
template <class Furniture, class Ground = grid::Terrain> struct Retyped {
    Ground terrain{};
    std::uint8_t light{};
    Furniture furniture{};
    bool explored{};
    std::uint8_t height{};
};

enum class Step : std::uint8_t { edits_value, takes_struct };

/// Version 2 has `glow` in place of `light`, and its unit is a tenth as large.
template <Step> struct Lit {
    grid::Terrain terrain{};
    std::uint16_t glow{};
    std::uint16_t furniture{};
    bool explored{};
    std::uint8_t height{};
};

/// The released tile, with a version and no migration yet.
struct Marked {
    grid::Terrain terrain{};
    std::uint8_t light{};
    std::uint16_t furniture{};
    bool explored{};
    std::uint8_t height{};
};

}  // namespace tile_patch_bench

template <> struct keepsake::describe<tile_patch_bench::Marked> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 1;
};

template <> struct keepsake::describe<tile_patch_bench::Lit<tile_patch_bench::Step::edits_value>> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& tile) {
        tile["glow"] = tile["light"].get<int>().value_or(0) * 10;
        tile.erase("light");
    }));
};

template <> struct keepsake::describe<tile_patch_bench::Lit<tile_patch_bench::Step::takes_struct>> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const grid::Tile& old) {
        return tile_patch_bench::Lit<tile_patch_bench::Step::takes_struct>{
            old.terrain, static_cast<std::uint16_t>(old.light * 10), old.furniture, old.explored, old.height};
    }));
};

namespace tile_patch_bench {
namespace {

enum class Format : std::uint8_t { json, binary };

/// One tile in the middle of the map has furniture that a `std::int16_t` cannot hold.
constexpr std::size_t odd_tile = 128 * 256 + 128;

grid::Map released_map() {
    grid::Map map = grid::make_map(256, 256);
    map.tiles[odd_tile].furniture = 40'000;
    return map;
}

/// Times the load as a map of `Tile`, which may take `most` ordinary loads. `is_right` judges its result.
template <class Tile, class Judge>
void time_load(const std::string& change, Format format, double most, Judge is_right,
               const ks::read_options& options = {}) {
    const std::string row = "patched tiles, " + change + (format == Format::json ? ": JSON" : ": binary");
    if (!bench::wanted(row)) return;
    const grid::Map released = released_map();
    const std::string text = *ks::to_json(released);
    const std::string bytes = *ks::to_binary(released);
    const auto load = [&] {
        return format == Format::json ? ks::from_json<Map<Tile>>(text, options)
                                      : ks::from_binary<Map<Tile>>(bytes, options);
    };
    const auto loaded = load();
    bench::require(loaded && is_right(*loaded, released), row + " has every tile");
    bench::require(loaded.warnings().size() == (options.salvage ? 1U : 0U), row + " warns only of what it salvages");
    const auto ordinary = [&] { bench::require(static_cast<bool>(ks::from_json<grid::Map>(text)), "it loads"); };
    bench::compare(row, 0, {"patched", [&] { bench::require(static_cast<bool>(load()), "it loads"); }},
                   {{"JSON with no patch", ordinary, {{"target", 1 / most}}}});
}

/// Whether the released build would read the same map from this one.
template <class Tile> bool is_unchanged(const Map<Tile>& loaded, const grid::Map& released) {
    const auto back = ks::from_json<grid::Map>(*ks::to_json(loaded));
    return back && *back == released;
}

template <class Tile> void time_change(const std::string& change) {
    time_load<Tile>(change, Format::binary, 2, is_unchanged<Tile>);
}

template <Step step> void time_step(const std::string& change, double most_for_json, double most_for_binary) {
    const auto is_migrated = [](const Map<Lit<step>>& loaded, const grid::Map& released) {
        return std::ranges::equal(loaded.tiles, released.tiles, [](const Lit<step>& now, const grid::Tile& old) {
            return now.terrain == old.terrain && now.glow == old.light * 10 && now.furniture == old.furniture &&
                   now.explored == old.explored && now.height == old.height;
        });
    };
    time_load<Lit<step>>(change, Format::json, most_for_json, is_migrated);
    time_load<Lit<step>>(change, Format::binary, most_for_binary, is_migrated);
}

void time_salvage(Format format) {
    using Narrowed = Retyped<std::int16_t>;
    const auto lacks_one_value = [](const Map<Narrowed>& loaded, grid::Map released) {
        released.tiles[odd_tile].furniture = 0;
        return is_unchanged(loaded, released);
    };
    time_load<Narrowed>("one value salvaged", format, 5, lacks_one_value, {.salvage = true});
}

void run() {
    time_change<Retyped<std::optional<std::uint16_t>>>("a field made optional");
    time_change<Retyped<std::int32_t>>("an integer widened");
    time_change<Retyped<float>>("an integer made a float");
    time_change<Retyped<ks::value>>("a field made a value");
    time_change<Retyped<std::uint16_t, std::string>>("an enum made a string");
    time_change<Marked>("versioned() added");
    time_step<Step::edits_value>("a step edits a value", 20, 20);
    time_step<Step::takes_struct>("a step takes a struct", 5, 3);
    time_salvage(Format::json);
    time_salvage(Format::binary);
}

const bench::section patched_tiles{"patched tiles", run};

}  // namespace
}  // namespace tile_patch_bench
