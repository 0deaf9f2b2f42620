// The page calls `play` for each thing that a game would do, and gets the outcome in words.
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <keepsake/save.hpp>

namespace web_game {

namespace ks = keepsake;

struct Player {
    int gold = 0;
};

std::string name_of(const ks::diagnostic& note) {
    if (note.code == ks::errc::not_stored) return "not_stored";
    if (note.code == ks::errc::not_found) return "not_found";
    if (note.code == ks::errc::damaged) return "damaged";
    if (note.code == ks::errc::too_deep) return "too_deep";
    const std::map<int, std::string> names{{EAGAIN, "loading"}, {EBUSY, "other_tab"}, {ENOSPC, "quota"}};
    return note.code == ks::errc::io && names.contains(note.os_code) ? names.at(note.os_code) : note.message();
}

std::string words(const ks::result<void>& outcome) {
    std::string text = outcome ? "ok" : "error " + name_of(outcome.error());
    for (const ks::warning& note : outcome.warnings()) text += " but " + name_of(note);
    return text;
}

std::string words(const std::vector<ks::save_event>& events) {
    std::string text;
    for (const ks::save_event& event : events) text += event.slot + " " + words(event.status) + ";";
    return text;
}

/// Changes no byte, and notes where it ran.
ks::codec thread_watcher(std::thread::id& ran_on) {
    const auto pass = [](std::string_view bytes, auto&&...) { return ks::result<std::string>(std::string(bytes)); };
    const auto note = [&ran_on, pass](std::string_view bytes, auto&&...) {
        ran_on = std::this_thread::get_id();
        return pass(bytes);
    };
    return {.name = "watcher", .encode = note, .decode = pass};
}

/// A browser compresses what it stores.
std::vector<std::byte> noise(std::size_t size) {
    std::minstd_rand random(size);
    std::vector<std::byte> bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() >> 8U);
    return bytes;
}

std::string play(std::string_view verb, const std::string& slot, int number) {
    static const std::filesystem::path folder = *ks::save_folder("Ash", "Żółw: Fire");
    static std::thread::id ran_on;
    static ks::save_store store(folder, {.codecs = {thread_watcher(ran_on)}});

    if (verb == "status") {
        const auto state = ks::folder_status(slot.empty() ? folder : std::filesystem::path(slot));
        if (!state) return words(state.status());
        if (*state == ks::folder_state::loading) return "loading";
        return *state == ks::folder_state::stored ? "stored" : "not_stored";
    }
    if (verb == "save") return words(store.save(slot, Player{number}));
    if (verb == "save_in") return words(ks::save_store(slot).save(1, Player{number}));
    if (verb == "background") store.save_in_background(slot, Player{number});
    if (verb == "large") store.save_in_background(slot, Player{number}, {.thumbnail = noise(1'000'000)});
    if (verb == "poll") return words(store.poll());
    if (verb == "flush") return words(store.flush());
    if (verb == "pending") return std::to_string(store.pending());
    if (verb == "thread") return ran_on == std::this_thread::get_id() ? "main" : "worker";
    if (verb == "exists") return store.exists(slot) ? "yes" : "no";
    if (verb == "list") return words(store.list().status());
    if (verb == "remove") return words(store.remove(slot));
    if (verb == "restore") return words(store.restore_backup(slot));
    if (verb == "nest") {
        const auto depth = static_cast<std::size_t>(number);
        const auto nested = ks::from_json<ks::value>(std::string(depth, '[') + std::string(depth, ']'));
        return words(nested ? ks::to_json(*nested).status() : nested.status());
    }
    if (verb == "load") {
        const auto player = store.load<Player>(slot, {.recover = number != 0});
        return player ? std::to_string(player->gold) : words(player.status());
    }
    if (verb == "get" || verb == "set" || verb == "unset") {
        ks::prefs prefs(folder / "profile" / "prefs.json");
        if (verb == "get") return prefs.status() ? std::to_string(prefs.get(slot, 0)) : words(prefs.status());
        if (verb == "unset") return words(prefs.restore_backup());
        prefs.set(slot, number);
        return words(prefs.save());
    }
    return "";
}

}  // namespace web_game

extern "C" const char* play(const char* verb, const char* slot, int number) {
    static std::string answer;
    answer = web_game::play(verb, slot, number);
    return answer.c_str();
}
