// A world of polymorphic objects that share each other, against cereal's JSON and binary archives.
#include <cstddef>
#include <istream>
#include <memory>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

// cereal has its own, older RapidJSON, which must not meet the contender's.
#define CEREAL_RAPIDJSON_NAMESPACE cereal_rapidjson
#include <cereal/archives/binary.hpp>
#include <cereal/archives/json.hpp>
#include <cereal/types/polymorphic.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <keepsake/binary.hpp>

#include "described_entities.hpp"
#include "harness.hpp"
#include "string_buffer.hpp"

namespace game {

using cereal::make_nvp;

template <class Archive> void serialize(Archive& ar, Entity& it) {
    ar(make_nvp("name", it.name), make_nvp("x", it.x), make_nvp("y", it.y));
}
template <class Archive> void serialize(Archive& ar, Weapon& it) {
    ar(cereal::base_class<Entity>(&it), make_nvp("damage", it.damage), make_nvp("wear", it.wear));
}
template <class Archive> void serialize(Archive& ar, Chest& it) {
    ar(cereal::base_class<Entity>(&it), make_nvp("locked", it.locked), make_nvp("contents", it.contents));
}
template <class Archive> void serialize(Archive& ar, Monster& it) {
    ar(cereal::base_class<Entity>(&it), make_nvp("hp", it.hp), make_nvp("level", it.level), make_nvp("held", it.held),
       make_nvp("target", it.target));
}

}  // namespace game

CEREAL_REGISTER_TYPE_WITH_NAME(game::Weapon, "weapon")
CEREAL_REGISTER_TYPE_WITH_NAME(game::Chest, "chest")
CEREAL_REGISTER_TYPE_WITH_NAME(game::Monster, "monster")

namespace classes_bench {

/// The entities after a patch that adds a field to the base, and so changes every class.
struct Entity {
    virtual ~Entity() = default;
    std::string name;
    float x{}, y{}, facing{};
};
struct Weapon : Entity {
    int damage{}, wear{};
};
struct Chest : Entity {
    bool locked{};
    std::vector<std::shared_ptr<Entity>> contents;
};
struct Monster : Entity {
    int hp{}, level{};
    std::shared_ptr<Entity> held;
    std::weak_ptr<Entity> target;
};
struct Patched {
    std::vector<std::shared_ptr<Entity>> all;
};

}  // namespace classes_bench

template <> struct keepsake::describe<classes_bench::Entity> {
    using T = classes_bench::Entity;
    static constexpr auto value = members(field<&T::name>, field<&T::x>, field<&T::y>, field<&T::facing>).identity();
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
using game::Entities;

std::string cereal_text(const Entities& world) {
    std::ostringstream out;
    cereal::JSONOutputArchive(out, cereal::JSONOutputArchive::Options::NoIndent())(world.all);
    return std::move(out).str();
}

void cereal_write(std::string& bytes, const Entities& world) {
    bytes.clear();
    bench::string_buffer buffer(bytes);
    std::ostream out(&buffer);
    cereal::BinaryOutputArchive{out}(world.all);
}

template <class Archive> Entities cereal_read(std::string& bytes) {
    bench::string_buffer buffer(bytes);
    std::istream in(&buffer);
    Entities world;
    Archive{in}(world.all);
    return world;
}

template <class Make> auto keeping(Make make, int times = 1) {
    return [make, times] {
        for (int i = 0; i != times; ++i) {
            const auto made = make();
            bench::keep(&made);
        }
    };
}

void measure_json(const Entities& world) {
    const std::string ours = *ks::to_json(world);
    std::string theirs = cereal_text(world);
    const auto cereal_load = [&] { return cereal_read<cereal::JSONInputArchive>(theirs); };
    bench::require(*ks::to_json(cereal_load()) == ours, "cereal loads the same world");
    bench::require(cereal_text(*ks::from_json<Entities>(ours)) == theirs, "keepsake loads the same world");
    bench::compare("entities: JSON write", 0, {"keepsake", keeping([&] { return ks::to_json(world); })},
                   {{"cereal", keeping([&] { return cereal_text(world); }), {{"target", 5}}}});
    bench::compare("entities: JSON read", 0, {"keepsake", keeping([&] { return ks::from_json<Entities>(ours); })},
                   {{"cereal", keeping(cereal_load), {{"target", 5}}}});
}

void measure_binary(const Entities& world) {
    const std::string text = *ks::to_json(world);
    std::string ours = *ks::to_binary(world);
    std::string theirs;
    cereal_write(theirs, world);
    const auto cereal_load = [&] { return cereal_read<cereal::BinaryInputArchive>(theirs); };
    const auto load = [&] { return ks::from_binary<Entities>(ours); };
    const auto save = [&] { return ks::to_binary_into(ours, world); };
    bench::require(*ks::to_json(cereal_load()) == text && *ks::to_json(*load()) == text, "both load the same world");
    bench::require(10 * ours.size() <= 7 * theirs.size(), "the bytes are at most 0.7 of cereal's");
    bench::compare("entities: binary write", 0, {"keepsake", keeping(save)},
                   {{"cereal", [&] { cereal_write(theirs, world); }, {{"target", 3.5}}}});
    bench::compare("entities: binary read", 0, {"keepsake", keeping(load)},
                   {{"cereal", keeping(cereal_load), {{"target", 2.2}}}});
    bench::require(ks::from_binary<Patched>(ours)->all.size() == world.all.size(), "the patched game has the entities");
    bench::compare("entities: binary read, each class patched", 0,
                   {"keepsake", keeping([&] { return ks::from_binary<Patched>(ours); })},
                   {{"JSON with no patch", keeping([&] { return ks::from_json<Entities>(text); }), {{"target", 0.5}}}});

    if (!bench::wanted("entities: binary write 100,000") && !bench::wanted("entities: binary read 100,000")) return;
    const Entities large = game::make_entities(1, 100'000);
    std::string bytes = *ks::to_binary(large);
    const bench::target linear{"at most 12 times as long as one", 10 / 12.0};
    bench::compare("entities: binary write 100,000", 0,
                   {"keepsake", keeping([&] { return ks::to_binary_into(bytes, large); })},
                   {{"10,000, ten times", keeping(save, 10), {linear}}});
    bench::compare("entities: binary read 100,000", 0,
                   {"keepsake", keeping([&] { return ks::from_binary<Entities>(bytes); })},
                   {{"10,000, ten times", keeping(load, 10), {linear}}});
}

void run() {
    const Entities world = game::make_entities(1);
    measure_json(world);
    measure_binary(world);
}

const bench::section hierarchies{"classes", run};

}  // namespace
}  // namespace classes_bench
