// What a settings file holds after two sides have changed it.
#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <random>
#include <set>
#include <variant>

#include <keepsake/binary.hpp>
#include <save/types.hpp>

namespace settings_merge_test {

enum class Perk : std::uint8_t { none = 0, fire = 1, ice = 2, both = 3, wind = 4 };

struct Key {
    int code = 0;
    bool operator==(const Key&) const = default;
};
struct Pad {
    int button = 0;
    int code = 0;
    bool operator==(const Pad&) const = default;
};
struct Mouse {
    int wheel = 0;
    int code = 0;
    bool operator==(const Mouse&) const = default;
};
using Input = std::variant<Key, Pad, Mouse>;

struct Custom {
    Input jump;
    std::set<int> seen;
    std::bitset<8> won;
    Perk perks = Perk::none;
    std::vector<bool> read;
    std::array<int, 2> pair{};
    bool operator==(const Custom&) const = default;
};
using Scheme = std::variant<Custom, int>;

struct Profile {
    Scheme scheme;
    std::map<int, Custom> entries;
    std::map<int, Custom> parallel;
    bool operator==(const Profile&) const = default;
};

struct Log {
    std::vector<int> seen;
    int volume = 1;
};

struct Video {
    int width = 800;
    int fov = 70;
    std::vector<Key> keys;
};

struct Renamed {
    int volume = 1;
    std::vector<Key> keys;
};

struct Lens {
    int zoom = 1;
};
struct Camera {
    Lens lens;
    int tilt = 0;
};

struct Counter {
    int launches = 0;
    void count() { ++launches; }
};

struct Unlocks {
    std::set<int> endings{0};
    int volume = 1;
    void merge(Unlocks& other) { endings.merge(other.endings); }
};

struct Range {
    std::array<int, 2> ends{0, 9};
};

}  // namespace settings_merge_test

template <> struct keepsake::describe<settings_merge_test::Perk> {
    static constexpr auto value = enumeration().flags();
};
template <> struct keepsake::describe<settings_merge_test::Input> {
    static constexpr auto value = tagged(tag<settings_merge_test::Key>("key"), tag<settings_merge_test::Pad>("pad"),
                                         tag<settings_merge_test::Mouse>("mouse"))
                                      .key("$type");
};
template <> struct keepsake::describe<settings_merge_test::Scheme> {
    static constexpr auto value = tagged(tag<settings_merge_test::Custom>("custom"), tag<int>("preset"));
};
template <> struct keepsake::describe<settings_merge_test::Profile> {
    static constexpr auto value = record(field<&settings_merge_test::Profile::parallel>.via(parallel_lists<>));
};
template <> struct keepsake::describe<settings_merge_test::Renamed> {
    static void rename(keepsake::value& old) { old.rename("v", "volume"); }
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(rename));
};
template <> struct keepsake::describe<settings_merge_test::Lens> {
    static void rename(keepsake::value& old) { old.rename("z", "zoom"); }
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(rename));
    static constexpr auto value = record().versioned(1);
};
template <> struct keepsake::describe<settings_merge_test::Counter> {
    static constexpr auto value = record().after_load(&settings_merge_test::Counter::count);
};
template <> struct keepsake::describe<settings_merge_test::Range> {
    using Range = settings_merge_test::Range;
    static constexpr adapter value{[](const Range& range) { return range.ends; },
                                   [](std::array<int, 2> ends) -> result<Range> {
                                       if (ends[0] > ends[1]) return error{.code = errc::invalid_value};
                                       return Range{ends};
                                   }};
};

namespace settings_merge_test {

using namespace saves;

inline constexpr unsigned cell_count = 18;

/// Changes one of the parts that no other change touches.
inline void change(Custom& to, unsigned cell, int n) {
    if (cell == 0) to.jump = n % 2 == 0 ? Input(Pad{n, n}) : Input(Mouse{n, n});
    if (cell >= 1 && cell < 5 && to.seen.erase(static_cast<int>(cell)) == 0) to.seen.insert(static_cast<int>(cell));
    if (cell >= 5 && cell < 9) to.won.flip(cell - 5);
    if (cell >= 9 && cell < 13) to.perks = static_cast<Perk>(static_cast<unsigned>(to.perks) ^ (1U << (cell - 9)));
    if (cell >= 13 && cell < 16) {
        to.read.resize((std::max)(to.read.size(), std::size_t{cell} - 12));
        to.read[cell - 13] = !to.read[cell - 13];
    }
    if (cell >= 16) to.pair.at(cell - 16) = n;
}

inline void change(Profile& to, unsigned cell, int n) {
    const std::array places{&std::get<Custom>(to.scheme), &to.entries[1], &to.parallel[1], &to.parallel[2]};
    change(*places.at(cell / cell_count), cell % cell_count, n);
}

TEST_CASE("a merge is the other side's changes and then ours, in any part of any type") {
    ks::persistent_options how;
    SUBCASE("plain") {}
    SUBCASE("native") { how.dialect = ks::dialect::native; }
    SUBCASE("newtonsoft") { how.dialect = ks::dialect::newtonsoft; }
    SUBCASE("binary") { how.body = ks::body_format::binary; }
    std::mt19937 random(7);
    for (int round = 0; round < 40; ++round) {
        CAPTURE(round);
        Profile base{.entries = {{1, {}}}, .parallel = {{1, {}}, {2, {}}}};
        for (unsigned cell = 0; cell < 4 * cell_count; ++cell) {
            if (random() % 4 == 0) change(base, cell, 1);
        }
        Profile ours = base;
        Profile theirs = base;
        Profile expected = base;
        for (unsigned cell = 0; cell < 4 * cell_count; ++cell) {
            const bool by_them = random() % 3 == 0;
            const bool by_us = random() % 3 == 0;
            const int n = 10 + static_cast<int>(random() % 4);
            if (by_them) change(theirs, cell, round + 20);
            if (by_us) change(ours, cell, n);
            if (by_us || by_them) change(expected, cell, by_us ? n : round + 20);
        }

        const auto files = std::make_shared<ks::memory_storage>();
        ks::persistent<Profile> other(files, "profile", how);
        ks::prefs other_prefs(files, "prefs");
        const auto save_other = [&](const Profile& as) {
            *other = as;
            other_prefs.set("profile", as);
            REQUIRE((other.save() && other_prefs.save()));
        };
        save_other(base);
        ks::persistent<Profile> copy(files, "profile", how);
        ks::prefs prefs(files, "prefs");
        save_other(theirs);
        *copy = ours;
        prefs.set("profile", ours);
        if (round % 2 == 0) REQUIRE(prefs.load());
        REQUIRE((copy.save() && prefs.save()));
        REQUIRE(*ks::persistent<Profile>(files, "profile", how) == expected);
        REQUIRE(ks::prefs(files, "prefs").get("profile", Profile{}) == expected);
        REQUIRE(files_in(*files) == names{"prefs", "prefs.bak", "profile", "profile.bak"});
    }
}

TEST_CASE("a merged list has each side's changes once, or else the other side's file is kept") {
    std::mt19937 random(11);
    int merges = 0;
    for (int round = 0; round < 1000; ++round) {
        CAPTURE(round);
        std::vector<int> base(random() % 5);
        std::ranges::generate(base, [n = 0]() mutable { return n++; });
        const auto edited = [&] {
            std::vector<int> list = base;
            for (int fresh = 10; fresh < 13; ++fresh) {
                if (random() % 4 == 0 && !list.empty())
                    list.erase(list.begin() + static_cast<int>(random() % list.size()));
                if (random() % 3 == 0)
                    list.insert(list.begin() + static_cast<int>(random() % (list.size() + 1)), fresh);
            }
            return list;
        };
        const std::vector<int> ours = edited();
        const std::vector<int> theirs = edited();
        CAPTURE(*ks::to_json(std::array{base, ours, theirs}));
        const auto files = std::make_shared<ks::memory_storage>();
        put(*files, "log", *ks::to_json(Log{base}));
        ks::persistent<Log> log(files, "log");
        const std::string their_file = *ks::to_json(Log{theirs});
        put(*files, "log", their_file);
        *log = {ours, 8};
        const ks::result<void> saved = log.save();
        const Log now = *ks::persistent<Log>(files, "log");
        REQUIRE((saved && now.volume == 8));
        if (!saved.warnings().empty()) {
            REQUIRE((now.seen == ours && get(*files, "log.kept") == their_file));
            continue;
        }
        ++merges;
        for (const int element : {0, 1, 2, 3, 10, 11, 12}) {
            const bool is_ours = std::ranges::count(ours, element) != 0;
            const bool is_theirs = std::ranges::count(theirs, element) != 0;
            const bool stays = element < 10 ? is_ours && is_theirs : is_ours || is_theirs;
            // In lists of one length, one value in two places is two changes.
            const int most = element >= 10 && ours.size() == base.size() && theirs.size() == base.size() ? 2 : 1;
            const auto count = std::ranges::count(now.seen, element);
            REQUIRE((stays ? count >= 1 && count <= most : count == 0));
        }
    }
    CHECK(merges > 700);
}

TEST_CASE_FIXTURE(with_store, "lists are merged in the order that both sides gave") {
    const auto merged = [&](const std::string& base, const std::vector<int>& ours, const std::string& theirs) {
        put(files, "list", base);
        ks::persistent<std::vector<int>> list(shared, "list");
        put(files, "list", theirs);
        *list = ours;
        REQUIRE(list.save());
        return *ks::reformat_json(get(files, "list"));
    };
    CHECK(merged("[]", {1}, "[1,2]") == "[1,2]");
    CHECK(merged("[1]", {1, 1, 3}, "[1,2]") == "[1,2,1,3]");
    CHECK(merged("[1,2]", {1}, "[1,9,2]") == "[1,9]");
    CHECK(merged("[1,2,3]", {7, 2, 8}, "[1,2,9,3]") == "[7,2,9,8]");
    CHECK(merged("[0,0,0]", {0, 0, 1}, "[1,0,0]") == "[1,0,1]");
    CHECK(merged("[1,2]", {2, 1}, "[1,2,3]") == "[2,1,3]");
    CHECK(files_in(files) == names{"list", "list.bak"});
    CHECK(merged("[1,2,3]", {1, 2, 4}, "[1,3,4]") == "[1,2,4]");
    CHECK(get(files, "list.kept") == "[1,3,4]");
}

TEST_CASE_FIXTURE(with_store, "changes that do not load together give way to ours") {
    ks::persistent<Range> range(shared, "range");
    put(files, "range", "[6,9]");
    range->ends[1] = 3;
    CHECK(warns(range.save(), errc::lossy_value));
    CHECK(ks::persistent<Range>(shared, "range")->ends == std::array{0, 3});
    CHECK(get(files, "range.kept") == "[6,9]");
}

TEST_CASE_FIXTURE(with_store, "an unknown key outlasts a migration") {
    const auto save_thrice = [&]<class T>(const char* text, auto edit_one, const T& /*type*/) {
        put(files, "file", text);
        for (int n = 2; n < 5; ++n) {
            ks::persistent<T> value(shared, "file");
            edit_one(*value, n);
            REQUIRE(value.save());
        }
    };
    const auto add_key = [](Renamed& to, int n) { to.keys.push_back({n}); };
    SUBCASE("in the file") {
        save_thrice(R"({"v":5,"mod":3})", add_key, Renamed{});
        const auto file = *ks::from_json<ks::value>(get(files, "file"));
        CHECK((file["mod"] == 3 && file["volume"] == 5 && !file.contains("v")));
        CHECK(files_in(files) == names{"file", "file.bak"});
    }
    SUBCASE("aside, from a list") {
        save_thrice(R"({"v":5,"keys":[{"mod":3}]})", add_key, Renamed{});
        CHECK(get(files, "file.kept") == R"({"v":5,"keys":[{"mod":3}]})");
    }
    SUBCASE("aside, from an object with a version of its own") {
        save_thrice(R"({"lens":{"z":2,"mod":3}})", [](Camera& to, int n) { to.tilt = n; }, Camera{});
        CHECK(get(files, "file.kept") == R"({"lens":{"z":2,"mod":3}})");
    }
}

TEST_CASE_FIXTURE(with_store, "a struct in prefs keeps unknown keys, and a player's edits to its other fields") {
    std::string before = R"({"video":{"Width":640,"fov":90,"mod":7}})";
    SUBCASE("the field was there") {}
    SUBCASE("it was not") { before = R"({"video":{"Width":640,"mod":7}})"; }
    SUBCASE("nor was the key") { before = "{}"; }
    put(files, "prefs", before);
    ks::prefs prefs(shared, "prefs");
    Video video = prefs.get("video", Video{});
    put(files, "prefs", R"({"video":{"Width":640,"FOV":120,"mod":7,"hdr":1}})");
    video.width = 3;
    prefs.set("video", video);
    REQUIRE(prefs.save());
    CHECK(*ks::from_json<ks::value>(get(files, "prefs")) ==
          *ks::from_json<ks::value>(R"({"video":{"width":3,"fov":120,"keys":[],"mod":7,"hdr":1}})"));
    CHECK(files_in(files) == names{"prefs", "prefs.bak"});
}

TEST_CASE_FIXTURE(with_store, "prefs set aside an unknown key that they cannot pass on") {
    const std::string text = R"({"video":{"keys":[{"code":1,"mod":7}]}})";
    put(files, "prefs", text);
    ks::prefs prefs(shared, "prefs");
    prefs.set("video", Video{.keys = {{2}}});
    CHECK(warns(prefs.save(), errc::lossy_value));
    CHECK(get(files, "prefs.kept") == text);
}

TEST_CASE_FIXTURE(with_store, "a set and an erase count, whatever stale prefs have seen") {
    put(files, "prefs", R"({"volume":5})");
    ks::prefs stale(shared, "prefs");
    put(files, "prefs", R"({"volume":7,"X":1})");
    stale.set("volume", 5);
    stale.erase("x");
    REQUIRE(stale.save());
    CHECK(*ks::reformat_json(get(files, "prefs")) == R"({"volume":5})");

    stale.set("Fullscreen", 0);
    const auto found = stale.get<int>("Fullscreen");
    CHECK((found && *found == 0));
}

TEST_CASE_FIXTURE(with_store, "an element that another copy erased can be earned again after a save") {
    put(files, "set", "[1]");
    ks::persistent<std::set<int>> set(shared, "set");
    const int& held = *set->begin();
    put(files, "set", "[]");
    set->insert(2);
    REQUIRE(set.save());
    CHECK((*set == std::set{2} && held == 1));
    set->insert(1);
    REQUIRE(set.save());
    CHECK(*ks::reformat_json(get(files, "set")) == "[1,2]");
}

TEST_CASE_FIXTURE(with_store, "what after_load changes is saved") {
    put(files, "counter", R"({"launches":1})");
    for (int run = 0; run < 3; ++run) {
        ks::persistent<Counter> counter(shared, "counter");
        REQUIRE((counter.changed() && counter.save() && !counter.changed()));
    }
    CHECK(*ks::reformat_json(get(files, "counter")) == R"({"launches":4})");
}

TEST_CASE_FIXTURE(with_store, "a field that merge leaves alone is loaded and saved as any other") {
    put(files, "unlocks", R"({"endings":[1],"volume":9})");
    ks::persistent<Unlocks> unlocks(shared, "unlocks");
    CHECK((unlocks->endings == std::set{0, 1} && unlocks->volume == 9));
    put(files, "unlocks", R"({"endings":[2],"volume":4})");
    SUBCASE("with no load between") {}
    SUBCASE("with one") { REQUIRE(unlocks.load()); }
    for (const int ending : {3, 4}) {
        unlocks->endings.insert(ending);
        REQUIRE(unlocks.save());
    }
    CHECK(*ks::reformat_json(get(files, "unlocks")) == R"({"endings":[0,1,2,3,4],"volume":4})");
    unlocks->volume = 2;
    REQUIRE(unlocks.save());
    CHECK(ks::persistent<Unlocks>(shared, "unlocks")->volume == 2);
}

}  // namespace settings_merge_test
