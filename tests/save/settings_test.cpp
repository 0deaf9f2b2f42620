#include <list>
#include <map>
#include <set>

#include <keepsake/adapters/unicode.hpp>
#include <save/types.hpp>

namespace settings_test {

using namespace saves;
using Endings = std::set<std::string>;

TEST_CASE_FIXTURE(with_store, "prefs get, set, has and erase") {
    ks::prefs prefs(shared, "prefs.json");
    CHECK(prefs.status());
    CHECK(prefs.get("Volume", 0.15F) == 0.15F);
    CHECK(prefs.save());
    CHECK(files_in(files).empty());

    prefs.set("Volume", 0.3F);
    prefs.set("Language", "pl");
    prefs.set("Gone", 1);
    prefs.erase("Gone");
    CHECK(prefs.save());
    CHECK(get(files, "prefs.json") == "{\n  \"Volume\": 0.3,\n  \"Language\": \"pl\"\n}");

    ks::prefs again(shared, "prefs.json");
    CHECK(again.get("Volume", 1.0F) == 0.3F);
    CHECK(again.get("Language", "en") == "pl");
    CHECK(again.has("Language"));
    CHECK_FALSE(again.has("Gone"));
    CHECK(again.get("Language", 4) == 4);
    CHECK(says(again.get<int>("Language"), "prefs.json: /Language: expected"));
    again.set("Volume", 0.3F);
    CHECK(again.save());
    CHECK(files_in(files) == names{"prefs.json"});
}

TEST_CASE_FIXTURE(with_store, "prefs take a player's typing, and keep an edit made while the game runs") {
    put(files, "prefs.json",
        "\xEF\xBB\xBF// mine\r\n{\r\n\t\"volume\": \"0.5\", /* loud */\r\n\t\"fov\": 90,\r\n}\r\n");
    ks::prefs prefs(shared, "prefs.json");
    CHECK(prefs.get("Volume", 1.0F) == 0.5F);
    prefs.set("Volume", 0.25F);
    edit(files, "prefs.json", "90", "110");
    CHECK(prefs.save());
    CHECK(get(files, "prefs.json") == "// mine\n{\n  \"volume\": 0.25, /* loud */\n  \"fov\": 110\n}");
    CHECK(prefs.get("fov", 70) == 110);
}

TEST_CASE_FIXTURE(with_store, "broken prefs are reported, and replaced only on purpose") {
    std::string broken;
    SUBCASE("a missing comma") { broken = "{\n\"fov\": 90\n\"Volume\": 1}"; }
    SUBCASE("not an object") { broken = "\n\n[90]"; }
    put(files, "prefs.json", broken);
    put(files, "prefs.json.bak", R"({"fov":80})");
    ks::prefs prefs(shared, "prefs.json");
    CHECK(says(prefs.status(), "line 3"));
    CHECK(prefs.status().backup_available());
    CHECK(prefs.get("fov", 70) == 70);

    prefs.set("fov", 100);
    CHECK(says(prefs.save(), "line 3"));
    CHECK(get(files, "prefs.json") == broken);
    CHECK(prefs.overwrite());
    CHECK(get(files, "prefs.json.damaged") == broken);
    CHECK(prefs.restore_backup());
    CHECK(prefs.get("fov", 70) == 80);
}

TEST_CASE_FIXTURE(with_store, "a blank settings file is a missing one") {
    for (const char* blank : {"", "\xEF\xBB\xBF\r\n", "// none\n/* at all */"}) {
        for (const char* name : {"prefs.json", "endings.json", "sealed.json"}) put(files, name, blank);
        ks::prefs prefs(shared, "prefs.json");
        ks::persistent<Endings> endings(shared, "endings.json");
        CHECK((prefs.status() && endings.status()));
        prefs.set("fov", 90);
        endings->insert("Ashes");
        CHECK((prefs.save() && endings.save()));
        CHECK(files_in(files) == names{"endings.json", "prefs.json", "sealed.json"});
        CHECK(ks::persistent<Endings>(shared, "sealed.json", {.checksum = true}).status());
    }
    ks::persistent<Endings> sealed(shared, "sealed.json", {.checksum = true});
    for (const char* ending : {"Ashes", "Escape"}) {
        sealed->insert(ending);
        CHECK(sealed.save());
    }
    put(files, "sealed.json", "");
    CHECK(fails(sealed.load(), errc::damaged));
    CHECK(sealed.status().backup_available());
}

TEST_CASE_FIXTURE(with_store, "the next save gives the warnings of a set, once") {
    ks::prefs prefs(shared, "prefs.json");
    for (const bool changes : {true, false}) {
        CAPTURE(changes);
        for (int frame = 0; frame < 3; ++frame) prefs.set("name", std::u16string(1, u'\xD800'));
        const ks::result<void> saved = prefs.save();
        REQUIRE((saved && saved.warnings().size() == 1));
        CHECK(saved.warnings()[0].path == "/name");
        CHECK(prefs.save().warnings().empty());
    }
}

TEST_CASE_FIXTURE(with_store, "a refusal names the call that overrides it, and each broken file is kept") {
    for (const char* broken : {"null", "[1]"}) {
        put(files, "prefs.json", broken);
        ks::prefs prefs(shared, "prefs.json");
        prefs.set("fov", 90);
        CHECK(says(prefs.save(), "; only overwrite() replaces it"));
        CHECK_FALSE(says(prefs.save(), "; ;"));
        CHECK(prefs.overwrite().warnings().at(0).message().find("; ;") == std::string::npos);
    }
    CHECK(get(files, "prefs.json.damaged.1") == "null");
    CHECK(get(files, "prefs.json.damaged") == "[1]");
}

TEST_CASE("a persistent struct migrates, and is rewritten only when it has changed") {
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    put(disk, "hero.json", R"({"coins":7} // as typed)");
    ks::persistent<Hero> hero(folder.path / "hero.json");
    CHECK(hero->gold == 7);
    CHECK(hero.save());
    CHECK(get(disk, "hero.json").ends_with("as typed"));

    hero->gold = 8;
    CHECK(hero.changed());
    CHECK(hero.save());
    CHECK(hero.save());
    CHECK(get(disk, "hero.json.bak").ends_with("as typed"));
    CHECK(ks::persistent<Hero>(folder.path / "hero.json")->gold == 8);

    ks::persistent<HeroV2> old_build(folder.path / "hero.json");
    old_build->gold = 1;
    CHECK(fails(old_build.status(), errc::too_new));
    CHECK(fails(old_build.save(), errc::too_new));
}

TEST_CASE_FIXTURE(with_store, "endings merge, and outlast slots and a second copy of the game") {
    ks::persistent<Endings> first(shared, "endings.json", {.checksum = true});
    ks::persistent<Endings> second(shared, "endings.json", {.checksum = true});
    first->insert("Ashes");
    second->insert("Escape");
    CHECK(first.save());
    CHECK(second.save());
    CHECK(store.save(1, Hero{}));
    CHECK(store.remove(1));

    first->insert("Remembered");
    CHECK(first.load());
    CHECK(*first == Endings{"Ashes", "Escape", "Remembered"});
    CHECK(first.changed());

    edit(files, "endings.json", "Escape", "Secret");
    CHECK(fails(first.save(), errc::edited));
    CHECK(first.load({.recover = true}).recovered());
    CHECK(first->size() == 3);
}

static_assert(!ks::detail::mergeable<std::multiset<int>> && !ks::detail::mergeable<std::map<int, int>>);

TEST_CASE_FIXTURE(with_store, "a persistent list is replaced, and not before its file has been loaded") {
    put(files, "scores.json", "[9 8]");
    ks::persistent<std::list<int>> scores(shared, "scores.json");
    put(files, "scores.json", "[9, 8]");
    scores->push_back(1);
    CHECK_FALSE(scores.save());
    CHECK(scores.load());
    for (const int score : {7, 6}) {
        scores->push_back(score);
        CHECK(scores.save());
    }
    CHECK(*scores == std::list{9, 8, 7, 6});
}

TEST_CASE_FIXTURE(with_store, "prefs keep their order, and tell apart keys that the file spells in two ways") {
    put(files, "prefs.json", R"({"b":1,"B":2,"a":3})");
    ks::prefs prefs(shared, "prefs.json");
    prefs.set("B", 4);
    prefs.set("b", 5);
    prefs.erase("A");
    prefs.set("c", 6);
    CHECK(prefs.save());
    CHECK(*ks::to_json(*ks::from_json<ks::value>(get(files, "prefs.json"))) == R"({"b":5,"B":4,"c":6})");
}

}  // namespace settings_test
