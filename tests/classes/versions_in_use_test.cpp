#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/keepsake.hpp>

#include "support/json.hpp"

// `.versioned()` together with the other features.
namespace versions_in_use_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::messages_of;

struct Gem;
struct GemV1 {
    std::string label;
    std::vector<Gem> chips;
};
struct Gem {
    std::string name;
    std::vector<Gem> chips;
};
struct Vault {
    std::map<std::string, Gem> gems;
    int gold = 0;
};

std::size_t steps_run = 0;
Gem rename(GemV1 old) { return ++steps_run, Gem{std::move(old.label), std::move(old.chips)}; }

struct Unit {
    virtual ~Unit() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int hp = 0;
};
struct Archer : Unit {
    [[nodiscard]] std::string_view tag() const override { return "Archer"; }
    int arrows = 0;
};
struct ArcherV1 {
    int hp = 0;
    int quivers = 0;
};
struct Modded : Unit {
    [[nodiscard]] std::string_view tag() const override { return {}; }
    ks::value kept;
};
struct Army {
    std::vector<std::shared_ptr<Unit>> units;
    Unit* leader = nullptr;
};

void toughen(ks::value& unit) { unit["hp"] = unit["hp"].get<int>().value_or(0) * 10; }
Archer count_arrows(const ArcherV1& old) {
    Archer next;
    next.hp = old.hp;
    next.arrows = old.quivers * 12;
    return next;
}

}  // namespace versions_in_use_test

template <> struct keepsake::describe<versions_in_use_test::Gem> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_in_use_test::rename));
};
template <> struct keepsake::describe<versions_in_use_test::Vault> {
    static constexpr auto value =
        record(field<&versions_in_use_test::Vault::gems>.via(keyed_by<&versions_in_use_test::Gem::name>));
};
template <> struct keepsake::describe<versions_in_use_test::Unit> {
    using Unit = versions_in_use_test::Unit;
    static constexpr auto value = members(field<&Unit::hp>).identity().versioned();
    static constexpr auto subclasses = tagged(tag<versions_in_use_test::Archer>("Archer"))
                                           .key("$type")
                                           .otherwise<versions_in_use_test::Modded>()
                                           .told_by(&Unit::tag);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_in_use_test::toughen));
};
template <> struct keepsake::describe<versions_in_use_test::Archer> {
    static constexpr auto value =
        members(base<versions_in_use_test::Unit>, field<&versions_in_use_test::Archer::arrows>).versioned(1, "$archer");
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(versions_in_use_test::count_arrows));
};
template <> struct keepsake::describe<versions_in_use_test::Modded> {
    static constexpr auto value = members(base<versions_in_use_test::Unit>, field<&versions_in_use_test::Modded::kept>);
};

namespace versions_in_use_test {

/// What a read gives when it is written again, after all that it said.
template <class T> std::string reread(std::string_view text, const ks::read_options& options = {}) {
    const auto read = ks::from_json<T>(text, options);
    return read ? messages_of(read) + *ks::to_json(*read) : read.error().message();
}

TEST_CASE("a subclass's step may take a flat struct, in every dialect, and the object keeps its identity") {
    const std::string army =
        R"({"units":[{"$id":"1","$type":"Archer","$archer":2,"$version":2,"hp":30,"arrows":24}],"leader":{"$ref":"1"}})";
    CHECK(reread<Army>(R"({"leader":{"$ref":"7"},"units":[{"$id":"7","$type":"Archer","hp":3,"quivers":2}]})") == army);
    CHECK(reread<Army>(R"({"$id":"1","leader":{"$id":"2","$type":"Archer","hp":3,"quivers":2},)"
                       R"("units":{"$id":"3","$values":[{"$ref":"2"}]}})",
                       {.lenient = true}) == army);
    CHECK(reread<Army>(R"({"units":[{"rid":5}],"leader":{"rid":5},"references":{"version":2,"RefIds":[)"
                       R"({"rid":5,"type":{"class":"Archer","ns":"","asm":"Game"},"data":{"hp":3,"quivers":2}}]}})",
                       {.lenient = true}) == army);
    for (const ks::dialect dialect : {ks::dialect::unity, ks::dialect::newtonsoft})
        CHECK(reread<Army>(*ks::to_json(*ks::from_json<Army>(army), {.dialect = dialect}), {.lenient = true}) == army);
}

TEST_CASE("an object whose mod is off gets its base's migration, and keeps its own version") {
    CHECK(reread<Army>(R"({"units":[{"$type":"Ghost","$ghost":9,"hp":3}]})")
              .ends_with(R"("$type":"Ghost","$version":2,"hp":30,"$ghost":9}],"leader":null})"));
}

TEST_CASE("a step may change what keys a map, and Newtonsoft's references to an old object are copies of the new one") {
    CHECK(reread<Vault>(R"({"gems":[{"label":"b"},{"label":"a"}]})", {.duplicate_keys = ks::key_policy::reject}) ==
          R"({"gems":[{"$version":2,"name":"a","chips":[]},{"$version":2,"name":"b","chips":[]}],"gold":0})");
    CHECK(reread<std::vector<Gem>>(R"([{"$id":"1","label":"a"},{"$ref":"1"}])", {.lenient = true}) ==
          R"([{"$version":2,"name":"a","chips":[]},{"$version":2,"name":"a","chips":[]}])");
}

TEST_CASE("each of many or deeply nested old objects is migrated once, and too deep is refused") {
    const auto nested = [](std::size_t depth) {
        std::string text;
        for (std::size_t i = 0; i < depth; ++i) text += R"({"label":"a","chips":[)";
        for (std::size_t i = 0; i < depth; ++i) text += "]}";
        return text;
    };
    steps_run = 0;
    CHECK(ks::from_json<Gem>(nested(40)));
    CHECK(steps_run == 40);
    CHECK(failure_of(ks::from_json<Gem>(nested(20000))).starts_with(std::to_string(static_cast<int>(errc::too_deep))));

    std::string many = "[";
    for (int i = 0; i < 1000; ++i) many.append(nested(1)) += ',';
    many.back() = ']';
    steps_run = 0;
    CHECK(ks::from_json<std::vector<Gem>>(many)->size() == 1000);
    CHECK(steps_run == 1000);
}

TEST_CASE("a store and a settings file migrate old objects, and keep a file in which they met a newer one") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files, {.plain = true});
    REQUIRE(store.save("old", *ks::from_json<ks::value>(R"({"gems":[{"label":"a"}]})")));
    Vault live{.gold = 5};
    REQUIRE(store.load_into("old", live));
    CHECK((live.gems.contains("a") && live.gold == Vault().gold));

    REQUIRE(store.save("new", *ks::from_json<ks::value>(R"({"gems":[{"$version":3}]})")));
    const auto newer = store.load<Vault>("new", {.salvage = true});
    CHECK(failure_of(newer) == support::place(errc::too_new, "/gems/0/$version"));
    const std::string name = newer.info().file;
    const std::string bytes = files->read(name, 0, 1000)->bytes;

    ks::persistent<Vault> settings(files, name);
    settings->gold = 1;
    CHECK(failure_of(settings.save()) == failure_of(newer));
    CHECK(ks::persistent<Vault>(files, store.load<Vault>("old").info().file)->gems.contains("a"));

    for (live.gold = 0; live.gold < 3; ++live.gold) REQUIRE(store.save("new", live));
    const auto kept = files->read(name + ".kept", 0, 1000);
    CHECK((kept && kept->bytes == bytes));
}

TEST_CASE("a plain file of a versioned root has its version once") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::save_store store(files, {.plain = true});
    REQUIRE(store.save("gem", Gem{"a", {}}));
    const auto gem = store.load<Gem>("gem");
    REQUIRE(gem);
    CHECK((gem->name == "a" && gem.warnings().empty()));
    CHECK(reread<Gem>(files->read(gem.info().file, 0, 1000)->bytes) == *ks::to_json(*gem));
}

}  // namespace versions_in_use_test
