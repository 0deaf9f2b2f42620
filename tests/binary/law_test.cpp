#include "binary/law.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <unordered_set>
#include <variant>
#include <vector>

#include "binary/patched.hpp"
#include "support/generator.hpp"

namespace law_test {

using namespace law;

enum class Ground : std::uint8_t { Grass, Water };
struct Cell {
    Ground ground{};
    bool seen{};
    std::uint16_t item{};
};
struct Crate {
    int kilos = 0;
    std::vector<int> marks;
};
struct Level {
    Crate crate;
    std::vector<Cell> cells;
    std::vector<int> gone;
};

struct NewCrate {
    int grams = 0;
    std::vector<int> marks;
};
/// It lies in memory as `Cell` does, but lists its fields in another order.
struct NewCell {
    Ground ground{};
    bool seen{};
    std::uint16_t item{};
};
struct NewLevel {
    NewCrate crate;
    std::vector<NewCell> cells;
    int loads = 0;
    ks::value::object rest;
    void loaded() { ++loads; }
};

enum class Far { Near };
struct Odd {
    std::vector<std::string> names;
    char label[4]{};
    std::map<std::string, std::vector<Far>> far;
    std::optional<std::optional<int>> twice;
    std::vector<std::monostate> nothings;
    std::array<int, 0> none{};
};

}  // namespace law_test

template <> struct keepsake::describe<law_test::NewCrate> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& crate) {
        crate["grams"] =
            crate["kilos"].get<int>().value_or(0) * 1000 + static_cast<int>(crate["marks"].as_array()->size());
        crate.erase("kilos");
    }));
};
template <> struct keepsake::describe<law_test::NewCell> {
    using T = law_test::NewCell;
    static constexpr auto value = members(field<&T::item>, field<&T::seen>, field<&T::ground>);
};
template <> struct keepsake::describe<law_test::NewLevel> {
    using T = law_test::NewLevel;
    static constexpr auto value =
        record(field<&T::loads>.skip(), field<&T::rest>.unknown_keys()).after_load(&T::loaded);
};

namespace law_test {

TEST_CASE("binary: random values convert to their JSON, and load as it does, into any type") {
    everything::generator random(std::mt19937_64(13));
    for (int round = 0; round != 40; ++round) {
        everything::All value = random.all();
        // Half of the rounds have nothing that the patched type refuses.
        if (round % 2 == 0) value.tree = {1, {{2, {}}}};
        const saved both = save(value);
        CHECK(*ks::binary_to_json(both.bytes, everything::style(round)) ==
              *ks::to_json(value, everything::style(round)));
        const auto back = ks::from_binary<everything::All>(both.bytes);
        CHECK((*back == value));
        CHECK(*ks::to_binary(*back) == both.bytes);
        load_every_way<patched::All>(both);
        load<ks::value>(both);
        if (round % 2 == 0) load_every_way<everything::All>(save(*ks::from_json<patched::All>(both.text)));
    }
}

TEST_CASE("binary: both formats refuse the same depths") {
    const everything::All value = everything::generator(std::mt19937_64(5)).all();
    const saved whole = save(value);
    for (std::size_t depth = 0; depth != 9; ++depth) {
        const bool fits = static_cast<bool>(ks::to_json(value, {.limits = {.max_depth = depth}}));
        CHECK(save(value, {.limits = {.max_depth = depth}}).bytes.empty() == !fits);
        const auto read = ks::from_binary<everything::All>(whole.bytes, {.limits = {.max_depth = depth}});
        CHECK((fits ? static_cast<bool>(read) : read.error().code == ks::errc::too_deep));
    }
}

TEST_CASE("binary: a migration sees its whole object, and what follows it stays in place") {
    const saved old = save(Level{{2, {5, 6, 7}}, {{Ground::Water, true, 300}, {}}, {1}});
    load_every_way<NewLevel>(old);
    const auto level = ks::from_binary<NewLevel>(old.bytes);
    CHECK(level->crate.grams == 2003);
    CHECK(level->cells.at(0).item == 300);
    CHECK(level->loads == 1);
    CHECK(has(load<NewLevel>(save(*level)), R"("gone":[1])"));
    load_every_way<Level>(save(*level));

    NewLevel live;
    CHECK(ks::from_binary<NewLevel>(save(live).bytes)->loads == 1);
    CHECK(ks::from_binary_into(live, old.bytes));
    CHECK(live.loads == 1);
    CHECK(*ks::to_json(live) == *ks::to_json(*level));
    CHECK(ks::from_binary_into(live, save(NewLevel{}).bytes));
    CHECK(live.loads == 2);
    CHECK(live.cells.empty());
}

TEST_CASE("binary: reading into a value keeps what the bytes lack, and all of it after a failure") {
    Level live{{9, {}}, {{}}, {4}};
    const std::string bytes = save(NewLevel{{1, {2}}, {{}, {}}, 0, {}}).bytes;
    CHECK(!ks::from_binary_into(live, bytes.substr(0, bytes.size() - 2)));
    CHECK(live.cells.size() == 1);
    CHECK(ks::from_binary_into(live, bytes));
    CHECK(live.crate.kilos == 9);
    CHECK(live.cells.size() == 2);
    CHECK(live.gone == std::vector{4});
}

TEST_CASE("binary: a patch does not bring a save up against the size limit") {
    const saved old = save(Level{{}, std::vector<Cell>(3000), {}});
    const ks::read_options tight{.limits = {.max_size = old.bytes.size()}};
    CHECK(ks::from_binary<NewLevel>(old.bytes, tight)->cells.size() == 3000);
    CHECK(ks::from_binary<ks::value>(old.bytes, tight));
    CHECK(ks::from_binary<Level>(old.bytes, {.limits = {.max_size = old.bytes.size() - 1}}).error().code ==
          ks::errc::too_large);
    const Level level = *ks::from_binary<Level>(old.bytes, tight);
    CHECK(ks::to_binary(level, {.limits = tight.limits}));
    CHECK(ks::to_binary(level, {.limits = {.max_size = old.bytes.size() - 1}}).error().code == ks::errc::too_large);
}

TEST_CASE("binary: the writer warns and refuses as the JSON writer does") {
    const saved odd =
        save(Odd{{"a", "b\xFF"}, {'a', '\0', 'b', '\0'}, {{"x/y", {Far::Near, Far{500}}}}, 1, {{}, {}}, {}});
    CHECK(has(odd.report, "/label:"));
// Reflection misses no name.
#if !defined(KEEPSAKE_REFLECTION)
    CHECK(has(odd.report, "/far/x~1y/1:"));
#endif
    load_every_way<Odd>(odd);
    const saved full = save(Odd{{"b\xFF"}, {'f', 'u', 'l', '\xE9'}});
    load_every_way<Odd>(full);
    CHECK(ks::from_binary<Odd>(full.bytes)->names[0] == "b\xFF");
    CHECK(ks::from_binary<Odd>(full.bytes)->label[3] == '\xE9');
    CHECK(has(save(Odd{.twice = std::make_optional<std::optional<int>>()}).report, "/twice:"));

    everything::All value;
    value.potions["a"].name = "a";
    value.potions["b"].name = "c";
    CHECK(has(save(value).report, "/potions/1: the value's own key differs"));
}

TEST_CASE("binary: equal sets give equal bytes") {
    std::unordered_set<int> up;
    std::unordered_set<int> down(1000);
    for (int i = 0; i != 50; ++i) up.insert(i), down.insert(49 - i);
    CHECK(*ks::to_binary(up) == *ks::to_binary(down));
}

TEST_CASE("binary: text with no type loads as that text does") {
    const std::string text = "\xEF\xBB\xBF{ \"gone\": [1, 2.0], \"extra\": 1 }";
    const saved both{text, *ks::json_to_binary(text), {}};
    CHECK(*ks::binary_to_json(both.bytes) == R"({"gone":[1,2.0],"extra":1})");
    load_every_way<Level>(both);
    CHECK(ks::json_to_binary("{").error().code == ks::errc::unexpected_end);
}

}  // namespace law_test
