// A settings file that a player, or another copy of the game, changes too.
#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include <keepsake/binary.hpp>
#include <save/types.hpp>

namespace shared_settings_test {

using Mods = std::set<std::string>;

struct Video {
    int width = 800;
    int fov = 70;
    bool operator==(const Video&) const = default;
};

struct Options {
    float volume = 1;
    Video video;
    Mods mods;
    std::map<int, Video> screens;
    std::vector<int> scores;
    std::array<int, 2> keys{};
    std::optional<Video> headset;
    bool operator==(const Options&) const = default;
};

inline int hook_calls = 0;

struct Audio {
    int volume = 1;
    std::vector<int> presets;
    void apply() {
        ++hook_calls;
        if (presets.empty()) presets = {7};
    }
};

struct Sound {
    Audio audio;
    int other = 0;
};

struct OldSound {
    Audio audio;
};

struct Best {
    int score = 0;
    void merge(Best& other) { score = std::max(score, other.score); }
};

struct Unit {
    int hp = 1;
    Unit* target = nullptr;
};

template <class Extra> struct Party {
    Unit leader;
    std::vector<Unit> others;
    Extra extra;
};

struct Locked {
    int level = 1;
    std::mutex lock;
};

}  // namespace shared_settings_test

template <> struct keepsake::describe<shared_settings_test::Audio> {
    static constexpr auto value = record().after_load(&shared_settings_test::Audio::apply);
};
template <> struct keepsake::describe<shared_settings_test::Sound> {
    using T = shared_settings_test::Sound;
    static T upgrade(shared_settings_test::OldSound old) { return {std::move(old.audio), 5}; }
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(upgrade));
};
template <> struct keepsake::describe<shared_settings_test::Unit> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<shared_settings_test::Locked> {
    static constexpr auto value = record(field<&shared_settings_test::Locked::lock>.skip());
};

namespace shared_settings_test {

using namespace saves;

TEST_CASE_FIXTURE(with_store, "an erase from a set lasts, through a stale copy's save and through a load") {
    ks::persistent<Mods> first(shared, "mods.json");
    *first = {"cheats", "hd", "maps"};
    REQUIRE(first.save());
    ks::persistent<Mods> stale(shared, "mods.json");
    first->erase("cheats");
    REQUIRE(first.save());
    for (const char* mod : {"music", "skins"}) {
        stale->insert(mod);
        REQUIRE(stale.save());
    }
    CHECK(*ks::persistent<Mods>(shared, "mods.json") == Mods{"hd", "maps", "music", "skins"});

    stale->erase("hd");
    stale->insert("unsaved");
    REQUIRE(stale.load());
    CHECK(*stale == Mods{"maps", "music", "skins", "unsaved"});
    stale->clear();
    REQUIRE(stale.overwrite());
    CHECK(stale->empty());
    CHECK(ks::persistent<Mods>(shared, "mods.json")->empty());
}

TEST_CASE_FIXTURE(with_store, "two copies that change different things undo nothing of each other's") {
    using change = void (*)(Options&, int);
    static constexpr std::array<change, 9> changes{[](Options& to, int n) { to.volume = static_cast<float>(n); },
                                                   [](Options& to, int n) { to.video.fov = n; },
                                                   [](Options& to, int n) { to.video.width = n; },
                                                   [](Options& to, int n) { to.screens[1].fov = n; },
                                                   [](Options& to, int n) { to.screens[1].width = n; },
                                                   [](Options& to, int n) { to.keys[0] = n; },
                                                   [](Options& to, int n) { to.keys[1] = n; },
                                                   [](Options& to, int n) { to.headset->fov = n; },
                                                   [](Options& to, int n) { to.headset->width = n; }};
    ks::persistent_options how;
    SUBCASE("plain") {}
    SUBCASE("unity") { how.dialect = ks::dialect::unity; }
    SUBCASE("binary") { how.body = ks::body_format::binary; }

    Options expected{.screens = {{1, {}}}, .headset = Video{}};
    ks::persistent<Options> first(shared, "options", how);
    *first = expected;
    REQUIRE(first.save());
    ks::persistent<Options> second(shared, "options", how);
    std::mt19937 random(19);
    for (int n = 1000; n < 1100; ++n) {
        ks::persistent<Options>& copy = random() % 2 == 0 ? first : second;
        const auto both = [&](const auto& apply) { apply(*copy), apply(expected); };
        const std::size_t pick = random() % (changes.size() + 5);
        if (pick < changes.size()) both([&](Options& to) { changes.at(pick)(to, n); });
        if (pick == 9) both([&](Options& to) { to.scores.push_back(n); });
        if (pick == 10) both([&](Options& to) { to.mods.insert(std::to_string(n)), to.screens[n]; });
        if (pick == 11 && !copy->mods.empty()) {
            both([mod = *copy->mods.begin()](Options& to) { to.mods.erase(mod), to.screens.erase(std::stoi(mod)); });
        }
        REQUIRE((pick == 12 ? ks::result<void>(copy.load()) : copy.save()));
        REQUIRE(*ks::persistent<Options>(shared, "options", how) == expected);
    }
}

TEST_CASE_FIXTURE(with_store, "where changes to a list do not add up, ours are saved and the old file is kept") {
    put(files, "options", R"({"scores":[3,2,1]})");
    ks::persistent<Options> options(shared, "options");
    put(files, "options", R"({"scores":[9,3,2],"volume":4})");
    options->scores = {8, 3, 2};
    const auto saved = options.save();
    REQUIRE((saved && saved.warnings().size() == 1));
    CHECK(saved.warnings()[0].message().find("options: /scores") != std::string::npos);
    CHECK(get(files, "options.kept") == R"({"scores":[9,3,2],"volume":4})");
    CHECK(*ks::persistent<Options>(shared, "options") == Options{.volume = 4, .scores = {8, 3, 2}});
}

TEST_CASE_FIXTURE(with_store, "keys that this build has no field for stay in the file, with their comments") {
    put(files, "options", R"({"volume":2})");
    ks::persistent<Options> options(shared, "options");
    put(files, "options",
        "// mine\n{\"video\":{\"FOV\":90,\"hdr\":[1, /* peak */ 2,]},\"screens\":{\"3\":{\"hz\":60}},\"vr\":true}");
    for (const int width : {1, 2, 3}) {
        options->video.width = width;
        REQUIRE(options.save());
    }
    const std::string text = *ks::reformat_json(get(files, "options"));
    CHECK(text ==
          R"({"volume":1,"video":{"width":3,"fov":90,"hdr":[1,2]},"mods":[],)"
          R"("screens":{"3":{"width":800,"fov":70,"hz":60}},"scores":[],"keys":[0,0],"headset":null,"vr":true})");
    CHECK(get(files, "options").find("peak") != std::string::npos);
    CHECK(files_in(files) == names{"options", "options.bak"});
}

TEST_CASE_FIXTURE(with_store, "unknown keys that cannot stay in the file are set aside with it, once") {
    put(files, "videos", R"([{"hdr":true}])");
    for (const int width : {1, 2, 3, 4}) {
        ks::persistent<std::vector<Video>> videos(shared, "videos");
        videos->at(0).width = width;
        REQUIRE(videos.save());
    }
    CHECK(files_in(files) == names{"videos", "videos.bak", "videos.kept"});
    CHECK(get(files, "videos.kept") == R"([{"hdr":true}])");
}

TEST_CASE_FIXTURE(with_store, "merge decides every save, and overwrite only if the file has news") {
    ks::persistent<Best> best(shared, "best", {.checksum = true});
    for (const int score : {9, 4}) {
        best->score = score;
        REQUIRE(best.save());
    }
    CHECK(best->score == 9);
    best->score = 1;
    REQUIRE(best.overwrite());
    CHECK(ks::persistent<Best>(shared, "best", {.checksum = true})->score == 1);
}

TEST_CASE_FIXTURE(with_store, "a save runs no after_load, and does not take what one did for another's change") {
    put(files, "sound", R"({"audio":{"volume":3}})");
    ks::persistent<Sound> sound(shared, "sound");
    hook_calls = 0;
    SUBCASE("the file is as it was") {}
    SUBCASE("it has been edited") { edit(files, "sound", "3", "4"); }
    const int volume = get(files, "sound").find('4') != std::string::npos ? 4 : 3;
    for (const int preset : {8, 9}) {
        sound->audio.presets.push_back(preset);
        REQUIRE(sound.save());
    }
    CHECK(hook_calls == 0);
    REQUIRE(sound.load());
    CHECK((sound->audio.volume == volume && sound->other == 5));
    CHECK(sound->audio.presets == std::vector{7, 8, 9});
}

TEST_CASE_FIXTURE(with_store, "comments stay with their keys, save after save") {
    put(files, "prefs.json",
        "// top\r\n{ // opening\r\n"
        "// above\r\n\"fps\": /* before */ 60, // beside\r\n"
        "\"Url\": \"http://a\", // url\r\n"
        "// of a key that goes\r\n\"Old\": {\"a\": 1 /* deep */},\r\n"
        "\"List\": [\"a\", // of a\r\n\"b\"], \"None\": [\r\n// empty\r\n],\r\n"
        "// last\r\n} // closing\r\n// end");
    for (const int volume : {1, 2, 3}) {
        ks::prefs prefs(shared, "prefs.json");
        REQUIRE(prefs.status());
        prefs.erase("Old");
        prefs.set("List", std::vector<std::string>{"new", "a", "b"});
        prefs.set("Fps", volume);
        REQUIRE(prefs.save());
        CHECK(get(files, "prefs.json") == "// top\n{ // opening\n  // above\n  \"fps\": " + std::to_string(volume) +
                                              R"(, /* before */ // beside
  "Url": "http://a", // url
  // of a key that goes
  /* deep */
  "List": [
    "new",
    "a", // of a
    "b"
  ],
  "None": [
    // empty
  ]
  // last
} // closing
// end)");
    }
}

TEST_CASE_FIXTURE(with_store, "a comment anywhere in a file survives, and changes no value") {
    const std::string text = R"({"audio":{"volume":3,"presets":[1,2]},"gone":[{},[]]})";
    for (ks::json_cursor at(text);; at.next()) {
        for (const char* comment : {"// mine\n", "/* mine\n*/", "\n// mine\n/* too\n*/ // and\n"}) {
            put(files, "sound", std::string(text).insert(text.size() - at.rest().size(), comment));
            std::size_t size = 0;
            for (const int other : {1, 2, 3}) {
                ks::persistent<Sound> sound(shared, "sound");
                REQUIRE((sound.status() && sound->audio.volume == 3 && sound->audio.presets.size() == 2));
                sound->other = other;
                REQUIRE(sound.save());
                const std::string saved = get(files, "sound");
                CAPTURE(saved);
                REQUIRE(saved.find("mine") != std::string::npos);
                REQUIRE((other != 3 || saved.size() == size));
                size = saved.size();
            }
        }
        if (at.at_end()) break;
    }
}

TEST_CASE_FIXTURE(with_store, "a file of nothing but comments keeps them") {
    put(files, "prefs.json", "\xEF\xBB\xBF// \"Fps\": 144");
    ks::prefs prefs(shared, "prefs.json");
    prefs.set("Fps", 60);
    REQUIRE(prefs.save());
    CHECK(get(files, "prefs.json") == "{\n  \"Fps\": 60\n}\n// \"Fps\": 144");
}

TEST_CASE_TEMPLATE("a value's own pointers, and references to it, outlast loads, saves and moves", Extra, int,
                   std::deque<int>) {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::persistent<Party<Extra>> party(files, "party");
    const Party<Extra>& held = *party;
    party->others.push_back({5, &party->leader});
    REQUIRE(party.save());
    REQUIRE(party.load());
    CHECK(held.others.at(0).target == &held.leader);

    ks::persistent<Party<Extra>> other(files, "party");
    CHECK(other->others.at(0).target == &other->leader);
    other = std::move(party);
    const ks::persistent<Party<Extra>> last = std::move(other);
    CHECK((&*last == &held && last->others.at(0).target == &held.leader));
}

TEST_CASE_FIXTURE(with_store, "a reference to a value that cannot move outlasts a load, and a temporary gives copies") {
    ks::persistent<Locked> locked(shared, "locked");
    const int& level = locked->level;
    put(files, "locked", R"({"level":4})");
    REQUIRE(locked.load());
    CHECK((&level == &locked->level && level == 4));

    put(files, "mods", R"(["a"])");
    for (const std::string& mod : *ks::persistent<Mods>(shared, "mods")) CHECK(mod == "a");
    const auto& status = ks::prefs(shared, "mods").status();
    CHECK(fails(status, errc::type_mismatch));
}

TEST_CASE_FIXTURE(with_store, "a stored false is a result that succeeded") {
    ks::prefs prefs(shared, "prefs.json");
    prefs.set("Permadeath", false);
    const auto found = prefs.get<bool>("Permadeath");
    CHECK((found && !*found));
    CHECK_FALSE(prefs.get("Permadeath", true));
    CHECK(prefs.get<bool>("Other").error().code == errc::not_found);
}

TEST_CASE_FIXTURE(with_store, "a store's messages do not advise the lenient read that it lacks") {
    for (const std::string body : {R"({"volume":"2"})", R"({"mods":null})", R"({"volume":1,})", R"({"volume":1 /**/})",
                                   R"({"headset":{"$id":"1"},"video":{"$ref":"1"}})"}) {
        CAPTURE(body);
        CHECK(says(ks::from_json<Options>(body), "read_options.lenient"));
        put(files, "1.sav", body);
        CHECK_FALSE(says(store.load<Options>(1), "read_options"));
    }
}

}  // namespace shared_settings_test
