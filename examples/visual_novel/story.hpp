// The game itself. It changes a PlayerData, and knows nothing of files.
#pragma once

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "player_data.hpp"

namespace novel {

struct Item {
    ItemName id;
    std::string_view word;
    std::string_view room;
    bool visible;
};

inline constexpr std::array<Item, 3> items{{{ItemName::Flashlight, "flashlight", "Bedroom", true},
                                            {ItemName::RustyKey, "key", "Bedroom", false},
                                            {ItemName::Locket, "locket", "Attic", true}}};

/// Each room's conversation. Its last line asks for a choice.
inline const std::map<std::string, std::vector<std::string_view>> conversations{
    {"Bedroom",
     {"You wake to rain, and the smell of smoke.", "Lexi: You hear it too, don't you? Upstairs.",
      "Lexi: I hid the attic key. I was afraid you would use it.", "(choose 1: ask for the key; choose 2: sleep)"}},
    {"Attic",
     {"Dust hangs in the beam. Something breathes behind the trunks.", "Lexi: That locket was mine, before the fire.",
      "(choose 1: stay with her; choose 2: run)"}}};

class Story {
public:
    PlayerData state;
    const MusicDatabase music{{MusicName::Lullaby, {"lullaby.ogg"}}, {MusicName::Attic, {"attic.ogg"}}};

    [[nodiscard]] bool playing() const { return !state.isEmpty; }

    void start() {
        state = {};
        state.isEmpty = false;
        enter("Bedroom");
    }

    /// Shows the scene as `state` has it, on the very line that it was left at.
    void look() const {
        const EffectsSaveData& effects = state.effectsSaveData;
        std::cout << "[" << ks::printable(state.sceneName)
                  << "] music: " << (effects.music ? effects.music->file : "none")
                  << (effects.flashlightEnabled ? ", flashlight on" : "") << "\n";
        for (const Item& item : items) {
            if (is_in_sight(item)) std::cout << "You see a " << item.word << ".\n";
            if (has(item.id)) std::cout << "You carry the " << item.word << ".\n";
        }
        say_line();
    }

    void next() {
        if (!talking()) std::cout << "Nobody speaks. Try look, take or go.\n";
        if (talking() && !at_choice()) ++talk().lineIndex;
        say_line();
    }

    /// Returns the ending that the choice leads to, if any.
    std::string choose(int option) {
        if (!at_choice() || (option != 1 && option != 2)) {
            std::cout << "That is not a choice you have.\n";
            return {};
        }
        talk().midConversation = false;
        talk().played.insert(talk().conversation);
        talk().choices.push_back(talk().conversation + ":" + std::to_string(option));
        ++talk().roomPhases[state.sceneName];
        if (state.sceneName == "Bedroom" && option == 1) {
            state.itemVisibility[ItemName::RustyKey] = true;
            std::cout << "Lexi lifts a floorboard. You see a key.\n";
            return {};
        }
        state.isEmpty = true;
        if (state.sceneName == "Bedroom") return "Ashes";
        if (option == 2) return "Escape";
        return has(ItemName::Locket) ? "Remembered" : "Ashes";
    }

    void take(std::string_view word) {
        const auto item = std::find_if(items.begin(), items.end(), [&](const Item& at) { return at.word == word; });
        if (item == items.end() || !is_in_sight(*item)) {
            std::cout << "You see no such thing.\n";
            return;
        }
        state.inventoryEntries.push_back({item->id, static_cast<int>(state.inventoryEntries.size())});
        state.effectsSaveData.flashlightEnabled = has(ItemName::Flashlight);
        std::cout << "You take the " << word << ".\n";
    }

    /// Returns whether the player moved.
    bool go(std::string_view room) {
        const bool may = !talking() && room == "attic" && has(ItemName::RustyKey);
        if (may) enter("Attic");
        if (!may)
            std::cout << (talking() ? "Lexi is still talking.\n" : "Only the attic is left, and it needs a key.\n");
        return may;
    }

private:
    DialogueSaveData& talk() { return state.dialogueSaveData; }

    [[nodiscard]] bool has(ItemName id) const {
        return std::any_of(state.inventoryEntries.begin(), state.inventoryEntries.end(),
                           [&](const InventoryEntry& entry) { return entry.itemName == id; });
    }

    [[nodiscard]] bool is_in_sight(const Item& item) const {
        const auto changed = state.itemVisibility.find(item.id);
        const bool visible = changed != state.itemVisibility.end() ? changed->second : item.visible;
        return visible && item.room == state.sceneName && !has(item.id);
    }

    /// Empty outside a conversation. A save may be from a build whose script was longer.
    [[nodiscard]] std::string_view line() const {
        const DialogueSaveData& at = state.dialogueSaveData;
        const auto found = conversations.find(at.conversation);
        if (!at.midConversation || found == conversations.end()) return {};
        return found->second[std::min(static_cast<std::size_t>(at.lineIndex), found->second.size() - 1)];
    }

    [[nodiscard]] bool talking() const { return !line().empty(); }
    [[nodiscard]] bool at_choice() const { return line().starts_with("(choose"); }

    void say_line() const {
        if (talking()) std::cout << "  " << line() << "\n";
    }

    void enter(const std::string& room) {
        const bool attic = room == "Attic";
        state.sceneName = room;
        state.effectsSaveData.music = music.find(attic ? MusicName::Attic : MusicName::Lullaby);
        state.effectsSaveData.loopingSfx = attic ? SfxName::Heartbeat : SfxName::Rain;
        state.effectsSaveData.dustEnabled = attic;
        talk().midConversation = !talk().played.contains(room);
        talk().conversation = room;
        talk().lineIndex = 0;
        look();
    }
};

}  // namespace novel
