#include "unit.hpp"

#include <cstddef>
#include <string_view>

namespace {

/// Turns live lists into saved ones.
struct Ids {
    const Catalog& catalog;

    std::string operator()(const Definition* definition) const {
        return std::string(catalog.key_of(definition).value());
    }

    [[nodiscard]] std::vector<std::string> of(const std::vector<const Definition*>& definitions) const {
        std::vector<std::string> ids;
        ids.reserve(definitions.size());
        for (const Definition* definition : definitions) ids.push_back((*this)(definition));
        return ids;
    }

    template <class Saved> [[nodiscard]] std::vector<Saved> of(const std::vector<Amount>& amounts) const {
        std::vector<Saved> saved;
        saved.reserve(amounts.size());
        for (const Amount& amount : amounts) saved.push_back({(*this)(amount.of), amount.value});
        return saved;
    }

    [[nodiscard]] std::vector<ItemStackSave> of(const std::vector<Stack>& stacks) const {
        std::vector<ItemStackSave> saved;
        saved.reserve(stacks.size());
        for (const Stack& s : stacks)
            saved.push_back({(*this)(s.item), s.count, s.wear, s.extra_durability, s.area, s.slot});
        return saved;
    }
};

/// Turns saved lists into live ones, and collects a warning for each id that is unknown.
struct Resolver {
    const Catalog& catalog;
    ks::result<void> status{};

    const Definition* find(std::string_view list, std::size_t index, const std::string& id) {
        auto found = catalog.resolve(id);
        found.annotate(
            [&](ks::diagnostic& note) { note.path = "/" + std::string(list) + "/" + std::to_string(index); });
        status.warn(found.warnings());
        if (!found) status.warn(found.error());
        return found.value_or(nullptr);
    }

    /// `make(definition, entry)` for each entry whose id is known.
    template <class Saved, class Make>
    auto known(std::string_view list, const std::vector<Saved>& saved, std::string Saved::* id, Make make) {
        std::vector<decltype(make(nullptr, saved.front()))> live;
        for (std::size_t i = 0; i < saved.size(); ++i) {
            if (const Definition* definition = find(list, i, saved[i].*id)) live.push_back(make(definition, saved[i]));
        }
        return live;
    }

    template <class Saved>
    std::vector<Amount> amounts(std::string_view list, const std::vector<Saved>& saved, std::string Saved::* id,
                                int Saved::* value) {
        return known(list, saved, id, [&](const Definition* of, const Saved& s) { return Amount{of, s.*value}; });
    }

    /// An unknown id leaves its slot empty.
    std::vector<const Definition*> slots(std::string_view list, const std::vector<std::string>& ids) {
        std::vector<const Definition*> live(ids.size());
        for (std::size_t i = 0; i < ids.size(); ++i) live[i] = find(list, i, ids[i]);
        return live;
    }

    std::vector<const Definition*> definitions(std::string_view list, const std::vector<std::string>& ids) {
        std::vector<const Definition*> live = slots(list, ids);
        std::erase(live, nullptr);
        return live;
    }

    std::vector<Stack> stacks(std::string_view list, const std::vector<ItemStackSave>& saved, bool has_slots) {
        int next = 0;
        return known(list, saved, &ItemStackSave::itemId, [&](const Definition* item, const ItemStackSave& s) {
            return Stack{
                item, s.count, s.wear, s.extraDurability, has_slots ? s.area : "", has_slots ? s.slot : next++};
        });
    }
};

void capture_belongings(const Unit& unit, UnitSaveData& data, const Ids& id) {
    if (unit.equipment) {
        for (const auto& [slot, worn] : *unit.equipment) {
            data.equipment.push_back({slot, id(worn.item), worn.durability, worn.extra_durability});
        }
    }
    if (unit.backpack) {
        data.inventory = id.of(unit.backpack->stacks);
        data.inventoryHasSlots = true;
        data.heldArea = unit.backpack->held_area;
        data.heldSlot = unit.backpack->held_slot;
    }
    if (unit.wallet) data.wallet = id.of<CurrencySave>(*unit.wallet);
    if (unit.vendor) {
        for (const StockLine& line : *unit.vendor)
            data.vendorStock.push_back({id(line.item), line.remaining, line.restock_in});
    }
}

void restore_belongings(Unit& unit, const UnitSaveData& data, Resolver& ids) {
    if (unit.equipment) {
        const auto worn = ids.known("equipment", data.equipment, &EquipmentSave::itemId,
                                    [](const Definition* item, const EquipmentSave& s) {
                                        return std::pair(s.slot, Equipped{item, s.durability, s.extraDurability});
                                    });
        unit.equipment.emplace(worn.begin(), worn.end());
    }
    if (unit.backpack) {
        unit.backpack = {ids.stacks("inventory", data.inventory, data.inventoryHasSlots), data.heldArea, data.heldSlot};
    }
    if (unit.wallet) unit.wallet = ids.amounts("wallet", data.wallet, &CurrencySave::currencyId, &CurrencySave::amount);
    if (unit.vendor) {
        unit.vendor = ids.known("vendorStock", data.vendorStock, &VendorStockSave::itemId,
                                [](const Definition* item, const VendorStockSave& s) {
                                    return StockLine{item, s.remaining, s.restockRemaining};
                                });
    }
}

void capture_progress(const Unit& unit, UnitSaveData& data, const Ids& id) {
    if (unit.level) {
        data.hasLevel = true;
        data.level = unit.level->level;
        data.xp = unit.level->xp;
    }
    if (unit.quests) {
        for (const Quest& q : *unit.quests) {
            data.quests.push_back({id(q.kind), q.state, q.progress, q.seconds_left, q.times_turned_in, q.cooldown});
        }
    }
    if (unit.crafting) {
        for (const Skill& skill : unit.crafting->skills)
            data.skills.push_back({id(skill.kind), skill.level.level, skill.level.xp});
        data.recipes = id.of(unit.crafting->recipes);
    }
    if (unit.dialogue_flags) data.dialogueFlags.assign(unit.dialogue_flags->begin(), unit.dialogue_flags->end());
    if (unit.progression) {
        data.talents = id.of<TalentSave>(unit.progression->talents);
        data.attributePoints = id.of<AttributePointSave>(unit.progression->attributes);
        data.bonusTalentPoints = unit.progression->bonus_talent_points;
        data.bonusAttributePoints = unit.progression->bonus_attribute_points;
        data.unlocks = id.of(unit.progression->unlocks);
    }
}

void restore_progress(Unit& unit, const UnitSaveData& data, Resolver& ids) {
    if (unit.level && data.hasLevel) unit.level = {data.level, data.xp};
    if (unit.quests) {
        unit.quests =
            ids.known("quests", data.quests, &QuestSave::questId, [](const Definition* kind, const QuestSave& s) {
                return Quest{
                    kind, s.state, s.objectiveProgress, s.secondsRemaining, s.timesTurnedIn, s.repeatCooldownRemaining};
            });
    }
    if (unit.crafting) {
        const auto skill = [](const Definition* kind, const SkillSave& s) { return Skill{kind, {s.level, s.xp}}; };
        unit.crafting = {ids.known("skills", data.skills, &SkillSave::skillId, skill),
                         ids.definitions("recipes", data.recipes)};
    }
    if (unit.dialogue_flags) unit.dialogue_flags.emplace(data.dialogueFlags.begin(), data.dialogueFlags.end());
    if (unit.progression) {
        unit.progression = {ids.amounts("talents", data.talents, &TalentSave::talentId, &TalentSave::rank),
                            ids.amounts("attributePoints", data.attributePoints, &AttributePointSave::attributeId,
                                        &AttributePointSave::points),
                            data.bonusTalentPoints, data.bonusAttributePoints,
                            ids.definitions("unlocks", data.unlocks)};
    }
}

}  // namespace

UnitSaveData capture(const Unit& unit, const Catalog& catalog) {
    const Ids id{catalog};
    UnitSaveData data{.persistentId = unit.id,
                      .definitionId = id(unit.definition),
                      .buildableId = unit.buildable_id,
                      .paidFromStashId = unit.paid_from_stash,
                      .position = unit.position,
                      .rotation = unit.rotation};
    for (const auto& [kind, current] : unit.pools) data.pools.push_back({kind, current});
    if (unit.buffs) {
        for (const Buff& buff : *unit.buffs) data.buffs.push_back({id(buff.kind), buff.remaining});
    }
    if (unit.respawn) {
        data.respawnWaiting = unit.respawn->seconds_left.has_value();
        data.respawnSecondsRemaining = unit.respawn->seconds_left.value_or(0.0F);
        data.deathPosition = unit.respawn->died_at;
        data.hasCheckpoint = unit.respawn->checkpoint.has_value();
        data.checkpoint = unit.respawn->checkpoint.value_or(ks::vector3{});
    }
    if (unit.controls) {
        data.hotkeys = id.of(unit.controls->hotkeys);
        data.hotbars = unit.controls->hotbars;
        data.ignoredPlayers = unit.controls->ignored_players;
    }
    capture_belongings(unit, data, id);
    capture_progress(unit, data, id);
    return data;
}

ks::result<void> restore(Unit& unit, const UnitSaveData& data, const Catalog& catalog, bool include_transform) {
    Resolver ids{catalog};
    if (catalog.find(data.definitionId) != unit.definition) {
        ids.status.warn({.code = ks::errc::invalid_value,
                         .detail = "it was saved as another kind of unit",
                         .path = "/definitionId"});
    }
    unit.paid_from_stash = data.paidFromStashId;
    if (include_transform) {
        unit.position = data.position;
        unit.rotation = data.rotation;
    }
    for (const PoolSave& pool : data.pools) {
        if (unit.pools.contains(pool.kind)) unit.pools[pool.kind] = pool.current;
    }
    if (unit.buffs) {
        unit.buffs = ids.known("buffs", data.buffs, &BuffSave::buffId,
                               [](const Definition* kind, const BuffSave& s) { return Buff{kind, s.remaining}; });
    }
    if (unit.respawn) {
        unit.respawn = Respawn{.died_at = data.deathPosition};
        if (data.respawnWaiting) unit.respawn->seconds_left = data.respawnSecondsRemaining;
        if (data.hasCheckpoint) unit.respawn->checkpoint = data.checkpoint;
    }
    if (unit.controls) unit.controls = {ids.slots("hotkeys", data.hotkeys), data.hotbars, data.ignoredPlayers};
    restore_belongings(unit, data, ids);
    restore_progress(unit, data, ids);
    return ids.status;
}

StashState capture(const std::string& id, const Stash& stash, const Catalog& catalog) {
    return {id, Ids{catalog}.of(stash.stacks)};
}

ks::result<void> restore(Stash& stash, const StashState& data, const Catalog& catalog) {
    Resolver ids{catalog};
    stash.stacks = ids.stacks("items", data.items, true);
    return ids.status;
}
