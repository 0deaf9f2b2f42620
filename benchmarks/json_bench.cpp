// Reading and writing plain structs, against the baselines and three other libraries.
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contenders/library.hpp"
#include "document.hpp"
#include "harness.hpp"
#include "workloads.hpp"

namespace json_bench {
namespace {

/// Multiples of the baseline's speed.
struct targets {
    double first, tuned;
};

/// `prepare(library)` checks a library's result and returns the call to time.
template <class Prepare>
void compare_all(const std::string& row, std::size_t bytes, std::optional<targets> goals, Prepare prepare) {
    const auto enter = [&](const bench::library& library) { return bench::contender{library.name, prepare(library)}; };
    std::vector rivals{enter(bench::baseline_library()), enter(bench::rapidjson_library()),
                       enter(bench::boost_json_library()), enter(bench::nlohmann_library())};
    if (goals) rivals.front().targets = {{"first target", goals->first}, {"tuned target", goals->tuned}};
    bench::compare(row, bytes, enter(bench::keepsake_library()), rivals);
}

template <class T> bool reads_as(const bench::library& library, const std::string& text, const T& expected) {
    T loaded;
    library.of<T>().read(text, &loaded);
    return loaded == expected;
}

template <class T>
void time_read(const std::string& row, const std::string& text, const T& expected, std::optional<targets> goals) {
    if (!bench::wanted(row)) return;
    compare_all(row, text.size(), goals, [&](const bench::library& library) {
        bench::require(reads_as(library, text, expected), row + ": " + library.name + " gives the right structs");
        return [&text, read = library.of<T>().read] { read(text, nullptr); };
    });
}

/// The libraries spell floats differently, so all are credited with the same `bytes`.
template <class T>
void time_write(const std::string& row, std::size_t bytes, const T& value, std::optional<targets> goals) {
    if (!bench::wanted(row)) return;
    compare_all(row, bytes, goals, [&](const bench::library& library) {
        const auto write = library.of<T>().write;
        std::string text = "stale";
        write(text, value);
        bench::require(reads_as(bench::nlohmann_library(), text, value),
                       row + ": what " + library.name + " writes reads back equal");
        return [&value, write, out = std::string()]() mutable { write(out, value); };
    });
}

template <class T>
void time_both(const std::string& workload, const T& value, std::optional<targets> read = {},
               std::optional<targets> write = {}) {
    const std::string text = bench::print(bench::make_node("", value));
    time_read("read " + workload, text, value, read);
    time_write("write " + workload, text.size(), value, write);
}

struct Mount {
    std::string mountId;
    float stamina{};
    std::vector<std::string> bags;
};

std::vector<bench::node>& units_of(bench::node& world) {
    return std::ranges::find(world.children, std::string_view("units"), &bench::node::key)->children;
}

/// As a later build of the game would save it: each unit has two keys that the structs lack.
std::string newer_text(const game::SaveGame& world) {
    game::dice roll(2);
    bench::node tree = bench::make_node("", world);
    for (bench::node& unit : units_of(tree)) {
        const Mount mount{roll.name("mount"), roll.real(0, 100), roll.names(roll.between(0, 3), "item")};
        unit.children.insert(unit.children.begin() + 9, bench::make_node("mount", mount));
        unit.children.push_back(bench::make_node("reputation", roll.between(-100, 100)));
    }
    return bench::print(tree);
}

/// As an earlier build would save it: no unit has `xp`, `buffs` or `hotbars` yet.
void time_older_save(game::SaveGame world) {
    bench::node tree = bench::make_node("", world);
    for (bench::node& unit : units_of(tree)) {
        std::erase_if(unit.children, [](const bench::node& field) {
            return field.key == "xp" || field.key == "buffs" || field.key == "hotbars";
        });
    }
    for (game::UnitSaveData& unit : world.units) {
        unit.xp = 0;
        unit.buffs.clear();
        unit.hotbars.clear();
    }
    time_read("read world.older", bench::print(tree), world, std::nullopt);
}

std::string sorted_text(const game::SaveGame& world) {
    bench::node tree = bench::make_node("", world);
    bench::sort_keys(tree);
    return bench::print(tree);
}

void time_summary(const game::SaveGame& world) {
    game::Summary summary{world.scene, {}};
    for (const game::UnitSaveData& unit : world.units)
        summary.units.push_back({unit.definitionId, unit.position, unit.level});
    time_read("read world.summary", bench::print(bench::make_node("", world)), summary, std::nullopt);
}

/// As Python writes it by default, with all that is not ASCII as `\uXXXX`. No character may take four bytes.
std::string with_escapes(const std::string& json) {
    std::string out;
    for (std::size_t i = 0; i < json.size(); ++i) {
        unsigned code = static_cast<unsigned char>(json[i]);
        if (code < 0x80) {
            out += json[i];
            continue;
        }
        int rest = code >= 0xE0 ? 2 : 1;
        for (code &= 0x3FU >> rest; rest > 0; --rest)
            code = code << 6U | (static_cast<unsigned char>(json[++i]) & 0x3FU);
        out += "\\u";
        for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[code >> shift & 15U];
    }
    out.reserve(out.size() + 128);
    return out;
}

void time_language(const std::string& workload, const game::Dialogue& lines) {
    time_both(workload, lines);
    time_read("read " + workload + ".escaped", with_escapes(bench::print(bench::make_node("", lines))), lines,
              std::nullopt);
}

/// Long strings that are thick with escapes: each holds the indented JSON of a unit.
game::Dialogue quoted_units(const game::SaveGame& world) {
    game::Dialogue quoted;
    for (std::size_t i = 0; i < 400; ++i)
        quoted.lines.push_back({world.units[i].persistentId, bench::print(bench::make_node("", world.units[i]), 2)});
    return quoted;
}

void run() {
    const game::SaveGame world = game::make_world();
    time_both("world", world, targets{1.6, 2.2}, targets{3.2, 4.6});
    const std::string pretty = bench::print(bench::make_node("", world), 4);
    time_read("read world.pretty", pretty, world, targets{0.9, 1.5});
    time_read("read world.sorted", sorted_text(world), world, targets{0.85, 1.3});
    time_read("read world.newer", newer_text(world), world, targets{0.85, 1.3});
    time_older_save(world);
    time_summary(world);
    time_both("transforms", game::make_transforms(), targets{1.3, 1.7}, targets{1.2, 2.9});
    time_both("dialogue", game::make_dialogue(), targets{0.8, 1.2}, targets{3.4, 4.8});
    time_language("dialogue.ja", game::make_japanese_dialogue());
    time_language("dialogue.ru", game::make_russian_dialogue());
    time_both("quoted", quoted_units(world));
    time_both("player", game::make_player(), targets{1.3, 1.8}, targets{4.1, 6.9});
}

const bench::section structs{"json", run};

}  // namespace
}  // namespace json_bench
