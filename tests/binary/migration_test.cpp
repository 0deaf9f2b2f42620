// Migrations of binary saves: they do what they do to JSON, and long lists that they leave alone stay in the bytes.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>

#include "binary/law.hpp"

namespace migration_test {

namespace ks = keepsake;

/// As JSON it is over 100 times its bytes.
struct Spot {
    bool seen{};
};
using Spots = std::vector<Spot>;

struct Room {
    int number = 0;
    Spots spots;
};
struct Land {
    Spots spots;
    std::vector<Room> rooms;
    std::map<std::string, std::vector<int>> paths;
    std::vector<int> heights;
};

struct MarkedRoom : Room {};
/// Its step is whatever a test has put in `edit`.
struct Edited {
    Spots spots;
    std::vector<MarkedRoom> rooms;
    std::map<std::string, std::vector<std::int16_t>> paths;
    std::vector<int> heights;
    std::optional<std::vector<int>> moved;
    ks::value anything;
};
struct Rebuilt {
    Spots field;
    std::size_t count = 0;
};

/// A tree whose nodes each migrate through structs.
struct OldNode {
    Spots spots;
    std::vector<OldNode> children;
};
struct Node {
    Spots field;
    std::vector<Node> children;
};
struct NodeInBetween {
    Spots spots;
    std::vector<Node> children;
};

/// Its adapter counts on what was saved.
struct Summit {
    int height = 0;
};
struct Ridge {
    Summit heights;
};

std::function<void(ks::value&)> edit;
int steps_run = 0;

}  // namespace migration_test

template <> struct keepsake::describe<migration_test::Spot> {
    static constexpr auto value = record(field<&migration_test::Spot::seen>.name(
        "seen_by_anyone_at_any_time_since_the_world_began_or_else_marked_on_a_map_that_was_bought_from_a_trader"));
};
template <> struct keepsake::describe<migration_test::MarkedRoom> {
    using Room = migration_test::Room;
    static constexpr auto value = members(field<&Room::number>, field<&Room::spots>).versioned();
    static constexpr int version = 3;
    static constexpr auto migrations = migration_chain(from_version<1>([](Room old) { return ++old.number, old; }),
                                                       from_version<2>([](keepsake::value& room) {
                                                           ++migration_test::steps_run;
                                                           room["number"] = room["number"].get<int>().value_or(0) * 2;
                                                       }));
};
template <> struct keepsake::describe<migration_test::Node> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](migration_test::NodeInBetween old) -> result<migration_test::Node> {
            ++migration_test::steps_run;
            if (old.spots.empty()) return error{.code = errc::invalid_value, .detail = "barren"};
            return migration_test::Node{std::move(old.spots), std::move(old.children)};
        }));
};
template <> struct keepsake::describe<migration_test::Summit> {
    static constexpr adapter value{[](const migration_test::Summit& top) { return std::vector{top.height}; },
                                   [](const std::vector<int>& all) {
                                       CHECK(all.size() == 30);
                                       return migration_test::Summit{all.empty() ? 0 : all[0]};
                                   }};
};
template <> struct keepsake::describe<migration_test::Edited> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& land) { migration_test::edit(land); }));
};
template <> struct keepsake::describe<migration_test::Rebuilt> {
    using Rebuilt = migration_test::Rebuilt;
    static constexpr int version = 4;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](migration_test::Land old) { return Rebuilt{std::move(old.spots), 0}; }),
                        from_version<2>([](keepsake::value& land) { land["count"] = 1; }),
                        from_version<3>([](Rebuilt old) { return old.count += old.field.size(), old; }));
};

namespace migration_test {

Spots some_spots(std::size_t count) {
    Spots spots(count);
    for (std::size_t i = 0; i < count; i += 3) spots[i].seen = true;
    return spots;
}

Land make_land(std::size_t spots) {
    return {some_spots(spots),
            {{1, some_spots(spots)}, {2, some_spots(2)}},
            {{"north", std::vector<int>(20, 7)}, {"south", {1}}},
            std::vector<int>(30, 70'000)};
}

/// One land as JSON in slot 1, and as binary in slot 2.
struct both_kinds {
    explicit both_kinds(std::size_t spots) {
        REQUIRE(ks::save_store(files).save(1, make_land(spots)));
        REQUIRE(ks::save_store(files, {.body = ks::body_format::binary}).save(2, make_land(spots)));
        edit = [](ks::value&) {};
    }

    template <class T> std::string told(int slot, const ks::load_options& how) const {
        ks::load_result<T> loaded = store.load<T>(slot, how);
        loaded.annotate([](ks::diagnostic& note) { note.file.clear(); });
        return law::outcome<T>(loaded);
    }

    template <class T> void compare() const {
        for (const ks::load_options& how : {ks::load_options{}, {.salvage = true}})
            CHECK(told<T>(2, how) == told<T>(1, how));
    }

    /// It has room for the bytes, and not for their JSON.
    [[nodiscard]] ks::save_store tight() const { return ks::save_store(files, {.limits = {.max_size = 100'000}}); }

    std::shared_ptr<ks::memory_storage> files = std::make_shared<ks::memory_storage>();
    ks::save_store store{files};
};

/// A member or an element, some way down.
ks::value& somewhere(ks::value& json, std::mt19937& random) {
    if (json.size() == 0) return json;
    const auto index = static_cast<std::ptrdiff_t>(random() % json.size());
    ks::value& inner = json.as_array() != nullptr ? json.as_array()->begin()[index]
                                                  : std::next(json.as_object()->begin(), index)->value;
    return random() % 3 == 0 ? somewhere(inner, random) : inner;
}

TEST_CASE("binary: whatever a migration moves, copies or drops, the save loads as its JSON does") {
    const both_kinds saves(64);
    for (unsigned seed = 0; seed != 60; ++seed) {
        INFO("seed ", seed);
        edit = [seed](ks::value& land) {
            std::mt19937 random(seed);
            constexpr const char* keys[] = {"spots", "rooms",    "paths",   "heights",
                                            "moved", "anything", "unknown", "Moved"};
            for (unsigned edits = seed % 3 + 1; edits != 0; --edits) {
                ks::value part = somewhere(land, random);
                const char* const key = keys[random() % std::size(keys)];
                const auto choice = random() % 8;
                if (choice < 5)
                    land[key] = std::move(part);
                else if (choice == 5)
                    land.erase(key);
                else if (choice == 6)
                    somewhere(land, random) = std::move(part);
                else
                    land = std::move(part);
            }
        };
        saves.compare<Edited>();
    }
}

TEST_CASE("binary: migrations through structs give what they give for JSON") {
    const both_kinds saves(2100);
    CHECK(saves.told<Rebuilt>(2, {}) == saves.told<Rebuilt>(1, {}));
    CHECK(saves.told<Edited>(2, {}) == saves.told<Edited>(1, {}));
    both_kinds(70).compare<Rebuilt>();
}

TEST_CASE("binary: migrations have room for a grid whose JSON is over the limit") {
    const both_kinds saves(5000);
    const ks::save_store store = saves.tight();
    edit = [](ks::value& land) { land.rename("heights", "moved"); };
    steps_run = 0;
    const auto edited = store.load<Edited>(2);
    REQUIRE(edited);
    CHECK(steps_run == 2);
    CHECK(*ks::to_binary(edited->spots) == *ks::to_binary(some_spots(5000)));
    CHECK(edited->rooms.at(0).number == 4);
    CHECK(edited->rooms[0].spots.size() == 5000);
    CHECK(edited->moved == make_land(0).heights);

    Edited live;
    CHECK(store.load_into(2, live));
    CHECK(*ks::to_binary(live) == *ks::to_binary(*edited));

    const auto rebuilt = store.load<Rebuilt>(2);
    REQUIRE(rebuilt);
    CHECK(rebuilt->count == 5001);

    edit = [](ks::value& land) { land.rename("spots", "unknown"); };
    CHECK(store.load<Edited>(2).warnings().front().path == "/unknown");

    const std::string bytes = *ks::to_binary(make_land(5000).rooms);
    CHECK(ks::from_binary<std::vector<MarkedRoom>>(bytes, {.limits = {.max_size = bytes.size()}}));
}

TEST_CASE("binary: a value that a migration keeps outlives the load, and goes into another") {
    ks::value kept;
    {
        const both_kinds saves(64);
        edit = [&](ks::value& land) { kept = land["heights"]; };
        REQUIRE(saves.store.load<Edited>(2));
    }
    const both_kinds saves(90);
    edit = [&](ks::value& land) { land["moved"] = kept; };
    CHECK(saves.store.load<Edited>(2)->moved == make_land(0).heights);
    CHECK(kept == *ks::to_value(make_land(0).heights));
}

TEST_CASE("binary: each node of a tree migrates once, also when the innermost fails") {
    const auto tree = [](std::size_t innermost) {
        OldNode root{some_spots(innermost)};
        for (int i = 0; i != 6; ++i) root = {some_spots(3000), {root, {some_spots(3000)}}};
        return root;
    };
    ks::save_store store(std::make_shared<ks::memory_storage>(), {.body = ks::body_format::binary});
    REQUIRE(store.save(1, tree(5)));
    REQUIRE(store.save(2, tree(0)));
    steps_run = 0;
    const auto loaded = store.load<Node>(1);
    REQUIRE(loaded);
    CHECK(steps_run == 13);
    CHECK(loaded->children.at(0).children.at(1).field.size() == 3000);
    steps_run = 0;
    CHECK(law::has(store.load<Node>(2).error().message(), "barren"));
    CHECK(steps_run == 1);
}

TEST_CASE("binary: a failed load leaves the grid alone too") {
    const both_kinds saves(5000);
    edit = [](ks::value& land) { land = ks::value::object{{"heights", true}, {"spots", land["spots"]}}; };
    CHECK(saves.tight().load<Edited>(2).error().path == "/heights");
}

TEST_CASE("binary: an adapter is never given a list that is still in the bytes") {
    const std::map<std::string, std::vector<double>> old{{"heights", std::vector<double>(30, 9)}};
    CHECK(ks::from_binary<Ridge>(*ks::to_binary(old))->heights.height == 9);
}

TEST_CASE("binary: a fault in a list that a migration passes by is still found") {
    std::string bytes = *ks::to_binary(Room{1, some_spots(40'000)});
    bytes[bytes.size() - 2] = 2;
    const ks::error why = ks::from_binary<MarkedRoom>(bytes).error();
    CHECK(why.code == ks::errc::damaged);
    CHECK(why.path.starts_with("/spots/39998/seen"));
}

}  // namespace migration_test
