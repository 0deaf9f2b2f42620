// Describes a plan and a loaded world in the same terms, so that the two can be compared. It calls no reader or writer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "worlds/model.hpp"
#include "worlds/plan.hpp"

namespace worlds {

/// What each member holds, as in `unit4.target` = {`unit7`}. A 0, a null pointer and an empty list are left out, so a
/// world that has lost something has a part of its plan's facts.
using facts = std::map<std::string, std::vector<std::string>>;

enum class mod { on, off };

/// The order of these members follows from other facts.
inline void sort_keyed_members(facts& all) {
    for (const char* member : {"world.turns", "world.named"}) {
        if (all.contains(member)) std::ranges::sort(all[member]);
    }
}

/// `owners`, and all that they own in turn. With the mod off, the game does not see what only the mod's members own.
inline std::set<std::size_t> owned_by(const plan& objects, std::vector<std::size_t> owners, mod state = mod::on) {
    std::set<std::size_t> found;
    while (!owners.empty()) {
        const std::size_t owner = owners.back();
        owners.pop_back();
        if (!found.insert(owner).second) continue;
        for (const link_rule& link : objects[owner].rule->links) {
            const std::vector<std::size_t>& targets = targets_of(objects[owner], link.key);
            if (link.owns() && (state == mod::on || !link.of_mod))
                owners.insert(owners.end(), targets.begin(), targets.end());
        }
    }
    return found;
}

/// The plan after a load with the mod off: the game's weak and raw pointers to what it does not see are null.
inline plan without_pointers_into_mod(plan objects) {
    const std::set<std::size_t> seen = owned_by(objects, {0}, mod::off);
    for (const std::size_t index : seen) {
        for (const link_rule& link : objects[index].rule->links) {
            if (!link.of_mod)
                std::erase_if(objects[index].links[link.key], [&](std::size_t to) { return !seen.contains(to); });
        }
    }
    return objects;
}

inline facts facts_of(const plan& objects, mod state) {
    facts all;
    const std::set<std::size_t> seen = owned_by(objects, {0}, state);
    for (const std::size_t index : seen) {
        const planned_object& object = objects[index];
        const class_rule& rule = *object.rule;
        const bool is_unknown = state == mod::off && rule.of_mod();
        all[object.name + ".class"] = {is_unknown ? "unknown" : rule.name};
        for (std::size_t i = 0; i < rule.numbers.size(); ++i) {
            const std::string& key = rule.numbers[i].keys.back();
            if (!is_unknown || key == "weight")
                all[object.name + "." + key] = {std::to_string(object.numbers[i].value)};
        }
        for (const link_rule& link : rule.links) {
            for (const std::size_t target : targets_of(object, link.key)) {
                if (seen.contains(target) && !(is_unknown && link.of_mod))
                    all[object.name + "." + link.key].push_back(objects[target].name);
            }
        }
    }
    sort_keyed_members(all);
    return all;
}

/// Walks the objects that a world owns. It follows no other pointer before it has found the object at that address.
class survey {
public:
    survey() = default;
    explicit survey(const World& world) {
        visit(world);
        while (!waiting_.empty()) {
            const std::function<void()> next = std::move(waiting_.back());
            waiting_.pop_back();
            next();
        }
        for (const pointer& one : pointers_) {
            if (const auto target = names_.find(one.to); target != names_.end()) {
                note(one.from, one.key, target->second);
            } else if (!one.is_weak) {
                fault = one.from + "." + one.key + " dangles";
            }
        }
        const auto is_not_before = [](const Unit* a, const Unit* b) { return !BySpeed()(a, b); };
        if (fault.empty() && std::ranges::adjacent_find(world.turns, is_not_before) != world.turns.end())
            fault = "world.turns is out of order";
        sort_keyed_members(found);
    }

    facts found;
    /// What is wrong with the world whatever its save held, if anything.
    std::string fault;
    /// Of the objects that can be pointed to, in the order of the walk.
    std::vector<const void*> addresses;
    std::size_t units = 0;
    std::size_t items = 0;
    bool has_unknown = false;

private:
    struct pointer {
        std::string from;
        const char* key;
        const void* to;
        bool is_weak;
    };

    /// An object that has lost its name cannot be told from others, so nothing is said about it.
    void note(const std::string& object, const char* key, const std::string& value) {
        if (!object.empty() && !value.empty()) found[object + "." + key].push_back(value);
    }
    void note(const std::string& object, const char* key, int number) {
        if (number != 0) note(object, key, std::to_string(number));
    }

    void points(const std::string& from, const char* key, const void* to, bool is_weak = false) {
        if (to != nullptr) pointers_.push_back({from, key, to, is_weak});
    }

    /// The visit is put off, as a chain of owners may be longer than the stack is deep.
    template <class T> void owns(const std::string& owner, const char* key, const T* object) {
        if (object == nullptr) return;
        note(owner, key, object->name);
        if (!names_.emplace(object, object->name).second) return;
        addresses.push_back(object);
        waiting_.emplace_back([this, object] { visit(*object); });
    }

    void visit(const World& world) {
        const std::string name = "world";
        note(name, "class", name);
        note(name, "gold", world.gold);
        points(name, "selected", world.selected);
        for (const Unit* unit : world.turns) points(name, "turns", unit);
        for (const Loot& loot : world.loot) note(name, "loot", visit(loot));
        owns(name, "hero", &world.hero);
        for (const Unit& unit : world.crowd) owns(name, "crowd", &unit);
        for (const auto& entry : world.named) owns(name, "named", &entry.second);
        owns(name, "boss", world.boss.get());
        for (const auto& unit : world.party) owns(name, "party", unit.get());
        for (const auto& item : world.items) owns(name, "items", item.get());
        for (const Skill& skill : world.school) visit(name, "school", skill);
        visit(name, "talent", world.talent);
        for (const Banner& banner : world.banners) owns(name, "banners", &banner);
        owns(name, "standard", &world.standard);
    }

    void visit(const Unit& unit) {
        const std::string& name = unit.name;
        ++units;
        note(name, "class", "unit");
        note(name, "speed", unit.speed);
        note(name, "max_hp", unit.max_hp());
        note(name, "hp", unit.hp());
        points(name, "target", unit.target);
        points(name, "banner", unit.banner);
        points(name, "rival", unit.rival.lock().get(), true);
        owns(name, "ally", unit.ally.get());
        owns(name, "pet", unit.pet.get());
        owns(name, "held", unit.held.get());
        if (unit.errand.task == 1) owns(name, "errand", unit.errand.escort.get());
        points(name, "leader", unit.leader());
        owns(name, "charm", unit.charm().get());
        for (const Skill& skill : unit.skills()) visit(name, "skills", skill);
    }

    void visit(const Item& item) {
        const std::string& name = item.name;
        ++items;
        note(name, "weight", item.weight);
        points(name, "near", item.near);
        if (item.tag() == gem_tag) {
            note(name, "class", "gem");
            note(name, "carats", static_cast<const Gem&>(item).carats);
            note(name, "cut", static_cast<const Gem&>(item).cut);
        } else if (item.tag() == bag_tag) {
            const auto& bag = static_cast<const Bag&>(item);
            note(name, "class", "bag");
            for (const Item* const inside : bag.contents) owns(name, "contents", inside);
            owns(name, "strap", bag.strap.get());
            points(name, "match", bag.match.lock().get(), true);
        } else if (item.tag() == wand_tag) {
            const auto& wand = static_cast<const Wand&>(item);
            note(name, "class", "wand");
            note(name, "charges", wand.charges);
            points(name, "twin", wand.twin);
            points(name, "victim", wand.victim);
            owns(name, "tip", wand.tip.get());
            owns(name, "core", wand.core);
            owns(name, "familiar", wand.familiar.get());
            for (const Skill& skill : wand.lore) visit(name, "lore", skill);
        } else {
            note(name, "class", "unknown");
            has_unknown = true;
        }
    }

    void visit(const Banner& banner) {
        note(banner.name, "class", "banner");
        note(banner.name, "height", banner.height);
    }

    void visit(const std::string& owner, const char* key, const Skill& skill) {
        note(owner, key, skill.name);
        note(skill.name, "class", "skill");
        note(skill.name, "level", skill.level);
        note(skill.name, "tint", skill.tint.code);
        for (const Skill& child : skill.children) visit(skill.name, "children", child);
    }

    /// Returns its name.
    std::string visit(const Loot& loot) {
        if (const auto* const coin = std::get_if<Coin>(&loot)) {
            note(coin->name, "class", "coin");
            note(coin->name, "cents", coin->cents);
            return coin->name;
        }
        if (const auto* const spell = std::get_if<Spell>(&loot)) {
            note(spell->name, "class", "spell");
            points(spell->name, "victim", static_cast<const Unit*>(spell->victim));
            points(spell->name, "focus", spell->focus);
            return spell->name;
        }
        const ks::value& kept = *std::get_if<ks::value>(&loot);
        const std::string name = kept[kept.contains("name") ? "name" : "Name"].get<std::string>().value_or("");
        note(name, "class", "unknown");
        has_unknown = true;
        return name;
    }

    std::map<const void*, std::string> names_;
    std::vector<pointer> pointers_;
    std::vector<std::function<void()>> waiting_;
};

/// The facts of `some` that `all` lacks. A list may have lost elements, but the rest must keep their order.
inline facts beyond(const facts& some, const facts& all) {
    facts extra;
    const std::vector<std::string> none;
    for (const auto& [member, values] : some) {
        const auto known = all.find(member);
        const std::vector<std::string>& others = known != all.end() ? known->second : none;
        auto next = others.begin();
        for (const std::string& value : values) {
            const auto match = std::find(next, others.end(), value);
            if (match == others.end()) extra[member].push_back(value);
            if (match != others.end()) next = match + 1;
        }
    }
    return extra;
}

/// The first few facts as a line of text, or nothing if there are none.
inline std::string listing(std::string_view title, const facts& some) {
    std::string text;
    for (const auto& [member, values] : some) {
        for (const std::string& value : values) {
            if (text.size() < 400) text.append(" ").append(member).append("=").append(value);
        }
    }
    return text.empty() ? text : std::string(title) + ":" + text + "\n";
}

/// Empty if they are equal.
inline std::string difference(const facts& found, const facts& right) {
    if (found == right) return "";
    return listing("wrong", beyond(found, right)) + listing("lost", beyond(right, found));
}

}  // namespace worlds
