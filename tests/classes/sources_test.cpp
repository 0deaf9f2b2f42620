// One reader serves JSON text, binary data and values, and migrates in place.
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

#include "support/json.hpp"

namespace sources_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

int steps_run = 0;

struct Node {
    int health = 0;
    std::vector<Node> children;
};
struct NodeV1 {
    int hp = 0;
    std::vector<Node> children;
};
struct OldNode {
    int hp = 0;
    int gone = 0;
    std::vector<OldNode> children;
};

struct Gem {
    int carats = 0;
};
struct Box {
    std::shared_ptr<Gem> gem;
    int size = 0;
};
struct Vault {
    std::weak_ptr<Gem> wanted;
    std::vector<Box> boxes;
    std::unique_ptr<Box> spare;
    std::shared_ptr<Gem> best;
};

struct Weapon {
    virtual ~Weapon() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int grams = 0;
};
struct Sword : Weapon {
    [[nodiscard]] std::string_view tag() const override { return "Game.Sword, Game"; }
};
struct Bow : Weapon {
    [[nodiscard]] std::string_view tag() const override { return "Game.Bow, Game"; }
    std::unique_ptr<Weapon> sidearm;
};
struct Rack {
    std::vector<std::unique_ptr<Weapon>> weapons;
};

struct Plain {
    std::vector<Plain> l;
};

/// Its step returns a struct with a member that is not saved.
struct Cached {
    int score = 0;
    int cache = -1;
};
struct Holder {
    Cached first{0, 7};
    std::vector<Cached> more;
};

}  // namespace sources_test

template <> struct keepsake::describe<sources_test::Node> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](sources_test::NodeV1 old) {
        ++sources_test::steps_run;
        return sources_test::Node{old.hp, std::move(old.children)};
    }));
};
template <> struct keepsake::describe<sources_test::Gem> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<sources_test::Box> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& box) {
        box.erase("junk");
        box.rename("stone", "gem");
        if (box.contains("hidden")) box["hidden"]["carats"] = 9;
    }));
};
template <> struct keepsake::describe<sources_test::Weapon> {
    static constexpr auto value = members(field<&sources_test::Weapon::grams>).versioned();
    static constexpr auto subclasses =
        tagged(tag<sources_test::Sword>("Game.Sword, Game"), tag<sources_test::Bow>("Game.Bow, Game"))
            .key("$type")
            .told_by(&sources_test::Weapon::tag);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& weapon) {
        ++sources_test::steps_run;
        weapon["grams"] = weapon["grams"].get<int>().value_or(0) * 1000;
        if (weapon.erase("ranged")) weapon["$type"] = "Game.Bow, Game";
    }));
};
template <> struct keepsake::describe<sources_test::Sword> {
    static constexpr auto value = members(base<sources_test::Weapon>);
};
template <> struct keepsake::describe<sources_test::Bow> {
    static constexpr auto value = members(base<sources_test::Weapon>, field<&sources_test::Bow::sidearm>);
};
template <> struct keepsake::describe<sources_test::Cached> {
    static constexpr auto value = record(field<&sources_test::Cached::cache>.skip()).versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](const sources_test::Cached& old) { return sources_test::Cached{old.score + 1, 99}; }));
};

namespace sources_test {

std::string repeated(const std::string& text, std::size_t times) {
    std::string all;
    while (times-- != 0) all += text;
    return all;
}

/// The outcome as text, which must be the same from JSON, from a `value`, and from JSON inside binary data.
template <class T> std::string from_each(const std::string& json, const ks::read_options& options = {}) {
    const auto told = [](const ks::result<T>& read) {
        return (read ? *ks::to_json(*read) : failure_of(read)) + warnings_of(read);
    };
    const std::string expected = told(ks::from_json<T>(json, options));
    CHECK(told(ks::from_value<T>(*ks::from_json<ks::value>(json), options)) == expected);
    CHECK(told(ks::from_binary<T>(*ks::json_to_binary(json), options)) == expected);
    return expected;
}

TEST_CASE("each old object runs its step once, also around one that fails") {
    const auto tree = [](const std::string& leaf) {
        return repeated(R"({"hp":1,"children":[{"hp":1},)", 60) + leaf + repeated("]}", 60);
    };
    steps_run = 0;
    CHECK(ks::from_json<Node>(tree(R"({"hp":1})")));
    CHECK(steps_run == 121);
    steps_run = 0;
    CHECK(failure_of(ks::from_json<Node>(tree(R"({"hp":"x"})"))) ==
          place(errc::migration_failed, repeated("/children/1", 60) + "/hp"));
    CHECK(steps_run == 60);
    // A repeated key costs one more attempt, however many levels have one.
    steps_run = 0;
    CHECK(ks::from_json<Node>(repeated(R"({"children":[{},)", 60) + "{}" + repeated(R"(],"hp":1,"hp":2})", 60)));
    CHECK(steps_run <= 2 * 121);
}

TEST_CASE("warnings come in the order of their values, from any source") {
    const OldNode old{1, 0, {{2, 0, {{3, 0, {}}}}, {4, 0, {}}}};
    std::string expected;
    for (const char* path : {"", "/children/0", "/children/0/children/0", "/children/1"})
        expected += place(errc::unknown_key, path + std::string("/gone"));
    CHECK(warnings_of(ks::from_json<Node>(*ks::to_json(old))) == expected);
    CHECK(warnings_of(ks::from_binary<Node>(*ks::to_binary(old))) == expected);
    CHECK(warnings_of(ks::from_value<Node>(*ks::to_value(old))) == expected);
}

TEST_CASE("a value that no step has moved keeps its line") {
    const auto read = ks::from_json<Vault>("{\"boxes\":[{\"odd\":1}],\n \"odd\":2}");
    REQUIRE(warnings_of(read) == place(errc::unknown_key, "/boxes/0/odd") + place(errc::unknown_key, "/odd"));
    CHECK(read.warnings()[0].line == 0);
    CHECK(read.warnings()[1].line == 2);
}

TEST_CASE("ids lead into a migrated object as its step left it") {
    CHECK(
        from_each<Vault>(R"({"wanted":{"$ref":"1"},"boxes":[{"stone":{"$id":"1","carats":3}}],"best":{"$ref":"1"}})") ==
        R"({"wanted":{"$ref":"1"},"boxes":[{"$version":2,"gem":{"$id":"1","carats":3},"size":0}],"spare":null,)"
        R"("best":{"$ref":"1"}})");
    // The pointer takes over an object under an unknown key, with the step's edit.
    CHECK(from_each<Vault>(R"({"best":{"$ref":"1"},"boxes":[{"hidden":{"$id":"1","carats":3}}]})")
              .ends_with(R"("best":{"$id":"1","carats":9}})" + place(errc::unknown_key, "/boxes/0/hidden")));
    // What the step erased is gone.
    CHECK(from_each<Vault>(R"({"best":{"$ref":"1"},"boxes":[{"junk":{"$id":"1"}}]})") ==
          place(errc::broken_reference, "/best"));
    CHECK(from_each<Vault>(R"({"boxes":[{},{"stone":{"$ref":"1"}}]})") ==
          place(errc::broken_reference, "/boxes/1/gem"));
    // A copy of a migrated object shares what the object shares.
    CHECK(from_each<Vault>(R"({"boxes":[{"$id":"b","stone":{"$id":"1","carats":3}},{"$ref":"b"}]})", {.lenient = true})
              .find(R"({"$version":2,"gem":{"$ref":"1"},"size":0}])") != std::string::npos);
}

TEST_CASE("a repeated key beside an old object drops the pointers of the first value") {
    const auto read = ks::from_json<Vault>(
        R"({"boxes":[{}],"spare":{"gem":{"$ref":"1"}},"spare":null,"wanted":{"$id":"1","carats":3}})",
        {.salvage = true});
    REQUIRE(read);
    CHECK(read->spare == nullptr);
    CHECK(warnings_of(read).starts_with(place(errc::duplicate_key, "/spare")));
}

TEST_CASE("a key that a step finds twice is reported") {
    const std::string text = R"({"hidden":{"carats":1,"carats":2},"size":1,"size":2})";
    const auto read = ks::from_json<Box>(text, {.unknown_keys = ks::key_policy::ignore});
    CHECK(read->size == 2);
    CHECK(warnings_of(read) == place(errc::duplicate_key, "/hidden/carats") + place(errc::duplicate_key, "/size"));
    CHECK_FALSE(ks::from_json<Box>(text, {.duplicate_keys = ks::key_policy::reject}));
}

TEST_CASE("the repeated keys of an object that failed are not held against the next") {
    const auto read = ks::from_json<std::vector<Box>>(R"([{"size":1,"size":1},{"size":2}])",
                                                      {.duplicate_keys = ks::key_policy::reject, .salvage = true});
    REQUIRE(warnings_of(read) == place(errc::dropped_value, "/0"));
    CHECK(read->at(0).size == 2);
}

TEST_CASE("a base's step runs on an object with no mark, and may change its class") {
    CHECK(from_each<Rack>(R"({"weapons":[{"$type":"Game.Sword, Game","grams":2}]})") ==
          R"({"weapons":[{"$type":"Game.Sword, Game","$version":2,"grams":2000}]})");
    CHECK(from_each<Rack>(R"({"weapons":[{"$type":"Game.Sword, Game","grams":2,"ranged":true}]})") ==
          R"({"weapons":[{"$type":"Game.Bow, Game","$version":2,"grams":2000,"sidearm":null}]})");
}

TEST_CASE("a chain of old rows is migrated once each, as deep as the limit") {
    const auto chain = [](int rows) {
        std::string text = R"({"weapons":[{"rid":1}],"references":{"version":2,"RefIds":[)";
        for (int i = 1; i <= rows; ++i) {
            text += R"({"rid":)" + std::to_string(i) + R"(,"type":{"class":"Bow","ns":"Game","asm":"Game"},)" +
                    R"("data":{"sidearm":{"rid":)" + std::to_string(i == rows ? -2 : i + 1) +
                    (i == rows ? "}}}" : "}}},");
        }
        return text + "]}}";
    };
    steps_run = 0;
    CHECK(ks::from_json<Rack>(chain(100)));
    CHECK(steps_run == 100);
    CHECK(ks::from_json<Rack>(chain(5000), {.salvage = true, .limits = {.max_depth = 100}}).error().code ==
          errc::too_deep);
}

TEST_CASE("members that are not saved keep their initialisers through a step") {
    const auto read = ks::from_json<Holder>(R"({"first":{"score":1},"more":[{"$version":1,"score":2}]})");
    REQUIRE(read);
    CHECK(std::array{read->first.score, read->first.cache, read->more[0].score, read->more[0].cache} ==
          std::array{2, 7, 3, -1});
}

TEST_CASE("wrappers and references count as depth") {
    const ks::read_options lenient{.lenient = true};
    const std::string wrapped = R"({"l":)" + repeated(R"({"$values":)", 100'000) + "[]" + repeated("}", 100'001);
    CHECK(ks::from_json<Plain>(wrapped, lenient).error().code == errc::too_deep);

    // Each row is nothing but a reference to the next.
    std::string rows = R"({"l":[{"rid":0}],"references":{"RefIds":[)";
    for (int i = 0; i != 50'000; ++i)
        rows += R"({"rid":)" + std::to_string(i) + R"(,"type":{},"data":{"rid":)" + std::to_string(i + 1) + "}},";
    CHECK(ks::from_json<Plain>(rows + "]}}", lenient).error().code == errc::too_deep);

    ks::value deep;
    ks::value* innermost = &deep;
    for (int i = 0; i != 200; ++i) innermost = &((*innermost)["l"] = ks::value::array(1)).as_array()->front();
    CHECK(ks::from_value<Plain>(deep).error().code == errc::too_deep);
}

TEST_CASE("the copies that references stand for are bounded by the input") {
    const auto doubling = [](int levels) {
        std::string text = R"({"l":[{"$id":"0","l":[]})";
        for (int i = 1; i != levels; ++i) {
            const std::string other = R"({"$ref":")" + std::to_string(i - 1) + "\"}";
            text += R"(,{"$id":")" + std::to_string(i) + R"(","l":[)" + other + "," + other + "]}";
        }
        return text + "]}";
    };
    const ks::read_options options{.lenient = true, .salvage = true};
    CHECK(ks::from_json<Plain>(doubling(6), options)->l.back().l[1].l.size() == 2);
    CHECK(ks::from_json<Plain>(doubling(40), options).error().code == errc::too_large);
    CHECK(ks::from_value<Plain>(*ks::from_json<ks::value>(doubling(40)), options).error().code == errc::too_large);
}

TEST_CASE("a lenient read takes a type's name with its assembly's version") {
    const std::string text =
        R"({"weapons":[{"$type":"Game.Bow, Game, Version=1.4.0.0, Culture=neutral, PublicKeyToken=null"}]})";
    const auto read = ks::from_json<Rack>(text, {.lenient = true});
    REQUIRE(read);
    CHECK(read.warnings().empty());
    CHECK(read->weapons[0]->tag() == "Game.Bow, Game");
    CHECK(failure_of(ks::from_json<Rack>(text)) == place(errc::unknown_name, "/weapons/0/$type"));
}

}  // namespace sources_test
