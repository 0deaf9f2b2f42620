// Migrations, where they meet pointers, tags, mods and the other ways to read.
#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>
#include <keepsake/save.hpp>

#include "support/json.hpp"

namespace step_mixes_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

struct Spot {
    int x = 0;
    int y = 0;
};
struct Trip {
    int steps = 0;
};

struct Unit {
    std::string name;
    int hp = 0;
};
struct Unwrapped {
    std::vector<std::shared_ptr<Unit>> units;
};

struct Item {
    virtual ~Item() = default;
    [[nodiscard]] virtual const char* tag() const = 0;
};
struct Weapon : Item {
    int damage = 0;
};
struct Sword : Weapon {
    [[nodiscard]] const char* tag() const override { return "sword"; }
};
struct Tool : Item {
    [[nodiscard]] const char* tag() const override { return "tool"; }
    int damage = 0;
};
struct Bag {
    std::vector<std::unique_ptr<Item>> items;
};

enum class Kind { axe };
struct StackV1 {
    Kind kind{};
};
struct Stack {
    Kind kind{};
};
struct Shelf {
    std::vector<Stack> stacks;
};

struct SquadV1 {
    std::vector<std::shared_ptr<Unit>> men;
};
struct Squad {
    std::vector<std::shared_ptr<Unit>> units;
};
struct Army {
    std::vector<std::shared_ptr<Squad>> squads;
};

struct FightV1 {
    Unit hero, boss;
    std::vector<Unit> mobs;
    ks::value mod;
};
struct Fight {
    Unit boss, hero;
    std::vector<Unit> mobs;
    ks::value mod;
};

class Guard {
public:
    [[nodiscard]] int hp() const { return hp_; }
    void set_hp(int hp) { hp_ = (std::min)(hp, 100); }

    int hp_ = 0;
};

std::set<std::string> names;
struct Interned {
    std::string_view text;
};
struct Line {
    Interned speaker;
    std::vector<Line> replies;
};
struct LineV1 {
    std::string name;
    std::vector<Line> replies;
};

int nodes_made = 0;
struct Node {
    std::unique_ptr<Node> left, right;
    std::unique_ptr<Item> item;
};
struct NodeV1 {
    std::unique_ptr<Node> left, right;
    std::unique_ptr<Item> item;
};

}  // namespace step_mixes_test

template <> struct keepsake::describe<step_mixes_test::Trip> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& trip) {
        const auto goal = from_value<step_mixes_test::Spot>(trip["goal"]);
        if (goal) trip = keepsake::value::object{{"steps", goal->x + goal->y}};
        return goal.status();
    }));
};
template <> struct keepsake::describe<step_mixes_test::Unit> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<step_mixes_test::Unwrapped> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](value& save) { save = save["world"]; }));
};
template <> struct keepsake::describe<step_mixes_test::Item> {
    static constexpr auto value = members().versioned();
    static constexpr auto subclasses =
        tagged(tag<step_mixes_test::Sword>("sword").alias("sabre"), tag<step_mixes_test::Tool>("tool"))
            .key("$type")
            .told_by(&step_mixes_test::Item::tag);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) {
        if (item["$type"] == "blade") item["$type"] = "sword";
        if (item["$type"] == "sword" && item.erase("blunt")) item["$type"] = "tool";
    }));
};
template <> struct keepsake::describe<step_mixes_test::Weapon> {
    static constexpr auto value =
        members(base<step_mixes_test::Item>, field<&step_mixes_test::Weapon::damage>).versioned(1, "$weapon");
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](keepsake::value& weapon) { weapon["damage"] = weapon["damage"].get<int>().value_or(0) * 100; }));
};
template <> struct keepsake::describe<step_mixes_test::Sword> {
    static constexpr auto value = members(base<step_mixes_test::Weapon>);
};
template <> struct keepsake::describe<step_mixes_test::Tool> {
    static constexpr auto value = members(base<step_mixes_test::Item>, field<&step_mixes_test::Tool::damage>);
};
template <> struct keepsake::describe<step_mixes_test::Stack> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](step_mixes_test::StackV1 old) { return step_mixes_test::Stack{old.kind}; }));
};
template <> struct keepsake::describe<step_mixes_test::Shelf> {
    static constexpr auto value = record(field<&step_mixes_test::Shelf::stacks>.drop_unknown());
};
template <> struct keepsake::describe<step_mixes_test::Squad> {
    static constexpr auto value = record().identity().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](const step_mixes_test::SquadV1& old) { return step_mixes_test::Squad{old.men}; }));
};
template <> struct keepsake::describe<step_mixes_test::Fight> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const step_mixes_test::FightV1& old) {
        return step_mixes_test::Fight{old.boss, old.hero, old.mobs, old.mod};
    }));
};
template <> struct keepsake::describe<step_mixes_test::Guard> {
    using T = step_mixes_test::Guard;
    static constexpr auto value = members(property<&T::hp, &T::set_hp>("hp")).versioned();
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](step_mixes_test::Spot old) { return T{old.x}; }));
};
template <> struct keepsake::describe<step_mixes_test::Interned> {
    using T = step_mixes_test::Interned;
    static constexpr adapter value{
        [](const T& name) { return std::string(name.text); },
        [](const std::string& text) { return T{*step_mixes_test::names.insert(text).first}; }};
};
template <> struct keepsake::describe<step_mixes_test::Line> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](step_mixes_test::LineV1&& old) { return step_mixes_test::Line{{old.name}, std::move(old.replies)}; }));
};
template <> struct keepsake::describe<step_mixes_test::Node> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](step_mixes_test::NodeV1&& old) {
        ++step_mixes_test::nodes_made;
        return step_mixes_test::Node{std::move(old.left), std::move(old.right), std::move(old.item)};
    }));
};

namespace step_mixes_test {

template <class T> std::string told(const ks::result<T>& read) {
    return (read ? *ks::to_json(*read) : failure_of(read)) + warnings_of(read);
}

TEST_CASE("a step converts a part of its value") {
    CHECK(ks::from_json<std::vector<Trip>>(R"([{"goal":{"x":1,"y":2},"rest":0}])")->at(0).steps == 3);
}

TEST_CASE("a step makes a part of the save its root") {
    const std::string text = R"({"world":{"units":[{"$id":"1"},{"$ref":"1"}]}})";
    CHECK(told(ks::decode_save_as<Unwrapped>(text)) == R"({"units":[{"$id":"1","name":"","hp":0},{"$ref":"1"}]})");
}

TEST_CASE("an old object with pointers is read wherever a pointer finds it") {
    const auto read = ks::from_json<Army>(R"({"gone":{"$id":"1","men":[{"$id":"2","hp":4}]},"squads":[{"$ref":"1"}]})");
    REQUIRE(read);
    CHECK(read->squads.at(0)->units.at(0)->hp == 4);
}

TEST_CASE("the tag that a base's step leaves decides which steps follow") {
    const auto item = [](const std::string& members) {
        return told(ks::from_json<Bag>(R"({"items":[{"damage":2,)" + members + "}]}"));
    };
    const std::string sword = R"({"items":[{"$type":"sword","$weapon":2,"$version":2,"damage":200}]})";
    const std::string tool = R"({"items":[{"$type":"tool","$version":2,"damage":2}]})";
    CHECK(item(R"("$type":"blade")") == sword);
    CHECK(item(R"("$type":"sword","blunt":true)") == tool);
    CHECK(item(R"("$type":"sabre")") == sword + place(errc::renamed, "/items/0/$type"));
    CHECK(item(R"("$type":"spoon")") == place(errc::unknown_name, "/items/0/$type"));
    CHECK(item(R"("$type":"blade","$version":2)") == place(errc::unknown_name, "/items/0/$type"));

    const auto row = [](const std::string& tag, const std::string& more) {
        return told(ks::from_json<Bag>(R"({"items":[{"rid":1}],"references":{"RefIds":[{"rid":1,"type":{"class":")" +
                                       tag + R"("},"data":{"damage":2)" + more + "}}]}}"));
    };
    CHECK(row("blade", "") == sword);
    CHECK(row("sword", R"(,"blunt":true)") == tool);
}

TEST_CASE("an old element with an unknown name is dropped as a new one is") {
    const auto read = ks::from_json<Shelf>(R"({"stacks":[{"kind":"gun"},{"kind":"axe"}]})");
    REQUIRE(warnings_of(read) == place(errc::dropped_value, "/stacks/0"));
    CHECK(read->stacks.size() == 1);
}

TEST_CASE("what a step returns goes through its setters") {
    CHECK(ks::from_json<std::vector<Guard>>(R"([{"x":250}])")->at(0).hp() == 100);
}

TEST_CASE("a step deep inside others may return a view of its old struct") {
    std::string text = R"({"name":"the innermost, whose name is on the heap"})";
    for (int i = 0; i != 8; ++i) text = R"({"name":"a","replies":[)" + text + "]}";
    const auto read = ks::from_json<Line>(text);
    REQUIRE(read);
    const Line* line = &*read;
    while (!line->replies.empty()) line = line->replies.data();
    CHECK(line->speaker.text.data() == names.find("the innermost, whose name is on the heap")->data());
}

TEST_CASE("the copies inside old structs are bounded by the input too") {
    std::string text = R"({"$id":"0"})";
    for (int i = 1; i != 40; ++i) {
        text.insert(0, R"({"$id":")" + std::to_string(i) + R"(","left":)");
        text += R"(,"right":{"$ref":")" + std::to_string(i - 1) + "\"}}";
    }
    nodes_made = 0;
    CHECK(ks::from_json<Node>(text, {.lenient = true}).error().code == errc::too_large);
    CHECK(nodes_made < 100'000);
}

TEST_CASE("a mod's pointers follow their objects through a step that moves them") {
    auto read = ks::decode_save_as<Fight>(
        R"({"hero":{"$id":"1","name":"hero"},"boss":{"$id":"2","name":"boss"},"mobs":[{"$id":"3","name":"rat"}],)"
        R"("mod":[{"$ref":"1"},{"$ref":"3"}]})");
    REQUIRE(read);
    read->mobs[0].hp = 3;
    CHECK(told(read) == R"({"boss":{"$id":"1","name":"boss","hp":0},"hero":{"$id":"2","name":"hero","hp":0},)"
                        R"("mobs":[{"$id":"3","name":"rat","hp":3}],"mod":[{"$ref":"2"},{"$ref":"3"}]})");
}

}  // namespace step_mixes_test
