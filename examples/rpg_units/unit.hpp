// A live unit. It has only some of the components, and points at its definitions.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <keepsake/adapters/assets.hpp>
#include <keepsake/core/result.hpp>

#include "save_data.hpp"

/// A kind of unit, an item, a buff, a quest...
struct Definition {
    std::string name;
};
using Catalog = ks::asset_catalog<Definition>;

struct Stack {
    const Definition* item{};
    int count{};
    int wear{};
    int extra_durability{};
    std::string area{};
    int slot{};
};

struct Level {
    int level = 1;
    int xp{};
};

struct Equipped {
    const Definition* item{};
    int durability{};
    int extra_durability{};
};

struct Backpack {
    std::vector<Stack> stacks{};
    std::string held_area{};
    int held_slot{};
};

/// How much of something: a currency, the ranks of a talent, the points in an attribute.
struct Amount {
    const Definition* of{};
    int value{};
};

struct Buff {
    const Definition* kind{};
    float remaining{};
};

struct Quest {
    const Definition* kind{};
    QuestState state{};
    std::vector<int> progress{};
    float seconds_left{};
    int times_turned_in{};
    float cooldown{};
};

struct Skill {
    const Definition* kind{};
    Level level{};
};

struct Crafting {
    std::vector<Skill> skills{};
    std::vector<const Definition*> recipes{};
};

struct StockLine {
    const Definition* item{};
    int remaining{};
    float restock_in{};
};

struct Respawn {
    /// Set while the unit is dead.
    std::optional<float> seconds_left{};
    ks::vector3 died_at{};
    std::optional<ks::vector3> checkpoint{};
};

struct Progression {
    std::vector<Amount> talents{};
    std::vector<Amount> attributes{};
    int bonus_talent_points{};
    int bonus_attribute_points{};
    std::vector<const Definition*> unlocks{};
};

struct Controls {
    /// Null for an empty slot.
    std::vector<const Definition*> hotkeys{};
    std::vector<HotbarSave> hotbars{};
    std::vector<std::string> ignored_players{};
};

struct Unit {
    std::string id{};
    const Definition* definition{};
    /// Set for a building that the player placed.
    std::string buildable_id{};
    std::string paid_from_stash{};
    ks::vector3 position{};
    ks::quaternion rotation{};

    std::map<ResourceKind, int> pools{};
    std::optional<Level> level{};
    std::optional<std::map<EquipmentSlot, Equipped>> equipment{};
    std::optional<Backpack> backpack{};
    std::optional<std::vector<Amount>> wallet{};
    std::optional<std::vector<Buff>> buffs{};
    std::optional<std::vector<Quest>> quests{};
    std::optional<Crafting> crafting{};
    std::optional<std::set<std::string>> dialogue_flags{};
    std::optional<std::vector<StockLine>> vendor{};
    std::optional<Respawn> respawn{};
    std::optional<Progression> progression{};
    std::optional<Controls> controls{};
};

struct Stash {
    std::vector<Stack> stacks{};
};

UnitSaveData capture(const Unit& unit, const Catalog& catalog);
StashState capture(const std::string& id, const Stash& stash, const Catalog& catalog);

/// Skips the components that the unit lacks and, each with a warning, the ids that the catalog lacks.
/// Without the transform, the unit stays where it is, as on a client that moves itself.
ks::result<void> restore(Unit& unit, const UnitSaveData& data, const Catalog& catalog, bool include_transform = true);
ks::result<void> restore(Stash& stash, const StashState& data, const Catalog& catalog);
