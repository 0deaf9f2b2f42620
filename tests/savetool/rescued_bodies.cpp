// The library's half of `savetool rescue`, with the game's types at hand. rescue.py runs the program.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/binary/rescue.hpp>

namespace ks = keepsake;

namespace bodies {

struct Sword {
    int damage = 0;
    std::string rune;
};
struct Wand {
    int charges = 0;
};
struct Unit {
    std::string name;
    int hp = 0;
    std::array<float, 3> at{};
    std::optional<int> shield;
    std::variant<Sword, Wand> held;
    ks::value::object extra;
};
struct Door {
    std::int16_t x = 0;
    std::int16_t y = 0;
    bool open = false;
};
struct World {
    std::string hero;
    std::vector<Unit> units;
    std::vector<Door> doors;
    std::vector<std::uint16_t> tiles;
    std::map<int, std::string> notes;
    std::map<int, int> prices;
    std::map<int, int> stock;
    std::tuple<int, std::string> quest;
    std::array<Door, 3> gates{};
    ks::value mods;
    int gold = 0;
    bool won = false;
};

struct Army {
    std::vector<Unit> units;
    std::vector<std::string> log;
    std::vector<std::string> rumours;
    std::map<int, std::string> notes;
};
struct Campaign {
    std::vector<Army> armies;
    std::string hero;
};

struct Node {
    Node* next = nullptr;
    int weight = 0;
};

}  // namespace bodies

template <> struct keepsake::describe<std::variant<bodies::Sword, bodies::Wand>> {
    static constexpr auto value = tagged(tag<bodies::Sword>("sword"), tag<bodies::Wand>("wand")).key("$type");
};
template <> struct keepsake::describe<bodies::Unit> {
    static constexpr auto value = record(field<&bodies::Unit::extra>.unknown_keys());
};
template <> struct keepsake::describe<bodies::World> {
    static constexpr auto value =
        record(field<&bodies::World::prices>.via(entry_list<>), field<&bodies::World::stock>.via(parallel_lists<>));
};
template <> struct keepsake::describe<bodies::Node> {
    static constexpr auto value = record().identity();
};

namespace bodies {
namespace {

/// Each value of a map tells its key, and no number is 0, so a value that is made up or has moved shows.
World sample() {
    World world{.hero = "Ada \"the\\\" [,] \xC3\xA9", .quest = {4, "well"}, .gold = 1234567, .won = true};
    for (int i = 1; i != 9; ++i) {
        const auto n = static_cast<std::int16_t>(i);
        Unit& unit =
            world.units.emplace_back(Unit{"unit" + std::to_string(i), 100 + i, {1.5F, 2.25F, static_cast<float>(i)}});
        if (i % 2 == 0) unit.shield = 10 + i;
        unit.held = Sword{i, "rune"};
        if (i % 3 == 0) unit.held = Wand{i};
        if (i % 4 == 0) unit.extra = *ks::from_json<ks::value::object>(R"({"mod":[1,{"a":true}],"luck":12})");
        world.doors.push_back({n, static_cast<std::int16_t>(-i), true});
        world.tiles.insert(world.tiles.end(), 4, static_cast<std::uint16_t>(300 + i));
        world.notes[i] = "note" + std::to_string(i);
        world.prices[i] = world.stock[i] = 11 * i;
    }
    world.gates.fill({7, 8, true});
    world.mods = *ks::from_json<ks::value>(R"({"first":[10,20,30],"second":{"x":-1.5e3,"y":null},"third":"}"})");
    return world;
}

using leaves = std::map<std::string, std::string_view>;

void add_leaves(leaves& all, std::string_view value, const std::string& path) {
    if (value[0] != '{' && value[0] != '[') all[path] = value;
    std::size_t index = 0;
    for (ks::json_items item(value); item.next(); ++index)
        add_leaves(all, item.value, ks::child_pointer(path, value[0] == '{' ? item.key : std::to_string(index)));
}

leaves leaves_of(std::string_view json) {
    leaves all;
    if (!json.empty()) add_leaves(all, json, "");
    return all;
}

using rescued = ks::result<std::string>;

bool is_noted(const rescued& json, const std::string& leaf, std::string_view words) {
    return std::ranges::any_of(json.warnings(), [&](const ks::warning& note) {
        return (leaf + "/").starts_with(note.path + "/") && note.detail.find(words) != std::string::npos;
    });
}

/// The leaves that are kept, once it is checked that each is the original's and that each other is reported.
leaves checked_leaves(const rescued& json, const leaves& original) {
    if (!json) return {};
    REQUIRE(ks::check_json(*json));
    const leaves kept = leaves_of(*json);
    std::string wrong;
    for (const auto& [path, text] : kept) {
        const bool same = original.contains(path) && original.at(path) == text;
        if (!same && !is_noted(json, path, "moved up")) wrong += " invented " + path;
    }
    for (const auto& [path, text] : original) {
        if (!kept.contains(path) && !is_noted(json, path, "lost") && !is_noted(json, path, "left out"))
            wrong += " unreported " + path;
    }
    CHECK(wrong == "");
    return kept;
}

/// Every cut, or every `step`th, and then seeded blocks. A block that starts at the end is a cut.
std::vector<ks::byte_range> damages(std::size_t first, std::size_t size, std::size_t step) {
    std::vector<ks::byte_range> all;
    for (std::size_t cut = first; cut < size; cut += step) all.push_back({cut, std::string::npos});
    std::mt19937 random(15);
    for (int i = 0; i != 150; ++i) {
        const std::size_t begin = first + random() % (size - first);
        all.push_back({begin, (std::min)(size, begin + 1 + random() % (std::size_t{4} << (i % 8)))});
    }
    return all;
}

std::string damaged(std::string bytes, ks::byte_range range) {
    if (range.end == std::string::npos) return bytes.substr(0, range.begin);
    return bytes.replace(range.begin, range.end - range.begin, range.end - range.begin, '\0');
}

std::string with_gaps(std::string text) {
    std::ranges::replace(text, '#', '\0');
    return text;
}

}  // namespace

TEST_CASE("rescued JSON has only the original's values, all before the damage, and the root's members after it") {
    for (const bool pretty : {false, true}) {
        const std::string text = *ks::to_json(sample(), {.pretty = pretty});
        const leaves original = leaves_of(text);
        const auto offset = [&](std::string_view part) { return static_cast<std::size_t>(part.data() - text.data()); };
        for (const ks::byte_range range : damages(0, text.size(), pretty ? 37 : 5)) {
            INFO(pretty, " ", range.begin, " ", range.end);
            const rescued json = ks::rescue_json(damaged(text, range), {.knows_version = true});
            const leaves kept = checked_leaves(json, original);
            std::size_t after = text.size();
            for (ks::json_items member(text); member.next();) {
                if (offset(member.whole) > range.end) after = (std::min)(after, offset(member.whole));
            }
            std::string missing;
            for (const auto& [path, value] : original) {
                const bool is_before = offset(value) + value.size() + 1 < range.begin;
                const bool excused = is_noted(json, path, "would not load") || is_noted(json, path, "with no value");
                if (!kept.contains(path) && (offset(value) > after || (is_before && !excused))) missing += " " + path;
            }
            CHECK(missing == "");
            if (!json) continue;
            // Nothing in the text says that these lists have a fixed length.
            if (const auto loaded = ks::from_json<World>(*json); !loaded) {
                const std::string& path = loaded.error().path;
                CHECK((path == "/units/0/at" || path == "/units/1/at" || path == "/quest" || path == "/gates"));
                CHECK(is_noted(json, path, "any elements"));
                CHECK(ks::from_json<World>(*json, {.salvage = true}));
            }
        }
    }
}

TEST_CASE("rescued binary has only the original's values, all before the damage, and loads") {
    const std::string bytes = *ks::to_binary(sample());
    const std::string text = *ks::to_json(sample());
    const leaves original = leaves_of(text);
    const std::size_t data = bytes.find("Ada") - 1;
    CHECK(ks::rescue_binary(bytes, {}).value_or("") == text);
    for (const ks::byte_range range : damages(data, bytes.size(), 2)) {
        INFO(range.begin, " ", range.end);
        const bool is_cut = range.end == std::string::npos;
        const rescued json =
            ks::rescue_binary(damaged(bytes, range), {&range, is_cut ? 0U : 1U}, {.cut_short = is_cut});
        const leaves kept = checked_leaves(json, original);
        // All that stands before the last text that is whole, and that text.
        std::size_t last = 0;
        for (const auto& [path, value] : original) {
            if (!value.starts_with("\"unit") && !value.starts_with("\"note") && value != "\"well\"") continue;
            if (bytes.find(value.substr(1, value.size() - 2), data) + value.size() - 2 <= range.begin)
                last = (std::max)(last, static_cast<std::size_t>(value.data() - text.data()));
        }
        std::string missing;
        for (const auto& [path, value] : original) {
            if (value.data() <= text.data() + last && !kept.contains(path)) missing += " " + path;
        }
        CHECK(missing == "");
        if (range.end <= bytes.size() - 5) CHECK((kept.contains("/gold") && kept.contains("/won")));
        if (json) CHECK(ks::from_json<World>(*json));
    }
    const ks::byte_range in_schema{data - 1, data};
    CHECK_FALSE(ks::rescue_binary(bytes, {&in_schema, 1}));
    CHECK_FALSE(ks::rescue_binary(bytes.substr(0, data - 1), {}, {.cut_short = true}));
}

TEST_CASE("binary goes on after lost values of a known size") {
    const auto without = [](const std::string& bytes, std::size_t from_end, std::size_t size, bool join = false) {
        const ks::byte_range lost{bytes.size() - from_end, bytes.size() - from_end + size};
        return ks::rescue_binary(damaged(bytes, lost), {&lost, 1}, {.join = join});
    };
    const std::string doors = *ks::to_binary(std::vector<Door>{{1, 2, true}, {3, 4, true}, {5, 6, true}});
    CHECK(*without(doors, 11, 7) == R"([{"x":1,"y":2},{},{"y":6,"open":true}])");
    const std::string tiles = *ks::to_binary(std::vector<std::uint16_t>{1, 2, 3, 4});
    CHECK(*without(tiles, 5, 1) == "[1]");
    const rescued joined = without(tiles, 5, 1, true);
    CHECK(*joined == "[1,3,4]");
    CHECK(joined.warnings().at(0).message() == "index 1: lost, so the elements after it have moved up");
    CHECK(*without(*ks::json_to_binary(R"({"a":1,"b":22,"c":3})"), 8, 1) == R"({"a":1,"c":3})");
}

TEST_CASE("binary finds its place again after a gap in a long list or map, and never a wrong one") {
    Campaign campaign{std::vector<Army>(2), "Ada"};
    const World world = sample();
    int id = 0;
    for (Army& army : campaign.armies) {
        for (std::size_t i = 0; i != 40; ++i) {
            const std::string number = std::to_string(++id);
            army.units.emplace_back(world.units[i % 8]).name = "unit" + number;
            army.log.push_back("day " + number);
            army.rumours.push_back("rumour " + number);
            army.notes[id] = "note" + number;
        }
    }
    const std::string bytes = *ks::to_binary(campaign);
    const std::string text = *ks::to_json(campaign);
    const leaves original = leaves_of(text);
    const auto kept_without = [&](std::size_t begin, std::size_t size) {
        INFO(begin, " ", size);
        const ks::byte_range lost{begin, (std::min)(begin + size, bytes.size())};
        const rescued json = ks::rescue_binary(damaged(bytes, lost), {&lost, 1});
        if (json) CHECK(ks::from_json<Campaign>(*json));
        return checked_leaves(json, original);
    };
    CHECK(kept_without(bytes.find("unit5"), 64).contains("/armies/0/units/20/name"));
    CHECK(kept_without(bytes.find("note42"), 16).contains("/armies/1/notes/80"));
    for (const char* const at : {"unit5", "unit47", "day 43", "note2"})
        CHECK(kept_without(bytes.find(at), 16).contains("/hero"));
    std::mt19937 random(15);
    const std::size_t data = bytes.find("unit1");
    for (int i = 0; i != 60; ++i) kept_without(data + random() % (bytes.size() - data), std::size_t{4} << (i % 7));
}

TEST_CASE("binary with wrong bytes that are not named is safe, and says when it notices") {
    const std::string bytes = *ks::to_binary(sample());
    std::mt19937 random(4);
    for (int i = 0; i != 400; ++i) {
        std::string changed = bytes;
        changed[random() % bytes.size()] = static_cast<char>(random());
        const rescued json = ks::rescue_binary(changed, {});
        if (json) CHECK(ks::check_json(*json));
        if (json && !ks::binary_to_json(changed)) CHECK(json.warnings().back().code == ks::errc::damaged);
    }
    CHECK(ks::rescue_binary(bytes, {}, {.limits = {.max_size = 100}}).error().code == ks::errc::too_large);
    CHECK(ks::rescue_binary(bytes, {}, {.limits = {.max_depth = 2}}).error().code == ks::errc::too_deep);
    CHECK(
        ks::rescue_binary(bytes.substr(0, bytes.find("unit2")), {}, {.cut_short = true, .limits = {.max_warnings = 2}})
            .warnings()
            .size() == 3);
}

TEST_CASE("what is kept of damaged JSON, where # is a zero byte") {
    struct row {
        const char *text, *kept, *joined = kept;
    };
    for (const auto& [text, kept, joined] : std::vector<row>{
             {R"({"a":1,"b":12)", R"({"a":1})"},
             {"{\"a\":1,\"b\":12\r\n", R"({"a":1})"},
             {R"({"a":1,"b":true)", R"({"a":1,"b":true})"},
             {R"({"a":1,"b":"x\")", R"({"a":1})"},
             {R"({"a":1,"b":1 3,"c":2})", R"({"a":1})"},
             {R"({"a":1,"b":"x"y","c":2})", R"({"a":1})"},
             {R"({"a":1,"b":{"c":[)", R"({"a":1})"},
             {R"({"a":1} junk)", R"({"a":1})"},
             {R"({"a":)", ""},
             {"12", ""},
             {R"(###{"a":1})", R"({"a":1})"},
             {R"(###1,"b":2})", R"({"b":2})"},
             {R"({"a":1,"b":"###,\"c\":3","d":4})", R"({"a":1,"d":4})"},
             {R"({"a":1,"b###"c":3,"d":4})", R"({"a":1,"d":4})"},
             {R"({"a":1,#"b":2,#,"c":3})", R"({"a":1,"c":3})"},
             {"{\"a\":1, // ###, \"b\":2,\n\"c\":3, /* , */}", R"({"a":1,"c":3})"},
             {"{\n  \"a\": 1,\n###,\n    \"b\": 2\n  }", R"({"a":1})"},
             {R"({"a":[1,2,###5,6],"b":7})", R"({"a":[1,2],"b":7})", R"({"a":[1,2,6],"b":7})"},
             {R"([1,2,###5,6])", "[1,2]", "[1,2,6]"},
             {R"({"a":{"x":1,###,"y":2}})", R"({"a":{"x":1}})", R"({"a":{"x":1,"y":2}})"},
             {R"({"a":{"x":1,###,"x":2}})", R"({"a":{"x":1}})"},
             {R"({"a":{"keys":[1,2,3],"values":[4,###,6]}})", R"({"a":{"keys":[1],"values":[4]}})"},
             {R"({"a":[{"id":1,"on":true},{"id":2,"o)", R"({"a":[{"id":1,"on":true}]})"},
             {R"({"a":[{"x":1},###,###5,6],"b":7})", R"({"a":[{"x":1}],"b":7})"},
             {R"({"saveables":{"a":{"X":{"data":1}},"b###1}},"c":{"X":{"data":3}}},"destroyed":[]})",
              R"({"saveables":{"a":{"X":{"data":1}},"c":{"X":{"data":3}}},"destroyed":[]})"},
             {R"({"a":1,"b":{"kind":"bow","v":2,"da)", R"({"a":1})"},
             {R"({"a":[{"v":2,"x":1},###,{"y":5}],"b":7})", R"({"a":[{"v":2,"x":1}],"b":7})"},
             {R"({"a":1,"b":{"$id":"2","$values":[{"$id":)", R"({"a":1})"},
             {R"({"a":{"rid":7},"references":{"version":2,"RefIds":[{"rid":6,"type":{},"data":{}},)",
              R"({"a":null,"references":{"version":2,"RefIds":[{"rid":6,"type":{},"data":{}}]}})"},
             {R"({"a":1,"b":{###,"cents":250}})", R"({"a":1})"},
             {R"([{"n":"a","hp":1,"x":0},{"n":"b","hp":2,"x":0},{"n":"c",)",
              R"([{"n":"a","hp":1,"x":0},{"n":"b","hp":2,"x":0},{"n":"c"}])"},
             {R"({"a":{"rid":7},"b":{"rid":1000},"c":{"rid":-2},"refer)", R"({"a":{"rid":7},"b":null,"c":null})"},
             {R"({"saveables":{"a":{"X":{"data":{"$id":"1"}},"Y":{"data":{"p":{"$ref":"1"},"q":{"$i)",
              R"({"saveables":{"a":{"X":{"data":{"$id":"1"}},"Y":{"data":{"p":null}}}}})"},
             {R"([[1,2],[3,4],[5,)", "[[1,2],[3,4]]"},
             {R"([[1,2],[3],[5,)", "[[1,2],[3],[5]]"},
             {R"({"saveables":{"a":{"X":{"data":1},"Y":{"module":"core","da)",
              R"({"saveables":{"a":{"X":{"data":1}}}})"},
         }) {
        INFO(std::string(text));
        CHECK(ks::rescue_json(with_gaps(text), {.knows_version = true}).value_or("") == kept);
        const rescued guessed = ks::rescue_json(with_gaps(text), {.join = true, .knows_version = true});
        CHECK(guessed.value_or("") == joined);
        CHECK(is_noted(guessed, "/a", "after the gap, ") == (std::string(kept) != joined));
    }
    CHECK(*ks::rescue_json(with_gaps(R"({"a":1,###,"b":2})"), {.cut_short = true}) == R"({"a":1})");
    CHECK(ks::rescue_json(std::string(300, '[')).error().code == ks::errc::too_deep);
}

TEST_CASE("a pointer to a lost object is null, so that the rest loads") {
    std::vector<Node> nodes(3);
    nodes[0].next = &nodes[2];
    nodes[1].next = nodes.data();
    const std::string text = *ks::to_json(nodes);
    const rescued json = ks::rescue_json(text.substr(0, text.rfind("$id")));
    CHECK(json.warnings().back().path == "/0/next");
    const auto loaded = ks::from_json<std::vector<Node>>(*json);
    REQUIRE(loaded);
    CHECK(loaded->at(0).next == nullptr);
    CHECK(loaded->at(1).next == loaded->data());
}

}  // namespace bodies
