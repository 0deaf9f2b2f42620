#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/scene.hpp>

#include "support/classes.hpp"
#include "support/json.hpp"

namespace live_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

struct Log {
    mutable std::string calls;
};
struct Leaf {
    int n = 0;
};
ks::result<void> note_leaf(Leaf& leaf, const ks::context& with) {
    if (leaf.n < 0) return ks::error{.detail = "negative"};
    with.find<Log>()->calls += std::to_string(leaf.n);
    return {};
}

class Hero {
public:
    std::vector<Leaf> leaves;
    std::map<std::string, Leaf> by_name;
    Leaf last;

    [[nodiscard]] int hp() const { return hp_; }
    ks::result<void> set_hp(int hp) {
        if (hp > 100) return ks::error{.code = errc::out_of_range};
        hp_ = hp;
        return {};
    }
    [[nodiscard]] const std::vector<std::unique_ptr<Leaf>>& hidden() const { return hidden_; }
    void hide(std::vector<std::unique_ptr<Leaf>> all) { hidden_ = std::move(all); }
    // NOLINTNEXTLINE(readability-make-member-function-const)
    void note(const ks::context& with) { with.find<Log>()->calls += "H"; }

private:
    int hp_ = 10;
    std::vector<std::unique_ptr<Leaf>> hidden_;
};

struct Pad {
    std::array<int, 3> buttons{7, 8, 9};
    std::array<std::array<int, 2>, 2> grid{};
    std::array<std::byte, 2> bits{std::byte{1}, std::byte{2}};
};

}  // namespace live_test

template <> struct keepsake::describe<live_test::Leaf> {
    static constexpr auto value = record().after_load(&live_test::note_leaf);
};
template <> struct keepsake::describe<live_test::Hero> {
    using Hero = live_test::Hero;
    static constexpr auto value = members(property<&Hero::hp, &Hero::set_hp>("hp").alias("health"),
                                          property<&Hero::hidden, &Hero::hide>("hidden"), field<&Hero::leaves>,
                                          field<&Hero::by_name>, field<&Hero::last>)
                                      .after_load(&Hero::note);
};
template <> struct keepsake::describe<live_test::Pad> {
    using Pad = live_test::Pad;
    static constexpr auto value =
        record(field<&Pad::buttons>.any_length(), field<&Pad::grid>.any_length(), field<&Pad::bits>.any_length());
};

namespace live_test {

const std::string hero_text =
    R"({"hp":50,"hidden":[{"n":1}],"leaves":[{"n":2},{"n":3}],"by_name":{"a":{"n":4}},"last":{"n":5}})";

TEST_CASE("properties go through their functions, and after_load runs once, children first") {
    Log log;
    const auto read = ks::from_json<Hero>(hero_text, {.context = {log}});
    CHECK(*ks::to_json(*read) == hero_text);
    CHECK(log.calls == "12345H");

    Hero live;
    log.calls.clear();
    REQUIRE(ks::from_json_into(live, hero_text, {.context = {log}}));
    CHECK(*ks::to_json(live) == hero_text);
    CHECK(log.calls == "12345H");
    REQUIRE(ks::from_json_into(live, R"({"health":7})", {.context = {log}}));
    CHECK(live.hp() == 7);
    CHECK(live.hidden().size() == 1);
}

TEST_CASE("after_load never runs for an attempt that fails or starts over, and its error has a path") {
    Log log;
    CHECK(failure_of(ks::from_json<Hero>(R"({"hidden":[{"n":1}],"last":{"n":5},"hp":101})", {.context = {log}})) ==
          place(errc::out_of_range, "/hp"));
    CHECK(log.calls.empty());
    REQUIRE(ks::from_json<Hero>(R"({"last":{"n":1},"last":{"n":2}})", {.context = {log}}));
    CHECK(log.calls == "2H");
    CHECK(failure_of(ks::from_json<Hero>(R"({"by_name":{"a":{"n":-1}}})", {.context = {log}})) ==
          place(errc::invalid_value, "/by_name/a"));
}

TEST_CASE("an array of any length keeps the initialisers of what a file lacks, and warns of what it cuts") {
    const std::string shorter = R"({"buttons":[1],"grid":[[5]],"bits":"CQ=="})";
    CHECK(*ks::to_json(*ks::from_json<Pad>(shorter)) == R"({"buttons":[1,8,9],"grid":[[5,0],[0,0]],"bits":"CQI="})");
    CHECK(*ks::to_json(*ks::from_json<Pad>(shorter)) == *ks::to_json(*support::read_unpredicted<Pad>(shorter)));
    const auto longer = ks::from_json<Pad>(R"({"buttons":[1,2,3,4],"bits":[3,4,5]})");
    CHECK(warnings_of(longer) == place(errc::dropped_value, "/buttons") + place(errc::dropped_value, "/bits"));
    CHECK(longer->buttons == std::array{1, 2, 3});
}

TEST_CASE("a scene's components have their own pointers, which lead into the live objects") {
    std::array<classes::World, 2> worlds;
    ks::scene scene;
    const auto first = *scene.add("a", {{"World", worlds[0]}});
    const auto second = *scene.add("b", {{"World", worlds[1]}});
    for (classes::World& world : worlds) {
        world.hero.name = "Ada";
        world.hero.held = std::make_unique<classes::Sword>();
        world.selected = &world.hero;
    }
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity}) {
        const std::string body = *scene.capture({.dialect = dialect});
        worlds[1].selected = nullptr;
        const int loads = worlds[1].loads;
        REQUIRE(scene.restore(body));
        CHECK(worlds[1].selected == &worlds[1].hero);
        CHECK(worlds[1].selected_name == "Ada");
        CHECK(worlds[1].loads == loads + 1);

        std::string broken = body;
        broken.insert(broken.rfind("\"$ref\":\"") + 8, "9");
        CHECK(failure_of(scene.restore(broken)) == place(errc::broken_reference, "/saveables/b/World/data/selected"));
        CHECK(worlds[0].loads == loads + 1);
    }
    worlds[0].shared = worlds[1].shared = {std::make_shared<classes::Unit>()};
    CHECK(failure_of(scene.capture()) == place(errc::lossy_value, "/saveables/b/World/data/shared/0"));
}

}  // namespace live_test
