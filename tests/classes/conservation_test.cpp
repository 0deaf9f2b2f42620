// Builds with different types take turns on one folder. None may drop what it has no place for, and none may pile up
// files when it is alone. tests/storage/conservation_test.cpp does the same for damaged files, codecs and versions.
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>
#include <storage/helpers.hpp>

namespace typed_conservation_test {

// Each type's `mark` is a text that no other save has, in a place that only it and the types after it know.
struct Pack {
    int slots = 0;
};
struct Old {
    int gold = 0;
    std::vector<Pack> packs{1};
};

struct RoomyPack {
    int slots = 0;
    std::string mark;
};
struct WithKey {
    int gold = 0;
    std::vector<RoomyPack> packs{1};
};

struct Atlas {
    std::string mark;
};

template <int Version> struct Pet {
    std::string mark;
};
template <int Version> struct Keeper {
    Pet<Version> pet;
};

struct Summary {
    int gold = 0;
};

}  // namespace typed_conservation_test

template <> struct keepsake::describe<typed_conservation_test::Pet<1>> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 1;
};
template <> struct keepsake::describe<typed_conservation_test::Pet<2>> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>());
};

namespace typed_conservation_test {

using namespace saves;

void mark(Old& /*state*/, const std::string& /*text*/) {}
void mark(WithKey& state, const std::string& text) { state.packs.at(0).mark = "<key" + text; }
void mark(Atlas& state, const std::string& text) { state.mark = "<atlas" + text; }
void mark(Keeper<1>& /*state*/, const std::string& /*text*/) {}
void mark(Keeper<2>& state, const std::string& text) { state.pet.mark = "<pet" + text; }

struct build {
    /// The start of the marks that it has a place for.
    std::string own;
    std::function<void(ks::save_store&, const ks::slot_id&, const std::string& text, bool in_background)> save;
    std::function<void(ks::save_store&, const ks::slot_id&)> load;
};

template <class T> build struct_build(std::string own) {
    const auto save = [](ks::save_store& store, const ks::slot_id& slot, const std::string& text, bool in_background) {
        T state;
        mark(state, text);
        in_background ? store.save_in_background(slot, state) : static_cast<void>(store.save(slot, state));
        static_cast<void>(store.flush());
    };
    return {std::move(own), save,
            [](ks::save_store& store, const ks::slot_id& slot) { static_cast<void>(store.load<T>(slot)); }};
}

template <class T> build scene_build(std::string own) {
    const auto save = [](ks::save_store& store, const ks::slot_id& slot, const std::string& text, bool in_background) {
        T state;
        mark(state, text);
        ks::scene scene;
        const auto handle = scene.add("hero", {{"Hero", state}});
        in_background ? scene.save_all_in_background(store, slot) : static_cast<void>(scene.save_all(store, slot));
        static_cast<void>(store.flush());
    };
    const auto load = [](ks::save_store& store, const ks::slot_id& slot) {
        T state;
        ks::scene scene;
        const auto handle = scene.add("hero", {{"Hero", state}});
        if (scene.begin_load(store, slot)) scene.abort_load({.detail = "the player pressed Esc"});
        static_cast<void>(scene.load_all(store, slot));
    };
    return {std::move(own), save, load};
}

std::set<std::string> marks_in(ks::storage& files) {
    std::set<std::string> marks;
    for (const std::string& name : files_in(files)) {
        const std::string bytes = get(files, name);
        for (const char* kind : {"<key", "<atlas", "<pet"}) {
            const std::size_t at = bytes.find(kind);
            if (at != std::string::npos) marks.insert(bytes.substr(at, bytes.find('>', at) - at));
        }
    }
    return marks;
}

const std::vector<ks::store_options> kinds_of_store{
    {.autosaves = 2}, {.autosaves = 2, .plain = true}, {.autosaves = 2, .body = ks::body_format::binary}};

/// Random runs of `builds`, any of which may end in a crash. Gives the folder that is left.
names play(const std::vector<build>& builds, const ks::store_options& options, unsigned seed, int runs) {
    std::mt19937 random(seed);
    auto files = std::make_shared<ks::memory_storage>();
    for (int run = 0, saves = 0; run < runs; ++run) {
        INFO("seed ", seed, ", run ", run);
        const build& game = builds[random() % builds.size()];
        const std::set<std::string> before = marks_in(*files);
        ks::save_store store(files, options);
        bool has_saved = false;
        for (auto calls = random() % 7; calls > 0; --calls) {
            const ks::slot_id slot = random() % 2 == 0 ? ks::slot_id(ks::autosave) : ks::slot_id(1);
            const auto kind = random() % 9;
            if (kind < 5) game.save(store, slot, std::to_string(++saves) + ">", kind == 0);
            if (kind == 5) game.load(store, slot);
            if (kind == 6) static_cast<void>(store.load<Summary>(slot));
            if (kind == 7 && !slot.is_autosave()) static_cast<void>(store.restore_backup(slot));
            // Until then, nothing has told the store which type it is that drops a file.
            if (kind == 8 && has_saved) static_cast<void>(store.copy(1, 2, {.overwrite = true}));
            has_saved = has_saved || (kind < 5 && !slot.is_autosave() && store.load_text(1));
        }
        const std::set<std::string> after = marks_in(*files);
        for (const std::string& one : before) {
            CAPTURE(one);
            REQUIRE((one.starts_with(game.own) || after.contains(one)));
        }
        if (random() % 2 == 0) files = after_crash(*files);
    }
    return files_in(*files);
}

const std::vector<build> structs{struct_build<Old>("none"), struct_build<WithKey>("<key"),
                                 struct_build<Atlas>("<atlas"), struct_build<Keeper<1>>("none"),
                                 struct_build<Keeper<2>>("<pet")};
const std::vector<build> scenes{scene_build<Old>("none"), scene_build<WithKey>("<key"), scene_build<Keeper<1>>("none"),
                                scene_build<Keeper<2>>("<pet")};

TEST_CASE("no build drops a key that it skips, a slot of another struct, or a newer nested object") {
    for (unsigned seed = 0; seed < 9; ++seed) {
        play(structs, kinds_of_store[seed % 3], seed, 25);
        play(scenes, kinds_of_store[seed % 3], seed, 25);
        play({structs[2], scenes[1]}, kinds_of_store[seed % 3], seed, 10);
    }
}

TEST_CASE("a build that is alone keeps nothing for good, whatever its menu reads and however its runs end") {
    unsigned seed = 0;
    for (const build& game : {structs[1], structs[4], scenes[1], scenes[3]}) {
        for (const ks::store_options& options : kinds_of_store) {
            const names left = play({game}, options, ++seed, 40);
            for (const std::string& name : left) CHECK(name.find(".kept") == std::string::npos);
            CHECK(left.size() <= 4 * 4 + 2);
        }
    }
}

TEST_CASE("what an older build skipped is kept once, and the save that sets it aside says where") {
    const auto files = std::make_shared<ks::memory_storage>();
    for (int round = 0; round < 3; ++round) {
        for (const int gold : {1, 2}) REQUIRE(ks::save_store(files).save(1, WithKey{gold + round, {{4, "dragon"}}}));
        ks::save_store older(files);
        const auto saved = older.save(1, *older.load<Old>(1));
        CHECK(older.save(1, Old{}).warnings().empty());
        CHECK(saved.warnings().size() == (round == 0 ? 1 : 0));
        for (const ks::warning& note : saved.warnings()) CHECK(note.detail.ends_with("1.sav.kept"));
    }
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.kept"});
    CHECK(get(*files, "1.sav.kept").ends_with(R"({"gold":2,"packs":[{"slots":4,"mark":"dragon"}]})"));
}

TEST_CASE("the same value in another place is other data") {
    const auto files = std::make_shared<ks::memory_storage>();
    for (const char* packs : {R"([{"ring":true},{}])", R"([{},{"ring":true}])"}) {
        REQUIRE(ks::text_store(files).save_text(1, std::string(R"({"packs":)") + packs + "}"));
        for (int i = 0; i < 2; ++i) CHECK(ks::save_store(files).save(1, Old{}));
    }
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.kept", "1.sav.kept.1"});
}

TEST_CASE("skipped keys outlast a patch, and a save of text with no type") {
    for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)}) {
        for (const bool is_typed : {true, false}) {
            const auto files = std::make_shared<ks::memory_storage>();
            REQUIRE(ks::save_store(files).save(slot, WithKey{1, {{4, "<key>"}}}));
            ks::save_store store(files);
            CHECK(warns(store.load<Old>(slot), errc::unknown_key));
            if (is_typed) CHECK(store.save(slot, Old{}));
            ks::text_store patched(files);
            for (int i = 0; i < 7; ++i)
                CHECK((is_typed ? patched.save_text(slot, "{}", {2}) : store.save_text(slot, "{}")));
            CHECK(marks_in(*files).contains("<key"));
        }
    }
}

TEST_CASE("a file of an older version that was never loaded is a spare") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files);
    REQUIRE(store.save(1, Atlas{"<atlas>"}));
    for (int i = 0; i < 5; ++i) CHECK(store.save(1, Pet<2>{}));
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.spare"});
}

TEST_CASE("a slot that holds each of two types in turn stays bounded, unless one is read as the other") {
    const auto files = std::make_shared<ks::memory_storage>();
    for (int run = 0; run < 10; ++run) {
        ks::save_store store(files);
        CHECK((run == 0 || store.load<Atlas>(1)));
        CHECK((store.save(1, Old{run}) && store.save(1, Atlas{std::to_string(run)})));
    }
    CHECK(files_in(*files).size() <= 6);
    ks::save_store store(files);
    CHECK((store.save(2, Atlas{"<atlas>"}) && store.load<Old>(2) && store.save(2, Old{})));
    CHECK(get(*files, "2.sav.kept").find("<atlas>") != std::string::npos);
}

TEST_CASE("a settings file's unknown keys are kept too") {
    const auto files = std::make_shared<ks::memory_storage>();
    put(*files, "unlocks.json", R"({"gold":1,"endings":"<key>"})");
    ks::persistent<Summary> unlocks(files, "unlocks.json");
    for (int i = 0; i < 3; ++i) CHECK((++unlocks->gold, unlocks.save()));
    CHECK(marks_in(*files).contains("<key"));
}

TEST_CASE("a field that a patch removed is kept once, though a scene meets it level by level") {
    const auto files = std::make_shared<ks::memory_storage>();
    std::vector<WithKey> before(6);
    ks::scene old_scene;
    std::vector<ks::saveable> handles;
    for (WithKey& one : before) handles.push_back(*old_scene.add(std::to_string(handles.size()), {{"Hero", one}}));
    ks::save_store store(files);
    REQUIRE(old_scene.save_all(store, 1));
    for (std::size_t level = 0; level < before.size(); ++level) {
        store = ks::save_store(files);
        ks::scene scene;
        Old hero;
        REQUIRE(scene.load_all(store, 1));
        const auto handle = scene.add(std::to_string(level), {{"Hero", hero}});
        CHECK((warns(scene.claim(), errc::unknown_key) && scene.save_all(store, 1)));
    }
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.kept"});
}

TEST_CASE("a key that a load skipped in an object that it migrated is kept too") {
    const auto files = std::make_shared<ks::memory_storage>();
    REQUIRE(ks::text_store(files).save_text(1, R"({"pet":{"$version":1,"collar":"red"}})"));
    CHECK(warns(ks::save_store(files).load<Keeper<2>>(1), errc::unknown_key));
    for (int i = 0; i < 3; ++i) CHECK(ks::save_store(files).save(1, Keeper<2>{}));
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.kept"});
}

TEST_CASE("a scene's kept data is no reason to keep a file, until a level claims it and skips a key") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files);
    scenes[1].save(store, 1, "1>", false);
    ks::scene scene;
    Old other;
    const auto in_this_level = scene.add("guard", {{"Hero", other}});
    REQUIRE(scene.load_all(store, 1));
    for (int i = 0; i < 3; ++i) CHECK(scene.save_all(store, 1));
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak"});

    Old hero;
    const auto in_next_level = scene.add("hero", {{"Hero", hero}});
    CHECK(warns(scene.claim(), errc::unknown_key));
    for (int i = 0; i < 3; ++i) CHECK(scene.save_all(store, 1));
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "1.sav.kept"});
    CHECK(marks_in(*files).contains("<key1"));
}

}  // namespace typed_conservation_test
