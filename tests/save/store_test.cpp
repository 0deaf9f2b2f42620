#include <limits>

#include <save/types.hpp>
#include <support/corpus.hpp>

namespace store_test {

using namespace saves;

struct Keeper {
    int hp = 0;
    ks::value::object rest;
};

/// Cannot be written below zero, and is scaled by the caller's context.
struct Fragile {
    int level = 0;
};
struct Scale {
    int factor = 1;
};
struct fragile_adapter {
    static ks::result<int> save(const Fragile& from, const ks::context& with) {
        if (from.level < 0) return ks::error{.code = errc::invalid_value, .detail = "broken"};
        return from.level * with.find<Scale>()->factor;
    }
    static ks::result<Fragile> load(int stored, const ks::context& with) {
        return Fragile{stored / with.find<Scale>()->factor};
    }
};

}  // namespace store_test

template <> struct keepsake::describe<store_test::Keeper> {
    static constexpr auto value = record(field<&store_test::Keeper::rest>.unknown_keys());
};
template <> struct keepsake::describe<store_test::Fragile> {
    static constexpr auto value = store_test::fragile_adapter{};
};

namespace store_test {

TEST_CASE_FIXTURE(with_store, "a struct is saved, listed, loaded and recovered") {
    CHECK(store.save(1, Hero{.gold = 1}));
    CHECK(store.save(1, Hero{.gold = 2, .name = "A\xE3\x81"}, {.metadata = {{"chapter", "3"}}}));
    const auto loaded = store.load<Hero>(1);
    CHECK(loaded->name == "A\xE3\x81");
    CHECK(loaded->gold == 2);
    CHECK(loaded.backup_available());
    CHECK(loaded.header().version == 3);
    CHECK(loaded.header().metadata.at("chapter") == "3");
    CHECK(store.list<Hero>()->at(0).state == slot_state::good);
    CHECK(store.info<HeroV2>(1)->state == slot_state::too_new);

    cut(files, "1.sav");
    CHECK(store.load<Hero>(1).backup_available());
    const auto recovered = store.load<Hero>(1, {.recover = true});
    CHECK(recovered->gold == 1);
    CHECK(recovered.recovered());
    CHECK(warns(recovered, errc::recovered));
}

TEST_CASE_FIXTURE(with_store, "a value that cannot be written leaves the old bytes, and adapters get the context") {
    const Scale ten{10};
    const Scale two{2};
    ks::save_store scaled(shared, {.context = {ten}});
    REQUIRE(scaled.save(1, Fragile{4}));
    const std::string before = get(files, "1.sav");
    CHECK(before.ends_with("\n40"));
    CHECK(says(scaled.save(1, Fragile{-1}), "broken"));
    scaled.save_in_background(1, Fragile{-1});
    CHECK(says(scaled.flush().at(0).status, "broken"));
    CHECK(get(files, "1.sav") == before);
    CHECK(files_in(files) == names{"1.sav"});
    CHECK(scaled.load<Fragile>(1)->level == 4);
    CHECK(scaled.load<Fragile>(1, {.context = ks::context(two)})->level == 20);
}

TEST_CASE_FIXTURE(with_store, "a background save holds the value as it was at the call") {
    Hero hero{.gold = 5};
    store.save_in_background(1, hero);
    hero.gold = 9;
    CHECK(store.load<Hero>(1)->gold == 5);
}

TEST_CASE_FIXTURE(with_store, "the store loads whatever it saved, in every dialect and mode") {
    Hero hero{.gold = 3, .worldSeed = 18446744073709551557U};
    hero.speed = *ks::from_json<float>(R"("NaN")");
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        for (const int mode : {0, 1, 2, 3}) {
            ks::save_store any(shared, {.plain = mode >= 2,
                                        .pretty = mode % 2 == 1,
                                        .dialect = dialect,
                                        .unknown_keys = ks::key_policy::reject});
            REQUIRE(any.save(1, hero));
            const auto loaded = any.load<Hero>(1);
            REQUIRE(loaded);
            CHECK(loaded.header().version == 3);
            CHECK(*ks::to_json(*loaded) == *ks::to_json(hero));
        }
    }
}

TEST_CASE_FIXTURE(with_store, "an error gives its line in the file, and salvage lists what it leaves out") {
    REQUIRE(store.save_text(1, "{\n\"gold\":\"lots\",\n\"speed\":[],\n\"name\":\"Bo\"}", {3}));
    CHECK(says(store.load<Hero>(1), "1.sav: /gold at line 3, column 8"));
    const auto salvaged = store.load<Hero>(1, {.salvage = true});
    CHECK(salvaged->name == "Bo");
    REQUIRE(salvaged.warnings().size() == 2);
    CHECK(salvaged.warnings()[0].path == "/gold");
    CHECK(salvaged.warnings()[1].path == "/speed");
    CHECK(warns(salvaged, errc::dropped_value));

    const ks::read_options few{.salvage = true, .limits = {.max_warnings = 1}};
    CHECK(warns(ks::from_json<HeroV1>(R"({"a":1,"b":2,"coins":[]})", few), errc::dropped_value));
}

TEST_CASE_FIXTURE(with_store, "an old build keeps a key that it does not know, or warns of it") {
    put(files, "1.sav", R"({"hp":4,"pet":"owl"})");
    CHECK(store.save(1, *store.load<Keeper>(1)));
    CHECK(text_in(store, 1) == R"({"hp":4,"pet":"owl"})");
    CHECK(warns(store.load<HeroV1>(1), errc::unknown_key));
}

TEST_CASE("a Unity game's file is loaded and saved in place, to the byte" * doctest::skip(support::no_corpus())) {
    const std::string original = support::read_file(support::corpus("unity/mapeditor_save.json"));
    const auto files = std::make_shared<ks::memory_storage>();
    put(*files, "playerData_file3.json", original);
    const bool pretty = original.find('\n') != std::string::npos;
    ks::save_store store(files, {.plain = true, .pattern = "playerData_file{}.json", .pretty = pretty});
    CHECK(store.save(3, *store.load<ks::value>(3)));
    CHECK(files_in(*files).size() == 2);
    CHECK((get(*files, "playerData_file3.json") == original));
}

}  // namespace store_test
