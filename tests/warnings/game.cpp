// Uses each part of the library once. `.ci/run warnings` compiles it at every level of optimization, as GCC finds much
// to warn of only once it has inlined. It is not run.
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/keepsake.hpp>

namespace warnings {

namespace ks = keepsake;

enum class Mood : std::uint8_t { Calm, Angry };

struct Point {
    float x = 0;
    double y = 0;
};

struct Wait {
    std::int64_t seconds = 0;
};

/// Plain data of every shape.
struct Player {
    std::string name;
    int gold = 0;
    bool alive = true;
    char grade = 'a';
    Mood mood{};
    std::optional<Point> home;
    std::array<std::uint8_t, 3> color{};
    std::vector<Point> path;
    std::vector<std::byte> portrait;
    std::set<std::string> flags;
    std::map<std::string, int> items;
    std::unordered_map<int, Mood> friends;
    std::tuple<short, std::string> quest;
    std::variant<Point, Wait> order;
    ks::value notes;
};

struct Item {
    virtual ~Item() = default;
    int weight = 1;
};

struct Sword : Item {
    int damage = 7;
};

struct Unit {
    Unit* target = nullptr;
    std::unique_ptr<Item> held;
    std::shared_ptr<Item> banner;
};

struct World {
    std::vector<Unit> units;
};

}  // namespace warnings

template <> struct keepsake::describe<std::variant<warnings::Point, warnings::Wait>> {
    static constexpr auto value = tagged(tag<warnings::Point>("go"), tag<warnings::Wait>("wait"));
};
template <> struct keepsake::describe<warnings::Player> {
    static constexpr auto value = record(field<&warnings::Player::gold>.alias("money"),
                                         field<&warnings::Player::friends>.via(entry_list<"id", "mood">))
                                      .versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& save) {
        save["gold"] = save["coins"].get<int>().value_or(0) / 10;
        save.erase("coins");
    }));
};
template <> struct keepsake::describe<warnings::Item> {
    static constexpr auto value = members(field<&warnings::Item::weight>).identity();
    static constexpr auto subclasses = tagged(tag<warnings::Sword>("sword"));
};
template <> struct keepsake::describe<warnings::Sword> {
    static constexpr auto value = members(base<warnings::Item>, field<&warnings::Sword::damage>);
};
template <> struct keepsake::describe<warnings::Unit> {
    static constexpr auto value = record().identity();
};

namespace warnings {

bool json(Player& player, World& world) {
    const auto text = ks::to_json(player, {.pretty = true});
    const auto graph = ks::to_json(world);
    return text && graph && ks::from_json<Player>(*text) && ks::from_json_into(world, *graph);
}

bool binary(const Player& player) {
    const auto bytes = ks::to_binary(player);
    return bytes && ks::from_binary<Player>(*bytes);
}

bool slots(ks::save_store& store, Player& player) {
    store.save_in_background(ks::autosave, player);
    return store.save(1, player) && store.load_into(1, player) && store.list<Player>() && store.poll().empty();
}

bool settings(const std::filesystem::path& folder) {
    ks::prefs prefs(folder / "prefs.json");
    prefs.set("volume", prefs.get("volume", 0.5F) / 2);
    ks::persistent<std::set<std::string>> endings(folder / "endings.json");
    endings->insert("true");
    return prefs.save() && endings.save();
}

bool scenes(ks::save_store& store, Point& place) {
    ks::scene scene;
    const auto handle = scene.add("door", {{"Place", place}});
    return handle && scene.save_all(store, "scene") && scene.load_all(store, "scene");
}

bool guard() { return static_cast<bool>(ks::check_save_format<Player>("player_format.json")); }

}  // namespace warnings
