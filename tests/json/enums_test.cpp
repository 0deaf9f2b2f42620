#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>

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
enum class Sfx { Quiet, Boom = 5432, Missed = 6543 };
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
enum class Long { HUNDRED(A), HUNDRED(B), HUNDRED(C), Crown };
enum class Longer { HUNDRED(A), HUNDRED(B), Mud, HUNDRED(C), Crown };
enum class Deep : std::int16_t { Lowest = -210, HUNDRED(A), HUNDRED(B) };
#undef HUNDRED
#undef TEN

enum class Grouped : std::uint16_t { Junk, Sword = 1000, Spear, Mace = 1050, Helm = 2001, Ring = 0x200, None = 0xFFFF };
enum class Bits : std::uint64_t { Low = 1, Middle = 1 << 9, High = std::uint64_t{1} << 63 };
enum class Handle : std::uint32_t { None, Invalid = UINT32_MAX };
enum class Modded { Junk, Rope };
enum class Entity : std::uint32_t { None, Player, Invalid = UINT32_MAX };
enum class Ranged : std::int32_t { Nobody = -2, Player };
enum Lines { Lines720 = 720, Lines1440 = 1440 };

struct OldRadio {
    Sfx sound = Sfx::Quiet;
};
struct Radio {
    Sfx playing = Sfx::Quiet;
};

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
template <> struct keepsake::describe<enums_test::Ranged> {
    static constexpr auto value = enumeration().range(-2, -1);
};
template <> struct keepsake::describe<enums_test::Modded> {
    static constexpr auto value = enumeration().open();
};
template <> struct keepsake::describe<enums_test::Radio> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](const enums_test::OldRadio& old) { return enums_test::Radio{old.sound}; }));
    static constexpr auto value = record().versioned(1);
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
    CHECK(*ks::binary_to_json(*ks::to_binary(enumerator)) == json);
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

struct Hero {
    std::vector<Thing> bag;
};

TEST_CASE("a removed enumerator loads through an alias or the fallback, and the rest loads") {
    const auto aliased = ks::from_json<Hero>(R"({"bag":["Rope","OldLamp"]})");
    CHECK(aliased->bag == std::vector{Thing::Rope, Thing::Lantern});
    CHECK(warnings_of(aliased) == place(errc::renamed, "/bag/1"));
    const auto replaced = ks::from_json<Hero>(R"({"bag":["Rope","OldTorch",77,3]})");
    CHECK(replaced->bag == std::vector{Thing::Rope, Thing::Junk, Thing::Junk, Thing::Key});
    CHECK(warnings_of(replaced) == place(errc::unknown_name, "/bag/1") + place(errc::unknown_name, "/bag/2"));
    CHECK(support::failure_of(ks::to_json(Thing{77})) == place(errc::lossy_value, ""));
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

enum class Shelf {};
template <Shelf> struct Store {
    enum class State { Shut = -1, Open };
};

}  // namespace enums_test

template <> struct keepsake::describe<enums_test::Store<enums_test::Shelf{3}>::State> {
    static constexpr auto value = enumeration().range(-1, 10);
};

namespace enums_test {

TEST_CASE("an enum whose own name has a cast in it keeps its names") {
    CHECK(*ks::to_json(Store<Shelf{3}>::State::Shut) == R"("Shut")");
}

TEST_CASE("a long enum has all of its names, with no description") {
    check_spelling(Long::Crown, R"("Crown")");
    check_spelling(Deep::Lowest, R"("Lowest")");
    CHECK(*ks::from_json<Longer>(*ks::to_json(Long::Crown)) == Longer::Crown);
    CHECK(*ks::from_binary<Longer>(*ks::to_binary(Long::Crown)) == Longer::Crown);
    CHECK(*ks::from_json<Long>("300") == Long::Crown);
}

TEST_CASE("names are found in groups at round numbers, at single bits and at all ones") {
    check_spelling(Grouped::Spear, R"("Spear")");
    check_spelling(Grouped::Mace, R"("Mace")");
    check_spelling(Grouped::Helm, R"("Helm")");
    check_spelling(Grouped::Ring, R"("Ring")");
    check_spelling(Grouped::None, R"("None")");
    check_spelling(Bits::High, R"("High")");
    check_spelling(Bits{513}, "513");
}

TEST_CASE("an id or an open enum keeps any number") {
    check_spelling(Modded{70'000}, "70000");
    check_spelling(Modded::Rope, R"("Rope")");
    CHECK(*ks::from_json<Handle>(*ks::to_json(Handle{70'000})) == Handle{70'000});
    CHECK(*ks::from_binary<Handle>(*ks::to_binary(Handle{70'000})) == Handle{70'000});
}

// Reflection misses no name.
#if !defined(KEEPSAKE_REFLECTION)
TEST_CASE("an enum whose names are all near keeps a far number") {
    const auto text = ks::to_json(std::vector{Entity::Player, Entity{127}, Entity{128}});
    CHECK(*text == R"(["Player",127,128])");
    CHECK(text.warnings().at(0).code == errc::unnamed_value);
    CHECK(*ks::from_binary<Entity>(*ks::to_binary(Entity{500})) == Entity{500});
    CHECK(*ks::to_json(Ranged{500}) == "500");
}

TEST_CASE("a far number fails the write if the enum has far names, or must have") {
    CHECK(support::failure_of(ks::to_json(Grouped{7777})) == place(errc::unnamed_value, ""));
    CHECK(support::failure_of(ks::to_json(Lines1440)) == place(errc::unnamed_value, ""));
}
#endif

TEST_CASE("a migration passes on a number that an old save has for a missed name") {
    CHECK(ks::from_json<std::vector<Radio>>(R"([{"sound":6543}])")->at(0).playing == Sfx::Missed);
    const auto bytes = ks::json_to_binary(R"([{"sound":6543}])");
    CHECK(ks::from_binary<std::vector<Radio>>(*bytes)->at(0).playing == Sfx::Missed);
}

TEST_CASE("far enumerators have names once declared, and a missed one fails the write") {
    check_spelling(Weapon::Wand, R"("Wand")");
    check_spelling(Sfx::Boom, R"("Boom")");
    check_spelling(Big::I599_Completed, R"("I599_Completed")");
    const std::vector sounds{Sfx::Boom, Sfx::Missed, Sfx::Missed};
#if defined(KEEPSAKE_REFLECTION)
    CHECK(*ks::to_json(sounds) == R"(["Boom","Missed","Missed"])");
#else
    CHECK(support::failure_of(ks::to_json(sounds)) == place(errc::unnamed_value, "/1"));
    std::string bytes;
    CHECK(support::failure_of(ks::to_binary_into(bytes, sounds)) == place(errc::unnamed_value, "/1"));
    CHECK(bytes.empty());
    CHECK(*ks::to_json(sounds, {.dialect = ks::dialect::unity}) == "[5432,6543,6543]");
    CHECK(mentions(ks::from_json<Sfx>(R"("Missed")").error(), "outside -128 to 127 must be declared"));
#endif
}

}  // namespace enums_test
