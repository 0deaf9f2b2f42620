// The menus, and the three kinds of storage: slots, settings and endings.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>

#include <keepsake/save.hpp>

#include "story.hpp"

namespace novel {

class Game {
public:
    /// A script sets it, so that it prints the same on any day and in any time zone.
    std::optional<ks::save_time> fixed_time;

    explicit Game(const std::filesystem::path& folder)
        : store_(folder, {.slots = 5, .pretty = true, .context = {story_.music}}),
          options_(folder / "options.json"),
          endings_(folder / "endings.json") {
        if (!report(options_.status())) std::cout << "Mend that file, or type: options reset\n";
        if (!report(endings_.status())) mend_endings();
        std::cout << "EMBERS. Type help for the commands.\n";
    }

    void run(const std::string& line) {
        std::istringstream words(line);
        std::string verb;
        std::string noun;
        words >> verb >> noun;
        int number = 0;
        std::istringstream(noun) >> number;
        // Files are shown from 1, and slots are counted from 0.
        ks::slot_id slot = std::max(number, 0) - 1;
        if (noun == "auto") slot = ks::autosave;
        if (noun.starts_with("autosave-")) slot = noun;
        const bool names_file = verb == "save" || verb == "load" || verb == "delete" || verb == "restore";

        if (names_file && slot.is_number() && (number < 1 || number > store_.options().slots)) {
            std::cout << "The files are 1 to " << store_.options().slots << ", auto, and the autosaves by name.\n";
        } else if (verb == "new") {
            story_.start();
        } else if (verb == "files") {
            show_files();
        } else if (verb == "load") {
            load(slot, noun);
        } else if (verb == "restore") {
            if (report(store_.restore_backup(slot))) load(slot, noun);
        } else if (verb == "delete") {
            const bool existed = store_.exists(slot);
            if (report(store_.remove(slot))) std::cout << (existed ? "Deleted.\n" : "That file is empty.\n");
        } else if (verb == "options") {
            set_option(noun, words);
        } else if (verb == "endings") {
            show_endings();
        } else if (verb == "help" || !story_.playing() || !play(verb, noun, number, slot)) {
            std::cout
                << "Menu:  new, files, load N, load auto, delete N, restore N, options [NAME 0..1], endings, quit\n"
                   "Story: next (or Enter), choose N, look, take ITEM, go attic, save N\n";
        }
    }

    /// A real game would call `poll` once a frame. This one is about to wait for the player anyway.
    void finish_saves() {
        for (const ks::save_event& event : store_.flush()) {
            if (report(event.status)) std::cout << "(autosaved)\n";
        }
    }

private:
    struct Volume {
        const char* key;
        float preset;
    };
    static constexpr std::array<Volume, 3> volumes{{{"MasterVolume", 1}, {"BGMVolume", 0.15F}, {"SFXVolume", 1}}};

    template <class Result> static bool report(const Result& outcome) {
        for (const ks::warning& note : outcome.warnings()) std::cout << "Note: " << note.message() << "\n";
        if (!outcome) std::cout << "Error: " << outcome.error().message() << "\n";
        return static_cast<bool>(outcome);
    }

    /// A file from a newer version is left alone. A damaged one is kept beside its replacement.
    void mend_endings() {
        if (endings_.status().error().code != ks::errc::damaged) return;
        if (!endings_.status().backup_available()) {
            report(endings_.overwrite());
        } else if (report(endings_.restore_backup())) {
            std::cout << "Your endings were restored from their backup.\n";
        }
    }

    [[nodiscard]] std::string date_of(ks::save_time time) const {
        const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
        const std::tm* const parts = fixed_time ? std::gmtime(&seconds) : std::localtime(&seconds);
        std::array<char, 32> text{};
        if (parts != nullptr) std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M", parts);
        return text.data();
    }

    bool play(const std::string& verb, const std::string& noun, int number, const ks::slot_id& slot) {
        if (verb.empty() || verb == "next") {
            story_.next();
        } else if (verb == "look") {
            story_.look();
        } else if (verb == "take") {
            story_.take(noun);
        } else if (verb == "go") {
            if (story_.go(noun)) store_.save_in_background(ks::autosave, story_.state, stamp("Autosave"));
        } else if (verb == "choose") {
            unlock(story_.choose(number));
        } else if (verb == "save") {
            if (report(store_.save(slot, story_.state, stamp("File " + noun)))) std::cout << "Saved.\n";
        } else {
            return false;
        }
        return true;
    }

    /// Readies the state for a save, and gives what the menu will show of it.
    ks::save_options stamp(const std::string& name) {
        const auto now = std::chrono::time_point_cast<ks::save_time::duration>(std::chrono::system_clock::now());
        const ks::save_time time = fixed_time.value_or(now);
        story_.state.fileName = name;
        story_.state.saveDate = date_of(time);
        story_.state.unlockedEndings.assign(endings_->unlockedIds.begin(), endings_->unlockedIds.end());
        return {.metadata = {{"scene", story_.state.sceneName}}, .time = time};
    }

    void load(const ks::slot_id& slot, const std::string& label) {
        const auto loaded = store_.load_into(slot, story_.state);
        if (!loaded && loaded.error().code == ks::errc::not_found) {
            std::cout << "That file is empty.\n";
        } else if (report(loaded)) {
            // A save that came from another computer brings its endings along, and an old one takes none away.
            endings_->unlockedIds.insert(story_.state.unlockedEndings.begin(), story_.state.unlockedEndings.end());
            report(endings_.save());
            story_.look();
            return;
        }
        if (loaded.error().code == ks::errc::too_new) return;
        if (loaded.backup_available()) std::cout << "There is a backup. Type: restore " << label << "\n";
    }

    void show_files() const {
        const auto rows = store_.list<PlayerData>();
        if (!report(rows)) return;
        for (ks::slot_info row : *rows) {
            std::cout << (row.number ? "File " + std::to_string(*row.number + 1) : ks::printable(row.slot)) << " : ";
            switch (row.state) {
                case ks::slot_state::good:
                    std::cout << ks::printable(row.metadata["scene"]) << " : " << date_of(row.time);
                    break;
                case ks::slot_state::empty: std::cout << "Empty"; break;
                case ks::slot_state::damaged: std::cout << "Damaged"; break;
                case ks::slot_state::edited: std::cout << "Edited"; break;
                case ks::slot_state::too_new: std::cout << "From a newer version"; break;
            }
            std::cout << (row.state != ks::slot_state::good && row.backup_available ? " : backup available\n" : "\n");
        }
    }

    void set_option(const std::string& name, std::istream& rest) {
        float level = 0;
        const auto in_range = [](float volume) { return volume >= 0 && volume <= 1; };
        const bool valid = rest >> level && in_range(level) &&
                           std::ranges::any_of(volumes, [&](const Volume& volume) { return name == volume.key; });
        if (!valid && !name.empty() && name != "reset") std::cout << "Give a name as below, and a level from 0 to 1.\n";
        for (const auto& [key, preset] : volumes) {
            if (valid && name == key) options_.set(key, level);
            if (name == "reset") options_.erase(key);
            const float volume = options_.get(key, preset);
            std::cout << key << " " << (in_range(volume) ? volume : preset) << "\n";
        }
        report(name == "reset" ? options_.overwrite() : options_.save());
    }

    void unlock(const std::string& ending) {
        if (ending.empty()) return;
        std::cout << "THE END: " << ending << "\n";
        endings_->unlockedIds.insert(ending);
        report(endings_.save());
    }

    void show_endings() const {
        std::cout << "Endings found: " << endings_->unlockedIds.size() << " of 3\n";
        for (const std::string& ending : endings_->unlockedIds) std::cout << "  " << ks::printable(ending) << "\n";
    }

    Story story_;
    ks::save_store store_;
    ks::prefs options_;
    ks::persistent<EndingsSaveData> endings_;
};

}  // namespace novel
