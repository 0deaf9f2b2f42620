// A game of classes with every kind of link, and the same game after a patch and without its mod.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace realm {

struct Tile {
    std::uint8_t ground = 0;
    bool seen = false;
};

enum class build { modded, plain, patched, wrapped };

/// `wrapped` is a plain build whose tags have no key.
template <build B> struct Thing {
    virtual ~Thing() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    std::string name;
    std::conditional_t<B == build::patched, std::int64_t, int> weight = 0;
    std::shared_ptr<Thing> part;
};
template <build B> struct Tool : Thing<B> {
    [[nodiscard]] std::string_view tag() const override { return "tool"; }
    std::weak_ptr<Thing<B>> maker;
};
template <build B> struct Level : Thing<B> {
    [[nodiscard]] std::string_view tag() const override { return "level"; }
    std::vector<Tile> tiles;
    std::vector<std::shared_ptr<Thing<B>>> things;
};
template <build B> struct Spell : Thing<B> {
    [[nodiscard]] std::string_view tag() const override { return "mod.spell"; }
    std::weak_ptr<Thing<B>> victim;
    std::vector<int> runes;
};
template <build B> struct Unknown : Thing<B> {
    [[nodiscard]] std::string_view tag() const override { return ""; }
    keepsake::value kept;
};

template <build B> struct Pawn {
    int number = 0;
    Pawn* rival = nullptr;
    std::vector<Thing<B>*> sees;
};

template <build B> class Guard {
public:
    [[nodiscard]] Pawn<B>* ward() const { return ward_; }
    void protect(Pawn<B>* pawn) { ward_ = pawn; }

private:
    Pawn<B>* ward_ = nullptr;
};

template <build B> struct Realm {
    Pawn<B>* selected = nullptr;
    std::vector<std::shared_ptr<Thing<B>>> things;
    std::vector<Pawn<B>> pawns;
    std::vector<Guard<B>> guards;
    std::deque<std::unique_ptr<Pawn<B>>> reserves;
    std::map<std::string, Pawn<B>> named;
    std::set<Pawn<B>*> awake;
    std::map<Pawn<B>*, int> scores;
    std::optional<std::weak_ptr<Thing<B>>> goal;
    std::array<std::variant<int, std::string>, 2> flags;
    keepsake::value notes;
};

/// Only earlier things are shared, so there is no cycle to leak.
template <build B> Realm<B> make(unsigned seed, std::size_t size = 12) {
    std::mt19937 random(seed);
    Realm<B> made;
    const auto any_thing = [&] {
        return made.things.empty() || random() % 4 == 0 ? nullptr : made.things[random() % made.things.size()];
    };
    std::vector<std::weak_ptr<Thing<B>>*> weak;
    for (std::size_t i = 0; i != size; ++i) {
        std::shared_ptr<Thing<B>> thing;
        if (i % 3 == 0) {
            auto level = std::make_shared<Level<B>>();
            level->tiles.assign(random() % 20, {static_cast<std::uint8_t>(i), true});
            for (auto n = random() % 4; n != 0; --n) level->things.push_back(any_thing());
            thing = level;
        } else if (i % 3 == 1 && B == build::modded) {
            auto spell = std::make_shared<Spell<B>>();
            spell->runes.assign(random() % 3, 7);
            weak.push_back(&spell->victim);
            thing = spell;
        } else {
            auto tool = std::make_shared<Tool<B>>();
            weak.push_back(&tool->maker);
            thing = tool;
        }
        thing->name = (i % 5 == 0 ? "caf\xE9 " : "thing ") + std::to_string(i);
        thing->weight = static_cast<int>(random() % 100);
        thing->part = any_thing();
        made.things.push_back(thing);
    }
    for (auto* pointer : weak) *pointer = any_thing();
    for (std::size_t i = size; i > 1; --i) std::swap(made.things[i - 1], made.things[random() % i]);

    made.pawns.resize(size);
    std::vector<Pawn<B>*> pawns{&made.named["ann"], made.reserves.emplace_back(std::make_unique<Pawn<B>>()).get()};
    for (Pawn<B>& pawn : made.pawns) pawns.push_back(&pawn);
    const auto any_pawn = [&] { return pawns[random() % pawns.size()]; };
    for (Pawn<B>* pawn : pawns) {
        *pawn = {static_cast<int>(random() % 1000), any_pawn(), {}};
        for (auto n = random() % 3; n != 0; --n) pawn->sees.push_back(any_thing().get());
    }
    for (std::size_t i = 0; i != size; ++i) {
        made.guards.emplace_back().protect(any_pawn());
        made.awake.insert(any_pawn());
        made.scores[any_pawn()] = static_cast<int>(i);
    }
    made.selected = any_pawn();
    made.goal = any_thing();
    made.flags[1] = "set";
    made.notes["price"] = "$5";
    return made;
}

/// A changed save may have cycles of shared pointers, which a game must part.
template <build B> void part_cycles(Realm<B>& world) {
    std::vector<std::shared_ptr<Thing<B>>> all = std::move(world.things);
    for (std::size_t i = 0; i != all.size(); ++i) {
        if (!all[i]) continue;
        if (all[i]->tag() == "level") {
            auto* const level = static_cast<Level<B>*>(all[i].get());
            all.insert(all.end(), level->things.begin(), level->things.end());
            level->things.clear();
        }
        all.push_back(std::exchange(all[i]->part, nullptr));
    }
}

}  // namespace realm

template <realm::build B> struct keepsake::describe<realm::Thing<B>> {
    using T = realm::Thing<B>;
    static constexpr auto value = members(field<&T::name>, field<&T::weight>, field<&T::part>).identity();
    static constexpr auto subclasses =
        [] {
            constexpr auto tool = tag<realm::Tool<B>>("tool");
            constexpr auto level = tag<realm::Level<B>>("level");
            if constexpr (B == realm::build::modded) {
                return tagged(tool, level, tag<realm::Spell<B>>("mod.spell")).key("$type");
            } else if constexpr (B == realm::build::wrapped) {
                return tagged(tool, level).template otherwise<realm::Unknown<B>>();
            } else {
                return tagged(level, tool).key("$type").template otherwise<realm::Unknown<B>>();
            }
        }()
            .told_by(&T::tag);
};
template <realm::build B> struct keepsake::describe<realm::Tool<B>> {
    static constexpr auto value = members(base<realm::Thing<B>>, field<&realm::Tool<B>::maker>);
};
template <realm::build B> struct keepsake::describe<realm::Level<B>> {
    using T = realm::Level<B>;
    static constexpr auto value = members(base<realm::Thing<B>>, field<&T::tiles>, field<&T::things>);
};
template <realm::build B> struct keepsake::describe<realm::Spell<B>> {
    using T = realm::Spell<B>;
    static constexpr auto value = members(base<realm::Thing<B>>, field<&T::victim>, field<&T::runes>);
};
template <realm::build B> struct keepsake::describe<realm::Unknown<B>> {
    static constexpr auto value = members(base<realm::Thing<B>>, field<&realm::Unknown<B>::kept>);
};
template <realm::build B> struct keepsake::describe<realm::Pawn<B>> {
    static constexpr auto value = record().identity();
};
template <realm::build B> struct keepsake::describe<realm::Guard<B>> {
    static constexpr auto value = members(property<&realm::Guard<B>::ward, &realm::Guard<B>::protect>("ward"));
};
