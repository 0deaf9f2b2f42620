// What is saved of a unit and of a whole game. Definitions are referred to by id.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <keepsake/adapters/math.hpp>

namespace ks = keepsake;

enum class ResourceKind : std::uint8_t {
    HP,
    MP,
    Stamina,
    Rage,
    Focus,
    Energy,
    ComboPoints,
    Charges,
    Hunger,
    Thirst,
    Shield
};

enum class EquipmentSlot : std::uint8_t {
    None,
    Head,
    Chest,
    Legs,
    Feet,
    Hands,
    MainHand,
    OffHand,
    Neck,
    Ring1,
    Ring2,
    Trinket1,
    Trinket2,
    Back
};

enum class QuestState : std::uint8_t { Available, Active, Complete, TurnedIn, Failed };

struct PoolSave {
    ResourceKind kind{};
    int current{};
};

struct EquipmentSave {
    EquipmentSlot slot{};
    std::string itemId{};
    int durability{};
    int extraDurability{};
};

struct ItemStackSave {
    std::string itemId{};
    int count{};
    int wear{};
    int extraDurability{};
    std::string area{};
    int slot{};
};

struct CurrencySave {
    std::string currencyId{};
    int amount{};
};

struct BuffSave {
    std::string buffId{};
    float remaining{};
};

struct QuestSave {
    std::string questId{};
    QuestState state{};
    std::vector<int> objectiveProgress{};
    float secondsRemaining{};
    int timesTurnedIn{};
    float repeatCooldownRemaining{};
};

struct SkillSave {
    std::string skillId{};
    int level{};
    int xp{};
};

struct VendorStockSave {
    std::string itemId{};
    /// -1 is unlimited.
    int remaining{};
    float restockRemaining{};
};

struct TalentSave {
    std::string talentId{};
    int rank{};
};

struct AttributePointSave {
    std::string attributeId{};
    int points{};
};

struct HotbarSave {
    /// `kind:id`, or empty.
    std::vector<std::string> slots{};
};

/// The lists of a component that the unit lacks are empty.
struct UnitSaveData {
    std::string persistentId{};
    std::string definitionId{};
    std::string buildableId{};
    std::string paidFromStashId{};
    ks::vector3 position{};
    ks::quaternion rotation{};
    bool hasLevel{};
    int level{};
    int xp{};
    std::vector<PoolSave> pools{};
    std::vector<EquipmentSave> equipment{};
    std::vector<ItemStackSave> inventory{};
    /// False: the stacks fill the bag in order.
    bool inventoryHasSlots{};
    std::string heldArea{};
    int heldSlot{};
    std::vector<CurrencySave> wallet{};
    std::vector<BuffSave> buffs{};
    std::vector<QuestSave> quests{};
    std::vector<SkillSave> skills{};
    std::vector<std::string> recipes{};
    std::vector<std::string> dialogueFlags{};
    std::vector<VendorStockSave> vendorStock{};
    bool respawnWaiting{};
    float respawnSecondsRemaining{};
    ks::vector3 deathPosition{};
    bool hasCheckpoint{};
    ks::vector3 checkpoint{};
    std::vector<TalentSave> talents{};
    std::vector<AttributePointSave> attributePoints{};
    int bonusTalentPoints{};
    int bonusAttributePoints{};
    std::vector<std::string> ignoredPlayers{};
    std::vector<std::string> hotkeys{};
    std::vector<std::string> unlocks{};
    std::vector<HotbarSave> hotbars{};
};

struct WorldClockState {
    int day = 1;
    float timeOfDay{};
    float speed = 1;
    bool paused{};
};

struct StashState {
    std::string stashId{};
    std::vector<ItemStackSave> items{};
};

/// The whole game as one struct, which is how version 1 saved it.
struct SaveGame {
    int version = 1;
    std::string scene{};
    std::string savedAt{};
    std::vector<UnitSaveData> units{};
    bool hasWorldTime{};
    WorldClockState worldTime{};
    std::vector<StashState> stashes{};
};
