// Changes to a save's tree: those that change nothing in what it loads as, those whose effect is known, and any at all.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "worlds/document.hpp"
#include "worlds/layout.hpp"
#include "worlds/oracle.hpp"
#include "worlds/plan.hpp"

namespace worlds {

inline std::vector<node*> nodes_in(node& root, const std::function<bool(const node&)>& is_wanted) {
    std::vector<node*> all;
    collect(root, all);
    std::erase_if(all, [&](const node* one) { return !is_wanted(*one); });
    return all;
}

/// Whether `value` is the JSON object of a planned one, and not a map, a reference or a row around it.
inline bool is_planned_object(const node& value) {
    return value.is_object() &&
           std::ranges::any_of(value.items, [](const node& item) { return item.key == "name" || item.key == "gold"; });
}

inline bool is_reference(const node& value) {
    return value.items.size() == 1 && (value.items[0].key == "$ref" || value.items[0].key == "rid");
}

// These change nothing.

inline void shuffle_keys(node& root, dice& random) {
    if (is_planned_object(root)) {
        for (std::size_t i = root.items.size(); i > 1; --i) std::swap(root.items[i - 1], root.items[random.below(i)]);
    }
    for (node& item : root.items) shuffle_keys(item, random);
}

/// Capitalizes a key that no step looks for.
inline void change_key_case(node& root, dice& random) {
    const auto keys = nodes_in(root, [](const node& one) {
        return one.key == "name" || one.key == "$type" || one.key == "near" || one.key == "tip" || one.key == "hero";
    });
    if (keys.empty()) return;
    std::string& key = random.among(keys)->key;
    char& letter = key[key[0] == '$' ? 1 : 0];
    letter = static_cast<char>(letter - 'a' + 'A');
}

/// Puts a second member in front of one, with its key and with what that holds in another world. The objects in it have
/// ids of their own, and each of their references leads to an object of this world, or is null.
inline void repeat_key(node& root, const plan& objects, ks::dialect dialect, dice& random) {
    const plan others = planner(random, era::mixed, "replaced_").grow(objects.size());
    const std::size_t id_offset = 1000 + 1000 * random.below(100'000);
    node other = layout(others, dialect, id_offset).root;

    const auto hosts = nodes_in(root, is_planned_object);
    node& host = *random.among(hosts);
    const std::size_t place = random.below(host.items.size());
    const node& member = host.items[place];
    const auto twins = nodes_in(other, [&](const node& one) { return !one.field.empty() && one.key == member.key; });
    if (member.field.empty() || twins.empty()) return;
    node extra = *random.among(twins);

    for (node* const reference : nodes_in(extra, is_reference)) {
        if (reference->items[0].token == "-2") continue;
        const link_rule& link =
            *std::ranges::find(others[reference->owner].rule->links, reference->field, &link_rule::key);
        std::vector<std::string> ids;
        for (std::size_t i = 0; i < objects.size(); ++i) {
            if (link.how != hold::unique && objects[i].rule->is == link.to && objects[i].held == hold::shared)
                ids.push_back(std::to_string(first_id_in(dialect) + i));
        }
        node& id = reference->items[0];
        if (!ids.empty()) id.token = id.is_string() ? string_node(random.among(ids)).token : random.among(ids);
        if (ids.empty()) *reference = {"null", {}, reference->key};
    }
    // It is no member of this plan.
    for (node* const one : nodes_in(extra, [](const node&) { return true; })) one->field.clear();
    host.items.insert(host.items.begin() + static_cast<std::ptrdiff_t>(place), std::move(extra));
}

// These spoil one value.

struct damage {
    /// What a load without salvage may fail with.
    std::set<ks::errc> errors;
    /// The member that salvage may lose.
    std::string member;
    /// The objects that it may lose, with every pointer to them.
    std::set<std::string> objects;
};

/// What may be lost with `value`. A step through a struct takes its object whole or not at all.
inline damage damage_to(node& value, const plan& objects, std::set<ks::errc> errors) {
    const planned_object& owner = objects[value.owner];
    std::vector<std::size_t> lost;
    for (const link_rule& link : owner.rule->links) {
        if (link.key == value.field && link.owns()) lost = targets_of(owner, link.key);
    }
    if (owner.rule->is == family::skill || owner.rule->is == family::banner) lost.push_back(value.owner);
    for (const node* const name : nodes_in(value, [](const node& one) { return one.key == "name"; })) {
        const auto inside = std::ranges::find(objects, name->unquoted(), &planned_object::name);
        lost.push_back(static_cast<std::size_t>(inside - objects.begin()));
    }
    damage done{std::move(errors), owner.name + "." + value.field, {}};
    for (const std::size_t index : owned_by(objects, lost)) done.objects.insert(objects[index].name);
    return done;
}

inline damage give_wrong_type(node& root, const plan& objects, dice& random) {
    // An element of `loot` may be any value.
    const auto members = nodes_in(root, [](const node& one) { return !one.field.empty() && one.field != "loot"; });
    node& value = *random.among(members);
    const damage done = damage_to(value, objects, {ks::errc::type_mismatch, ks::errc::migration_failed});
    value.items.clear();
    value.token = random.one_in(2) ? "true" : R"("x")";
    return done;
}

inline damage break_reference(node& root, const plan& objects, dice& random) {
    const auto references = nodes_in(root, is_reference);
    if (references.empty()) return give_wrong_type(root, objects, random);
    node& reference = *random.among(references);
    const damage done = damage_to(reference, objects, {ks::errc::broken_reference});
    node& id = reference.items[0];
    id.token = id.is_string() ? R"("999")" : "999";
    return done;
}

inline damage fail_step(node& root, const plan& objects, dice& random) {
    const auto ranks = nodes_in(root, [](const node& one) { return one.key == "rank"; });
    if (ranks.empty()) return give_wrong_type(root, objects, random);
    node& rank = *random.among(ranks);
    rank.token = "-1";
    return damage_to(rank, objects, {ks::errc::migration_failed});
}

// Nothing is known of what this one does.

inline void scramble(node& root, dice& random) {
    const auto parents = nodes_in(root, [](const node& one) { return !one.items.empty(); });
    const auto ids = nodes_in(root, [](const node& one) {
        const bool is_number = one.token.find_first_not_of("\"0123456789") == std::string::npos && one.token != R"("")";
        return is_number && (one.key == "$id" || one.key == "$ref" || one.key == "rid");
    });
    if (parents.empty() || ids.empty()) return;
    std::vector<node>& items = random.among(parents)->items;
    const auto item = items.begin() + static_cast<std::ptrdiff_t>(random.below(items.size()));
    node stranger = random.among(random.among(parents)->items);
    stranger.key = item->key;
    static const std::vector<std::string> tokens{"null", "0", "1", "3", "-2", "1.5", "\"\"", "\"2\"", "[", "{"};
    switch (random.below(8)) {
        case 0: items.erase(item); break;
        case 1: *item = std::move(stranger); break;
        case 2: items.insert(random.one_in(2) ? item : item + 1, std::move(stranger)); break;
        case 3: items.push_back(node(*item)); break;
        case 4: *item = {random.among(tokens), {}, item->key}; break;
        case 5: {
            const node& id = *random.among(ids);
            node reference = object_node(id.key == "rid" ? "rid" : "$ref", id);
            reference.key = item->key;
            *item = std::move(reference);
            break;
        }
        default: {
            const node& other = *random.among(ids);
            const std::string number = other.is_string() ? other.unquoted() : other.token;
            node& id = *random.among(ids);
            id.token = id.is_string() ? string_node(number).token : number;
        }
    }
}

}  // namespace worlds
