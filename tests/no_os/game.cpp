// A game for a platform with neither POSIX nor Win32. It is built with KEEPSAKE_NO_OS, and links no simdjson.
#include <cstdio>
#include <memory>
#include <string>

#include <keepsake/binary.hpp>
#include <keepsake/keepsake.hpp>

namespace ks = keepsake;

struct Chest {
    std::string label;
    int gold = 0;
};

namespace {

using shared_storage = std::shared_ptr<ks::storage>;

bool slots_work(const shared_storage& files) {
    ks::save_store store(files, {.body = ks::body_format::binary});
    store.save_in_background(ks::autosave, Chest{"Tr\xC3\xA9sor", 7});
    const auto loaded = store.load<Chest>(ks::autosave);
    return loaded && loaded->label == "Tr\xC3\xA9sor" && loaded->gold == 7;
}

bool settings_work(const shared_storage& files) {
    ks::prefs prefs(files, "prefs.json");
    prefs.set("volume", 3);
    ks::persistent<Chest> bank(files, "bank.json");
    bank->gold = 9;
    return prefs.save() && bank.save() && ks::prefs(files, "prefs.json").get("volume", 0) == 3 &&
           ks::persistent<Chest>(files, "bank.json")->gold == 9;
}

bool scenes_work(const shared_storage& files) {
    ks::save_store store(files);
    ks::scene scene;
    Chest chest{"cellar", 5};
    const auto handle = scene.add("chest", {{"Chest", chest}});
    if (!handle || !scene.save_all(store, "scene")) return false;
    chest.gold = 0;
    return scene.load_all(store, "scene") && chest.gold == 5;
}

/// Neither of these is as keepsake writes it, so both go to the reader.
bool reader_works() {
    const auto chest = ks::from_json<Chest>(R"({"gold": "4", /**/ "label": "a\"b"})", {.lenient = true});
    const auto cut = ks::from_json<Chest>(R"({"label": "a\")");
    return chest && chest->label == "a\"b" && chest->gold == 4 && !cut && cut.error().code == ks::errc::unexpected_end;
}

bool check(bool passed, const char* what) {
    if (!passed) std::printf("failed: %s\n", what);
    return passed;
}

}  // namespace

int main() {
    const auto files = std::make_shared<ks::memory_storage>();
    const bool passed = check(slots_work(files), "slots") && check(settings_work(files), "settings") &&
                        check(scenes_work(files), "scenes") && check(reader_works(), "reader");
    return passed ? 0 : 1;
}
