// A game's classes, written with no thought of saving. Only `Monster` names keepsake, as a friend.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <queue>
#include <random>
#include <string>
#include <vector>

#include <keepsake/reflect.hpp>

struct Item {
    virtual ~Item() = default;
    /// Only a game without RTTI needs this to be saved.
    [[nodiscard]] virtual std::string_view kind() const = 0;
    [[nodiscard]] virtual int total_weight() const { return weight; }
    int weight = 1;
};

struct Sword : Item {
    [[nodiscard]] std::string_view kind() const override { return "sword"; }
    int damage = 4;
};

struct Bag : Item {
    [[nodiscard]] std::string_view kind() const override { return "bag"; }
    [[nodiscard]] int total_weight() const override {
        int sum = weight;
        for (const auto& item : contents) sum += item->total_weight();
        return sum;
    }
    std::vector<std::unique_ptr<Item>> contents;
};

class Monster {
public:
    std::string name;
    Monster* target = nullptr;
    Bag pack;

    [[nodiscard]] int hp() const { return hp_; }
    void set_hp(int hp) { hp_ = std::clamp(hp, 0, 100); }
    void anger() { ++rage_; }
    [[nodiscard]] int rage() const { return rage_; }

private:
    friend keepsake::describe<Monster>;
    int hp_ = 100;
    int rage_ = 0;
};

struct Dungeon {
    std::vector<std::shared_ptr<Monster>> monsters;
    std::queue<Monster*> turns;
    std::minstd_rand dice;
    std::map<std::string, Monster*> by_name;

    void index() {
        by_name.clear();
        for (const auto& monster : monsters) by_name[monster->name] = monster.get();
    }

    /// The next monster strikes its target, which is returned.
    Monster& play_turn() {
        Monster* const next = turns.front();
        turns.pop();
        turns.push(next);
        next->target->set_hp(next->target->hp() - static_cast<int>(1 + dice() % 20));
        next->target->anger();
        return *next->target;
    }
};
