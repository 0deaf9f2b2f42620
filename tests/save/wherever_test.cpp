#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/binary.hpp>
#include <save/types.hpp>

// A migration runs wherever its type compiles. The files version_*.cpp in compile_fail have the places where it does
// not.
namespace wherever_test {

using namespace saves;

struct Kilos {
    int weight = 0;
};
struct Grams {
    int weight = 0;
};
/// Its migration runs only at the root of a save.
struct Scale {
    int weight = 0;
};
/// Its second version changed nothing.
struct Bumped {
    int weight = 0;
};
template <class T> struct Bag {
    std::map<std::string, std::optional<T>> items;
};
/// It holds a `Scale` that is stored as a number.
struct Shop {
    Scale scale;
};
struct by_weight {
    static int save(const Scale& scale) { return scale.weight; }
    static Scale load(int weight) { return {weight}; }
};

struct Stamped {
    int version = 1;
    int weight = 0;
};
struct Patched {
    int version = 1;
    int weight = 0;
};
struct Verbatim {
    int version = 1;
};

inline void to_grams(ks::value& item) { item["weight"] = item["weight"].get<int>().value_or(0) * 1000; }

}  // namespace wherever_test

template <> struct keepsake::describe<wherever_test::Grams> {
    static constexpr auto value = record().versioned(1);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(wherever_test::to_grams));
};
template <> struct keepsake::describe<wherever_test::Scale> {
    // A helper may have a name that is near a member's, once that member is there.
    static constexpr auto migration = wherever_test::to_grams;
    static constexpr unsigned version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(migration));
};
template <> struct keepsake::describe<wherever_test::Bumped> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>());
};
template <> struct keepsake::describe<wherever_test::Shop> {
    static constexpr auto value = record(field<&wherever_test::Shop::scale>.via(wherever_test::by_weight{}));
};
template <> struct keepsake::describe<wherever_test::Patched> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(wherever_test::to_grams));
};
template <> struct keepsake::describe<wherever_test::Verbatim> {
    static constexpr int version = 1;
    static constexpr const char* version_key = "";
};

namespace wherever_test {

TEST_CASE_FIXTURE(with_store, "a versioned type is migrated by every call that reads") {
    CHECK(ks::from_json<Grams>(*ks::to_json(Kilos{3}))->weight == 3000);
    CHECK(ks::from_value<Grams>(*ks::to_value(Kilos{3}))->weight == 3000);
    CHECK(ks::from_binary<Grams>(*ks::to_binary(Kilos{3}))->weight == 3000);

    REQUIRE(store.save(1, Bag<Kilos>{{{"ore", Kilos{3}}}}));
    CHECK(store.load<Bag<Grams>>(1)->items.at("ore")->weight == 3000);

    ks::prefs settings(shared, "prefs.json");
    settings.set("old", Kilos{3});
    settings.set("new", Grams{3});
    CHECK(settings.get<Grams>("old", {}).weight == 3000);
    CHECK(settings.get<Grams>("new", {}).weight == 3);
}

TEST_CASE_FIXTURE(with_store, "a type needs no mark at the root of a save, or where no migration is missed") {
    REQUIRE(store.save(1, Kilos{3}));
    CHECK(*ks::to_json(*store.load<Scale>(1)) == R"({"weight":3000})");
    CHECK(ks::from_json<Bag<Bumped>>(R"({"items":{"ore":{"weight":3}}})")->items.at("ore")->weight == 3);
    CHECK(ks::from_json<Shop>(R"({"scale":3})")->scale.weight == 3);
}

TEST_CASE_FIXTURE(with_store, "a plain save is of version 1 until its type declares one, whatever its members hold") {
    ks::save_store plain(shared, {.plain = true});
    for (const int own : {-1, 0, 1, 2, 77}) {
        CAPTURE(own);
        REQUIRE(plain.save(own + 1, Stamped{own, 3}));
        CHECK(plain.load<Stamped>(own + 1)->version == own);
        CHECK(plain.load<Patched>(own + 1)->weight == 3000);
        REQUIRE(plain.save(own + 1, *plain.load<Patched>(own + 1)));
        CHECK(plain.load<Patched>(own + 1)->weight == 3000);
    }
}

TEST_CASE_FIXTURE(with_store, "a plain save gains a key only if its own member would mislead") {
    ks::save_store plain(shared, {.plain = true});
    REQUIRE(plain.save(1, Stamped{1, 3}));
    CHECK(get(files, "1.json") == R"({"version":1,"weight":3})");
    REQUIRE(plain.save(2, Stamped{2, 3}));
    CHECK(get(files, "2.json") == R"({"$version":1,"version":2,"weight":3})");
    REQUIRE(plain.save(3, Verbatim{2}));
    CHECK(get(files, "3.json") == R"({"version":2})");
    REQUIRE(plain.save(4, ks::value(ks::value::object{{"version", 2}})));
    CHECK(get(files, "4.json") == R"({"version":2})");
}

}  // namespace wherever_test
