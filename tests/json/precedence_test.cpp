// Where a file offers two values for one place, or none, nothing real is lost without a word.
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <variant>

#include <doctest/doctest.h>

#include <keepsake/adapters/math.hpp>
#include <keepsake/adapters/shared_ptr.hpp>

#include "support/everything.hpp"
#include "support/json.hpp"

namespace precedence_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

enum class Thing : std::uint8_t { Junk, Rope };

struct Quest {
    int id = 0;
    int stage = 0;
};

struct Hero {
    int health = 0;
    std::map<Thing, int> bag;
    std::map<int, Quest> quests;
    ks::rect view{0, 0, 640, 480};
    std::optional<std::chrono::sys_seconds> claimed;
    std::shared_ptr<Quest> current;
    ks::value::object rest;
};

struct Labelled {
    const int kind = 3;
    int count = 0;
};

}  // namespace precedence_test

template <> struct keepsake::describe<precedence_test::Thing> {
    static constexpr auto value = enumeration().fallback(precedence_test::Thing::Junk);
};
template <> struct keepsake::describe<precedence_test::Hero> {
    using T = precedence_test::Hero;
    static constexpr auto value =
        record(field<&T::health>.alias("hp"), field<&T::quests>.via(keyed_by<&precedence_test::Quest::id>),
               field<&T::rest>.unknown_keys());
};
template <> struct keepsake::describe<precedence_test::Labelled> {
    static constexpr auto value = record(field<&precedence_test::Labelled::kind>.skip());
};

namespace precedence_test {

TEST_CASE("a field's own name outranks an alias and another letter case, wherever it stands") {
    for (const char* text :
         {R"({"health":5,"hp":"x","He\u0061ltH":[]})", R"({"He\u0061ltH":[],"hp":"x","health":5})"}) {
        const auto hero = ks::from_json<Hero>(text);
        CHECK(hero->health == 5);
        CHECK(hero->rest == ks::value::object{{"hp", "x"}, {"HealtH", ks::value::array{}}});
    }
    CHECK(ks::from_json<Hero>(R"({"hp":1})")->health == 1);
}

TEST_CASE("a key that falls back replaces no entry") {
    for (const char* text :
         {R"({"bag":{"Junk":50,"OldLamp":1}})", R"({"bag":{"OldLamp":1,"Junk":50}})",
          R"({"bag":{"keys":[0,9],"values":[50,1]}})", R"({"bag":[{"key":0,"value":50},{"key":9,"value":1}]})"}) {
        CHECK(ks::from_json<Hero>(text)->bag == std::map<Thing, int>{{Thing::Junk, 50}});
    }
}

TEST_CASE("a value that carries its own key must have it") {
    CHECK(failure_of(ks::from_json<Hero>(R"({"quests":[{"stage":9}]})")) == place(errc::missing_field, "/quests/0/id"));
    const auto hero =
        ks::from_json<Hero>(R"({"quests":[{"id":0,"stage":5},{"id":"x","stage":9},{}]})", {.salvage = true});
    CHECK(hero->quests.at(0).stage == 5);
    CHECK(warnings_of(hero) == place(errc::dropped_value, "/quests/1") + place(errc::dropped_value, "/quests/2"));
}

TEST_CASE("a second type key is an error") {
    CHECK(failure_of(ks::from_json<everything::Item>(R"({"$type":"sword","$type":"potion"})")) ==
          place(errc::duplicate_key, "/$type"));
}

TEST_CASE("what a file lacks, or salvage leaves out, stays") {
    CHECK(ks::from_json<Hero>(R"({"view":{"x":5}})")->view == ks::rect{5, 0, 640, 480});
    Hero hero{.current = std::make_shared<Quest>(Quest{1, 9})};
    CHECK(ks::from_json_into(hero, R"({"current":7})", {.salvage = true}));
    CHECK(hero.current->stage == 9);
    CHECK(ks::from_json<std::array<Labelled, 1>>(R"([{"count":2}])")->at(0).count == 2);
}

TEST_CASE("an empty optional time reads back from the unity dialect") {
    CHECK_FALSE(ks::from_json<Hero>(*ks::to_json(Hero{}, {.dialect = ks::dialect::unity}))->claimed);
}

}  // namespace precedence_test
