// Seeded game data for the benchmark and the tests. A seed gives the same data with every standard library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "models.hpp"

namespace game {

class dice {
public:
    explicit dice(unsigned seed) : engine_(seed) {}

    /// Both ends included.
    int between(int low, int high) { return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low + 1)); }
    float real(double low, double high) { return static_cast<float>(low + (high - low) * fraction()); }
    bool chance(double probability) { return fraction() < probability; }

    template <std::size_t N> std::string pick(const std::array<const char*, N>& choices) {
        return choices[engine_() % N];
    }

    std::string word() {
        return pick(std::array{"iron", "steel", "oak", "ember", "frost", "wolf", "herb", "potion", "sword", "shield",
                               "ring", "cloak", "ore", "gem", "bread", "arrow"});
    }

    /// Such as "item.frost_sword".
    std::string name(std::string_view kind) {
        std::string id = std::string(kind) + '.' + word();
        if (chance(0.6)) id += '_' + word();
        return id;
    }

    std::string guid() {
        std::string id(32, '0');
        for (char& digit : id) digit = "0123456789abcdef"[engine_() % 16];
        return id;
    }

    Vector3 position() { return {real(-900, 900), real(0, 60), real(-900, 900)}; }

    template <class Make> auto times(int count, Make make) {
        std::vector<std::invoke_result_t<Make>> list;
        list.reserve(static_cast<std::size_t>(count));
        for (int i = 0; i < count; ++i) list.push_back(make());
        return list;
    }

    template <class Make> auto up_to(int count, Make make) { return times(between(0, count), make); }

    std::vector<std::string> names(int count, std::string_view kind) {
        return times(count, [&] { return name(kind); });
    }

private:
    double fraction() { return static_cast<double>(engine_()) / 4294967296.0; }

    std::mt19937 engine_;
};

inline void make_hero(UnitSaveData& unit, dice& roll) {
    unit.hasLevel = unit.inventoryHasSlots = unit.hasCheckpoint = true;
    unit.checkpoint = roll.position();
    unit.equipment = roll.up_to(10, [&] {
        return EquipmentSave{static_cast<EquipmentSlot>(roll.between(1, 13)), roll.name("item"), roll.between(0, 200),
                             0};
    });
    unit.inventory = roll.up_to(24, [&] {
        return ItemStackSave{.itemId = roll.name("item"),
                             .count = roll.between(1, 99),
                             .wear = roll.chance(0.5) ? roll.between(0, 200) : 0,
                             .area = roll.pick(std::array{"", "", "belt"}),
                             .slot = roll.between(0, 39)};
    });
    unit.wallet = roll.up_to(3, [&] { return CurrencySave{roll.name("currency"), roll.between(0, 100000)}; });
    unit.quests = roll.up_to(6, [&] {
        return QuestSave{.questId = roll.name("quest"),
                         .state = static_cast<QuestState>(roll.between(1, 4)),
                         .objectiveProgress = roll.up_to(4, [&] { return roll.between(0, 20); }),
                         .timesTurnedIn = roll.between(0, 2)};
    });
    unit.skills =
        roll.up_to(4, [&] { return SkillSave{roll.name("skill"), roll.between(1, 50), roll.between(0, 5000)}; });
    unit.recipes = roll.names(roll.between(0, 8), "recipe");
    unit.dialogueFlags = roll.names(roll.between(0, 6), "flag");
    unit.vendorStock =
        roll.up_to(3, [&] { return VendorStockSave{roll.name("item"), roll.between(-1, 20), roll.real(0, 600)}; });
    unit.talents = roll.up_to(6, [&] { return TalentSave{roll.name("talent"), roll.between(1, 5)}; });
    unit.attributePoints = roll.up_to(4, [&] { return AttributePointSave{roll.name("attr"), roll.between(1, 30)}; });
    unit.hotkeys = roll.names(roll.between(0, 8), "ability");
    unit.unlocks = roll.names(roll.between(0, 3), "unlock");
    unit.hotbars = roll.up_to(2, [&] { return HotbarSave{roll.names(roll.between(0, 10), "item:item")}; });
}

/// Two in five are heroes, who own things.
inline UnitSaveData make_unit(dice& roll) {
    UnitSaveData unit;
    unit.persistentId = roll.guid();
    unit.definitionId = roll.name("unit");
    unit.position = roll.position();
    unit.rotation = {0, roll.real(-1, 1), 0, roll.real(-1, 1)};
    unit.level = roll.between(1, 60);
    unit.xp = roll.between(0, 90000);
    int kind = 0;
    unit.pools = roll.times(roll.between(1, 4),
                            [&] { return PoolSave{static_cast<ResourceKind>(kind++), roll.between(0, 2000)}; });
    unit.buffs = roll.up_to(2, [&] { return BuffSave{roll.name("buff"), roll.real(0, 300)}; });
    if (roll.chance(0.4)) make_hero(unit, roll);
    return unit;
}

/// About 2 KB of JSON a unit.
inline SaveGame make_world(int units = 1000, unsigned seed = 1) {
    dice roll(seed);
    SaveGame world;
    world.scene = "Overworld";
    world.savedAt = "2026-10-12T21:40:00Z";
    world.units = roll.times(units, [&] { return make_unit(roll); });
    world.hasWorldTime = true;
    world.worldTime = {.day = 3, .timeOfDay = 0.5F};
    return world;
}

/// Nearly all floats.
inline Transforms make_transforms(int count = 10000, unsigned seed = 1) {
    dice roll(seed);
    int id = 0;
    return {roll.times(count, [&] {
        return Transform{
            id++, roll.position(), {roll.real(-1, 1), roll.real(-1, 1), roll.real(-1, 1), roll.real(-1, 1)}, {1, 1, 1}};
    })};
}

/// Lines of text, some with escapes or beyond ASCII.
inline Dialogue make_dialogue(int lines = 10000, unsigned seed = 1) {
    static constexpr std::array prose{"the",    "a",     "you", "door", "fire", "will", "find",  "never",
                                      "behind", "attic", "I",   "was",  "is",   "cold", "quiet", "again"};
    static constexpr std::array awkward{"\"Run.\"", "\n", "café", "扉が開いた", "тише", "…", "🔥", "a\\b"};
    dice roll(seed);
    return {roll.times(lines, [&] {
        std::string text;
        for (int left = roll.between(3, 40); left > 0; --left) {
            text += roll.chance(0.03) ? roll.pick(awkward) : roll.pick(prose);
            if (left > 1) text += ' ';
        }
        return Line{roll.word(), text, roll.chance(0.5)};
    })};
}

/// Lines of made-up words. `letters` has `width` bytes for each, and some words end with one of the `stops`.
inline Dialogue make_dialogue_in(std::string_view letters, int width, const char* space,
                                 const std::array<const char*, 4>& stops) {
    dice roll(1);
    const auto word = [&] {
        std::string text;
        for (int left = roll.between(1, 7); left > 0; --left) {
            const int at = width * roll.between(0, static_cast<int>(letters.size()) / width - 1);
            text += letters.substr(static_cast<std::size_t>(at), static_cast<std::size_t>(width));
        }
        return text;
    };
    return {roll.times(6000, [&] {
        Line line{word(), {}, roll.chance(0.5)};
        for (int left = roll.between(3, 30); left > 0; --left) {
            line.text += word();
            line.text += roll.chance(0.15) ? roll.pick(stops) : space;
        }
        return line;
    })};
}

inline Dialogue make_japanese_dialogue() {
    return make_dialogue_in("あいうえおかきくけこさしすせそたちつてとなにのはまもやよらりるれわをん扉火夜声家鍵闇", 3,
                            "", {"、", "。", "。\n", "…"});
}

inline Dialogue make_russian_dialogue() {
    return make_dialogue_in("абвгдежзийклмнопрстуфхцчшщъыьэюя", 2, " ", {", ", ". ", "!\n", " — "});
}

/// About 1 KB of JSON.
inline PlayerData make_player(unsigned seed = 1) {
    dice roll(seed);
    PlayerData player;
    player.saveDate = "2026-10-12 21:40";
    player.isEmpty = false;
    player.fileName = "File 3";
    player.sceneName = "Bedroom";
    player.unlockedEndings = roll.names(2, "ending");
    for (int i = 0; i < 4; ++i) {
        player.inventoryEntries.push_back({static_cast<ItemName>(i + 1), i});
        player.itemVisibility.push_back({static_cast<ItemName>(i + 3), i % 2 == 0});
    }
    player.dialogueSaveData = {roll.names(12, "talk"), roll.names(5, "choice"), true, roll.between(0, 80)};
    player.effectsSaveData = {.flashlightEnabled = true,
                              .blackoutAlpha = static_cast<std::uint8_t>(roll.between(0, 255)),
                              .dustEnabled = roll.chance(0.5),
                              .insanityFilterEnabled = roll.chance(0.5),
                              .noirEnabled = roll.chance(0.5),
                              .sepiaEnabled = roll.chance(0.5),
                              .staticEnabled = roll.chance(0.5),
                              .lexiFilterEnabled = roll.chance(0.5),
                              .loopingSfx = SfxName::Rain,
                              .music = MusicName::Attic,
                              .musicVolume = 0.15F};
    return player;
}

}  // namespace game
