// Parts, keys and changes.
#include <random>

#include "support/classes.hpp"
#include "world_store/helpers.hpp"
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
#include <keepsake/save/sodium.hpp>
#include <keepsake/save/zstd.hpp>
#endif

namespace parts_test {

using namespace parts;

/// Saved as its distance from an origin that the context has.
struct Place {
    int x = 0;
};
struct Origin {
    int x = 0;
};

struct from_origin {
    static ks::result<int> save(const Place& place, const ks::context& with) {
        if (place.x < 0) return ks::error{.code = errc::invalid_value, .detail = "off the map"};
        return place.x - with.find<Origin>()->x;
    }
    static Place load(int distance, const ks::context& with) { return {with.find<Origin>()->x + distance}; }
};

}  // namespace parts_test

template <> struct keepsake::describe<parts_test::Place> {
    static constexpr auto value = parts_test::from_origin{};
};

namespace parts_test {

TEST_CASE("a change is seen only once it is committed, and a dropped one never") {
    const scratch_world folder;
    {
        ks::world_store world(folder.file);
        CHECK(turn_of(world, "a") == gives(errc::not_found));
        CHECK(!world.contains("a"));
        CHECK(world.keys()->empty());
        CHECK(fails(world.info(), errc::not_found));
        REQUIRE(world.begin().put("dropped", chunk(1)));
        CHECK(!fs::exists(folder.path));

        auto change = world.begin();
        REQUIRE(change.put("a", chunk(1)));
        REQUIRE(change.put("a", chunk(2)));
        REQUIRE(change.put("b", chunk(3)));
        REQUIRE(change.put("c", chunk(4)));
        REQUIRE(change.erase("c"));
        REQUIRE(change.erase("never there"));
        CHECK(!world.contains("a"));
        REQUIRE(change.commit());
        CHECK(*world.keys() == names{"a", "b"});

        // It is empty again.
        REQUIRE(put_one(world, "a", chunk(5)));
        REQUIRE(change.erase("b"));
        REQUIRE(change.commit());
    }
    CHECK(folder.files() == names{"world.db"});
    const ks::world_store world(folder.file);
    CHECK(*world.keys() == names{"a"});
    CHECK(turn_of(world, "a") == 5);
    CHECK(world.history("b")->empty());
}

TEST_CASE("a key is any text") {
    using namespace std::string_literals;
    names keys{"",
               "7",
               "007",
               "7.0",
               "Hero",
               "hero",
               "a%",
               "a_",
               "ab",
               "a\0b"s,
               "a\0c"s,
               "a",
               "\xFF",
               "\xFF\xFF",
               "\xEF\xBB\xBFx",
               "地図",
               "time",
               "'); DROP TABLE parts; --",
               "../x",
               std::string(ks::part_id::max_key_size, 'k')};
    std::ranges::sort(keys);
    const scratch_world folder;
    ks::world_store world(folder.path / "what? 100% #1" / "file:world.db");
    auto change = world.begin();
    for (std::size_t i = 0; i < keys.size(); ++i) REQUIRE(change.put(keys[i], chunk(static_cast<int>(i))));
    REQUIRE(change.commit());

    CHECK(*world.keys() == keys);
    for (std::size_t i = 0; i < keys.size(); ++i) CHECK(turn_of(world, keys[i]) == static_cast<int>(i));
    CHECK(*world.keys("a%") == names{"a%"});
    CHECK(*world.keys("a\0"s) == names{"a\0b"s, "a\0c"s});
    CHECK(*world.keys("\xFF") == names{"\xFF", "\xFF\xFF"});
    CHECK(*world.keys("h") == names{"hero"});
    CHECK(world.get<Chunk>("\x1B[2J").error().message().ends_with(R"(part "\x1B[2J": there is no such part)"));
    CHECK(fails(change.put(std::string(ks::part_id::max_key_size + 1, 'k'), chunk(1)), errc::too_large));
}

TEST_CASE("a schema is stored once, and a part that is rewritten takes no more room") {
    const scratch_world folder;
    std::uintmax_t size = 0;
    for (int turn = 1; turn <= 6; ++turn) {
        size = turn == 4 ? fs::file_size(folder.file) : size;
        ks::world_store world(folder.file);
        auto change = world.begin();
        for (int i = 0; i < 50; ++i) REQUIRE(change.put(std::to_string(i), chunk(turn, 5000)));
        const auto committed = change.commit();
        CHECK((committed && committed.warnings().empty()));
    }
    const std::string bytes = bytes_of(folder.file);
    CHECK(bytes.size() <= size + 8192);
    CHECK(bytes.find("tiles") == bytes.rfind("tiles"));
    CHECK(run_sql(folder.file, "SELECT count(*) FROM schemas") == names{"1"});
}

TEST_CASE("a part may have pointers and subclasses, or be several objects") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    classes::World game;
    game.crowd.resize(2);
    game.crowd[1].held = std::make_unique<classes::Sword>();
    game.selected = &game.crowd[1];
    game.crowd[1].name = "Ana";
    REQUIRE(put_one(world, "game", game));
    const auto loaded = world.get<classes::World>("game");
    REQUIRE(loaded);
    CHECK(loaded->selected == &loaded->crowd[1]);
    CHECK(loaded->selected_name == "Ana");
    CHECK(loaded->selected->held->tag() == "Game.Sword, Main");

    Chunk first = chunk(1);
    int second = 2;
    REQUIRE(put_one(world, "both", std::tie(first, second)));
    first = chunk(second = 9);
    CHECK(!world.get_into("game", std::tie(first, second)));
    CHECK(first == chunk(9));
    REQUIRE(world.get_into("both", std::tie(first, second)));
    CHECK((first == chunk(1) && second == 2));
}

TEST_CASE("text goes in and out with no type") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "a", Chunk{3, "x"}));
    CHECK(world.get_text("a")->body == R"({"turn":3,"tiles":"x"})");
    auto change = world.begin();
    REQUIRE(change.put_text("a", "{\"turn\": 4, \"tiles\": \"y\"}\r\n"));
    REQUIRE(change.put_text("b", "[]", {7}));
    REQUIRE(change.commit());
    CHECK(*world.get<Chunk>("a") == Chunk{4, "y"});
    CHECK(world.get_text("b")->header.version == 7);
    CHECK(fails(world.get_text("b", {6}), errc::too_new));
    CHECK(fails(change.put_text("c", "{"), errc::unexpected_end));
    CHECK(fails(change.put_text("c", "{}", {}), errc::out_of_range));
}

TEST_CASE("a put that fails stops its commit, until the key is put again") {
    const scratch_world folder;
    const Origin origin{100};
    const Origin other{200};
    ks::world_store world(folder.file, {.context = {origin}, .limits = {.max_size = 1000}});
    auto change = world.begin();
    REQUIRE(change.put("bag", chunk(1)));
    CHECK(says(change.put("chest", Place{-1}), R"(part "chest")"));
    CHECK(says(change.commit(), "off the map"));
    CHECK(!world.contains("bag"));
    CHECK(fails(change.put("chest", chunk(1, 1000)), errc::too_large));
    CHECK(fails(change.commit(), errc::too_large));

    REQUIRE(change.put("chest", Place{105}));
    REQUIRE(change.commit());
    CHECK(turn_of(world, "bag") == 1);
    CHECK(world.get<Place>("chest")->x == 105);
    CHECK(world.get<Place>("chest", {.context = ks::context{other}})->x == 205);
    CHECK(turn_of(ks::world_store(folder.file, {.limits = {.max_size = 20}}), "bag") == gives(errc::too_large));
}

TEST_CASE("metadata and a thumbnail stay until a commit gives others") {
    const scratch_world folder;
    const std::vector<std::byte> picture(20000, std::byte{7});
    const ks::save_time noon{std::chrono::hours(500'004)};
    ks::world_store world(folder.file, {.codecs = {cipher('k')}});
    REQUIRE(put_one(world, "a", chunk(1), {.metadata = {{"day", "3"}}, .thumbnail = picture}));
    REQUIRE(put_one(world, "a", chunk(2), {.time = noon}));
    const auto menu = ks::world_store(folder.file).info();
    CHECK(menu->metadata == ks::save_metadata{{"day", "3"}});
    CHECK(menu->thumbnail == picture);
    CHECK(menu->time == noon);
    CHECK(world.get<Chunk>("a").header().time == noon);

    REQUIRE(world.begin().commit({.metadata = {{"place", "東京"}}}));
    CHECK(world.info()->metadata == ks::save_metadata{{"place", "東京"}});
    CHECK(
        fails(put_one(world, "a", chunk(3), {.thumbnail = std::vector<std::byte>((4U << 20U) + 1)}), errc::too_large));
    CHECK(turn_of(world, "a") == 2);
    CHECK(*world.keys() == names{"a"});
}

#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
TEST_CASE("an encrypted part cannot be read, forged or moved to another key") {
    const scratch_world folder;
    const ks::world_options secure{.codecs = {ks::zstd_codec(), ks::sodium_codec("the key")}};
    {
        ks::world_store plain(folder.file);
        REQUIRE(put_one(plain, "forged", chunk(9)));
        ks::world_store world(folder.file, secure);
        REQUIRE(put_one(world, "a", chunk(1, 100'000)));
        CHECK(turn_of(world, "a") == 1);
        CHECK(turn_of(world, "forged") == gives(errc::edited));
        CHECK(turn_of(world, "forged", {.accept_edited = true}) == 9);
        CHECK(turn_of(plain, "a") == gives(errc::missing_codec));
        CHECK(fails(put_one(plain, "a", chunk(2)), errc::missing_codec));
        CHECK(turn_of(ks::world_store(folder.file, {.codecs = {ks::zstd_codec(), ks::sodium_codec("no")}}), "a") ==
              gives(errc::wrong_key));
    }
    CHECK(fs::file_size(folder.file) < 50'000);
    CHECK(bytes_of(folder.file).find("<turn 1>") == std::string::npos);

    // Anyone can compute the checksum of the moved row.
    namespace inside = ks::detail::world;
    ks::detail::sql::connection db;
    REQUIRE(db.open(folder.file.string(), SQLITE_OPEN_READWRITE, ""));
    inside::part_table table(db);
    const auto key = inside::game_key("a");
    inside::part_row row = table.states(key)->rows[0];
    std::string data;
    REQUIRE(table.read_data(key, row, data));
    REQUIRE(table.put(inside::game_key("b"), {}, true, row, data));
    CHECK(turn_of(ks::world_store(folder.file, secure), "b") == gives(errc::wrong_key));
}

TEST_CASE("the world of format 1 loads whole") {
    const scratch_world folder;
    write_bytes(folder.file, bytes_of(KEEPSAKE_FIXTURE_DIR "/world1/world.db"));
    const ks::world_store world(folder.file, {.codecs = {ks::zstd_codec(), ks::sodium_codec("fixture key")}});
    const ks::load_options any{.accept_edited = true};
    CHECK(*world.keys() == names{"chunk/0/0", "chunk/0/1", "kept", "secret"});
    CHECK(turn_of(world, "chunk/0/0", any) == 2);
    CHECK(turn_of(world, world.history("chunk/0/0")->at(1), any) == 1);
    CHECK(turn_of(world, "chunk/0/1", any) == 3);
    CHECK(turn_of(world, "secret") == 4);
    CHECK(world.get_text(world.history("kept")->at(1), {}, any)->body == R"({"turn":5,"weather":"rain"})");
    CHECK(world.info()->metadata.at("day") == "3");
    CHECK(world.info()->thumbnail == std::vector{std::byte{1}, std::byte{2}});
    CHECK(world.info()->time == ks::save_time(std::chrono::seconds(1'798'700'000)));
}
#endif

TEST_CASE("the query in the format's page gives the present states") {
    const scratch_world folder;
    ks::world_store world(folder.file);
    for (const int last : {1, 2, 3}) {
        for (int turn = 1; turn <= last; ++turn)
            REQUIRE(
                put_one(world, std::to_string(last), chunk(turn), {.time = ks::save_time(std::chrono::seconds(turn))}));
    }
    const std::string page = bytes_of(KEEPSAKE_FIXTURE_DIR "/../../docs/spec/world.md");
    const std::size_t start = page.find(" FROM parts p");
    const std::string query = page.substr(start, page.find("```", start) - start);
    CHECK(run_sql(folder.file, "SELECT p.key || ':' || s.time" + query) == names{"1:1", "2:2", "3:3"});
    for (const char* const table : ks::detail::world::definitions) CHECK(page.find(table) != std::string::npos);
}

TEST_CASE("a change that is too large for memory is committed whole") {
    const scratch_world folder;
    ks::world_store world(folder.file, {.threads = false});
    REQUIRE(put_one(world, "gone", chunk(1)));
    auto change = world.begin();
    for (int i = 10; i < 30; ++i) REQUIRE(change.put(std::to_string(i), chunk(i, 1U << 20U)));
    REQUIRE(change.put("10", chunk(1)));
    REQUIRE(change.erase("11"));
    REQUIRE(change.erase("gone"));
    change.commit_in_background();
    for (const bool is_stored : {false, true}) {
        if (is_stored) REQUIRE(world.flush().at(0).status);
        CHECK(*world.keys("1") == names{"10", "12", "13", "14", "15", "16", "17", "18", "19"});
        CHECK(turn_of(world, "10") == 1);
        CHECK(turn_of(world, "29") == 29);
        CHECK(turn_of(world, "11") == gives(errc::not_found));
        CHECK(!world.contains("gone"));
        CHECK(ks::world_store(folder.file).contains("29") == is_stored);
    }
}

TEST_CASE("random changes give what a map would") {
    const scratch_world folder;
    std::mt19937 random(24);
    std::map<std::string, int> model;
    ks::world_store world(folder.file);
    for (int turn = 1; turn <= 120; ++turn) {
        auto change = world.begin();
        auto next = model;
        for (auto count = random() % 5; count != 0; --count) {
            const std::string key = std::to_string(random() % 8);
            const bool erases = random() % 4 == 0;
            REQUIRE((erases ? change.erase(key) : change.put(key, chunk(turn, 16 + random() % 9000))));
            erases ? void(next.erase(key)) : void(next[key] = turn);
        }
        const auto how = random() % 8;
        if (how == 1) world = ks::world_store(folder.file);
        if (how > 0 && how < 4) REQUIRE(change.commit());
        if (how >= 4) change.commit_in_background();
        if (how != 0) model = next;

        names keys;
        for (const auto& [key, last] : model) CHECK(turn_of(world, keys.emplace_back(key)) == last);
        CHECK(*world.keys() == keys);
        for (const ks::commit_event& event : world.poll()) CHECK((event.status && event.status.warnings().empty()));
    }
}

}  // namespace parts_test
