#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/keepsake.hpp>

#include "support/json.hpp"

namespace versions_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

struct CoinV1 {
    int pence = 0;
};
struct Coin {
    int pounds = 0;
    int pence = 0;
    auto operator<=>(const Coin&) const = default;
};
struct Purse {
    Coin lucky;
    std::set<Coin> coins;
    std::map<std::string, std::vector<Coin>> hidden;
};

int steps_run = 0;

ks::result<Coin> split(const CoinV1& old) {
    ++steps_run;
    if (old.pence < 0) return ks::error{.detail = "a debt"};
    return Coin{old.pence / 100, old.pence % 100};
}
Coin inflate(const Coin& old) { return {old.pounds * 2, old.pence}; }

struct Thing {
    virtual ~Thing() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int grams = 0;
    Thing* near = nullptr;
};
struct Box : Thing {
    [[nodiscard]] std::string_view tag() const override { return "box"; }
    std::vector<std::shared_ptr<Thing>> inside;
};
struct Lamp : Thing {
    [[nodiscard]] std::string_view tag() const override { return "lamp"; }
    bool lit = false;
};

void to_grams(ks::value& thing) {
    thing["grams"] = *ks::from_value<int>(thing["kilos"]) * 1000;
    thing.as_object()->erase("kilos");
}
void light(ks::value& lamp) {
    lamp["lit"] = lamp["oil"] != ks::value(0);
    lamp.as_object()->erase("oil");
}

struct Gem {
    int carats = 0;
};
struct Crown {
    std::vector<std::shared_ptr<Gem>> gems;
};
/// It overlooks that an element may be a reference.
void recut(ks::value& crown) {
    for (ks::value& gem : *crown["gems"].as_array()) gem["carats"] = 5;
}

}  // namespace versions_test

template <> struct keepsake::describe<versions_test::Gem> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<versions_test::Crown> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_test::recut));
};
template <> struct keepsake::describe<versions_test::Coin> {
    static constexpr auto value = record(field<&versions_test::Coin::pence>.name("p")).versioned();
    static constexpr int version = 3;
    static constexpr auto migrations =
        migration_chain(from_version<1>(versions_test::split), from_version<2>(versions_test::inflate));
};
template <> struct keepsake::describe<versions_test::Thing> {
    using Thing = versions_test::Thing;
    static constexpr auto value = members(field<&Thing::grams>, field<&Thing::near>).identity().versioned();
    static constexpr auto subclasses =
        tagged(tag<versions_test::Box>("box"), tag<versions_test::Lamp>("lamp")).key("$type").told_by(&Thing::tag);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_test::to_grams));
};
template <> struct keepsake::describe<versions_test::Box> {
    static constexpr auto value = members(base<versions_test::Thing>, field<&versions_test::Box::inside>);
};
template <> struct keepsake::describe<versions_test::Lamp> {
    static constexpr auto value =
        members(base<versions_test::Thing>, field<&versions_test::Lamp::lit>).versioned(1, "$lamp");
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_test::light));
};

namespace versions_test {

const std::string old_purse = R"({"lucky":{"pence":150},"coins":[{"pence":1},{"p":2,"pounds":3,"$version":2}],)"
                              R"("hidden":{"sock":[{"$version":3,"pounds":5,"p":0},{"$VERSION":1,"pence":999}]}})";
const std::string new_purse =
    R"({"lucky":{"$version":3,"pounds":2,"p":50},"coins":[{"$version":3,"pounds":0,"p":1},{"$version":3,"pounds":6,"p":2}],)"
    R"("hidden":{"sock":[{"$version":3,"pounds":5,"p":0},{"$version":3,"pounds":18,"p":99}]}})";

TEST_CASE("one migration applies wherever its type occurs, from each object's own version, once") {
    steps_run = 0;
    const auto read = ks::from_json<Purse>(old_purse, {.duplicate_keys = ks::key_policy::reject});
    REQUIRE(read);
    CHECK(read.warnings().empty());
    CHECK(steps_run == 3);
    CHECK(*ks::to_json(*read) == new_purse);
    CHECK(*ks::to_json(**support::read_predicted<Purse>(new_purse)) == new_purse);
    CHECK(*ks::to_json(*support::read_unpredicted<Purse>(new_purse)) == new_purse);

    Purse live{.coins = {{7, 7}}};
    REQUIRE(ks::from_json_into(live, R"({"lucky":{"pence":150}})"));
    CHECK((live.lucky == Coin{2, 50} && live.coins.size() == 1));

    std::string keys;
    ks::for_each_field(live.lucky, [&](std::string_view key, int /*member*/) { keys += key; });
    CHECK(keys == "poundsp");
}

TEST_CASE("what a nested migration says has its object's path, and salvage leaves out only that object") {
    const std::string debt = R"({"coins":[{"pence":1,"rust":true},{"pence":-1}]})";
    CHECK(failure_of(ks::from_json<Purse>(debt)) == place(errc::migration_failed, "/coins/1"));
    const auto salvaged = ks::from_json<Purse>(debt, {.salvage = true});
    CHECK(warnings_of(salvaged) == place(errc::unknown_key, "/coins/0/rust") + place(errc::dropped_value, "/coins/1"));
    CHECK(salvaged->coins == std::set{Coin{0, 1}});
    CHECK(failure_of(ks::from_json<Purse>(R"({"lucky":{"$version":"new"}})")) ==
          place(errc::type_mismatch, "/lucky/$version"));
    CHECK(failure_of(ks::from_json<Purse>(R"({"lucky":{"$version":4}})", {.salvage = true})) ==
          place(errc::too_new, "/lucky/$version"));
    CHECK(failure_of(ks::from_json<Purse>(R"({"lucky":{"pence":1},"coins":[})")) == place(errc::syntax, "/coins/0"));
}

TEST_CASE("a base's migration reaches every subclass, at any depth, and pointers survive it") {
    const std::string text = R"([{"$id":"1","$type":"box","kilos":2,"near":{"$ref":"2"},"inside":[)"
                             R"({"$id":"2","$type":"lamp","kilos":1,"oil":4,"near":{"$ref":"1"}}]},{"$ref":"2"}])";
    const auto read = ks::from_json<std::vector<std::shared_ptr<Thing>>>(text);
    REQUIRE(read);
    CHECK(read.warnings().empty());
    CHECK(
        *ks::to_json(*read) ==
        R"([{"$id":"1","$type":"box","$version":2,"grams":2000,"near":{"$ref":"2"},"inside":[)"
        R"({"$id":"2","$type":"lamp","$lamp":2,"$version":2,"grams":1000,"near":{"$ref":"1"},"lit":true}]},{"$ref":"2"}])");
}

TEST_CASE("a step that edits a reference as if it were the object fails the load") {
    CHECK(ks::from_json<Crown>(R"({"gems":[{"$id":"1"}]})")->gems.at(0)->carats == 5);
    CHECK(failure_of(ks::from_json<Crown>(R"({"gems":[{"$id":"1"},{"$ref":"1"}]})")) ==
          place(errc::type_mismatch, "/gems/1"));
}

TEST_CASE("a versioned root is migrated once, and one without a mark has its header's version") {
    for (const auto& [version, body, pounds] :
         {std::tuple{1, R"({"pence":300})", 6}, std::tuple{2, R"({"pounds":3})", 6},
          std::tuple{3, R"({"pounds":3})", 3}, std::tuple{2, R"({"$version":2,"pounds":3})", 6}}) {
        const auto coin = ks::from_save<Coin>(ks::save_file{.header = {.version = version}, .body = body});
        REQUIRE(coin);
        CHECK((coin->pounds == pounds && coin.warnings().empty()));
    }
}

TEST_CASE("a build that lacks a nested version does not lose a slot that it never loaded") {
    const auto files = std::make_shared<ks::memory_storage>();
    REQUIRE(ks::save_store(files).save(1, Purse{.lucky = {7, 7}}));
    ks::save_store older(files);
    CHECK(older.save(1, CoinV1{}).error().code == errc::too_new);
    CHECK(ks::save_store(files).load<Purse>(1)->lucky == Coin{7, 7});
    REQUIRE(older.load<CoinV1>(1));
    CHECK(older.save(1, CoinV1{}));
}

TEST_CASE("a scene's component is migrated, also when it is claimed late") {
    ks::scene scene;
    Purse early;
    Purse late;
    const auto first = *scene.add("a", {{"Purse", early}});
    const std::string object = R"({"Purse":{"data":)" + old_purse + "}}";
    REQUIRE(scene.restore(R"({"saveables":{"a":)" + object + R"(,"b":)" + object + "}}"));
    const auto second = *scene.add("b", {{"Purse", late}});
    REQUIRE(scene.claim());
    CHECK(*ks::to_json(early) == new_purse);
    CHECK(*ks::to_json(late) == new_purse);
}

}  // namespace versions_test
