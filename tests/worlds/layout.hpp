// Lays a plan out as the save of keepsake, Unity or Newtonsoft.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worlds/document.hpp"
#include "worlds/plan.hpp"

namespace worlds {

/// The id of the world, after which those of the other objects follow.
inline std::size_t first_id_in(ks::dialect dialect) { return dialect == ks::dialect::unity ? 1000 : 1; }

class layout {
public:
    /// `id_offset` is added to every id.
    layout(const plan& objects, ks::dialect dialect, std::size_t id_offset = 0)
        : objects_(objects),
          dialect_(dialect),
          first_id_(first_id_in(dialect) + id_offset),
          is_placed_(objects.size()) {
        root = object(0);
        if (dialect == ks::dialect::unity) root.add("references", table());
    }

    node root;

private:
    [[nodiscard]] bool is_newtonsoft() const { return dialect_ == ks::dialect::newtonsoft; }
    [[nodiscard]] bool is_row(family group) const { return dialect_ == ks::dialect::unity && group == family::item; }
    [[nodiscard]] std::string id_of(std::size_t index) const { return std::to_string(first_id_ + index); }

    /// Newtonsoft gives every list and dictionary an id too.
    node unused_id() { return string_node(id_of(objects_.size() + unused_ids_++)); }

    node object(std::size_t index) {
        const planned_object& planned = objects_[index];
        const class_rule& rule = *planned.rule;
        const bool has_identity = rule.is == family::unit || rule.is == family::item || rule.is == family::banner;
        is_placed_[index] = true;
        node made{"{"};
        if (!is_row(rule.is)) {
            if (has_identity || is_newtonsoft()) made.add("$id", string_node(id_of(index)));
            const char* const build = is_newtonsoft() && index % 4 == 0 ? ", Version=1.4.0.0, Culture=neutral" : "";
            if (!rule.tag.empty()) made.add("$type", string_node(std::string(rule.tag) + build));
        }
        for (std::size_t i = 0; i < rule.numbers.size(); ++i) {
            // Version 1 needs no mark, and every other object goes without.
            const int version = planned.numbers[i].version;
            if (!rule.numbers[i].mark.empty() && (version > 1 || index % 2 == 1))
                made.add(rule.numbers[i].mark, {std::to_string(version)});
        }
        if (index != 0) made.add("name", string_node(planned.name));
        for (std::size_t i = 0; i < rule.numbers.size(); ++i) {
            const std::vector<std::string>& keys = rule.numbers[i].keys;
            const auto [value, version] = planned.numbers[i];
            const int stored = value - step_gain * (static_cast<int>(keys.size()) - version);
            made.add(keys[static_cast<std::size_t>(version - 1)], {std::to_string(stored), {}, "", index, keys.back()});
        }
        for (const link_rule& link : rule.links) made.add(link.key, from(index, link, member(index, link)));
        return made;
    }

    static node from(std::size_t owner, const link_rule& link, node value) {
        value.owner = owner;
        value.field = link.key;
        return value;
    }

    node member(std::size_t owner, const link_rule& link) {
        const std::vector<std::size_t>& targets = targets_of(objects_[owner], link.key);
        if (link.count == arity::arm) {
            node errand = object_node(
                "with",
                targets.empty() ? node{"null"} : object_node("escort", from(owner, link, element(link, targets[0]))));
            errand.add("task", {targets.empty() ? "0" : "1"});
            if (owner % 2 == 1) std::swap(errand.items[0], errand.items[1]);
            return errand;
        }
        if (link.count == arity::one) {
            if (!targets.empty()) return element(link, targets[0]);
            return is_row(link.to) ? object_node("rid", {"-2"}) : node{"null"};
        }
        const bool is_dictionary = link.count == arity::map && dialect_ != ks::dialect::unity;
        node all{is_dictionary ? "{" : "["};
        if (is_dictionary && is_newtonsoft()) all.add("$id", unused_id());
        for (const std::size_t target : targets) {
            node one = from(owner, link, element(link, target));
            if (link.count == arity::map && !is_dictionary) {
                all.add("", object_node("key", string_node(objects_[target].name))).add("value", std::move(one));
            } else {
                all.add(is_dictionary ? objects_[target].name : "", std::move(one));
            }
        }
        if (is_dictionary || !is_newtonsoft()) return all;
        node wrapped = object_node("$id", unused_id());
        wrapped.add("$values", std::move(all));
        return wrapped;
    }

    node element(const link_rule& link, std::size_t target) {
        if (is_row(link.to)) {
            if (!is_placed_[target]) rows_.push_back(target);
            is_placed_[target] = true;
            return object_node("rid", {id_of(target)});
        }
        // Newtonsoft writes a shared object at the first pointer of any kind.
        const bool may_hold = link.owns() || (is_newtonsoft() && objects_[target].held == hold::shared);
        if (may_hold && !is_placed_[target]) return object(target);
        return object_node("$ref", string_node(id_of(target)));
    }

    /// `tag` is `Namespace.Class, Assembly`, or empty.
    static node row(const std::string& rid, const std::string& tag, node data) {
        const std::size_t dot = tag.find('.');
        const std::size_t comma = tag.find(',');
        node made = object_node("rid", {rid});
        node& type = made.add("type", {"{"});
        type.add("class", string_node(tag.empty() ? tag : tag.substr(dot + 1, comma - dot - 1)));
        type.add("ns", string_node(tag.substr(0, dot)));
        type.add("asm", string_node(tag.empty() ? tag : tag.substr(comma + 2)));
        made.add("data", std::move(data));
        return made;
    }

    node table() {
        node made = object_node("version", {"2"});
        node& rows = made.add("RefIds", {"["});
        rows.add("", row("-2", "", {"{"}));
        // Writing a row may add others.
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const std::size_t index = rows_[i];
            rows.add("", row(id_of(index), std::string(objects_[index].rule->tag), object(index)));
        }
        return made;
    }

    const plan& objects_;
    ks::dialect dialect_;
    std::size_t first_id_;
    std::size_t unused_ids_ = 0;
    std::vector<bool> is_placed_;
    std::vector<std::size_t> rows_;
};

}  // namespace worlds
