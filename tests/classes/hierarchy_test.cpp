#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/shared_ptr.hpp>

#include "support/classes.hpp"
#include "support/json.hpp"

namespace hierarchy_test {

namespace ks = keepsake;
using namespace classes;
using ks::errc;
using support::failure_of;
using support::place;

struct Unlisted : Bag {
    [[nodiscard]] std::string_view tag() const override { return "unlisted"; }
};
struct Stash {
    std::vector<std::unique_ptr<Item>> items;
    std::shared_ptr<const Weapon> best;
};
struct Coin {
    int worth = 0;
};
using Loot = std::variant<Coin, ks::value>;

struct Plain {
    int id = 1;
    int cache = 2;
};
struct Door : Plain {
    bool open = false;
};

}  // namespace hierarchy_test

template <> struct keepsake::describe<hierarchy_test::Loot> {
    static constexpr auto value = tagged(tag<hierarchy_test::Coin>("coin")).otherwise<keepsake::value>();
};
template <> struct keepsake::describe<hierarchy_test::Plain> {
    static constexpr auto value =
        record(field<&hierarchy_test::Plain::id>.alias("number"), field<&hierarchy_test::Plain::cache>.skip());
};
template <> struct keepsake::describe<hierarchy_test::Door> {
    static constexpr auto value = members(field<&hierarchy_test::Door::open>, base<hierarchy_test::Plain>);
};

namespace hierarchy_test {

const std::string sword = R"({"$type":"Game.Sword, Main","weight":3,"damage":7,"sharp":false})";
const std::string stash =
    R"({"items":[{"$type":"Game.Bag, Main","weight":1,"contents":[)" + sword + R"(,null]}],"best":)" + sword + "}";

TEST_CASE("pointers into a hierarchy of any depth keep their classes, on both paths") {
    for (const auto& read : {support::read_predicted<Stash>(stash).value(), support::read_unpredicted<Stash>(stash)}) {
        REQUIRE(read);
        CHECK(read->best->tag() == "Game.Sword, Main");
        CHECK(read->best->damage == 7);
        CHECK(*ks::to_json(*read) == stash);
    }
    CHECK(support::warnings_of(ks::from_json<Stash>(R"({"items":[{"weight":1,"$type":"sack"}]})")) ==
          place(errc::renamed, "/items/0/$type"));
}

TEST_CASE("a class that has no tag is an error to write, and one of another branch to read") {
    Stash held;
    held.items.push_back(std::make_unique<Unlisted>());
    CHECK(failure_of(ks::to_json(held)) == place(errc::unknown_name, "/items/0"));
    CHECK(failure_of(ks::from_json<Stash>(R"({"best":{"$type":"Game.Bag, Main"}})")) ==
          place(errc::unknown_name, "/best/$type"));
    CHECK(failure_of(ks::from_json<Stash>(R"({"best":{"damage":1}})")) == place(errc::missing_field, "/best/$type"));
}

TEST_CASE("a base's fields come with their names and options, wherever the list has them") {
    CHECK(*ks::to_json(*ks::from_json<Door>(R"({"number":5,"open":true})")) == R"({"open":true,"id":5})");
}

TEST_CASE("an object of a mod that is off is kept, with what the game did to its known fields") {
    const auto with_weight = [](const char* weight) {
        return R"({"items":[{"$type":"mod.Wand","weight":)" + std::string(weight) +
               R"(,"kept":1.50,"spell":{"$type":"x"}}],"best":null})";
    };
    auto read = ks::from_json<Stash>(with_weight("2"));
    REQUIRE(read);
    CHECK(read.warnings().empty());
    CHECK(*ks::to_json(*read) == with_weight("2"));
    ++read->items[0]->weight;
    CHECK(*ks::to_json(*read) == with_weight("3"));

    const std::string loot = R"json([{"coin":{"worth":2}},{"gem":[1,2]},{"(any other)":null}])json";
    CHECK(*ks::to_json(*ks::from_json<std::vector<Loot>>(loot)) == loot);
    CHECK(failure_of(ks::to_json(Loot(ks::value(3)))) == place(errc::invalid_value, ""));
}

std::string row(int id, const std::string& name, const std::string& space, const std::string& data) {
    return R"({"rid":)" + std::to_string(id) + R"(,"type":{"class":")" + name + R"(","ns":")" + space + R"(","asm":")" +
           (name.empty() ? "" : "Main") + R"("},"data":)" + data + "}";
}

TEST_CASE("in the unity dialect they are rows, numbered breadth first, and read back") {
    const std::string data = R"({"weight":3,"damage":7,"sharp":false})";
    const std::string text = R"({"items":[{"rid":1000}],"best":{"rid":1001},"references":{"version":2,"RefIds":[)" +
                             row(-2, "", "", "{}") + "," +
                             row(1000, "Bag", "Game", R"({"weight":1,"contents":[{"rid":1002},{"rid":-2}]})") + "," +
                             row(1001, "Sword", "Game", data) + "," + row(1002, "Sword", "Game", data) + "]}}";
    CHECK(*ks::to_json(*ks::from_json<Stash>(stash), {.dialect = ks::dialect::unity}) == text);
    const auto read = ks::from_json<Stash>(text);
    REQUIRE(read);
    CHECK(read.warnings().empty());
    CHECK(*ks::to_json(*read) == stash);
}

TEST_CASE("a mod's rows are kept, with the rows that only they refer to") {
    const std::string text =
        R"({"items":[{"rid":1000}],"best":{"rid":-2},"references":{"version":2,"RefIds":[)" + row(-2, "", "", "{}") +
        "," + row(1000, "Quiver", "Mod", R"({"weight":1,"arrows":[{"rid":1001},{"rid":1001},{"rid":-2}]})") + "," +
        row(1001, "Arrow", "Mod", R"({"fire":true})") + "]}}";
    const auto read = ks::from_json<Stash>(text);
    REQUIRE(read);
    CHECK(*ks::to_json(*read, {.dialect = ks::dialect::unity}) == text);
}

TEST_CASE("a mod's rows may refer to each other in a cycle, which does not grow") {
    std::string text = R"({"items":[{"rid":1000}],"references":{"version":2,"RefIds":[)" +
                       row(1000, "Quiver", "Mod", R"({"arrow":{"rid":1001}})") + "," +
                       row(1001, "Arrow", "Mod", R"({"quiver":{"rid":1000}})") + "]}}";
    const auto save_again = [](const std::string& saved) {
        const auto read = ks::from_json<Stash>(saved);
        REQUIRE(read);
        const auto written = ks::to_json(*read, {.dialect = ks::dialect::unity});
        CHECK(written.warnings().empty());
        return *written;
    };
    text = save_again(text);
    CHECK(text.find(R"("quiver":{"rid":10)") != std::string::npos);
    CHECK(save_again(text) == text);
}

}  // namespace hierarchy_test
