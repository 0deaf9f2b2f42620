// A store in a source file that includes binary.hpp. save/binary_test.cpp has one that does not.
#include <keepsake/binary.hpp>
#include <save/types.hpp>
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
#include <keepsake/save/sodium.hpp>
#include <keepsake/save/zstd.hpp>
#endif

namespace binary_store_test {
struct MarkedHero {
    int gold = 0;
    std::uint64_t seed = 0;
};

enum class Tool : std::uint8_t { Axe, Rope };
enum class MovedTool : std::uint8_t { Rope, Axe };
template <class E> struct Belt {
    E tool{};
    std::optional<std::string> note;
};

struct Video {
    int width = 0;
};
struct NewVideo {
    std::vector<float> gamma;
    int width = 0;
};
template <class V> struct Options {
    std::vector<std::uint8_t> seen;
    V video;
};
}  // namespace binary_store_test

template <> struct keepsake::describe<binary_store_test::MarkedHero> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& json) { json["gold"] = -1; }));
};

namespace binary_store_test {

using namespace saves;

const ks::store_options binary{.body = ks::body_format::binary};

std::string body_of(const std::string& file) { return file.substr(file.find('\n') + 1); }

TEST_CASE_FIXTURE(with_store, "a binary save is format 3, and either store loads either kind") {
    ks::save_store shipped(shared, binary);
    REQUIRE(store.save(1, HeroV1{1, 2}));
    CHECK(shipped.load<HeroV1>(1)->coins == 1);
    REQUIRE(shipped.save(1, HeroV1{3, 4}, {.metadata = {{"chapter", "2"}}, .thumbnail = {std::byte{7}}}));
    const std::string file = get(files, "1.sav");
    CHECK(file.starts_with(R"({"$keepsake":3,"version":1,)"));
    CHECK(body_of(file) == *ks::to_binary(HeroV1{3, 4}));
    CHECK(get(files, "1.sav.bak").starts_with(R"({"$keepsake":1,)"));

    const auto loaded = store.load<HeroV1>(1);
    REQUIRE(loaded);
    CHECK(loaded->seed == 4);
    CHECK(loaded.header().format == ks::save_header::binary_format);
    CHECK(store.info(1)->metadata.at("chapter") == "2");
    CHECK(store.info(1)->thumbnail.size() == 1);
    CHECK(text_in(store, 1) == R"({"coins":3,"seed":4})");
    CHECK(ks::decode_save_as<HeroV1>(file)->coins == 3);
    HeroV1 live;
    CHECK(store.load_into(1, live));
    CHECK(live.coins == 3);

    REQUIRE(store.save(1, HeroV1{5, 6}));
    CHECK(get(files, "1.sav.bak") == file);
    CHECK(files_in(files) == names{"1.sav", "1.sav.bak"});
}

TEST_CASE_FIXTURE(with_store, "binary autosaves in the background reuse a buffer, and keep nothing of the last save") {
    std::vector<ks::codec> codecs{cipher('k')};
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
    codecs = {ks::zstd_codec(), ks::sodium_codec("secret")};
#endif
    for (const auto& used : {std::vector<ks::codec>(), codecs}) {
        ks::save_store shipped(std::make_shared<ks::memory_storage>(), {.codecs = used, .body = binary.body});
        for (const std::size_t size : {9000U, 8000U, 3U, 20'000U, 0U, 19'000U}) {
            const std::string text(size, static_cast<char>('a' + size % 7));
            shipped.save_in_background(ks::autosave, text);
            CHECK(*shipped.load<std::string>(ks::autosave) == text);
        }
        REQUIRE(shipped.restore_backup(ks::autosave));
        CHECK(shipped.load<std::string>(ks::autosave)->empty());
    }
}

TEST_CASE_FIXTURE(with_store, "a binary save migrates, though its JSON is over the limit") {
    REQUIRE(ks::save_store(shared, binary).save(1, HeroV1{7, 18'446'744'073'709'551'557U}));
    const std::size_t size = body_of(get(files, "1.sav")).size();
    const auto hero = ks::save_store(shared, {.limits = {.max_size = size}}).load<Hero>(1);
    REQUIRE(hero);
    CHECK(hero->gold == 7);
    CHECK(hero->worldSeed == 18'446'744'073'709'551'557U);
    CHECK(fails(ks::save_store(shared, {.limits = {.max_size = size - 1}}).load<Hero>(1), errc::too_large));

    REQUIRE(ks::save_store(shared, binary).save(1, HeroV1{-1}));
    CHECK(says(store.load<Hero>(1), "debts are gone"));
}

TEST_CASE_FIXTURE(with_store, "a binary save that no longer fits is salvaged, and set aside") {
    ks::save_store shipped(shared, binary);
    REQUIRE(shipped.save_text(1, R"({"coins":"many","seed":9})"));
    const std::string unfit = get(files, "1.sav");
    CHECK(unfit.starts_with(R"({"$keepsake":3,)"));
    HeroV1 live{1, 2};
    CHECK(shipped.load_into(1, live).error().path == "/coins");
    CHECK(live.seed == 2);
    const auto salvaged = shipped.load<HeroV1>(1, {.salvage = true});
    CHECK(warns(salvaged, errc::dropped_value));
    CHECK(salvaged->seed == 9);
    REQUIRE(shipped.save(1, live));
    CHECK(get(files, "1.sav.kept") == unfit);
}

TEST_CASE_FIXTURE(with_store, "a binary save from before its type was versioned() goes by its header's version") {
    ks::save_store shipped(shared, binary);
    REQUIRE(shipped.save(1, HeroV2{5}));
    REQUIRE(shipped.save(2, MarkedHero{6}));
    CHECK(shipped.load<MarkedHero>(1)->gold == 5);
    CHECK(shipped.load<MarkedHero>(2)->gold == 6);
}

TEST_CASE_FIXTURE(with_store, "a binary save has one style, whether it is read directly or by way of JSON") {
    REQUIRE(ks::save_store(shared, binary).save(1, Belt<Tool>{Tool::Rope, {}}));
    const std::string file = get(files, "1.sav");
    for (ks::store_options style :
         {ks::store_options{.enums = ks::enum_style::numbers}, ks::store_options{.dialect = ks::dialect::unity},
          ks::store_options{.dialect = ks::dialect::newtonsoft}}) {
        style.body = binary.body;
        ks::save_store styled(shared, style);
        CHECK(styled.load<Belt<MovedTool>>(1)->tool == MovedTool::Rope);
        CHECK(text_in(styled, 1) == R"({"tool":"Rope","note":null})");
        CHECK(says(styled.save(1, Belt<Tool>()), "keeps enums by name"));
        CHECK(get(files, "1.sav") == file);
    }
}

TEST_CASE_FIXTURE(with_store, "text that a binary body cannot hold stays a JSON save") {
    REQUIRE(ks::text_store(shared, binary).save_text(1, "[NaN]"));
    CHECK(store.info(1)->format == ks::save_header::current_format);
    CHECK(text_in(store, 1) == "[NaN]");
}

TEST_CASE_FIXTURE(with_store, "persistent takes over a JSON file, and writes binary") {
    put(files, "hero", R"({"coins":1})");
    ks::persistent<HeroV1> hero(shared, "hero", {.body = binary.body});
    hero->coins += 1;
    REQUIRE(hero.save());
    CHECK_FALSE(hero.changed());
    CHECK(body_of(get(files, "hero")) == *ks::to_binary(HeroV1{2}));
    CHECK(ks::persistent<HeroV1>(shared, "hero")->coins == 2);
}

TEST_CASE_FIXTURE(with_store, "persistent keeps a newer build's keys, whichever format each build has") {
    for (const ks::body_format newer : {ks::body_format::json, binary.body}) {
        for (const ks::body_format older : {ks::body_format::json, binary.body}) {
            const auto folder = std::make_shared<ks::memory_storage>();
            ks::persistent<Options<NewVideo>> first(folder, "options", {.body = newer});
            *first = {std::vector<std::uint8_t>(5000, 100), {{1.5F}, 800}};
            REQUIRE(first.save());
            for (const int width : {1024, 1280}) {
                ks::persistent<Options<Video>> second(folder, "options", {.body = older});
                second->video.width = width;
                CHECK(second.save().warnings().empty());
            }
            CHECK((older == ks::body_format::json || get(*folder, "options").size() < 5300));
            CHECK(files_in(*folder) == names{"options", "options.bak"});
            REQUIRE(first.load());
            CHECK(first->video.width == 1280);
            CHECK(first->video.gamma == std::vector{1.5F});
        }
    }
}

}  // namespace binary_store_test
