#include <fstream>

#include <save/types.hpp>

namespace versions_test {

using namespace saves;

/// Keeps its version itself, and no longer reads the first.
struct Unit {
    int saveVersion = 0;
    int hp = 0;
};

/// Its version is the game's, and none of the store's business.
struct Stamped {
    int version = 0;
};

enum class Weapon : std::uint8_t { Fist, Bow };
struct Archer {
    Weapon weapon{};
};
struct Ranked {
    int rank = -1;
};

inline ks::result<void> double_hp(ks::value& json) {
    if (!json.contains("hp")) return ks::error{.code = errc::missing_field, .detail = "no hp"};
    json["hp"] = json["hp"].get<int>().value_or(0) * 2;
    return {};
}

}  // namespace versions_test

template <> struct keepsake::describe<versions_test::Unit> {
    static constexpr int version = 4;
    static constexpr int oldest_version = 2;
    static constexpr const char* version_key = "saveVersion";
    static constexpr auto migrations = migration_chain(from_version<2>(versions_test::double_hp), from_version<3>());
};

template <> struct keepsake::describe<versions_test::Ranked> {
    static constexpr int version = 3;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](const versions_test::Archer& old) { return old; }),
        from_version<2>([](value& json) { json = value::object{{"rank", json["weapon"].get<int>().value_or(-1)}}; }));
};

namespace versions_test {

static_assert(ks::version_of<Hero> == 3 && ks::version_of<HeroV1> == 1);

TEST_CASE_FIXTURE(with_store, "a file with no version is the first") {
    put(files, "1.sav", R"({"coins":7})");
    CHECK(store.load<HeroV2>(1)->gold == 7);
    CHECK(ks::decode_save_as<Hero>(R"({"coins":7})")->gold == 7);
}

TEST_CASE_FIXTURE(with_store, "each version goes through the rest of the chain, with its numbers exact") {
    constexpr std::uint64_t seed = 18446744073709551557U;
    REQUIRE(store.save(1, HeroV1{7, seed}));
    REQUIRE(store.save(2, HeroV2{7, seed}));
    for (const int version : {1, 2}) {
        const auto hero = store.load<Hero>(version);
        CHECK(hero->gold == 7);
        CHECK(hero->worldSeed == seed);
        CHECK(hero.header().version == version);
        CHECK(hero.warnings().empty());
    }
}

TEST_CASE_FIXTURE(with_store, "an edit of a value sees the store's dialect, whichever version the file is") {
    const ks::save_store plain(shared, {.plain = true});
    put(files, "1.json", R"({"weapon":1})");
    put(files, "2.json", R"({"$version":2,"weapon":1})");
    for (const int slot : {1, 2}) CHECK(plain.load<Ranked>(slot)->rank == 1);
}

TEST_CASE_FIXTURE(with_store, "a failed migration names its step and leaves the file alone") {
    REQUIRE(store.save(1, HeroV1{-1, 0}));
    const std::string before = get(files, "1.sav");
    CHECK(fails(store.load<Hero>(1), errc::migration_failed));
    CHECK(says(store.load<Hero>(1), "1.sav: in the migration from version 1 to 2: debts are gone"));
    CHECK(get(files, "1.sav") == before);

    const auto unfit = ks::decode_save_as<Hero>(R"({"coins":"many"})");
    CHECK(says(unfit, "/coins"));
    CHECK(says(unfit, "from version 1 to 2"));
    CHECK(says(ks::decode_save_as<Hero>(R"({"$version":2,"gold":[]})"), "after the migration from version 2 to 3"));
    CHECK(says(ks::decode_save_as<Unit>(R"({"saveVersion":2})"), "from version 2 to 3: no hp"));
    CHECK(says(ks::decode_save_as<Unit>(R"({"hp":1})"), "migrations start at 2"));
    CHECK(warns(ks::decode_save_as<Hero>(R"({"coins":"many"})", {}, {.salvage = true}), errc::dropped_value));
}

TEST_CASE_FIXTURE(with_store, "a save that failed to load is set aside, and restoring ends") {
    for (const int coins : {-1, -2}) REQUIRE(store.save(1, HeroV1{coins, 0}));
    const std::string first = get(files, "1.sav.bak");
    const std::string second = get(files, "1.sav");
    int restores = 0;
    while (store.load<Hero>(1).backup_available() && restores < 9) restores += store.restore_backup(1) ? 1 : 9;
    CHECK(restores == 1);
    CHECK(fails(store.restore_backup(1), errc::not_found));
    CHECK(warns(store.save(1, Hero{}), errc::migration_failed));
    for (int i = 0; i < 3; ++i) CHECK(store.save(1, Hero{.gold = i}));
    CHECK(holders(files, first) == 1);
    CHECK(holders(files, second) == 1);
}

TEST_CASE_FIXTURE(with_store, "so is one that is too old for the migrations, or was only salvaged") {
    REQUIRE(store.save_text(1, gold(1)));
    CHECK(warns(store.save(1, Unit{}), errc::migration_failed));
    for (const char* json : {R"({"gold":[]})", "{}"}) REQUIRE(store.save_text(2, json, {3}));
    cut(files, "2.sav", 1);
    CHECK_FALSE(store.load<Hero>(2, {.recover = true}));
    CHECK(store.load<Hero>(2, {.recover = true, .salvage = true}));
    for (int i = 0; i < 3; ++i) CHECK(store.save(2, Hero{.gold = i}));
    CHECK(get(files, "2.sav.kept").ends_with(R"({"gold":[]})"));
}

struct Lenient {
    int coins = 0;
    std::uint64_t seed = 0;
};

TEST_CASE_FIXTURE(with_store, "a save whose migration failed is kept, until a patch has mended the migration") {
    for (const int slot : {1, 2}) {
        REQUIRE(store.save(slot, HeroV1{.coins = -slot}));
        CHECK(fails(store.load<Hero>(slot), errc::migration_failed));
    }
    ks::save_store next_run(shared);
    CHECK(next_run.load<Lenient>(2));
    for (int i = 0; i < 3; ++i) CHECK((next_run.save(1, Hero{}) && next_run.save(2, Lenient{})));
    CHECK(files_in(files) == names{"1.sav", "1.sav.bak", "1.sav.kept", "2.sav", "2.sav.bak"});
}

TEST_CASE_FIXTURE(with_store, "the file is version 5 and the build knows 3") {
    REQUIRE(store.save_text(ks::autosave, R"({"gold":5,"mana":1})", {5}));
    CHECK(fails(store.load<Hero>(ks::autosave), errc::too_new));
    CHECK(fails(store.save(ks::autosave, Hero{}), errc::too_new));
    REQUIRE(store.copy(ks::autosave, 1));
    CHECK(fails(store.save(1, Hero{}), errc::too_new));
    CHECK(store.load<Hero>(ks::autosave, {.force = true})->gold == 5);
    CHECK(store.save(1, Hero{}, {.force = true}));
    CHECK(fails(ks::decode_save_as<Hero>(get(files, "1.sav.newer")), errc::too_new));
}

TEST_CASE_FIXTURE(with_store, "a plain file's own version field decides, and a migration never runs twice") {
    ks::save_store plain(shared, {.plain = true});
    put(files, "1.json", R"({"saveVersion":2,"hp":5})");
    CHECK(plain.save(1, *plain.load<Unit>(1)));
    CHECK(get(files, "1.json") == R"({"saveVersion":4,"hp":10})");
    CHECK(plain.load<Unit>(1)->hp == 10);

    put(files, "2.json", R"({"saveVersion":5})");
    CHECK(fails(plain.save(2, Unit{}), errc::too_new));
    CHECK(plain.save(3, Stamped{77}));
    CHECK(plain.load<Stamped>(3)->version == 77);
}

}  // namespace versions_test
