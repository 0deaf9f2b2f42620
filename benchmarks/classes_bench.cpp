// A world of polymorphic objects that share each other, against cereal's JSON archive.
#include <cstddef>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

// cereal has its own, older RapidJSON, which must not meet the contender's.
#define CEREAL_RAPIDJSON_NAMESPACE cereal_rapidjson
#include <cereal/archives/json.hpp>
#include <cereal/types/polymorphic.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <keepsake/json.hpp>

#include "harness.hpp"

namespace classes_bench {

struct Entity {
    virtual ~Entity() = default;
    std::string name;
    float x = 0, y = 0;

    template <class Archive> void serialize(Archive& ar) { ar(CEREAL_NVP(name), CEREAL_NVP(x), CEREAL_NVP(y)); }
};
struct Weapon : Entity {
    int damage = 0, wear = 0;

    template <class Archive> void serialize(Archive& ar) {
        ar(cereal::base_class<Entity>(this), CEREAL_NVP(damage), CEREAL_NVP(wear));
    }
};
struct Chest : Entity {
    bool locked = false;
    std::vector<std::shared_ptr<Entity>> contents;

    template <class Archive> void serialize(Archive& ar) {
        ar(cereal::base_class<Entity>(this), CEREAL_NVP(locked), CEREAL_NVP(contents));
    }
};
struct Monster : Entity {
    int hp = 0, level = 0;
    std::shared_ptr<Entity> held;
    std::weak_ptr<Entity> target;

    template <class Archive> void serialize(Archive& ar) {
        ar(cereal::base_class<Entity>(this), CEREAL_NVP(hp), CEREAL_NVP(level), CEREAL_NVP(held), CEREAL_NVP(target));
    }
};
struct World {
    std::vector<std::shared_ptr<Entity>> entities;

    template <class Archive> void serialize(Archive& ar) { ar(CEREAL_NVP(entities)); }
};

}  // namespace classes_bench

CEREAL_REGISTER_TYPE_WITH_NAME(classes_bench::Weapon, "weapon")
CEREAL_REGISTER_TYPE_WITH_NAME(classes_bench::Chest, "chest")
CEREAL_REGISTER_TYPE_WITH_NAME(classes_bench::Monster, "monster")

template <> struct keepsake::describe<classes_bench::Entity> {
    using T = classes_bench::Entity;
    static constexpr auto value = members(field<&T::name>, field<&T::x>, field<&T::y>).identity();
    static constexpr auto subclasses = tagged(tag<classes_bench::Weapon>("weapon"), tag<classes_bench::Chest>("chest"),
                                              tag<classes_bench::Monster>("monster"))
                                           .key("$type");
};
template <> struct keepsake::describe<classes_bench::Weapon> {
    using T = classes_bench::Weapon;
    static constexpr auto value = members(base<classes_bench::Entity>, field<&T::damage>, field<&T::wear>);
};
template <> struct keepsake::describe<classes_bench::Chest> {
    using T = classes_bench::Chest;
    static constexpr auto value = members(base<classes_bench::Entity>, field<&T::locked>, field<&T::contents>);
};
template <> struct keepsake::describe<classes_bench::Monster> {
    using T = classes_bench::Monster;
    static constexpr auto value =
        members(base<classes_bench::Entity>, field<&T::hp>, field<&T::level>, field<&T::held>, field<&T::target>);
};

namespace classes_bench {
namespace {

namespace ks = keepsake;

/// Half are weapons, which chests and monsters share with the world's list. A monster targets any entity.
World make_world(std::size_t count) {
    std::mt19937 random(1);
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    World world;
    std::vector<std::shared_ptr<Monster>> monsters;
    const auto any_of_first = [&](std::size_t limit) { return world.entities[random() % limit]; };
    for (std::size_t i = 0; i < count; ++i) {
        if (i < count / 2) {
            const auto weapon = std::make_shared<Weapon>();
            weapon->damage = below(100);
            weapon->wear = below(1000);
            world.entities.push_back(weapon);
        } else if (i % 4 == 0) {
            const auto chest = std::make_shared<Chest>();
            chest->locked = below(2) == 0;
            for (int n = below(6); n > 0; --n) chest->contents.push_back(any_of_first(count / 2));
            world.entities.push_back(chest);
        } else {
            const auto monster = monsters.emplace_back(std::make_shared<Monster>());
            monster->hp = below(500);
            monster->level = below(60);
            monster->held = any_of_first(count / 2);
            world.entities.push_back(monster);
        }
        Entity& entity = *world.entities.back();
        entity.name = "entity " + std::to_string(i);
        entity.x = static_cast<float>(below(100'000)) / 100;
        entity.y = static_cast<float>(below(100'000)) / 100;
    }
    for (const auto& monster : monsters) monster->target = any_of_first(count);
    for (std::size_t i = count; i > 1; --i) std::swap(world.entities[i - 1], world.entities[random() % i]);
    return world;
}

std::string cereal_save(const World& world) {
    std::ostringstream out;
    cereal::JSONOutputArchive(out, cereal::JSONOutputArchive::Options::NoIndent())(world);
    return std::move(out).str();
}

World cereal_load(const std::string& text) {
    std::istringstream in(text);
    World world;
    cereal::JSONInputArchive{in}(world);
    return world;
}

void run() {
    if (!bench::wanted("save 10,000 shared objects") && !bench::wanted("load 10,000 shared objects")) return;
    const World world = make_world(10'000);
    const std::string ours = *ks::to_json(world);
    const std::string theirs = cereal_save(world);
    bench::require(*ks::to_json(cereal_load(theirs)) == ours, "cereal loads the same world");
    bench::require(cereal_save(*ks::from_json<World>(ours)) == theirs, "keepsake loads the same world");

    const auto keeping = [](auto make) {
        return [make] {
            const auto made = make();
            bench::keep(&made);
        };
    };
    bench::compare("save 10,000 shared objects", 0, {"keepsake", keeping([&] { return ks::to_json(world); })},
                   {{"cereal", keeping([&] { return cereal_save(world); }), {{"target", 5}}}});
    bench::compare("load 10,000 shared objects", 0, {"keepsake", keeping([&] { return ks::from_json<World>(ours); })},
                   {{"cereal", keeping([&] { return cereal_load(theirs); }), {{"target", 5}}}});
}

const bench::section hierarchies{"classes", run};

}  // namespace
}  // namespace classes_bench
