// The classes of a game as they really are, through each way to save them.
#include <deque>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/save.hpp>

#include "support/json.hpp"

namespace game_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;

struct Level;

struct Named {
    virtual ~Named() = default;
    std::string name;
};
struct Actor : std::enable_shared_from_this<Actor> {
    virtual ~Actor() = default;
    [[nodiscard]] virtual std::string_view tag() const { return "actor"; }
    int turn = 0;
    Level* level = nullptr;
    std::shared_ptr<Actor> pet;
    int woken = 0;
    void wake() { ++woken; }
};
/// Its `Actor` is not at its own address.
struct Boss : Named, Actor {
    [[nodiscard]] std::string_view tag() const override { return "boss"; }
};
struct Stranger : Actor {
    [[nodiscard]] std::string_view tag() const override { return ""; }
    ks::value kept;
};

struct Later {
    bool operator()(const Actor* a, const Actor* b) const { return a->turn > b->turn; }
};

struct Level {
    std::priority_queue<Actor*, std::vector<Actor*>, Later> turns;
    std::set<const Actor*, Later> by_turn;
    std::unordered_map<Actor*, int> threat;
    std::deque<std::pair<int, std::weak_ptr<Actor>>> timers;
    std::optional<Boss*> boss;
    std::list<std::shared_ptr<Actor>> actors;
    Actor* focus = nullptr;
    int depth = 0;
};

struct Party {
    std::vector<std::shared_ptr<Actor>> members;
    std::vector<Actor*> order;
    std::map<int, std::unique_ptr<Actor>> camp;
    std::unique_ptr<Actor> guide;
    Actor* leader = nullptr;
};

void deepen(ks::value& level) { level["depth"] = 9; }

}  // namespace game_test

template <> struct keepsake::describe<game_test::Named> {
    static constexpr auto value = members(field<&game_test::Named::name>);
};
template <> struct keepsake::describe<game_test::Actor> {
    using Actor = game_test::Actor;
    static constexpr auto value =
        members(field<&Actor::turn>, field<&Actor::level>, field<&Actor::pet>, field<&Actor::woken>.skip())
            .identity()
            .after_load(&Actor::wake);
    static constexpr auto subclasses =
        tagged(tag<Actor>("actor"), tag<game_test::Boss>("boss")).otherwise<game_test::Stranger>().told_by(&Actor::tag);
};
template <> struct keepsake::describe<game_test::Boss> {
    static constexpr auto value = members(base<game_test::Named>, base<game_test::Actor>);
};
template <> struct keepsake::describe<game_test::Stranger> {
    static constexpr auto value = members(base<game_test::Actor>, field<&game_test::Stranger::kept>);
};
template <> struct keepsake::describe<game_test::Level> {
    static constexpr auto value = record().identity().versioned(2);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(game_test::deepen));
};

namespace game_test {

void fill(Level& level) {
    const auto boss = std::make_shared<Boss>();
    boss->name = "Ogre";
    level.boss = boss.get();
    level.actors = {boss, std::make_shared<Actor>(), std::make_shared<Actor>()};
    boss->pet = level.actors.back();
    int turn = 0;
    for (const auto& actor : level.actors) {
        actor->turn = turn = (turn + 2) % 5;
        actor->level = &level;
        level.turns.push(actor.get());
        level.by_turn.insert(actor.get());
        level.threat[actor.get()] = turn * 10;
        level.timers.emplace_back(turn, actor);
    }
}

void check(const Level& level) {
    REQUIRE(level.actors.size() == 3);
    CHECK(level.boss.value_or(nullptr) == level.actors.front().get());
    CHECK(level.boss.value_or(nullptr)->name == "Ogre");
    CHECK(level.turns.top() == level.actors.back().get());
    CHECK(level.actors.front()->pet == level.actors.back());
    auto timer = level.timers.begin();
    for (const auto& actor : level.actors) {
        CHECK(actor->level == &level);
        CHECK(actor->woken == 1);
        CHECK(actor->shared_from_this() == actor);
        CHECK(level.by_turn.contains(actor.get()));
        CHECK(level.threat.at(actor.get()) == actor->turn * 10);
        CHECK((timer++)->second.lock() == actor);
    }
}

/// It stays in its result, as a move would leave the pointers to the root behind.
template <class Result> void check_read(const Result& read) { check(*read); }

TEST_CASE("pointers in any container, to a second base and to the root come back in each dialect") {
    Level level;
    fill(level);
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        const std::string text = *ks::to_json(level, {.dialect = dialect});
        INFO(text);
        check_read(ks::from_json<Level>(text));
        check_read(ks::from_json<Level>(text, {.lenient = true, .salvage = true}));
    }
    check_read(ks::from_value<Level>(*ks::to_value(level)));
}

TEST_CASE("they come back from a store, also through a migration") {
    Level level;
    fill(level);
    ks::save_store store(std::make_shared<ks::memory_storage>());
    REQUIRE(store.save("new", level));
    ks::value old = *ks::to_value(level);
    old.erase("$version");
    REQUIRE(store.save("old", old));
    for (const std::string slot : {"new", "old"}) {
        check_read(store.load<Level>(slot));
        check_read(store.load<Level>(slot, {.recover = true}));
        Level live;
        fill(live);
        REQUIRE(store.load_into(slot, live));
        check(live);
        CHECK(live.depth == (slot == "old" ? 9 : 0));
    }
}

TEST_CASE("a load into a live object leaves no pointer to the objects that it replaced") {
    Level live;
    fill(live);
    live.focus = live.actors.front().get();
    REQUIRE(ks::from_json_into(live, R"({"depth":3})"));
    CHECK(live.focus == live.actors.front().get());
    REQUIRE(ks::from_json_into(live, R"({"actors":[]})"));
    CHECK(live.focus == nullptr);
    CHECK(live.turns.empty());
    CHECK(live.depth == 3);
}

TEST_CASE("salvage gives no comparator a pointer that lost its object") {
    const std::string text = R"({"turns":[{"$ref":"1"},{"$ref":"2"}],"by_turn":[{"$ref":"1"},{"$ref":"2"}],)"
                             R"("threat":[{"key":{"$ref":"2"},"value":1}],"actors":[{"actor":{"$id":"1"}}]})";
    const auto read = ks::from_json<Level>(text, {.salvage = true});
    REQUIRE(read);
    CHECK(read->by_turn.size() == 1);
    CHECK(read->threat.empty());
    CHECK(read->turns.size() == 1);
    CHECK(support::warnings_of(read) == place(errc::dropped_value, "/turns/1") +
                                            place(errc::dropped_value, "/by_turn/1") +
                                            place(errc::dropped_value, "/threat/0"));
}

TEST_CASE("pointers follow an object that is read into one that stays in its place") {
    Party live;
    const std::string text = R"({"leader":{"$ref":"1"},"order":[{"$ref":"2"},{"$ref":"1"}],)"
                             R"("camp":{"4":{"boss":{"$id":"2"}}},"guide":{"actor":{"$id":"1"}}})";
    for (int round = 0; round < 2; ++round) {
        REQUIRE(ks::from_json_into(live, text));
        CHECK(live.leader == live.guide.get());
        CHECK(live.order == std::vector{live.camp.at(4).get(), live.guide.get()});
        CHECK(live.guide->woken == 1);
    }
    CHECK(failure_of(ks::from_json_into(live, R"({"guide":null,"members":[{"$ref":"1"}]})")) ==
          place(errc::broken_reference, "/members/0"));
    CHECK(live.leader == live.guide.get());
}

TEST_CASE("a list of pointers loses what only a mod owns, and an entry that is given twice is refused") {
    const auto modded = ks::from_json<Party>(
        R"({"order":[{"$ref":"2"},{"$ref":"1"}],"guide":{"mod.Imp":{"$id":"1","slave":{"actor":{"$id":"2"}}}}})");
    REQUIRE(modded);
    CHECK(support::warnings_of(modded) == place(errc::dropped_value, "/order/0"));
    CHECK(modded->order == std::vector{modded->guide.get()});

    const auto twice =
        ks::from_json<Party>(R"({"leader":{"$ref":"2"},"camp":{"1":{"actor":{"$id":"1"}},"1":{"actor":{"$id":"2"}}}})");
    CHECK(failure_of(twice) == place(errc::duplicate_key, "/camp/1"));
}

TEST_CASE("ids are told apart by their text") {
    const auto read = ks::from_json<Level>(
        R"({"focus":{"$ref":"07"},"actors":[{"actor":{"$id":"7"}},{"actor":{"$id":"07","turn":1}},{"actor":{"$id":""}},)"
        R"({"actor":{"$id":"4000000000"}},{"actor":{"$id":"99999999999999999999999"}},{"$ref":"4000000000"}]})");
    REQUIRE(read);
    CHECK(read->focus->turn == 1);
    CHECK(read->actors.back() == *std::next(read->actors.begin(), 3));
}

TEST_CASE("a mod's actor stays the object of the game's pointers, and keeps its own") {
    const std::string text =
        R"({"$id":"1","focus":{"$ref":"2"},"actors":[{"mod.Imp":{"$id":"2","level":{"$ref":"1"},)"
        R"("pet":{"actor":{"$id":"3","turn":3}},"slave":{"actor":{"$id":"4","turn":4}},"lair":{"$ref":"1"}}},)"
        R"({"$ref":"4"},{"$ref":"3"}]})";
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity}) {
        std::string again = text;
        for (int round = 0; round < 3; ++round) {
            INFO(again);
            const auto read = ks::from_json<Level>(again);
            REQUIRE(read);
            REQUIRE(read->actors.size() == 3);
            CHECK(read->focus == read->actors.front().get());
            CHECK(read->focus->pet == read->actors.back());
            CHECK((*std::next(read->actors.begin()))->turn == 4);
            const auto written = ks::to_json(*read, {.dialect = dialect});
            REQUIRE(failure_of(written) == failure_of(ks::result<void>()));
            CHECK(written.warnings().empty());
            again = *written;
            CHECK(again.find(R"("slave":{)") != std::string::npos);
            CHECK(again.find(R"("lair":{"$ref":"1)") != std::string::npos);
        }
    }
}

}  // namespace game_test
