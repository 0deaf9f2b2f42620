// Everything that is saved. These are plain structs: only two members need a word of description.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <keepsake/adapters/assets.hpp>
#include <keepsake/reflect.hpp>

namespace novel {

namespace ks = keepsake;

enum class ItemName : std::uint8_t { None, RustyKey, Flashlight, Locket };
enum class SfxName : std::uint8_t { None, Rain, Heartbeat };
enum class MusicName : std::uint8_t { None, Lullaby, Attic };

struct AudioClip {
    std::string file;
};

using MusicDatabase = ks::asset_database<MusicName, AudioClip>;

struct InventoryEntry {
    ItemName itemName = ItemName::None;
    int slotIndex = 0;
};

struct DialogueSaveData {
    std::set<std::string> played;
    std::vector<std::string> choices;
    std::map<std::string, int> roomPhases;
    bool midConversation = false;
    std::string conversation;
    int lineIndex = 0;
};

struct EffectsSaveData {
    bool flashlightEnabled = false;
    std::uint8_t blackoutAlpha = 0;
    bool dustEnabled = false;
    bool insanityFilterEnabled = false;
    bool noirEnabled = false;
    bool sepiaEnabled = false;
    bool staticEnabled = false;
    bool lexiFilterEnabled = false;
    SfxName loopingSfx = SfxName::None;
    const AudioClip* music = nullptr;
    float musicVolume = 1;
};

/// One playthrough: the content of a slot.
struct PlayerData {
    std::string saveDate;
    bool isEmpty = true;
    std::string fileName;
    std::string sceneName;
    std::vector<std::string> unlockedEndings;
    std::vector<InventoryEntry> inventoryEntries;
    /// Only what the story has changed. An item that is not here is as its room has it.
    std::map<ItemName, bool> itemVisibility;
    DialogueSaveData dialogueSaveData;
    EffectsSaveData effectsSaveData;
};

/// Shared by all playthroughs. With a `merge`, loading its file can only add to it.
struct EndingsSaveData {
    std::set<std::string> unlockedIds;

    void merge(EndingsSaveData& other) { unlockedIds.merge(other.unlockedIds); }
};

}  // namespace novel

template <> struct keepsake::describe<novel::EffectsSaveData> {
    // The game holds the clip. The file holds its MusicName.
    static constexpr auto value = record(field<&novel::EffectsSaveData::music>.via(asset_in<novel::MusicDatabase>));
};

template <> struct keepsake::describe<novel::PlayerData> {
    static constexpr int version = 1;
    static constexpr auto value =
        record(field<&novel::PlayerData::itemVisibility>.via(entry_list<"itemName", "visible">));
};
