#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/guard.hpp>
#include <keepsake/schema.hpp>

#include "support/corpus.hpp"

// One item, as it might be in successive builds.
namespace guarded_versions_test {

namespace ks = keepsake;

struct plain {
    int kilos = 0;
};
struct marked {
    int kilos = 0;
};
/// Version 2, by a migration that each test sets.
struct edited {
    int grams = 0;
};
/// Version 3, with no migration from version 1.
struct rebuilt {
    int weight = 0;
    int grams = 0;
};
struct old_grams {
    int grams = 0;
};
struct sword : edited {
    int edge = 0;
};
struct old_sword {
    int kilos = 0;
    int edge = 0;
};

struct old_tree {
    int kilos = 0;
    std::vector<old_tree> branches;
};
struct tree {
    int grams = 0;
    std::vector<tree> branches;
};

struct old_town {
    int kilos = 0;
};
struct town {
    int grams = 0;
};
template <class Town, auto Key> struct land {
    std::map<int, Town> towns;
    Town* home = nullptr;
};

template <class Item> struct bag {
    std::map<std::string, Item> items{{"first", {}}};
};
/// Version 2 of a bag.
struct pack {
    std::map<std::string, edited> things;
};

void to_grams(ks::value& item) {
    item["grams"] = item["kilos"].get<int>().value_or(0) / 2;
    item.erase("kilos");
}
void forgetful(ks::value& /*item*/) {}
void (*migration)(ks::value&) = to_grams;
bool copies = true;

}  // namespace guarded_versions_test

template <> struct keepsake::describe<guarded_versions_test::marked> {
    static constexpr auto value = record().versioned();
};
template <> struct keepsake::describe<guarded_versions_test::edited> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& item) { guarded_versions_test::migration(item); }));
};
template <>
struct keepsake::describe<guarded_versions_test::tree> : keepsake::describe<guarded_versions_test::edited> {};
template <> struct keepsake::describe<guarded_versions_test::old_town> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<guarded_versions_test::town> {
    static constexpr auto value = record().identity().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](const guarded_versions_test::plain& old) { return guarded_versions_test::town{old.kilos}; }));
};
template <class Town, auto Key> struct keepsake::describe<guarded_versions_test::land<Town, Key>> {
    static constexpr auto value =
        keepsake::record(keepsake::field<&guarded_versions_test::land<Town, Key>::towns>.via(keepsake::keyed_by<Key>));
};
template <> struct keepsake::describe<guarded_versions_test::rebuilt> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 3;
    static constexpr int oldest_version = 2;
    static constexpr auto migrations = migration_chain(from_version<2>([](const guarded_versions_test::old_grams& old) {
        return guarded_versions_test::rebuilt{guarded_versions_test::copies ? old.grams : 0};
    }));
};
template <> struct keepsake::describe<guarded_versions_test::sword> {
    static constexpr auto value =
        members(base<guarded_versions_test::edited>, field<&guarded_versions_test::sword::edge>);
};
template <> struct keepsake::describe<guarded_versions_test::pack> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& save) {
        keepsake::value items = save["items"];
        save.erase("items");
        save["things"] = std::move(items);
    }));
};

namespace guarded_versions_test {

struct project {
    std::filesystem::path snapshot = "guarded_versions_test.json";

    project() { reset(); }
    project(const project&) = delete;
    project& operator=(const project&) = delete;
    ~project() { reset(); }

    void reset() const {
        std::filesystem::remove(snapshot);
        migration = to_grams;
        copies = true;
    }
    template <class T> void release() const {
        reset();
        REQUIRE(ks::accept_save_format<T>(snapshot));
    }
    void edit(std::string_view from, std::string_view to) const {
        std::string text = support::read_file(snapshot);
        REQUIRE(text.find(from) != std::string::npos);
        REQUIRE(ks::replace_file(snapshot, text.replace(text.find(from), from.size(), to), ks::keep_backup::never));
    }
    template <class T> [[nodiscard]] ks::guard_report check() const { return ks::check_save_format<T>(snapshot); }
    /// It passes with no doubt, and has nothing more to say once it is accepted.
    template <class T> void is_safe() const {
        const ks::guard_report report = check<T>();
        CHECK_MESSAGE((report && report.warnings.size() == 1), report.message());
        CHECK(ks::accept_save_format<T>(snapshot));
        CHECK(ks::check_save_format<T>(snapshot, {.strict = true}).message() == "");
    }
};

void fails(const ks::guard_report& report, std::string_view path, std::string_view words) {
    INFO(report.message());
    REQUIRE(!report);
    CHECK(report.message().find(std::string(path) + ": ") != std::string::npos);
    CHECK(report.message().find(words) != std::string::npos);
}

TEST_CASE("a schema gives a mark as a constant, which is required if its absence means an old version") {
    const ks::value schema = ks::json_schema<sword>();
    CHECK(*ks::to_json(schema["properties"]["$version"]) == R"({"const":2})");
    CHECK(*ks::to_json(schema["required"]) == R"(["$version"])");
    CHECK(!ks::json_schema<marked>().contains("required"));
}

TEST_CASE_FIXTURE(project, "a nested type's migrations are followed from every version that was released") {
    release<bag<plain>>();
    CHECK(support::read_file(snapshot).find("\"keepsake_snapshot\": 1") != std::string::npos);
    is_safe<bag<marked>>();
    CHECK(support::read_file(snapshot).find("\"keepsake_snapshot\": 2") != std::string::npos);
    is_safe<bag<edited>>();
    fails(check<bag<rebuilt>>(), "/items/*", "oldest_version");
    is_safe<pack>();
    migration = forgetful;
    fails(check<bag<edited>>(), "/items/*/kilos", "no field has this key");
    fails(check<pack>(), "/items/*/kilos", "no field has this key");

    release<bag<edited>>();
    copies = false;
    CHECK(check<bag<rebuilt>>().message().find("/items/*/grams: the migration does not seem") != std::string::npos);
    copies = true;
    is_safe<bag<rebuilt>>();
}

TEST_CASE_FIXTURE(project, "a step need not carry an object's id, and may rename the field that keys its map") {
    release<land<old_town, &old_town::kilos>>();
    is_safe<land<town, &town::grams>>();
}

TEST_CASE_FIXTURE(project, "a change that sends objects astray fails") {
    release<bag<edited>>();
    fails(check<bag<marked>>(), "/items/*", "too new");
    fails(check<bag<plain>>(), "/items/*", R"(keep .versioned(1, "$version"))");
    edit("\"grams\": {", "\"ounces\": {");
    fails(check<bag<edited>>(), "/items/*/ounces", "raise the version of the type at /items/*");
    edit("\"unmarked\":1", "\"unmarked\":2");
    fails(check<bag<edited>>(), "/items/*", "keep .versioned(2)");
    edit("{\"$version\":{", "{\"$item\":{");
    fails(check<bag<edited>>(), "/items/*", R"(keep .versioned(2, "$item"))");
}

TEST_CASE_FIXTURE(project, "a versioned root, one that holds itself, and a versioned base are guarded") {
    release<plain>();
    is_safe<marked>();
    is_safe<edited>();
    migration = forgetful;
    fails(check<edited>(), "/kilos", "no field has this key");

    release<old_tree>();
    is_safe<tree>();

    release<old_sword>();
    is_safe<sword>();
    migration = forgetful;
    fails(check<sword>(), "/kilos", "no field has this key");
}

}  // namespace guarded_versions_test
