// No save, unload or claim turns one object that components share into two.
#include <memory>
#include <utility>

#include <doctest/doctest.h>

#include "scene/game.hpp"

namespace sharing_test {

struct purse {
    int gold = 0;
};

struct member {
    std::shared_ptr<purse> money;
    std::shared_ptr<purse> spare;
};

struct wrapped {
    std::shared_ptr<purse> money;
};

}  // namespace sharing_test

template <> struct keepsake::describe<sharing_test::purse> {
    static constexpr auto value = record().identity();
};

template <> struct keepsake::describe<sharing_test::wrapped> {
    using T = sharing_test::wrapped;
    static constexpr adapter value{[](const T& from) { return from.money; },
                                   [](std::shared_ptr<sharing_test::purse> to) { return T{std::move(to)}; }};
};

namespace sharing_test {

using namespace scene_game;

struct party {
    ks::scene world;
    std::shared_ptr<purse> money = std::make_shared<purse>();
    member first{money, money};
    member second = first;
    ks::saveable a = *world.add("a", {{"Member", first}});
    ks::saveable b;
};

template <class Result> bool is_split(const Result& outcome) {
    return !outcome && outcome.error().code == ks::errc::lossy_value;
}

TEST_CASE_FIXTURE(party, "a save fails if two components hold one object, however they hold it") {
    wrapped behind_adapter{money};
    REQUIRE(complaints(world.capture()).empty());
    SUBCASE("by pointers") { b = *world.add("b", {{"Member", second}}); }
    SUBCASE("in one object") { REQUIRE(a.attach({"Member", second})); }
    SUBCASE("behind an adapter") { b = *world.add("b", {{"Wrapped", behind_adapter}}); }
    SUBCASE("through functions") {
        b = *world.add("b", {{"Member", [&] { return second; }, [](const member&) {}}});
    }
    SUBCASE("as a later component") { b = *world.add("b", {{"Purse", *money}}); }
    SUBCASE("as an earlier component") { b = *world.add("0", {{"Purse", *money}}); }
    CHECK(is_split(world.capture()));
    CHECK(is_split(world.capture({.dialect = ks::dialect::unity})));
}

TEST_CASE("objects that capture functions make are not taken for one, though their address is used again") {
    ks::scene world;
    const auto make = [] { return member{std::shared_ptr<purse>(std::make_unique<purse>()), nullptr}; };
    const ks::component fresh("Member", make, [](const member&) {});
    const auto handle = *world.add("a", {fresh, fresh, fresh});
    CHECK(complaints(world.capture()).empty());
}

TEST_CASE_FIXTURE(party, "each fix that is named for an object taken from an unloaded one works") {
    second = {};
    b = *world.add("b", {{"Member", second}});
    const auto hand_over_late = [&] {
        REQUIRE(a.unload());
        second = std::exchange(first, {});
        CHECK(complaints(world.capture()).find("before unload(), or give this component a copy, or forget()") !=
              std::string::npos);
    };
    SUBCASE("before unload") {
        second = std::exchange(first, {});
        REQUIRE(a.unload());
    }
    SUBCASE("a copy") {
        hand_over_late();
        second = {std::make_shared<purse>(*money), nullptr};
    }
    SUBCASE("forget") {
        hand_over_late();
        world.forget("a");
    }
    CHECK(complaints(world.capture()).empty());
}

TEST_CASE_FIXTURE(party, "an object that an unloaded component shares is not split either") {
    b = *world.add("b", {{"Member", second}});
    REQUIRE(a.unload());
    CHECK(is_split(world.capture()));
    CHECK(is_split(b.unload()));
    a = *world.add("a", {{"Member", first}});
    CHECK(is_split(world.claim()));
    CHECK(first.money == second.money);

    SUBCASE("until the other lets go") {
        second = {};
        CHECK(world.claim());
        CHECK(first.money == first.spare);
    }
    SUBCASE("or its data is dropped") {
        a.unregister();
        world.forget("a");
    }
    CHECK(complaints(world.capture()).empty());
}

}  // namespace sharing_test
