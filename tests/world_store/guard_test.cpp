// Worlds among the guard's old saves.
#include <keepsake/guard.hpp>
#include <keepsake/save/world.hpp>
#include <storage/helpers.hpp>

namespace world_guard_test {

using namespace saves;
namespace fs = std::filesystem;

struct Plot {
    std::uint8_t height = 0;
    std::map<std::string, std::uint8_t> crops;
};

/// A folder of old saves with one world, and a snapshot of `Plot`.
struct released_game : scratch_folder {
    fs::path old = path / "old";
    fs::path file = old / "world.db";

    released_game() { REQUIRE(ks::accept_save_format<Plot>(path / "plot.json")); }

    /// The parts `plot/0` and so on, each with `#` in `json` as a number from 300.
    void add_plots(int count, const std::string& json, const ks::world_options& options = {}, int version = 1) const {
        ks::world_store world(file, options);
        auto change = world.begin();
        for (int i = 0; i < count; ++i) {
            std::string text;
            for (const char c : json) text += c == '#' ? std::to_string(300 + i) : std::string(1, c);
            REQUIRE(change.put_text("plot/" + std::to_string(i), text, {version}));
        }
        REQUIRE(change.commit());
    }

    [[nodiscard]] ks::guard_report judge(ks::guard_options options = {}) const {
        options.old_saves = old;
        return ks::check_save_format<Plot>(path / "plot.json", options);
    }

    /// The message of the only problem.
    [[nodiscard]] std::string problem(const ks::guard_options& options = {}) const {
        const ks::guard_report report = judge(options);
        REQUIRE_MESSAGE(report.problems.size() == 1, report.message());
        return report.problems[0].message();
    }
};

bool has(const std::string& text, std::string_view words) { return text.find(words) != std::string::npos; }

TEST_CASE("the guard reads the parts that its prefix chooses") {
    const released_game game;
    ks::world_store world(game.file);
    auto change = world.begin();
    REQUIRE(change.put("plot/a", Plot{3, {{"rye", 4}}}));
    REQUIRE(change.commit());
    REQUIRE(fs::exists(game.old / "world.db-wal"));
    CHECK(game.judge().message() == "");

    REQUIRE(change.put_text("player", gold(5)));
    REQUIRE(change.commit());
    CHECK(has(game.problem(), "world.db, part \"player\": /gold"));
    CHECK(has(game.problem(), "guard_options::part_prefix"));
    CHECK(game.judge({.part_prefix = "plot/"}).message() == "");
    CHECK(has(game.problem({.part_prefix = "plots/"}), "no key starts with"));
}

TEST_CASE("a fault that many parts have is one problem for the guard") {
    const released_game game;
    SUBCASE("a key that is dropped") { game.add_plots(1000, R"({"owner":#})"); }
    SUBCASE("a value that does not fit") { game.add_plots(1000, R"({"height":#})"); }
    SUBCASE("a later version") { game.add_plots(1000, "{}", {}, 2); }
    CHECK(has(game.problem(), "the same in 999 more parts"));
}

TEST_CASE("the guard reports each fault of a world") {
    const released_game game;
    game.add_plots(3, R"({"owner":1})");
    game.add_plots(1, R"({"fence":1})");
    CHECK(game.judge().problems.size() == 2);
}

TEST_CASE("the guard reads a world with the store's codecs and limits") {
    const released_game game;
    game.add_plots(2, R"({"crops":{"rye":1,"barley":2}})", {.codecs = {cipher('k')}});
    CHECK(game.judge({.store = {.codecs = {cipher('k')}}}).message() == "");
    CHECK(has(game.problem(), "needs the codec"));
    CHECK_FALSE(has(game.problem(), "another type"));
    CHECK_FALSE(game.judge({.store = {.codecs = {cipher('k')}, .limits = {.max_size = 20}}}));
}

TEST_CASE("the guard takes a folder with both slots and worlds") {
    const released_game game;
    ks::text_store store(game.old);
    SUBCASE("for the type of the parts") {
        REQUIRE(store.save_text(1, gold(5), {1}));
        CHECK(has(game.problem({.part_prefix = ""}), "no old save is a world"));
        game.add_plots(2, "{}");
        CHECK(has(game.problem(), "only in worlds, set guard_options::part_prefix"));
        CHECK(game.judge({.part_prefix = ""}).message() == "");
        REQUIRE(ks::replace_file(game.old / "wiped.db", std::string(4096, '\0')));
        CHECK(has(game.problem({.part_prefix = ""}), "wiped.db"));
    }
    SUBCASE("for the type of the slots") {
        game.add_plots(2, gold(5));
        CHECK(has(game.problem({.skip_worlds = true}), "leaves no old save"));
        REQUIRE(store.save_text(1, R"({"height":1})", {1}));
        CHECK(has(game.problem(), "skip_worlds"));
        CHECK(game.judge({.skip_worlds = true}).message() == "");
    }
}

TEST_CASE("the guard reads the log that a crash left, and changes no file") {
    const released_game game;
    game.add_plots(1, "{}");
    const fs::path running = game.path / "running.db";
    fs::rename(game.file, running);
    ks::world_store world(running);
    auto change = world.begin();
    REQUIRE(change.put_text("late", gold(1)));
    REQUIRE(change.commit());
    fs::copy_file(running, game.file);
    fs::copy_file(game.path / "running.db-wal", game.old / "world.db-wal");

    ks::disk_storage old(game.old);
    const names before{get(old, "world.db"), get(old, "world.db-wal")};
    CHECK(has(game.problem(), "part \"late\""));
    CHECK((before == names{get(old, "world.db"), get(old, "world.db-wal")}));
}

TEST_CASE("a world that is cut short is a problem for the guard") {
    const released_game game;
    game.add_plots(1, "{}");
    fs::resize_file(game.file, 5000);
    CHECK(has(game.problem(), "cut short"));
}

}  // namespace world_guard_test
