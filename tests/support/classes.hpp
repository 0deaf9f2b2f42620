// A game's classes: a hierarchy, objects that point to each other, properties and a hook.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/json.hpp>

namespace classes {

struct Item {
    virtual ~Item() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int weight = 0;
};
struct Weapon : Item {
    int damage = 0;
};
struct Sword : Weapon {
    [[nodiscard]] std::string_view tag() const override { return "Game.Sword, Main"; }
    bool sharp = true;
};
struct Bag : Item {
    [[nodiscard]] std::string_view tag() const override { return "Game.Bag, Main"; }
    std::vector<std::unique_ptr<Item>> contents;
};
struct Modded : Item {
    [[nodiscard]] std::string_view tag() const override { return ""; }
    keepsake::value kept;
};

/// Counts its objects, so that a test sees a leak.
struct Counted {
    static inline int alive = 0;
    Counted() { ++alive; }
    Counted(const Counted& /*other*/) { ++alive; }
    Counted& operator=(const Counted&) = default;
    ~Counted() { --alive; }
};

class Unit {
public:
    std::string name;
    std::shared_ptr<Unit> ally;
    std::weak_ptr<Unit> enemy;
    Unit* target = nullptr;
    std::unique_ptr<Item> held;
    Counted counted;

    [[nodiscard]] Unit* leader() const { return leader_; }
    void follow(Unit* leader) { leader_ = leader; }

private:
    Unit* leader_ = nullptr;
};

struct World {
    Unit* selected = nullptr;
    std::set<Unit*> awake;
    std::vector<std::shared_ptr<Unit>> shared;
    std::vector<Unit> crowd;
    std::map<std::string, Unit> named;
    Unit hero;

    int loads = 0;
    std::string selected_name;

    keepsake::result<void> rebuild() {
        if (hero.name == "cursed") return keepsake::error{.detail = "the hero is cursed"};
        ++loads;
        selected_name = selected != nullptr ? selected->name : "";
        return {};
    }

    World() = default;
    World(const World&) = delete;
    ~World() {
        for (const auto& unit : shared) {
            if (unit && loads != 0) unit->ally.reset();
        }
    }
};

}  // namespace classes

template <> struct keepsake::describe<classes::Item> {
    static constexpr auto value = members(field<&classes::Item::weight>);
    static constexpr auto subclasses =
        tagged(tag<classes::Weapon>("weapon"), tag<classes::Bag>("Game.Bag, Main").alias("sack"))
            .key("$type")
            .otherwise<classes::Modded>()
            .told_by(&classes::Item::tag);
};
template <> struct keepsake::describe<classes::Weapon> {
    static constexpr auto value = members(base<classes::Item>, field<&classes::Weapon::damage>);
    static constexpr auto subclasses = tagged(tag<classes::Sword>("Game.Sword, Main"));
};
template <> struct keepsake::describe<classes::Sword> {
    static constexpr auto value = members(base<classes::Weapon>, field<&classes::Sword::sharp>);
};
template <> struct keepsake::describe<classes::Bag> {
    static constexpr auto value = members(base<classes::Item>, field<&classes::Bag::contents>);
};
template <> struct keepsake::describe<classes::Modded> {
    static constexpr auto value = members(base<classes::Item>, field<&classes::Modded::kept>);
};
template <> struct keepsake::describe<classes::Unit> {
    using Unit = classes::Unit;
    static constexpr auto value =
        members(field<&Unit::name>, field<&Unit::ally>, field<&Unit::enemy>, field<&Unit::target>, field<&Unit::held>,
                property<&Unit::leader, &Unit::follow>("leader"), field<&Unit::counted>.skip())
            .identity();
};
template <> struct keepsake::describe<classes::World> {
    using World = classes::World;
    static constexpr auto value = members(field<&World::selected>, field<&World::awake>, field<&World::shared>,
                                          field<&World::crowd>, field<&World::named>, field<&World::hero>)
                                      .partial()
                                      .after_load(&World::rebuild);
};
