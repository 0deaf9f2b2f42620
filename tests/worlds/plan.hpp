// A world as plain data, and the seeded generator of such plans. A save is written from a plan, with no help from the
// library, and what it loads as is compared with that plan.
#pragma once

#include <cstddef>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worlds/model.hpp"

namespace worlds {

/// Gives the same numbers with every standard library.
class dice {
public:
    explicit dice(unsigned seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }
    int from_one_to(int most) { return 1 + static_cast<int>(below(static_cast<std::size_t>(most))); }
    bool one_in(std::size_t times) { return below(times) == 0; }
    template <class List> auto& among(List& list) { return list[below(list.size())]; }

private:
    std::mt19937 engine_;
};

/// What a member can lead to.
enum class family { world, unit, item, skill, banner, loot };
enum class hold { value, unique, shared, weak, raw };
/// An `arm` is one at most, in a union.
enum class arity { one, arm, list, map, set };

struct number_rule {
    /// Its key in each version of the class, from the first.
    std::vector<std::string> keys;
    /// The key of that class's version, if it has several.
    std::string mark{};
};

struct link_rule {
    std::string key;
    hold how;
    family to;
    arity count = arity::one;
    bool of_mod = false;

    [[nodiscard]] bool owns() const { return how != hold::weak && how != hold::raw; }
};

struct class_rule {
    std::string name;
    family is;
    std::string_view tag;
    std::vector<number_rule> numbers;
    std::vector<link_rule> links;

    [[nodiscard]] bool of_mod() const { return tag.starts_with("Mod"); }
};

/// The classes of model.hpp once more, as a save has them.
inline const std::vector<class_rule> classes = [] {
    using enum family;
    using enum hold;
    using enum arity;
    const number_rule weight{{"kilos", "weight"}, "$version"};
    const link_rule near{"near", raw, item};
    return std::vector<class_rule>{
        {"world",
         world,
         "",
         {{{"gold", "gold"}, "$version"}},
         {{"selected", raw, unit},
          {"turns", raw, unit, set},
          {"loot", value, loot, list},
          {"hero", value, unit},
          {"crowd", value, unit, list},
          {"named", value, unit, map},
          {"boss", unique, unit},
          {"party", shared, unit, list},
          {"items", shared, item, list},
          {"school", value, skill, list},
          {"talent", value, skill},
          {"banners", value, banner, list},
          {"standard", value, banner}}},
        {"unit",
         unit,
         "",
         {{{"pace", "speed"}, "$version"}, {{"max_hp"}}, {{"hp"}}},
         {{"target", raw, unit},
          {"banner", raw, banner},
          {"rival", weak, unit},
          {"ally", shared, unit},
          {"pet", unique, unit},
          {"held", unique, item},
          {"errand", shared, unit, arm},
          {"leader", raw, unit},
          {"charm", shared, item},
          {"skills", value, skill, list}}},
        {"gem", item, gem_tag, {weight, {{"carats", "carats"}, "$gem"}, {{"cut"}}}, {near}},
        {"bag",
         item,
         bag_tag,
         {weight},
         {near, {"contents", unique, item, list}, {"strap", shared, item}, {"match", weak, item}}},
        {"wand",
         item,
         wand_tag,
         {weight, {{"charges"}}},
         {near,
          {"twin", raw, item, one, true},
          {"victim", raw, unit, one, true},
          {"tip", shared, item, one, true},
          {"core", unique, item, one, true},
          {"familiar", shared, unit, one, true},
          {"lore", value, skill, list, true}}},
        {"skill", skill, "", {{{"rank", "rank", "level"}, "v"}, {{"tint"}}}, {{"children", value, skill, list}}},
        {"banner", banner, "", {{{"feet", "height", "height"}, "$version"}}, {}},
        {"coin", loot, coin_tag, {{{"cents"}}}, {}},
        {"spell", loot, spell_tag, {}, {{"victim", raw, unit, one, true}, {"focus", raw, item, one, true}}}};
}();

struct planned_number {
    /// What it must load as.
    int value;
    /// The version in which the save has it.
    int version;
};

struct planned_object {
    const class_rule* rule;
    /// No other object has it.
    std::string name;
    /// How its first owner holds it.
    hold held;
    /// One for each of the rule's numbers.
    std::vector<planned_number> numbers;
    /// By key, the objects that each member leads to.
    std::map<std::string, std::vector<std::size_t>> links;
};

/// Objects are known by their index, and the world is the first.
using plan = std::vector<planned_object>;

/// Which versions the objects of a plan have.
enum class era { oldest, current, mixed };

class planner {
public:
    /// The names of the objects start with `prefix`. The world starts with the members that it cannot be without.
    planner(dice& random, era age, std::string prefix = "") : random_(random), age_(age), prefix_(std::move(prefix)) {
        make("world", hold::value);
        add(0, "hero", "unit");
        add(0, "talent", "skill");
        add(0, "standard", "banner");
    }

    plan objects;

    /// Makes an object in the member `key` of `owner`.
    std::size_t add(std::size_t owner, const std::string& key, std::string_view class_name) {
        for (const link_rule& link : objects[owner].rule->links) {
            if (link.key == key) make(class_name, link.how);
        }
        point(owner, key, objects.size() - 1);
        return objects.size() - 1;
    }

    void point(std::size_t from, const std::string& key, std::size_t to) { objects[from].links[key].push_back(to); }

    /// Adds objects wherever there is room until there are `count`, and then pointers between them, in cycles too.
    plan grow(std::size_t count) {
        while (objects.size() < count) {
            const std::size_t owner = random_.one_in(3) ? 0 : random_.below(objects.size());
            if (objects[owner].rule->links.empty()) continue;
            const link_rule& link = random_.among(objects[owner].rule->links);
            if (link.owns() && has_room(owner, link)) add(owner, link.key, class_in(link.to));
        }
        for (std::size_t from = 0; from < count; ++from) {
            for (const link_rule& link : objects[from].rule->links) add_pointers(from, link);
        }
        return objects;
    }

private:
    void make(std::string_view class_name, hold held) {
        const class_rule& rule = *std::ranges::find(classes, class_name, &class_rule::name);
        const std::string name = objects.empty() ? "world" : prefix_ + rule.name + std::to_string(objects.size());
        planned_object made{&rule, name, held, {}, {}};
        for (const number_rule& number : rule.numbers) {
            const int current = static_cast<int>(number.keys.size());
            const int version = age_ == era::mixed ? random_.from_one_to(current) : age_ == era::oldest ? 1 : current;
            // No two are equal, as a set is ordered by them. `hp` stays within the `max_hp` before it.
            const int value = number.keys[0] == "hp"
                                  ? random_.from_one_to(made.numbers.back().value)
                                  : random_.from_one_to(99) * 10 * step_gain + static_cast<int>(objects.size());
            made.numbers.push_back({value, version});
        }
        objects.push_back(std::move(made));
    }

    std::string_view class_in(family group) {
        for (;;) {
            const class_rule& rule = random_.among(classes);
            if (rule.is == group) return rule.name;
        }
    }

    bool has_room(std::size_t from, const link_rule& link) {
        return link.count > arity::arm || objects[from].links[link.key].empty();
    }

    void add_pointers(std::size_t from, const link_rule& link) {
        if (link.how == hold::value || link.how == hold::unique) return;
        std::vector<std::size_t> targets;
        for (std::size_t to = 0; to < objects.size(); ++to) {
            if (objects[to].rule->is == link.to && (link.how == hold::raw || objects[to].held == hold::shared))
                targets.push_back(to);
        }
        while (!targets.empty() && has_room(from, link) && !random_.one_in(link.count == arity::set ? 5 : 2)) {
            const std::size_t to = random_.among(targets);
            point(from, link.key, to);
            std::erase(targets, to);
        }
    }

    dice& random_;
    era age_;
    std::string prefix_;
};

/// The objects that the member `key` of `object` leads to.
inline const std::vector<std::size_t>& targets_of(const planned_object& object, const std::string& key) {
    static const std::vector<std::size_t> none;
    const auto found = object.links.find(key);
    return found != object.links.end() ? found->second : none;
}

}  // namespace worlds
