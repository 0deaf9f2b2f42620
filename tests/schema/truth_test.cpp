// The guard against the truth. Each row saves an old value, loads it as the new type, and compares it with what it
// should have become. The guard must pass exactly the rows that come out right.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/guard.hpp>

#include "schema/everything.hpp"
#include "schema/linked.hpp"

namespace truth_test {

namespace ks = keepsake;
using edit = std::function<void(ks::value&)>;

enum class job : std::uint8_t { thief, mage, monk };
enum class shuffled_job : std::uint8_t { thief, monk, mage, bard };
enum class rotated_job : std::uint8_t { mage, monk, thief };
enum class fewer_jobs : std::uint8_t { thief, mage };

struct old_item {
    std::int32_t count = 0;
};
struct old_unit {
    std::int32_t hp = 0;
    job role{};
    std::vector<old_item> items;
};
struct old_quest {
    std::string title;
    std::vector<old_quest> steps;
};
/// Each member of `old_world` changes in its own way.
struct old_world {
    std::vector<old_unit> units;
    std::map<std::string, old_unit> guests;
    std::map<job, int> wins;
    std::variant<bool, old_item, std::string> hand;
    std::optional<old_item> spare;
    std::optional<int> luck;
    old_quest story;
    std::vector<int> seen;
    std::vector<job> learnt;
    std::int64_t coins = 0;
    double speed = 0;
    int cache = 0;
};

struct item {
    std::int32_t qty = 0;
};
struct unit {
    std::int32_t health = 0;
    shuffled_job role{};
    std::vector<item> items;
};
struct quest {
    std::string name;
    std::vector<quest> steps;
};
using held = std::variant<bool, item>;
struct world {
    std::vector<unit> party;
    std::map<std::string, unit> visitors;
    std::map<shuffled_job, int> score;
    held grip;
    std::optional<item> backup;
    int fortune = 0;
    quest tale;
    std::set<int> visited;
    std::vector<fewer_jobs> skills;
    std::int16_t gold = 0;
    float pace = 0;
};

struct unit_by_cast {
    std::int32_t hp = 0;
    rotated_job role{};
};

template <class T> struct box {
    T data{};
};
struct nothing {};
template <class Job> struct hired {
    std::int32_t count = 0;
    Job role{};
};
/// Version 2 of a `box`.
template <class T> struct edited {
    T data{};
};
enum class merged_jobs : std::uint8_t { thief, mage };
enum class renamed_job : std::uint8_t { thief, wizard, monk };
enum class closed_job : std::uint8_t { thief, mage };
struct purse {
    std::int64_t gold = 0;
    std::int64_t bank = 0;
    double rate = 0;
};
struct savings {
    std::int64_t bank = 0;
    double rate = 0;
    std::int64_t coins = 0;
};
struct old_stock {
    std::vector<old_item> list;
    std::map<int, old_item> map;
};
struct stock {
    std::vector<item> list;
    std::map<int, item> map;
};
inline std::function<void(stock&)> spoil;

struct plain_town {
    int people = 0;
};
/// It has the fields of a town, and is none.
struct camp {
    int people = 0;
};
template <class Owner, class Pointer> struct realm {
    Owner owner{};
    Pointer pointer{};
    camp tents;
};
struct reworked {
    std::unique_ptr<linked::world> data;
};
inline std::function<void(linked::world&)> spoil_world;
using all_spells = std::variant<int, bool, ks::value>;

struct own_version {
    int version = 2;
    int gold = 0;
};
struct own_revision {
    int revision = 2;
    int gold = 0;
};
template <int Version, bool Revision> struct declared {
    int version = 2;
    int revision = 2;
    int gold = 0;
};

inline edit migration;
inline rotated_job (*convert_job)(job);
inline constexpr auto run_migration = [](ks::value& save) { migration(save); };

}  // namespace truth_test

template <> struct keepsake::describe<decltype(truth_test::old_world::hand)> {
    static constexpr auto value =
        tagged(tag<bool>("fist"), tag<truth_test::old_item>("item"), tag<std::string>("note"));
};
template <> struct keepsake::describe<truth_test::held> {
    static constexpr auto value = tagged(tag<bool>("fist"), tag<truth_test::item>("item"));
};
template <> struct keepsake::describe<truth_test::world> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(truth_test::run_migration));
};
template <> struct keepsake::describe<truth_test::box<everything::save>> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(truth_test::run_migration));
};
template <class Job> struct keepsake::describe<truth_test::hired<Job>> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(truth_test::run_migration));
};
template <class T> struct keepsake::describe<truth_test::edited<T>> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(truth_test::run_migration));
};
template <> struct keepsake::describe<truth_test::merged_jobs> {
    static constexpr auto value = enumeration(enumerator<truth_test::merged_jobs::mage>.alias("monk"));
};
template <> struct keepsake::describe<truth_test::reworked> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](truth_test::box<std::unique_ptr<linked::world>>&& old) {
            if (old.data) truth_test::spoil_world(*old.data);
            return truth_test::reworked{std::move(old.data)};
        }));
};
template <> struct keepsake::describe<truth_test::camp> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<truth_test::all_spells> {
    static constexpr auto value = tagged().otherwise<keepsake::value>();
};
template <> struct keepsake::describe<truth_test::closed_job> {
    static constexpr auto value = enumeration().closed();
};
template <> struct keepsake::describe<truth_test::stock> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const truth_test::old_stock& old) {
        truth_test::stock next;
        for (const truth_test::old_item& one : old.list) next.list.push_back({one.count});
        for (const auto& [key, one] : old.map) next.map[key] = {one.count};
        truth_test::spoil(next);
        return next;
    }));
};
template <> struct keepsake::describe<truth_test::unit_by_cast> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const truth_test::old_unit& old) {
        return truth_test::unit_by_cast{old.hp, truth_test::convert_job(old.role)};
    }));
};
template <bool Revision> struct keepsake::describe<truth_test::declared<2, Revision>> {
    static constexpr int version = 2;
    static constexpr const char* version_key = Revision ? "revision" : "version";
    static constexpr auto migrations = migration_chain(from_version<1>(truth_test::run_migration));
};
template <> struct keepsake::describe<truth_test::declared<3, false>> {
    static constexpr int version = 3;
    static constexpr auto migrations = migration_chain(from_version<1>(), from_version<2>(truth_test::run_migration));
};
template <> struct keepsake::describe<truth_test::declared<1, false>> {
    static constexpr int version = 1;
};

namespace truth_test {

/// One build of a game. Values go in and come out as native JSON.
struct build {
    ks::guard_report (*accept)(const std::filesystem::path&, const ks::guard_options&, ks::accepting);
    ks::guard_report (*check)(const std::filesystem::path&, const ks::guard_options&);
    bool (*save)(ks::save_store&, std::string_view);
    ks::result<std::string> (*load)(ks::save_store&);
};

template <class T>
constexpr build build_of{&ks::accept_save_format<T>, &ks::check_save_format<T>,
                         [](ks::save_store& store, std::string_view json) {
                             const auto filled = ks::from_save<T>({{.version = ks::version_of<T>}, std::string(json)},
                                                                  {.unknown_keys = ks::key_policy::reject});
                             return filled && store.save(1, *filled);
                         },
                         [](ks::save_store& store) -> ks::result<std::string> {
                             const auto loaded = store.load<T>(1);
                             return loaded ? ks::to_json(*loaded) : loaded.error();
                         }};

ks::value parsed(std::string_view json) {
    const auto read = ks::from_json<ks::value>(json);
    REQUIRE(read);
    return *read;
}

struct outcome {
    bool right;
    ks::guard_report report;
};

/// `history` is the builds that were released, and the first of them wrote the save. Where only the author can judge,
/// the guard must pass with the words of `doubt`.
outcome hold_to_truth(const std::vector<build>& history, const build& now, std::string_view saved,
                      std::string_view right, const ks::store_options& options = {}, std::string_view doubt = {}) {
    const std::filesystem::path snapshot = "truth_test/save.json";
    std::filesystem::remove_all(snapshot.parent_path());
    for (const build& released : history) {
        REQUIRE(released.accept(snapshot, {.store = options}, ks::accepting::safe_changes));
    }
    ks::save_store store(std::make_shared<ks::memory_storage>(), options);
    REQUIRE(history[0].save(store, saved));
    const ks::result<std::string> loaded = now.load(store);
    outcome found{loaded && parsed(*loaded) == parsed(right), now.check(snapshot, {.store = options})};
    std::filesystem::remove_all(snapshot.parent_path());

    INFO("it loads as ", loaded ? *loaded : loaded.error().message(), "\nand the guard says ", found.report.message());
    CHECK(static_cast<bool>(found.report) == (found.right || !doubt.empty()));
    if (!doubt.empty()) {
        CHECK(found.report.message().find(doubt) != std::string::npos);
        CHECK(found.report.message().find("are safe") == std::string::npos);
    }
    return found;
}

const ks::store_options by_name{};
const ks::store_options by_number{.enums = ks::enum_style::numbers};
const ks::store_options plain{.plain = true};

TEST_CASE("a change of type with no migration") {
    struct row {
        const build& old;
        const build& now;
        bool safe;
        std::string saved;
        const ks::store_options& options = by_name;
    };
    const build& int16 = build_of<box<std::int16_t>>;
    const build& int32 = build_of<box<std::int32_t>>;
    const build& single = build_of<box<float>>;
    const build& wide = build_of<box<double>>;
    const build& maybe = build_of<box<std::optional<int>>>;
    const build& any = build_of<box<ks::value>>;
    const build& pair = build_of<box<std::array<int, 2>>>;
    const build& list = build_of<box<std::vector<int>>>;
    const build& set = build_of<box<std::set<int>>>;
    const build& record = build_of<box<old_item>>;
    const build& jobs = build_of<box<job>>;
    const build& rotated = build_of<box<rotated_job>>;
    const build& fewer = build_of<box<fewer_jobs>>;
    const build& millis = build_of<box<std::chrono::sys_time<std::chrono::milliseconds>>>;
    const build& seconds = build_of<box<std::chrono::sys_seconds>>;
    const build& text = build_of<box<std::string>>;
    const std::vector<row> rows{
        {millis, seconds, false, R"("2001-01-01T00:00:01.5Z")"},
        {seconds, millis, true, R"("2001-01-01T00:00:01Z")"},
        {build_of<box<closed_job>>, text, true, R"("mage")"},
        {build_of<box<closed_job>>, text, false, R"("mage")", by_number},
        {int16, int32, true, "-32768"},
        {int32, int16, false, "2147483647"},
        {int16, single, true, "32767"},
        {int32, single, false, "2147483647"},
        {int32, wide, true, "2147483647"},
        {single, wide, true, "0.1"},
        {wide, single, false, "0.1234567890123"},
        {single, int32, false, "0.5"},
        {int32, maybe, true, "7"},
        {maybe, int32, false, "null"},
        {record, build_of<box<std::optional<old_item>>>, true, R"({"count":7})"},
        {int32, any, true, "7"},
        {pair, any, true, "[2,1]"},
        {record, any, true, R"({"count":7})"},
        {jobs, any, true, R"("mage")"},
        {any, int32, false, R"("text")"},
        {pair, list, true, "[2,1]"},
        {list, pair, false, "[1,2,3]"},
        {set, list, true, "[1,2]"},
        {list, set, false, "[2,1,1]"},
        {int32, list, false, "7"},
        {record, build_of<box<item>>, false, R"({"count":7})"},
        {jobs, rotated, true, R"("mage")"},
        {jobs, rotated, false, R"("mage")", by_number},
        {jobs, rotated, false, R"("mage")", plain},
        {fewer, jobs, true, R"("mage")", by_number},
        {jobs, fewer, false, R"("monk")"},
        {jobs, fewer, false, R"("monk")", by_number},
    };
    for (const row& one : rows) {
        INFO("row ", &one - rows.data());
        const std::string json = R"({"data":)" + one.saved + "}";
        CHECK(hold_to_truth({one.old}, one.now, json, json, one.options).right == one.safe);
    }
}

TEST_CASE("what a missing key loads as matters once some saves are known to lack it") {
    const build& jobs = build_of<box<job>>;
    const build& rotated = build_of<box<rotated_job>>;
    const char* const thief = R"({"data":"thief"})";
    CHECK(hold_to_truth({build_of<nothing>}, jobs, "{}", thief).right);
    CHECK(!hold_to_truth({build_of<nothing>, jobs}, rotated, "{}", thief).right);
    CHECK(!hold_to_truth({build_of<nothing>, jobs, jobs}, rotated, "{}", thief).right);
    migration = [](ks::value&) {};
    CHECK(!hold_to_truth({build_of<old_item>, build_of<hired<job>>}, build_of<hired<rotated_job>>, R"({"count":1})",
                         R"({"count":1,"role":"thief"})")
               .right);
    const outcome unsure = hold_to_truth({jobs}, rotated, thief, thief);
    CHECK(unsure.report.message().find("if every save has the key") != std::string::npos);
}

TEST_CASE("a change that suits some saves and not others is a doubt") {
    const build& jobs = build_of<box<job>>;
    const char* const mage = R"({"data":"mage"})";
    CHECK(hold_to_truth({jobs}, build_of<box<std::string>>, mage, mage, by_name, "had no name").right);
    CHECK(!hold_to_truth({jobs}, build_of<box<std::string>>, R"({"data":9})", R"({"data":"9"})", by_name, "had no name")
               .right);
    CHECK(hold_to_truth({jobs}, build_of<box<renamed_job>>, mage, R"({"data":"wizard"})", plain, "only renamed").right);
    CHECK(!hold_to_truth({jobs}, build_of<box<renamed_job>>, mage, R"({"data":"wizard"})").right);
}

TEST_CASE("an alias may merge two values, but not two keys") {
    using keys = std::tuple<std::map<job, int>, std::set<std::pair<int, job>>>;
    using merged = std::tuple<std::map<merged_jobs, int>, std::set<std::pair<int, merged_jobs>>>;
    const char* const both = R"({"data":[{"mage":1,"monk":2},[[1,"mage"],[1,"monk"]]]})";
    migration = [](ks::value&) {};
    for (const build& now : {build_of<box<merged>>, build_of<edited<merged>>}) {
        const outcome found = hold_to_truth({build_of<box<keys>>}, now, both, both);
        REQUIRE(found.report.problems.size() == 2);
        CHECK(found.report.problems[0].path == "/data/0/(key)");
        CHECK(found.report.problems[1].path == "/data/1/*/1");
    }
    CHECK(hold_to_truth({build_of<box<job>>}, build_of<box<merged_jobs>>, R"({"data":"monk"})", R"({"data":"mage"})")
              .right);
}

TEST_CASE("a value that a migration overwrites, or reads too late or as too narrow a type") {
    const auto right = [](const edit& change, std::string_view doubt = {}) {
        migration = [&](ks::value& save) { change(save["data"]); };
        return hold_to_truth({build_of<box<purse>>}, build_of<edited<savings>>,
                             R"({"data":{"gold":5000000000,"bank":7,"rate":0.5}})",
                             R"({"data":{"coins":5000000000,"bank":7,"rate":0.5}})", by_name, doubt)
            .right;
    };
    const auto then = [](const edit& change) -> edit {
        return [change](ks::value& data) {
            data.rename("gold", "coins");
            change(data);
        };
    };
    CHECK(right(then([](ks::value& data) { data["coins"] = data["coins"].get<std::int64_t>().value_or(0); })));
    CHECK(!right(then([](ks::value& data) { data["coins"] = data["coins"].get<int>().value_or(0); })));
    CHECK(!right(then([](ks::value& data) { data["rate"] = data["rate"].get<int>().value_or(0); }),
                 "/data/rate: the migration turns"));
    CHECK(!right(then([](ks::value& data) { data["coins"] = data["coins"].get<int>().value_or(0) / 10; }),
                 "turns 4294967297 into 0"));
    CHECK(!right(then([](ks::value& data) { data["bank"] = 0; }), "/data/bank: the migration overwrites"));
    CHECK(!right([](ks::value& data) { data.rename("gold", "bank"); }, "/data/bank: the migration overwrites"));
    CHECK(!right(
        then([](ks::value& data) { data["coins"] = data["gold"].get<std::int64_t>().value_or(0), data.erase("gold"); }),
        "/data/gold: the migration erases"));
}

TEST_CASE("a step between structs must carry over every element") {
    const auto right = [](std::function<void(stock&)> slip) {
        spoil = std::move(slip);
        return hold_to_truth({build_of<old_stock>}, build_of<stock>,
                             R"({"list":[{"count":1},{"count":2}],"map":{"1":{"count":3},"2":{"count":4}}})",
                             R"({"list":[{"qty":1},{"qty":2}],"map":{"1":{"qty":3},"2":{"qty":4}}})")
            .right;
    };
    const auto drop_first = [](auto& all, std::size_t if_more_than) {
        if (all.size() > if_more_than) all.erase(all.begin());
    };
    CHECK(right([](stock&) {}));
    for (const std::size_t kept : {0U, 1U}) {
        CHECK(!right([=](stock& next) { drop_first(next.list, kept); }));
        CHECK(!right([=](stock& next) { drop_first(next.map, kept); }));
    }
    CHECK(!right([](stock& next) { next.list.resize((std::min<std::size_t>)(next.list.size(), 1)); }));

    // An author who means it can say so.
    const std::filesystem::path snapshot = "truth_test/save.json";
    REQUIRE(ks::accept_save_format<old_stock>(snapshot));
    CHECK(!ks::accept_save_format<stock>(snapshot));
    CHECK(ks::accept_save_format<stock>(snapshot, {}, ks::accepting::breaking_changes));
    CHECK(ks::check_save_format<stock>(snapshot, {.strict = true}));
    std::filesystem::remove_all(snapshot.parent_path());
}

/// Calls `change` for each element of a list, or each value of a map in either layout.
void each(ks::value& json, const edit& change) {
    if (ks::value::object* const map = json.as_object()) {
        for (ks::value::member& member : *map) change(member.value);
    } else if (ks::value::array* const list = json.as_array()) {
        for (ks::value& element : *list) change(element.contains("key") ? element["value"] : element);
    }
}

/// The right migration from `old_world` to `world`, but for one named slip.
struct upgrade {
    std::string_view slip;

    [[nodiscard]] bool does(std::string_view step) const { return slip != step; }

    void role(ks::value& json, std::string_view step) const {
        const int number = json.get<int>().value_or(0);
        if (number != 0 && does(step)) json = slip == "wrong table" ? number + 1 : 3 - number;
    }

    void member(ks::value& json, const std::string& group) const {
        if (does(group + " hp")) json.rename("hp", "health");
        role(json["role"], group + " role");
        if (does(group + " count")) each(json["items"], [](ks::value& one) { one.rename("count", "qty"); });
    }

    void story(ks::value& json, int level) const {
        if (!does("story level " + std::to_string(level))) return;
        json.rename("title", "name");
        each(json["steps"], [&](ks::value& step) { story(step, level + 1); });
    }

    void score(ks::value& json) const {
        if (ks::value::array* const entries = json.as_array()) {
            for (ks::value& entry : *entries) role(entry["key"], "keys");
            return;
        }
        if (json.size() == 0 || !does("keys")) return;
        json.rename("1", "swapping");
        json.rename("2", "1");
        json.rename("swapping", "2");
    }

    void operator()(ks::value& save) const {
        for (const auto& [from, to] : std::map<std::string, std::string>{{"units", "party"},
                                                                         {"guests", "visitors"},
                                                                         {"wins", "score"},
                                                                         {"hand", "grip"},
                                                                         {"spare", "backup"},
                                                                         {"luck", "fortune"},
                                                                         {"story", "tale"},
                                                                         {"seen", "visited"},
                                                                         {"learnt", "skills"},
                                                                         {"coins", "gold"},
                                                                         {"speed", "pace"}}) {
            if (does(from)) save.rename(from, slip == "misspelt" && to == "gold" ? "glod" : to);
        }
        save.erase("cache");
        bool first = true;
        each(save["party"], [&](ks::value& one) {
            if (std::exchange(first, false) || does("second unit")) member(one, "party");
            if (slip == "rebuilt") one = ks::value::object{{"role", one["role"]}, {"items", one["items"]}};
        });
        first = true;
        each(save["visitors"], [&](ks::value& one) {
            if (std::exchange(first, false) || does("second visitor")) member(one, "visitor");
        });
        score(save["score"]);
        if (save["grip"].contains("item") && does("alternative")) save["grip"]["item"].rename("count", "qty");
        if (save["grip"].contains("note") && does("tag")) save["grip"] = ks::value::object{{"fist", true}};
        if (does("optional")) save["backup"].rename("count", "qty");
        if (save["fortune"].is_null() && does("null")) save["fortune"] = -1;
        story(save["tale"], 1);
        if (ks::value::array* const seen = save["visited"].as_array(); does("repeats")) {
            seen->erase(std::unique(seen->begin(), seen->end()), seen->end());
        }
        if (does("enumerator")) {
            std::erase_if(*save["skills"].as_array(),
                          [](const ks::value& one) { return one == ks::value("monk") || one == ks::value(2); });
        }
        if (const auto gold = save["gold"].get<std::int64_t>()) {
            if (*gold > 32767 && does("greatest")) save["gold"] = 32767;
            if (*gold < -32768 && does("least")) save["gold"] = -32768;
        }
        if (does("precision")) save["pace"] = save["pace"].get<float>().value_or(0);
    }
};

TEST_CASE("a migration that moves every parent is held to each child") {
    const ks::value filled = parsed(R"({
        "units":[{"hp":1,"role":"thief","items":[{"count":2}]},{"hp":3,"role":"mage","items":[{"count":4}]},
                 {"hp":5,"role":"monk","items":[]}],
        "guests":{"ada":{"hp":6,"role":"mage","items":[{"count":7}]},"bo":{"hp":1,"role":"thief","items":[]}},
        "wins":{"thief":8,"mage":9,"monk":10}, "hand":{"item":{"count":11}}, "spare":{"count":12}, "luck":null,
        "story":{"title":"a","steps":[{"title":"b","steps":[{"title":"c","steps":[]}]}]},
        "seen":[13,14], "learnt":["mage","monk"], "coins":9000000000, "speed":0.5, "cache":15})");
    const ks::value right = parsed(R"({
        "party":[{"health":1,"role":"thief","items":[{"qty":2}]},{"health":3,"role":"mage","items":[{"qty":4}]},
                 {"health":5,"role":"monk","items":[]}],
        "visitors":{"ada":{"health":6,"role":"mage","items":[{"qty":7}]},"bo":{"health":1,"role":"thief","items":[]}},
        "score":{"thief":8,"mage":9,"monk":10}, "grip":{"item":{"qty":11}}, "backup":{"qty":12}, "fortune":-1,
        "tale":{"name":"a","steps":[{"name":"b","steps":[{"name":"c","steps":[]}]}]},
        "visited":[13,14], "skills":["mage"], "gold":32767, "pace":0.5})");

    struct row {
        std::string_view slip;
        /// The path that the guard must name, or empty if the slip is harmless.
        std::string_view path;
        const ks::store_options& options = by_name;
        /// Members that replace those of the old value and of the right result.
        std::string_view saved = "{}";
        std::string_view result = "{}";
    };
    const char* const note = R"({"hand":{"note":"hi"}})";
    const char* const fist = R"({"grip":{"fist":true}})";
    const char* const debt = R"({"coins":-9000000000})";
    const std::vector<row> rows{
        {"", ""},
        {"", "", by_number},
        {"", "", plain},
        {"", "", by_name, note, fist},
        {"", "", by_name, debt, R"({"gold":-32768})"},
        {"coins", "/coins"},
        {"misspelt", "/glod"},
        {"party hp", "/party/0/hp"},
        {"party count", "/party/0/items/0/count"},
        {"second unit", "/party/1/hp"},
        {"rebuilt", "/units/*/hp"},
        {"party role", ""},
        {"party role", "/units/*/role", by_number},
        {"wrong table", "/units/*/role", by_number},
        {"visitor hp", "/visitors/1/hp"},
        {"second visitor", "/visitors/2/hp"},
        {"second visitor", "/visitors/1/value/hp", plain},
        {"visitor count", "/visitors/0/value/items/0/count", plain},
        {"visitor role", "/guests/*/role", by_number},
        {"visitor role", "/guests/*/role", plain},
        {"keys", ""},
        {"keys", "/wins/(key)", by_number},
        {"keys", "/wins/(key)", plain},
        {"alternative", "/grip/item/count"},
        {"tag", "/grip", by_name, note, fist},
        {"optional", "/backup/count"},
        {"null", "/fortune"},
        {"story level 2", "/tale/steps/0/title"},
        {"story level 3", "/tale/steps/0/steps/0/title"},
        {"repeats", "/seen", by_name, R"({"seen":[13,13]})", R"({"visited":[13,13]})"},
        {"enumerator", "/learnt/*"},
        {"enumerator", "/learnt/*", by_number},
        {"greatest", "/coins"},
        {"least", "/coins", by_name, debt, R"({"gold":-32768})"},
        {"precision", "/speed", by_name, R"({"speed":0.1234567890123})", R"({"pace":0.1234567890123})"},
    };
    const auto with = [](ks::value json, std::string_view members) {
        const ks::value patch = parsed(members);
        for (const ks::value::member& member : *patch.as_object()) json[member.key] = member.value;
        return *ks::to_json(json);
    };
    for (const row& one : rows) {
        INFO("row ", &one - rows.data(), ": ", one.slip);
        migration = upgrade{one.slip};
        const outcome found = hold_to_truth({build_of<old_world>}, build_of<world>, with(filled, one.saved),
                                            with(right, one.result), one.options);
        INFO(found.report.message());
        CHECK(found.right == one.path.empty());
        CHECK(found.right != (std::ranges::count(found.report.problems, one.path, &ks::error::path) != 0));
        // An erased key is meant to go, so all there is to say is that the snapshot lacks the new version.
        if (found.right) CHECK(found.report.warnings.size() == 1);
    }
}

TEST_CASE("every shape can be moved, in every dialect") {
    const std::string saved = *ks::to_json(everything::filled());
    const auto moved = [&](const ks::store_options& options, const edit& slip) {
        migration = [&](ks::value& save) {
            slip(save);
            save = ks::value::object{{"data", save}};
        };
        return hold_to_truth({build_of<everything::save>}, build_of<box<everything::save>>, saved,
                             R"({"data":)" + saved + "}", options);
    };
    for (const ks::store_options& options : {by_name, plain, {.dialect = ks::dialect::newtonsoft}}) {
        const outcome found = moved(options, [](ks::value&) {});
        INFO(found.report.message());
        CHECK(found.right);
        CHECK(found.report.warnings.size() == 1);
    }
    CHECK(!moved(by_name, [](ks::value& save) { save["hand"].rename("$type", "kind"); }).right);
    CHECK(!moved(by_name, [](ks::value& save) { save.erase("level"); }).right);
    CHECK(!moved(by_name, [](ks::value& save) { save["stats"].rename("keys", "names"); }).right);
}

TEST_CASE("pointers, kept tags and arrays of any length, with a migration and without") {
    using linked::town;
    using shared = std::shared_ptr<town>;
    struct row {
        const build& old;
        std::vector<build> now;
        bool safe;
        std::string saved;
        std::string right = saved;
        std::string_view doubt{};
    };
    const auto either = []<class T>(std::type_identity<T>) {
        return std::vector{build_of<box<T>>, build_of<edited<T>>};
    };
    const auto two_owners = either(std::type_identity<realm<shared, shared>>());
    const auto owner_and_weak = either(std::type_identity<realm<shared, std::weak_ptr<town>>>());
    const auto no_identity = either(std::type_identity<realm<plain_town, std::unique_ptr<plain_town>>>());
    const auto two = either(std::type_identity<linked::buttons<2>>());
    const auto three = either(std::type_identity<linked::buttons<3>>());
    const auto spell = either(std::type_identity<linked::spell>());
    const std::string one = R"({"owner":{"$id":"1","people":5},"pointer":{"$ref":"1"},"tents":{"$id":"2","people":0}})";
    const std::string both =
        R"({"owner":{"$id":"1","people":5},"pointer":{"$id":"2","people":6},"tents":{"$id":"3","people":0}})";
    const std::vector<row> rows{
        {no_identity[0], two_owners, true, R"({"owner":{"people":5},"pointer":{"people":6}})", both},
        {owner_and_weak[0], two_owners, true, one},
        {two_owners[0], owner_and_weak, false, both},
        {two_owners[0], no_identity, false, one},
        {owner_and_weak[0], either(std::type_identity<realm<shared, camp*>>()), false, one},
        {two[0], three, true, R"({"keys":[1,2],"mask":"AQI="})", R"({"keys":[1,2,0],"mask":"AQIA"})"},
        {three[0], two, false, R"({"keys":[1,2,3],"mask":"AQID"})"},
        {build_of<box<all_spells>>, spell, true, R"({"bool":true})", R"({"bool":true})", "not as their type"},
        {spell[0], either(std::type_identity<std::variant<int>>()), false, R"({"mod":{}})"},
    };
    migration = [](ks::value&) {};
    for (const row& each_row : rows) {
        for (const build& now : each_row.now) {
            INFO("row ", &each_row - rows.data(), ", version ", &now - each_row.now.data() + 1);
            CHECK(hold_to_truth({each_row.old}, now, R"({"data":)" + each_row.saved + "}",
                                R"({"data":)" + each_row.right + "}", by_name, each_row.doubt)
                      .right == each_row.safe);
        }
    }
}

TEST_CASE("a migration is held to the objects of a hierarchy, wherever the dialect puts them") {
    const std::string saved = R"({"data":)" + std::string(linked::filled) + "}";
    const auto with = [&](const ks::store_options& options, const edit& change) {
        migration = change;
        return hold_to_truth({build_of<box<linked::world>>}, build_of<edited<linked::world>>, saved, saved, options);
    };
    const auto in_place = [](ks::value& save) {
        each(save["data"]["actors"], [](ks::value& one) { one.rename("mana", "magic"); });
    };
    const auto in_rows = [](ks::value& save) {
        if (save.contains("references"))
            each(save["references"]["RefIds"], [](ks::value& row) { row["data"].rename("mana", "magic"); });
    };
    for (const ks::store_options& options : {by_name, plain, {.dialect = ks::dialect::newtonsoft}}) {
        INFO("plain: ", options.plain, ", newtonsoft: ", options.dialect.has_value());
        const outcome untouched = with(options, [](ks::value&) {});
        INFO(untouched.report.message());
        CHECK(untouched.right);
        CHECK(untouched.report.warnings.size() == 1);
        CHECK(with(options, in_place).right == options.plain);
        CHECK(with(options, in_rows).right != options.plain);
    }
    CHECK(!with(by_name, [](ks::value& save) { save["data"]["capital"].erase("$id"); }).right);
    // The second pointer to an object is a reference, and has no fields.
    CHECK(!with(by_name, [](ks::value& save) {
               each(save["data"]["actors"], [](ks::value& one) {
                   if (!one.is_null() && !one.contains("hp")) one["hp"] = 1;
               });
           }).right);
}

TEST_CASE("a step that takes a struct is followed through a hierarchy, and says that it cannot follow pointers") {
    const std::string saved(linked::filled);
    const auto with = [&](const ks::store_options& options, std::function<void(linked::world&)> slip) {
        spoil_world = std::move(slip);
        return hold_to_truth({build_of<box<std::unique_ptr<linked::world>>>}, build_of<reworked>,
                             R"({"data":)" + saved + "}", R"({"data":)" + saved + "}", options,
                             "cannot be given pointers");
    };
    for (const ks::store_options& options : {by_name, plain}) {
        const outcome kept = with(options, [](linked::world&) {});
        INFO(kept.report.message());
        CHECK(kept.right);
        CHECK(kept.report.message().find("carry") == std::string::npos);
        const outcome lost = with(options, [](linked::world& world) {
            for (const auto& one : world.actors) {
                if (one) one->hp = 0;
            }
        });
        CHECK(!lost.right);
        CHECK(lost.report.message().find("/data/actors/*/Game.Hero/hp: the migration does not seem to carry") !=
              std::string::npos);
    }
}

TEST_CASE("what only the author can judge is a warning, and is not called safe") {
    const std::filesystem::path snapshot = "truth_test/save.json";
    std::filesystem::remove_all(snapshot.parent_path());
    REQUIRE(ks::accept_save_format<old_world>(snapshot));
    const auto says = [&](const edit& first, std::string_view words) {
        migration = [&](ks::value& save) {
            first(save);
            upgrade{}(save);
        };
        const ks::guard_report report = ks::check_save_format<world>(snapshot);
        INFO(report.message());
        CHECK(report);
        CHECK(report.message().find(words) != std::string::npos);
    };
    says([](ks::value& save) { save["spare"]["count"] = 1; }, "/spare: the migration gives a value");
    says(
        [](ks::value& save) {
            each(save["units"], [](ks::value& one) {
                one = ks::value::object{{"hp", 1}, {"role", one["role"]}, {"items", one["items"]}};
            });
        },
        "/units/*/hp: the migration does not seem to carry");
    // A value that is erased or worked out anew is the author's decision.
    says([](ks::value& save) { each(save["units"], [](ks::value& one) { one.erase("hp"); }); }, "are safe");
    says([](ks::value& save) { save["coins"] = save["coins"].get<std::int64_t>().value_or(0) / 10; }, "are safe");

    migration = [](ks::value& save) {
        upgrade{}(save);
        save["gold"] = save["fortune"].get<int>().value_or(0) / 1000;
    };
    CHECK(ks::check_save_format<world>(snapshot));
    std::filesystem::remove_all(snapshot.parent_path());
}

TEST_CASE("a step between structs must convert a renumbered enum by name") {
    const auto with = [](rotated_job (*convert)(job)) {
        convert_job = convert;
        return hold_to_truth({build_of<old_unit>}, build_of<unit_by_cast>, R"({"hp":3,"role":"mage"})",
                             R"({"hp":3,"role":"mage"})")
            .right;
    };
    CHECK(with([](job old) { return static_cast<rotated_job>((static_cast<int>(old) + 2) % 3); }));
    CHECK(!with([](job old) { return static_cast<rotated_job>(old); }));
}

TEST_CASE("a plain save's own field decides its version once a version is declared") {
    migration = [](ks::value& save) { save["gold"] = save["gold"].get<int>().value_or(0) * 100; };
    const auto right = [](const build& old, const build& now, const ks::store_options& options, const char* gold) {
        const std::string result = std::string(R"({"version":2,"revision":2,"gold":)") + gold + "}";
        return hold_to_truth({old}, now, R"({"gold":5})", result, options).right;
    };
    // A save that the game wrote before it had this library, or with a release that added no "$version":1.
    constexpr build unmarked{
        build_of<own_version>.accept, build_of<own_version>.check,
        [](ks::save_store& store, std::string_view json) {
            return static_cast<bool>(store.save_text(1, *ks::to_json(*ks::from_json<own_version>(json))));
        },
        build_of<own_version>.load};
    const build& by_version = build_of<declared<2, false>>;
    const build& by_revision = build_of<declared<2, true>>;
    CHECK(right(unmarked, by_version, by_name, "500"));
    CHECK(!right(unmarked, by_version, plain, "500"));
    CHECK(right(unmarked, by_revision, plain, "500"));
    CHECK(!right(build_of<own_revision>, by_revision, plain, "500"));
    CHECK(right(build_of<own_revision>, by_version, plain, "500"));
    CHECK(right(unmarked, build_of<declared<3, false>>, plain, "500"));
    CHECK(!right(unmarked, build_of<declared<1, false>>, plain, "5"));
}

}  // namespace truth_test
