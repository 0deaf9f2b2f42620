#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include "support/everything.hpp"
#include "support/json.hpp"

namespace enums_test {

namespace ks = keepsake;
using everything::Element;
using everything::Mood;
using ks::errc;
using support::failure_of;
using support::mentions;
using support::place;
using support::warnings_of;

enum class OldWeapon : std::uint8_t { Sword, Bow };
enum class Weapon : std::uint8_t { Sword, Axe, Bow, Wand = 200 };
enum class Thing : std::uint8_t { Junk, Rope, Lantern, Key };
enum class Sfx { Quiet, Boom = 5000, Missed = 6000 };
enum class Layer : std::int32_t { Ground = 1, Sky = 1 << 20, Last = INT32_MIN };
enum class Id : std::uint64_t {};
enum Plain { First, Second };

// The names differ only where the quick hash does not look.
#define TEN(p)                                                                                                      \
    p##0_Completed, p##1_Completed, p##2_Completed, p##3_Completed, p##4_Completed, p##5_Completed, p##6_Completed, \
        p##7_Completed, p##8_Completed, p##9_Completed
#define HUNDRED(p) \
    TEN(p##0), TEN(p##1), TEN(p##2), TEN(p##3), TEN(p##4), TEN(p##5), TEN(p##6), TEN(p##7), TEN(p##8), TEN(p##9)
enum class Big { HUNDRED(I0), HUNDRED(I1), HUNDRED(I2), HUNDRED(I3), HUNDRED(I4), HUNDRED(I5) };
#undef HUNDRED
#undef TEN

struct Axe {};
using NewItem = std::variant<Axe, everything::Potion, everything::Sword>;

}  // namespace enums_test

template <> struct keepsake::describe<enums_test::Thing> {
    using enum enums_test::Thing;
    static constexpr auto value =
        enumeration(enumerator<Lantern>.alias("OldLamp"), enumerator<Key>.name("brass key")).fallback(Junk);
};
template <> struct keepsake::describe<enums_test::Sfx> {
    static constexpr auto value = enumeration(enumerator<enums_test::Sfx::Boom>);
};
template <> struct keepsake::describe<enums_test::Layer> {
    static constexpr auto value = enumeration().flags().range(0, 1);
};
template <> struct keepsake::describe<enums_test::Id> {
    static constexpr auto value = enumeration().as_numbers().range(0, 0);
};
template <> struct keepsake::describe<enums_test::Big> {
    static constexpr auto value = enumeration().range(0, 599);
};
template <> struct keepsake::describe<enums_test::NewItem> {
    static constexpr auto value =
        tagged(tag<everything::Sword>("sword"), tag<enums_test::Axe>("axe"), tag<everything::Potion>("potion"))
            .key("$type");
};

namespace enums_test {

template <class E> void check_spelling(E enumerator, const std::string& json) {
    const auto text = ks::to_json(enumerator);
    CHECK(*text == json);
    CHECK(text.warnings().empty());
    CHECK((*ks::from_json<E>(json) == enumerator));
    CHECK((*support::read_unpredicted<E>(json) == enumerator));
}

TEST_CASE("a new enumerator or alternative in the middle changes nothing") {
    CHECK(*ks::from_json<Weapon>(*ks::to_json(OldWeapon::Bow)) == Weapon::Bow);
    CHECK(ks::from_json<std::map<Weapon, int>>(*ks::to_json(std::map<OldWeapon, int>{{OldWeapon::Bow, 3}}))
              ->at(Weapon::Bow) == 3);
    const auto item = ks::from_json<NewItem>(*ks::to_json(everything::Item(everything::Sword{4})));
    CHECK(std::get<everything::Sword>(*item).damage == 4);
}

TEST_CASE("enums are names or numbers, by option") {
    check_spelling(Mood::Asleep, R"("Asleep")");
    check_spelling(Second, R"("Second")");
    check_spelling(Thing::Key, R"("brass key")");
    CHECK(*ks::to_json(Mood::Asleep, {.enums = ks::enum_style::numbers}) == "-3");
    CHECK(*ks::from_json<Mood>("-3") == Mood::Asleep);
    CHECK(ks::from_json<Mood>("128").error().code == errc::out_of_range);
    CHECK(ks::from_json<Mood>("null").error().code == errc::type_mismatch);
}

TEST_CASE("an unknown name is an error that lists the names") {
    CHECK(ks::from_json<OldWeapon>(R"("Brutal")").error().message() ==
          R"(line 1, column 1: expected one of "Sword", "Bow", found the string "Brutal")");
    CHECK(mentions(ks::from_json<Big>(R"("x")").error(), "and 576 more"));
}

TEST_CASE("a removed enumerator loads through an alias or the fallback, and the rest loads") {
    struct Hero {
        std::vector<Thing> bag;
    };
    const auto aliased = ks::from_json<Hero>(R"({"bag":["Rope","OldLamp"]})");
    CHECK(aliased->bag == std::vector{Thing::Rope, Thing::Lantern});
    CHECK(warnings_of(aliased) == place(errc::renamed, "/bag/1"));
    const auto replaced = ks::from_json<Hero>(R"({"bag":["Rope","OldTorch",77,3]})");
    CHECK(replaced->bag == std::vector{Thing::Rope, Thing::Junk, Thing::Junk, Thing::Key});
    CHECK(warnings_of(replaced) == place(errc::unknown_name, "/bag/1") + place(errc::unknown_name, "/bag/2"));
    CHECK(warnings_of(ks::to_json(Thing{77})) == place(errc::lossy_value, ""));
}

TEST_CASE("a value with no name reads back") {
    check_spelling(Mood{42}, "42");
    check_spelling(Id{UINT64_MAX}, "18446744073709551615");
}

TEST_CASE("flags read back, with zero and unknown bits") {
    check_spelling(Element::None, R"("None")");
    check_spelling(Element{131}, R"("Fire|Ice|Bolt")");
    check_spelling(Element{1 + 64 + 4}, R"("Fire|68")");
    check_spelling(Element{64}, "64");
    check_spelling(Layer{0}, "0");
    check_spelling(Layer{INT32_MIN + (1 << 20) + 2}, R"("Sky|Last|2")");
    CHECK(*ks::from_json<Element>(R"("Ice, Fire")") == Element{3});
    CHECK(ks::from_json<Element>(R"("Ice|Mud")").error().code == errc::unknown_name);
}

TEST_CASE("far enumerators have names once declared, and a missed one is never silent") {
    check_spelling(Weapon::Wand, R"("Wand")");
    check_spelling(Sfx::Boom, R"("Boom")");
    check_spelling(Big::I599_Completed, R"("I599_Completed")");
    const auto missed = ks::to_json(Sfx::Missed);
    CHECK(*missed == "6000");
    CHECK(warnings_of(missed) == place(errc::unnamed_value, ""));
    CHECK(mentions(ks::from_json<Sfx>(R"("Missed")").error(), "outside -128 to 127 must be declared"));
}

}  // namespace enums_test
