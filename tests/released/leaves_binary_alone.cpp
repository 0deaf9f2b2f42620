// Built against the headers of an earlier release: each save of a later format is too new for it, and
// nothing that it does unforced changes one.
#include <cstdio>
#include <map>
#include <memory>
#include <string>

#include <keepsake/save/storage/memory.hpp>
#include <keepsake/save/text_store.hpp>

namespace {

namespace ks = keepsake;

int failures = 0;

void check(bool holds, const std::string& file, const char* claim) {
    if (!holds) std::printf("%s: it is not so that %s\n", file.c_str(), claim);
    failures += holds ? 0 : 1;
}

template <class Result> bool too_new(const Result& outcome) {
    return !outcome && outcome.error().code == ks::errc::too_new;
}

std::map<std::string, std::string> content_of(ks::storage& files) {
    std::map<std::string, std::string> content;
    for (const std::string& name : files.list().value_or({})) {
        content[name] = files.read(name, 0, std::string::npos)->bytes;
    }
    return content;
}

void try_file(const std::string& file, std::string_view bytes) {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::text_store store(files);
    // The game went on to a later format, and the player has gone back to the earlier build.
    for (int i = 0; i < 4; ++i)
        check(store.save_text(1, "[1]") && store.save_text(ks::autosave, "[1]"), file, "it saves");
    for (const char* name : {"1.sav", "autosave-2.sav", "2.sav.bak"})
        check(!!files->write(name, {&bytes, 1}), file, "it is put");
    const auto before = content_of(*files);

    check(store.info(1)->state == ks::slot_state::too_new, file, "it is listed as too new");
    check(too_new(store.load_text(1)), file, "a load is refused");
    check(too_new(store.load_text(1, {}, {.recover = true, .accept_edited = true, .force = true, .salvage = true})),
          file, "a load with every option is refused");
    check(too_new(store.save_text(1, "[2]")), file, "a save is refused");
    check(too_new(store.save_text(2, "[2]")), file, "a save is refused where only the backup is left");
    const auto newest = store.load_text(ks::autosave);
    check(too_new(newest) || !newest.warnings().empty(), file, "an older autosave is not passed off as the newest");
    for (int i = 0; i < 4; ++i) {
        check(too_new(store.save_text(ks::autosave, "[2]")), file, "an autosave is refused");
        store.save_text_in_background(ks::autosave, "[2]");
        check(too_new(store.flush().at(0).status), file, "a background autosave is refused");
    }
    check(content_of(*files) == before, file, "no file has changed");

    check(!!store.save_text(1, "[2]", {1}, {.force = true}), file, "a forced save succeeds");
    check(content_of(*files)["1.sav.newer"] == bytes, file, "a forced save sets it aside");
}

}  // namespace

/// The argument is a folder of such saves.
int main(int count, char** arguments) {
    if (count != 2) return 2;
    ks::disk_storage fixtures(arguments[1]);
    const auto files = content_of(fixtures);
    check(!files.empty(), arguments[1], "there are saves");
    for (const auto& [name, bytes] : files) try_file(name, bytes);
    return failures == 0 ? 0 : 1;
}
