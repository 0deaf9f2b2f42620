// C arrays with no list of members, and arrays that are indexed by an enum.
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/detail/guard/compare.hpp>
#include <keepsake/detail/schema/outline_of.hpp>
#include <keepsake/json.hpp>
#include <keepsake/schema.hpp>

#include "support/json.hpp"

namespace arrays_test {
namespace ks = keepsake;

struct Spot {
    int xy[2];
};
struct Level {
    char name[8] = "cave";
    std::vector<std::unique_ptr<int>> loot;
    Spot spots[1][2]{};
    int only[1]{};
    int depth = 3;
};
struct Huge {
    std::uint8_t tiles[300][300];
    std::string notes[250];
    bool last;
};
struct Wide {
    int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, c0, c1, c2, c3, c4, c5, c6, c7,
        c8, c9, d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, f0, f1, f2, f3, f4, f5,
        f6, f7, f8, f9, g0, g1, g2, g3, g4, g5, g6, g7, g8, g9;
    short flags[500];
    int last;
};

enum class Skill { None = -1, Mining, Fishing, Count };
struct Before {
    int xp[2] = {1, 2};
};

enum NewSkill : std::uint8_t { Cooking, Angling, Mining, SkillCount };
struct Tool {
    std::unique_ptr<int> wear;
    int cache = 0;
};
struct After {
    std::array<int, SkillCount> xp{7, 2, 1};
    Tool tools[SkillCount];
};

}  // namespace arrays_test

template <> struct keepsake::describe<arrays_test::Before> {
    static constexpr auto value = members(field<&arrays_test::Before::xp>.via(indexed_by<arrays_test::Skill>));
};
template <> struct keepsake::describe<arrays_test::NewSkill> {
    static constexpr auto value = enumeration(enumerator<arrays_test::Angling>.alias("Fishing"));
};
template <> struct keepsake::describe<arrays_test::Tool> {
    static constexpr auto value = record(field<&arrays_test::Tool::cache>.skip());
};
template <> struct keepsake::describe<arrays_test::After> {
    static constexpr auto value = record(field<&arrays_test::After::xp>.via(indexed_by<arrays_test::NewSkill>),
                                         field<&arrays_test::After::tools>.via(indexed_by<arrays_test::NewSkill>));
};

namespace arrays_test {

TEST_CASE("a struct with C arrays needs no list") {
    const std::string text = R"({"name":"mine","loot":[4],"spots":[[{"xy":[1,2]},{"xy":[3,4]}]],"only":[5],"depth":6})";
    const auto level = ks::from_json<Level>(text);
    REQUIRE(level);
    CHECK(level->spots[0][1].xy[0] == 3);
    CHECK(*ks::to_json(*level) == text);
}

TEST_CASE("a C array is one member, whatever its size and however many stand beside it") {
    std::string keys;
    const auto note = [&](std::string_view key, const auto& /*member*/) { keys.append(key).append(" "); };
    ks::for_each_field(*std::make_unique<Huge>(), note);
    CHECK(keys == "tiles notes last ");
    ks::for_each_field(Wide{}, note);
    CHECK(keys.ends_with("g9 flags last "));
}

TEST_CASE("an indexed array is an object in every dialect, with no key for an enumerator outside it") {
    for (const ks::dialect whose : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        CHECK(*ks::to_json(Before{}, {.dialect = whose}) == R"({"xp":{"Mining":1,"Fishing":2}})");
    }
}

TEST_CASE("a new, a moved and an aliased enumerator need no migration") {
    const std::string old = *ks::to_json(Before{{5, 6}});
    for (const auto& read : {ks::from_json<After>(old), support::read_unpredicted<After>(old)}) {
        CHECK(read->xp == std::array{7, 6, 5});
        CHECK(read.warnings().empty());
    }
}

TEST_CASE("a name that no element has is an unknown key") {
    const std::string_view text = R"({"xp":{"Count":5,"Fishing":6}})";
    const auto read = ks::from_json<Before>(text);
    CHECK((read->xp[0] == 1 && read->xp[1] == 6));
    CHECK(support::warnings_of(read) == support::place(ks::errc::unknown_key, "/xp/Count"));
    CHECK_FALSE(ks::from_json<Before>(text, {.unknown_keys = ks::key_policy::reject}));
}

TEST_CASE("reading into an indexed array keeps what the text lacks, and everything after a failure") {
    After live;
    live.xp = {10, 20, 30};
    live.tools[Mining].cache = 5;
    REQUIRE(ks::from_json_into(live, R"({"xp":{"Angling":21},"tools":{"Mining":{"wear":2}}})"));
    CHECK(live.xp == std::array{10, 21, 30});
    CHECK((*live.tools[Mining].wear == 2 && live.tools[Mining].cache == 5));
    CHECK(support::failure_of(ks::from_json_into(live, R"({"xp":{"Cooking":0,"Mining":"x"}})")) ==
          support::place(ks::errc::type_mismatch, "/xp/Mining"));
    CHECK(live.xp == std::array{10, 21, 30});
}

TEST_CASE("the guard passes a new, a moved and an aliased enumerator, and names one that is gone") {
    namespace schema = ks::detail::schema;
    using comparer = ks::detail::guard::outline_comparer;
    const auto before = schema::outline_of(*schema::outline_table_of<Before>, {});
    const auto after = schema::outline_of(*schema::outline_table_of<After>, {});
    CHECK(comparer::compare(before, after).breaks.empty());
    CHECK(comparer::compare(after, before).breaks.at(0).path == "/xp/Cooking");
}

TEST_CASE("the schema of an indexed array has a property for each element") {
    const ks::value schema = ks::json_schema<Before>();
    CHECK(schema["$defs"]["xp"]["properties"].size() == 2);
    CHECK(schema["$defs"]["xp"]["properties"]["Fishing"]["type"] == ks::value("integer"));
    CHECK(*ks::to_json(schema["properties"]["xp"]["default"]) == R"({"Mining":1,"Fishing":2})");
}

}  // namespace arrays_test
