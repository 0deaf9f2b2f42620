#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/atomic.hpp>
#include <keepsake/binary.hpp>
#include <keepsake/scene.hpp>

#include "support/json.hpp"

namespace undo_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;

template <class T> struct Checked {
    T part{};
    bool fine = true;
};
constexpr auto refuse_unless_fine = [](const auto& checked) {
    return checked.fine ? ks::result<void>() : ks::error{.code = errc::invalid_value};
};

struct Item {
    int weight = 0;
};

/// Each setter depends on another member, and `hp` is listed before what limits it.
class Hero {
public:
    std::vector<int> belt;
    int limit = 1000;

    [[nodiscard]] int hp() const { return hp_; }
    void set_hp(int hp) { hp_ = std::min(hp, max_hp_); }
    [[nodiscard]] int max_hp() const { return max_hp_; }
    ks::result<void> set_max_hp(int most) {
        if (most > limit) return ks::error{.code = errc::out_of_range};
        max_hp_ = most;
        hp_ = std::min(hp_, most);
        belt.resize(std::min(belt.size(), static_cast<std::size_t>(most / 10)));
        return {};
    }
    [[nodiscard]] const std::vector<Item>& bag() const { return bag_; }
    void set_bag(std::vector<Item> bag) {
        for (const Item& item : bag_) load_ -= item.weight;
        bag_ = std::move(bag);
        for (const Item& item : bag_) load_ += item.weight;
    }
    [[nodiscard]] const std::unique_ptr<Item>& held() const { return held_; }
    void hold(std::unique_ptr<Item> item) { held_ = std::move(item); }
    [[nodiscard]] std::string name() const { return name_; }
    void set_name(const std::string& name) { name_ = name; }
    [[nodiscard]] int load() const { return load_; }

private:
    int hp_ = 100;
    int max_hp_ = 100;
    int load_ = 0;
    std::vector<Item> bag_;
    std::unique_ptr<Item> held_;
    std::string name_;
};

/// No setter can give it more than 100.
class Shield {
public:
    [[nodiscard]] int charge() const { return charge_; }
    void set_charge(int charge) { charge_ = std::min(charge, 100); }
    void overload() { charge_ = 150; }

private:
    int charge_ = 0;
};

struct Scout {
    int item = 0;
    const Item* carried = nullptr;
};
struct Camp {
    std::vector<Item> items;
    Scout scout;
    int total = 0;
    std::map<int, const Item*> by_weight;

    void index() {
        total = 0;
        by_weight.clear();
        for (const Item& item : items) total += item.weight, by_weight[item.weight] = &item;
        scout.carried = items.data();
        ++scout.item;
    }
};

struct Locked {
    int count = 0;
    std::mutex lock;
};
struct Vault {
    std::optional<Locked> chest;
    std::atomic<int> visits{};
    std::variant<int, Locked> door;
};

struct Unit {
    int speed = 0;
};
struct BySpeed {
    bool operator()(const Unit* a, const Unit* b) const { return a->speed < b->speed; }
};
struct SameSpeed {
    std::size_t operator()(const Unit* unit) const { return static_cast<std::size_t>(unit->speed); }
    bool operator()(const Unit* a, const Unit* b) const { return a->speed == b->speed; }
};
using Turns = std::set<Unit*, BySpeed>;

class Battle {
public:
    Turns turns;
    std::map<std::string, Turns> sides;
    std::optional<std::map<Unit*, int, BySpeed>> threat;
    std::unordered_set<Unit*, SameSpeed, SameSpeed> seen;
    Unit hero;
    std::unique_ptr<Unit> boss;
    std::optional<Unit> pet;

    [[nodiscard]] const Turns& waiting() const { return waiting_; }
    void set_waiting(Turns units) { waiting_ = std::move(units); }
    [[nodiscard]] Unit* target() const { return target_; }
    void aim(Unit* unit) { target_ = unit, lead_ = unit != nullptr ? unit->speed : 0; }
    [[nodiscard]] int lead() const { return lead_; }

    void start(int hero_speed, int boss_speed, int pet_speed) {
        hero = {hero_speed};
        boss = std::make_unique<Unit>(Unit{boss_speed});
        pet = Unit{pet_speed};
        turns = waiting_ = sides["all"] = {&hero, boss.get(), &*pet};
        threat = {{&hero, 1}, {boss.get(), 2}};
        seen = {&hero, boss.get()};
        aim(boss.get());
    }

private:
    Turns waiting_;
    Unit* target_ = nullptr;
    int lead_ = 0;
};

/// Its speed is that of its mount, which a setter gets only once the pointers are set.
class Rider {
public:
    [[nodiscard]] Unit* mount() const { return mount_; }
    void ride(Unit* mount) { mount_ = mount; }

private:
    Unit* mount_ = nullptr;
};
struct ByMount {
    bool operator()(const Rider* a, const Rider* b) const { return a->mount()->speed < b->mount()->speed; }
};
struct ByScore {
    const std::vector<int>* scores = nullptr;
    bool operator()(std::size_t a, std::size_t b) const { return scores->at(a) < scores->at(b); }
};
struct Race {
    std::set<Rider*, ByMount> order;
    std::array<Rider, 2> riders;
    std::vector<Unit> mounts;
    std::vector<int> scores;
    std::set<std::size_t, ByScore> ranks{ByScore{&scores}};
};

struct Named {
    std::string name;
};
struct Tile {
    int height = 0;
    int light = 0;
};
struct Room : Named {
    std::array<Tile, 3> tiles;
    volatile bool is_lit = false;
    const int floor = 1;
};

struct Link {
    std::shared_ptr<Link> next;
    static inline int alive = 0;
    Link() { ++alive; }
    ~Link() { --alive; }
};
struct Chain {
    std::shared_ptr<Link> first;
    Link* last = nullptr;
};

struct Tree {
    Tree* parent = nullptr;
    std::vector<int> leaves;
    std::unique_ptr<Tree> left, right;
};

}  // namespace undo_test

template <class T> struct keepsake::describe<undo_test::Checked<T>> {
    static constexpr auto value = members(field<&undo_test::Checked<T>::part>, field<&undo_test::Checked<T>::fine>)
                                      .after_load(undo_test::refuse_unless_fine);
};
template <> struct keepsake::describe<undo_test::Hero> {
    using Hero = undo_test::Hero;
    static constexpr auto value =
        members(property<&Hero::hp, &Hero::set_hp>("hp"), property<&Hero::max_hp, &Hero::set_max_hp>("max_hp"),
                property<&Hero::bag, &Hero::set_bag>("bag"), property<&Hero::held, &Hero::hold>("held"),
                property<&Hero::name, &Hero::set_name>("name"), field<&Hero::belt>, field<&Hero::limit>.skip())
            .partial();
};
template <> struct keepsake::describe<undo_test::Shield> {
    using Shield = undo_test::Shield;
    static constexpr auto value = members(property<&Shield::charge, &Shield::set_charge>("charge"));
};
template <> struct keepsake::describe<undo_test::Scout> {
    static constexpr auto value = record(field<&undo_test::Scout::carried>.skip());
};
template <> struct keepsake::describe<undo_test::Camp> {
    using Camp = undo_test::Camp;
    static constexpr auto value =
        record(field<&Camp::total>.skip(), field<&Camp::by_weight>.skip()).after_load(&Camp::index);
};
template <> struct keepsake::describe<undo_test::Locked> {
    static constexpr auto value = record(field<&undo_test::Locked::lock>.skip());
};
template <> struct keepsake::describe<std::variant<int, undo_test::Locked>> {
    static constexpr auto value = tagged(tag<int>("open"), tag<undo_test::Locked>("locked"));
};
template <> struct keepsake::describe<undo_test::Unit> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<undo_test::Battle> {
    using Battle = undo_test::Battle;
    static constexpr auto value =
        members(property<&Battle::target, &Battle::aim>("target"),
                property<&Battle::waiting, &Battle::set_waiting>("waiting"), field<&Battle::turns>,
                field<&Battle::sides>, field<&Battle::threat>, field<&Battle::seen>, field<&Battle::hero>,
                field<&Battle::boss>, field<&Battle::pet>)
            .partial();
};
template <> struct keepsake::describe<undo_test::Rider> {
    using Rider = undo_test::Rider;
    static constexpr auto value = members(property<&Rider::mount, &Rider::ride>("mount")).identity();
};
template <> struct keepsake::describe<undo_test::Tile> {
    static constexpr auto value = record(field<&undo_test::Tile::light>.skip());
};
template <> struct keepsake::describe<undo_test::Room> {
    using Room = undo_test::Room;
    static constexpr auto value =
        members(base<undo_test::Named>, field<&Room::tiles>, field<&Room::is_lit>.skip(), field<&Room::floor>.skip());
};
template <> struct keepsake::describe<undo_test::Link> {
    static constexpr auto value = members(field<&undo_test::Link::next>).identity();
};
template <> struct keepsake::describe<undo_test::Tree> {
    static constexpr auto value = record().identity();
};

namespace undo_test {

/// Reads the state of `other` into `live`, in each format, and has the `after_load` refuse it.
template <class T> void refuse(Checked<T>& live, Checked<T>& other) {
    const std::string before = *ks::to_json(live);
    other.fine = false;
    CHECK(failure_of(ks::from_json_into(live, *ks::to_json(other))) == place(errc::invalid_value, ""));
    CHECK(*ks::to_json(live) == before);
    CHECK(failure_of(ks::from_binary_into(live, *ks::to_binary(other))) == place(errc::invalid_value, ""));
    CHECK(*ks::to_json(live) == before);
    other.fine = true;
}

void equip(Hero& hero, int most) {
    REQUIRE(hero.set_max_hp(most));
    hero.set_hp(most - 5);
    hero.set_bag({{most}, {1}});
    hero.hold(std::make_unique<Item>(Item{most}));
    hero.set_name(std::to_string(most));
    hero.belt.assign(static_cast<std::size_t>(most / 10), most);
}

TEST_CASE("a refused load leaves every kind of property as it was") {
    for (const auto& [mine, theirs] : {std::pair{80, 20}, std::pair{20, 80}}) {
        Checked<std::optional<Hero>> live;
        Checked<std::optional<Hero>> other;
        Hero& hero = live.part.emplace();
        equip(hero, mine);
        equip(other.part.emplace(), theirs);
        const Item* const bag = hero.bag().data();
        const Item* const held = hero.held().get();
        refuse(live, other);
        CHECK(hero.bag().data() == bag);
        CHECK(hero.held().get() == held);
        CHECK(hero.load() == mine + 1);

        const std::string before = *ks::to_json(live);
        CHECK(!ks::from_json_into(live, R"({"part":{"max_hp":3},"fine":false})"));
        CHECK(*ks::to_json(live) == before);

        REQUIRE(ks::from_json_into(live, *ks::to_json(other)));
        CHECK(*ks::to_json(live) == *ks::to_json(other));
        CHECK(hero.load() == theirs + 1);
    }
}

TEST_CASE("a refused load restores what no setter could, also in an array") {
    Checked<std::array<Shield, 2>> live;
    Checked<std::array<Shield, 2>> other;
    live.part[1].overload();
    refuse(live, other);
}

TEST_CASE("a setter that refuses only on the live object fails the load, or with salvage keeps its value") {
    Checked<Hero> live;
    equip(live.part, 30);
    live.part.limit = 50;
    const std::string before = *ks::to_json(live);
    const std::string text = R"({"part":{"name":"new","held":null,"max_hp":60}})";
    CHECK(failure_of(ks::from_json_into(live, text)) == place(errc::out_of_range, "/part/max_hp"));
    CHECK(*ks::to_json(live) == before);
    CHECK(support::warnings_of(ks::from_json_into(live, text, {.salvage = true})) ==
          place(errc::dropped_value, "/part/max_hp"));
    CHECK(live.part.max_hp() == 30);
    CHECK(live.part.name() == "new");
}

TEST_CASE("a refused load undoes what an earlier after_load has rebuilt") {
    Checked<Camp> live;
    live.part.items = {{3}, {4}};
    live.part.index();
    CHECK(!ks::from_json_into(live, R"({"part":{"items":[{"weight":9}]},"fine":false})"));
    CHECK(live.part.total == 7);
    CHECK(live.part.by_weight == std::map<int, const Item*>{{3, live.part.items.data()}, {4, &live.part.items[1]}});
    CHECK(live.part.scout.carried == live.part.items.data());
    CHECK(live.part.scout.item == 1);
}

TEST_CASE("parts that cannot be moved are loaded all or nothing") {
    Checked<Vault> empty;
    Checked<Vault> full;
    full.part.chest.emplace().count = 1;
    full.part.visits = 2;
    full.part.door.emplace<Locked>().count = 3;
    refuse(empty, full);
    refuse(full, empty);
    const std::string blank = *ks::to_json(empty);
    REQUIRE(ks::from_json_into(empty, *ks::to_json(full)));
    CHECK(*ks::to_json(empty) == *ks::to_json(full));
    REQUIRE(ks::from_json_into(full, blank));
    CHECK(*ks::to_json(full) == blank);
}

TEST_CASE("a component whose after_load refuses is left as it was") {
    Checked<Hero> live{.fine = false};
    ks::scene scene;
    const auto handle = *scene.add("hero", {{"Hero", live}});
    equip(live.part, 20);
    const std::string body = *scene.capture();
    equip(live.part, 80);
    live.fine = true;
    const std::string before = *ks::to_json(live);
    const auto restored = scene.restore(body);
    CHECK((!restored || !restored.warnings().empty()));
    CHECK(*ks::to_json(live) == before);
}

std::vector<int> speeds(const Turns& turns) {
    std::vector<int> all;
    for (const Unit* unit : turns) all.push_back(unit->speed);
    return all;
}

TEST_CASE("sets, maps and setters see the loaded objects through their pointers") {
    Checked<Battle> saved;
    saved.part.start(9, 5, 7);
    for (const bool is_played : {false, true}) {
        Checked<Battle> live;
        Battle& battle = live.part;
        if (is_played) battle.start(1, 3, 2);
        refuse(live, saved);
        CHECK(battle.lead() == (is_played ? 3 : 0));
        REQUIRE(ks::from_json_into(live, *ks::to_json(saved)));
        for (const Turns* turns :
             {&std::as_const(battle.turns), &battle.waiting(), &std::as_const(battle.sides["all"])})
            CHECK(speeds(*turns) == std::vector{5, 7, 9});
        CHECK(battle.threat->begin()->first == battle.boss.get());
        CHECK(*battle.seen.find(&saved.part.hero) == &battle.hero);
        CHECK(battle.seen.size() == 2);
        CHECK(battle.target() == battle.boss.get());
        CHECK(battle.lead() == 5);
    }
}

TEST_CASE("a comparator sees what setters and earlier fields have loaded") {
    Race live;
    REQUIRE(ks::from_json_into(live, R"({"order":[{"$ref":"a"},{"$ref":"b"}],
        "riders":[{"$id":"a","mount":{"$ref":"fast"}},{"$id":"b","mount":{"$ref":"slow"}}],
        "mounts":[{"$id":"fast","speed":9},{"$id":"slow","speed":1}],"scores":[5,2],"ranks":[0,1]})"));
    CHECK(std::vector(live.order.begin(), live.order.end()) == std::vector{&live.riders[1], live.riders.data()});
    CHECK(std::vector(live.ranks.begin(), live.ranks.end()) == std::vector<std::size_t>{1, 0});
}

TEST_CASE("the elements of an array keep what is not saved") {
    Checked<Room> live;
    Checked<Room> other;
    live.part.tiles[2] = {1, 7};
    other.part.tiles[2].height = 4;
    refuse(live, other);
    REQUIRE(ks::from_json_into(live, *ks::to_json(other)));
    CHECK(live.part.tiles[2].height == 4);
    CHECK(live.part.tiles[2].light == 7);
}

TEST_CASE("a key that is given twice fails a load after its objects have moved, and they move back") {
    Checked<Battle> live;
    live.part.start(1, 3, 2);
    const std::string before = *ks::to_json(live);
    const std::string text =
        R"({"part":{"hero":{"$id":"a","speed":4},"boss":{"$id":"b","speed":4},"turns":[{"$ref":"a"},{"$ref":"b"}]}})";
    CHECK(failure_of(ks::from_json_into(live, text, {.duplicate_keys = ks::key_policy::reject})) ==
          place(errc::duplicate_key, "/part/turns/1"));
    CHECK(*ks::to_json(live) == before);
}

TEST_CASE("a failed load frees a long chain of shared objects one by one") {
    constexpr int length = 50000;
    std::string links;
    for (int i = 0; i < length; ++i) {
        links += std::string(i == 0 ? "" : ",") + R"({"$id":")" + std::to_string(i) + R"(","next":{"$ref":")" +
                 std::to_string((i + 1) % length) + "\"}}";
    }
    // The first fails before the pointers are set, and the second after.
    const std::string start = R"({"fine":false,"pool":[)" + links + R"(],"part":{"first":{"$ref":"0"},"last":)";
    for (const char* end : {R"({"$ref":"unknown"}}})", R"({"$ref":"7"}}})"}) {
        Checked<Chain> live;
        CHECK(!ks::from_json_into(live, start + end));
        CHECK(Link::alive == 0);
    }
}

void grow(Tree& tree, int levels) {
    for (std::unique_ptr<Tree>* branch : {&tree.left, &tree.right}) {
        if (levels > 0) grow(*(*branch = std::make_unique<Tree>(Tree{.parent = &tree})), levels - 1);
    }
}

bool knows_its_parents(const Tree& tree) {
    return !tree.left || (tree.left->parent == &tree && tree.right->parent == &tree && knows_its_parents(*tree.left) &&
                          knows_its_parents(*tree.right));
}

TEST_CASE("the nodes of a live tree stay in their places, and new ones point to them") {
    Tree saved;
    Tree live;
    grow(saved, 8);
    grow(live, 6);
    const Tree* const node = live.left->right.get();
    REQUIRE(ks::from_json_into(live, *ks::to_json(saved)));
    CHECK(live.left->right.get() == node);
    CHECK(knows_its_parents(live));
    CHECK(*ks::to_json(live) == *ks::to_json(saved));
}

}  // namespace undo_test
