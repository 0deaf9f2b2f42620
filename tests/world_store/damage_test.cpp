// Damaged parts, and files that are no use.
#include <random>

#include "world_store/helpers.hpp"
#include "world_store/test_vfs.hpp"

namespace world_damage_test {

using namespace parts;

constexpr std::size_t page = 4096;

/// Parts "0" and up, each of which has had the turns `10 * i + 1` and then `10 * i + 2`.
std::string two_turns(const fs::path& file, int count, std::size_t size) {
    for (const int turn : {1, 2}) {
        ks::world_store world(file);
        auto change = world.begin();
        for (int i = 0; i < count; ++i) REQUIRE(change.put(std::to_string(i), chunk(10 * i + turn, size)));
        REQUIRE(change.commit({.metadata = {{"turn", std::to_string(turn)}}}));
    }
    return bytes_of(file);
}

TEST_CASE("a damaged part costs only itself, and its last good state can be had") {
    const scratch_world folder;
    write_bytes(folder.file, replaced(two_turns(folder.file, 3, 16), "<turn 12>", "<turn 13>"));
    for (const bool reads : {true, false}) {
        const fs::path copy = folder.path / (reads ? "read.db" : "unread.db");
        REQUIRE(ks::world_store(folder.file).copy_to(copy));
        ks::world_store world(copy);
        if (reads) {
            const auto lost = world.get<Chunk>("1");
            CHECK((says(lost, R"(part "1": the part is damaged)") && lost.backup_available()));
            const auto back = world.get<Chunk>("1", {.recover = true});
            CHECK((back->turn == 11 && back.recovered() && warns(back, errc::recovered)));
            CHECK((world.contains("1") && turn_of(world, "0") == 2 && turn_of(world, "2") == 22));
        }
        // The game makes a new one, and plays on.
        CHECK(warns(put_one(world, "1", chunk(1)), errc::damaged));
        for (int turn = 2; turn < 5; ++turn) CHECK(put_one(world, "1", chunk(turn)).warnings().empty());
        CHECK(turn_of(world, world.history("1")->back()) == 11);
    }
}

TEST_CASE("no column can be changed unnoticed") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 3, 16);
    test_vfs quick;
    const auto check_edit = [&](const std::string& edit, std::initializer_list<int> recovered) {
        CAPTURE(edit);
        write_bytes(folder.file, good);
        run_sql(folder.file, edit);
        ks::world_store world(folder.file, {.vfs = test_vfs::name});
        CHECK(turn_of(world, "1") == gives(errc::damaged));
        CHECK(std::ranges::count(recovered, turn_of(world, "1", {.recover = true})) == 1);
        CHECK((turn_of(world, "0") == 2 && turn_of(world, "2") == 22 && !world.contains("1b")));
        CHECK(put_one(world, "1", chunk(3)));
        CHECK(turn_of(world, "1") == 3);
    };
    for (const char* edit : {"replaces = 0", "replaces = 1", "checksum = 0", "time = 1", "version = 9", "revision = 9",
                             "schema = 1", "codecs = 'zstd'", "key = 'x'", "data = NULL", "data = 7", "id = 99"}) {
        check_edit("UPDATE states SET " + std::string(edit) + " WHERE key = '1' AND replaces <> 0", {11});
    }
    for (const char* edit : {"one = other", "one = 1", "other = 0", "kept = '1 x'", "checksum = 0", "key = '1a'"})
        check_edit("UPDATE parts SET " + std::string(edit) + " WHERE key = '1'", {11, 12});
}

TEST_CASE("a damaged schema costs nothing while its type is unchanged, and the next commit mends it") {
    const scratch_world folder;
    write_bytes(folder.file, replaced(two_turns(folder.file, 2, 16), "tiles", "tilez"));
    ks::world_store world(folder.file);
    CHECK(turn_of(world, "1") == 12);
    CHECK(says(world.get_text("1"), "schema"));
    REQUIRE(put_one(world, "0", chunk(3)));
    CHECK(world.get_text("1"));
}

TEST_CASE("whichever page is lost, no part is wrong, and the parts around it can be saved and erased") {
    const scratch_world folder;
    constexpr int count = 6;
    const std::string good = two_turns(folder.file, count, 2 * page + 1500);
    const names roots = run_sql(folder.file, "SELECT rootpage FROM sqlite_master");
    test_vfs quick;
    int lost_parts = 0;
    int rescues = 0;
    for (std::size_t number = 2; number <= good.size() / page; ++number) {
        CAPTURE(number);
        const bool is_root = std::ranges::count(roots, std::to_string(number)) != 0;
        const bool is_overflow = good[(number - 1) * page] == 0;
        write_bytes(folder.file, std::string(good).replace((number - 1) * page, page, page, '\0'));
        ks::world_store world(folder.file, {.vfs = test_vfs::name});
        int damaged = 0;
        for (int i = 0; i < count; ++i) {
            const int turn = turn_of(world, std::to_string(i));
            CHECK((turn == 10 * i + 2 || turn == gives(errc::damaged)));
            damaged += turn < 0 ? 1 : 0;
            const int back = turn_of(world, std::to_string(i), {.recover = true});
            CHECK((back == 10 * i + 2 || back == 10 * i + 1 || !is_overflow));
        }
        if (is_overflow) CHECK(damaged <= 1);
        lost_parts += damaged;

        const auto play_on = [&](int turn) {
            auto change = world.begin();
            for (int i = 0; i < count; ++i) {
                const std::string key = std::to_string(i);
                REQUIRE((turn == 102 && i % 2 == 0 ? change.erase(key) : change.put(key, chunk(turn, 3 * page))));
            }
            return change.commit();
        };
        for (int turn = 100; turn < 103; ++turn) {
            const auto committed = play_on(turn);
            if (committed) continue;
            // Only a page of a tree that every new row goes to can stop a commit.
            REQUIRE((!is_overflow && says(committed, "rescue_to")));
            const fs::path fresh = folder.path / (std::to_string(number) + ".db");
            const auto rescued = world.rescue_to(fresh);
            REQUIRE((rescued || is_root));
            ++rescues;
            world = ks::world_store(fresh, {.vfs = test_vfs::name});
            REQUIRE(play_on(turn));
        }
        CHECK(*world.keys() == names{"1", "3", "5"});
        CHECK((turn_of(world, "5") == 102 && turn_of(world, "4", {.recover = true}) == gives(errc::not_found)));
    }
    CHECK(lost_parts >= 2 * count);
    CHECK(rescues >= 3);
    CHECK(rescues <= 6);
}

TEST_CASE("a changed byte never passes for a part, or makes an earlier state the present one") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 4, 40);
    std::mt19937 random(7);
    test_vfs quick;
    int noticed = 0;
    for (int round = 0; round < 400; ++round) {
        std::size_t at = 0;
        for (at = random() % good.size(); good[at] == 0;) at = random() % good.size();
        std::string bytes = good;
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
        CAPTURE(at);
        fs::remove_all(folder.path);
        write_bytes(folder.file, bytes);
        ks::world_store world(folder.file, {.vfs = test_vfs::name});
        for (int i = 0; i < 4; ++i) {
            const int turn = turn_of(world, std::to_string(i));
            CHECK((turn == 10 * i + 2 || turn < 0));
            // Only damage to the structure of SQLite's own pages can hide a part.
            if (turn == gives(errc::not_found)) CHECK(run_sql(folder.file, "PRAGMA quick_check(1)") != names{"ok"});
            noticed += turn < 0 ? 1 : 0;
        }
        static_cast<void>(world.keys());
        static_cast<void>(world.info());
        if (put_one(world, "1", chunk(5))) CHECK(turn_of(world, "1") != 12);
    }
    CHECK(noticed > 100);
}

TEST_CASE("a rescue of a file that is cut short keeps what is whole, and names each part that is not") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 8, 2 * page);
    write_bytes(folder.file, good.substr(0, good.size() - 5 * page));
    const auto rescued = ks::world_store(folder.file).rescue_to(folder.path / "new.db");
    REQUIRE(rescued);
    const ks::world_store world(folder.path / "new.db");
    int set_back = 0;
    for (int i = 0; i < 8; ++i) {
        const std::string key = std::to_string(i);
        const bool is_named = std::ranges::any_of(
            rescued.warnings(), [&](const ks::warning& loss) { return loss.file.ends_with('"' + key + '"'); });
        CHECK(turn_of(world, key) == 10 * i + (is_named ? 1 : 2));
        CHECK(world.history(key)->size() == (is_named ? 1 : 2));
        set_back += is_named ? 1 : 0;
    }
    CHECK((set_back > 0 && set_back < 8));
}

TEST_CASE("a bad file gives a clear error from every call, and is left as it is") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 3, page);
    const auto after = [&](const std::string& text) {
        write_bytes(folder.file, good);
        run_sql(folder.file, text);
        return bytes_of(folder.file);
    };
    const struct {
        std::string bytes;
        errc code;
        const char* words;
    } files[]{{"", errc::damaged, "empty"},
              {R"({"gold":7})", errc::foreign_file, "not a world"},
              {std::string(3 * page, '\0'), errc::foreign_file, "not a world"},
              {after("PRAGMA application_id = 0"), errc::foreign_file, "not a world"},
              {after("PRAGMA user_version = 2"), errc::too_new, "format 2"},
              {good.substr(0, page), errc::damaged, "cut short"},
              {good.substr(0, good.size() - page), errc::damaged, "cut short"},
              {good.substr(0, good.size() - 1), errc::damaged, "cut short"},
              {after("CREATE TRIGGER t AFTER INSERT ON STATES BEGIN DELETE FROM parts; END"), errc::damaged, "changed"},
              {after("CREATE INDEX slow ON states(zeroblob(version))"), errc::damaged, "changed"},
              {after("DROP TABLE schemas; CREATE VIEW schemas AS SELECT 1 id, 2 bytes"), errc::damaged, "changed"}};
    for (const auto& bad : files) {
        CAPTURE(std::string(bad.words));
        write_bytes(folder.file, bad.bytes);
        {
            ks::world_store world(folder.file);
            const auto is_refused = [&](const auto& outcome) {
                return fails(outcome, bad.code) && says(outcome, bad.words) && says(outcome, "world.db");
            };
            CHECK(is_refused(world.get<Chunk>("0")));
            CHECK(is_refused(world.keys()));
            CHECK(is_refused(world.info()));
            CHECK(is_refused(put_one(world, "0", chunk(9))));
            CHECK(is_refused(world.copy_to(folder.path / "copy.db")));
            CHECK(world.contains("anything"));
        }
        CHECK(bytes_of(folder.file) == bad.bytes);
        CHECK(folder.files() == names{"world.db"});
    }
    CHECK(fails(ks::world_store(folder.path).keys(), errc::foreign_file));
    const std::string name(250, 'x');
    ks::world_store far_away(folder.path / name / name / name / name / name / "world.db");
    CHECK(says(put_one(far_away, "0", chunk(1)), "too long"));

    for (const char* harmless : {"VACUUM", "ANALYZE; CREATE TABLE notes(text)", "PRAGMA journal_mode = DELETE"}) {
        after(harmless);
        ks::world_store world(folder.file);
        CHECK((put_one(world, "0", chunk(9)) && turn_of(world, "1") == 12));
    }
}

TEST_CASE("the log that a later build's crash left is not folded into its file") {
    const scratch_world folder;
    two_turns(folder.file, 1, 16);
    const fs::path left = folder.path / "left.db";
    const shell later(folder.file);
    later("PRAGMA user_version = 2");
    const std::string bytes = bytes_of(folder.file);
    const std::string log = bytes_of(folder.path / "world.db-wal");
    write_bytes(left, bytes);
    write_bytes(folder.path / "left.db-wal", log);
    CHECK(fails(ks::world_store(left).keys(), errc::too_new));
    CHECK((bytes_of(left) == bytes && bytes_of(folder.path / "left.db-wal") == log));
}

TEST_CASE("a world that another program has locked says so, and works once that is over") {
    const scratch_world folder;
    two_turns(folder.file, 1, 16);
    ks::world_store world(folder.file, {.retry_time = std::chrono::milliseconds(1)});
    {
        const shell other(folder.file);
        other("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
        CHECK(says(world.get<Chunk>("0"), "locked"));
    }
    {
        const shell other(folder.file);
        other("BEGIN IMMEDIATE");
        CHECK(says(put_one(world, "0", chunk(3)), "locked"));
        CHECK(turn_of(world, "0") == 2);
    }
    CHECK(put_one(world, "0", chunk(3)));
}

TEST_CASE("on a full disk a world still loads, and a commit says why it cannot be made") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 1, 16);
    test_vfs disk;
    for (const std::string_view first_to_fail : {"write", "map"}) {
        disk.decide = [&](std::string_view step) { return step == "write" || step == first_to_fail ? SQLITE_FULL : 0; };
        ks::world_store world(folder.file, {.vfs = test_vfs::name});
        CHECK(turn_of(world, "0") == 2);
        const auto committed = put_one(world, "0", chunk(3));
        CHECK(fails(committed, errc::io));
        if (first_to_fail == "write") CHECK(says(committed, "the disk is full"));
        CHECK(says(world.copy_to(folder.path / "copy.db"), "the disk is full"));
        CHECK(turn_of(world, "0") == 2);
    }
    CHECK(bytes_of(folder.file) == good);
    CHECK(!fs::exists(folder.path / "copy.db"));
}

TEST_CASE("a copy is whole, and replaces only what it is told to") {
    const scratch_world folder;
    const fs::path copy = folder.path / "more" / "copy.db";
    ks::world_store world(folder.file);
    CHECK(fails(world.copy_to(copy), errc::not_found));
    put_in_background(world, "a", 1);
    REQUIRE(world.copy_to(copy));
    REQUIRE(put_one(world, "a", chunk(2)));
    CHECK(fails(world.copy_to(copy), errc::already_exists));
    CHECK(says(world.copy_to(folder.file, {.overwrite = true}), "in use"));
    {
        ks::world_store other(copy);
        CHECK(turn_of(other, "a") == 1);
        REQUIRE(put_one(other, "b", chunk(7)));
        CHECK(says(world.copy_to(copy, {.overwrite = true}), "in use"));
        fs::copy_file(fs::path(copy) += "-wal", folder.path / "fresh.db-wal");
    }
    for (const fs::path& target : {copy, folder.path / "fresh.db"}) {
        REQUIRE(world.copy_to(target, {.overwrite = true}));
        CHECK(*ks::world_store(target).keys() == names{"a"});
        CHECK(turn_of(ks::world_store(target), "a") == 2);
    }
    CHECK(std::distance(fs::directory_iterator(copy.parent_path()), {}) == 1);
}

TEST_CASE("a copy tells of damage, and never replaces an earlier one with it") {
    const scratch_world folder;
    const std::string good = two_turns(folder.file, 3, 16);
    const fs::path earlier = folder.path / "earlier.db";
    const fs::path fresh = folder.path / "fresh.db";
    write_bytes(earlier, good);
    for (const char* edit : {"UPDATE states SET data = 7 WHERE key > '0' AND replaces <> 0",
                             "DELETE FROM states WHERE key = '1'", "UPDATE parts SET other = 0 WHERE key = '1'"}) {
        CAPTURE(edit);
        write_bytes(folder.file, good);
        run_sql(folder.file, edit);
        ks::world_store world(folder.file);
        const auto refused = world.copy_to(earlier, {.overwrite = true});
        CHECK((fails(refused, errc::damaged) && says(refused, R"(part "1")") && says(refused, "was not replaced")));
        CHECK(bytes_of(earlier) == good);
        fs::remove(fresh);
        CHECK(warns(world.copy_to(fresh, {.overwrite = true}), errc::damaged));
        CHECK(turn_of(ks::world_store(fresh), "0") == 2);
    }
    // Once the game has made the part anew, the damage is only in its history.
    ks::world_store world(folder.file);
    REQUIRE(put_one(world, "1", chunk(3)));
    const auto copied = world.copy_to(earlier, {.overwrite = true});
    CHECK((copied && copied.warnings().empty() && turn_of(ks::world_store(earlier), "1") == 3));
}

TEST_CASE("a copy is refused if a damaged page hides a part, and a part past the limit is not called damaged") {
    const scratch_world folder;
    std::string bytes = two_turns(folder.file, 6, page);
    const fs::path earlier = folder.path / "earlier.db";
    write_bytes(earlier, bytes);
    // The second page is the table `parts`, and this is how many rows it has.
    bytes[page + 4] = 2;
    write_bytes(folder.file, bytes);
    CHECK(!ks::world_store(folder.file).contains("5"));
    CHECK(says(ks::world_store(folder.file).copy_to(earlier, {.overwrite = true}), "rescue_to"));
    CHECK(turn_of(ks::world_store(earlier), "5") == 52);

    ks::world_store large(earlier);
    REQUIRE(put_one(large, "large", chunk(1, std::size_t{12} << 20U)));
    CHECK(fails(ks::world_store(earlier, {.limits = {.max_size = page}}).copy_to(folder.path / "copy.db"),
                errc::too_large));
}

TEST_CASE("damaged menu data is a warning of a copy, and does not keep the parts from being copied") {
    const scratch_world folder;
    const fs::path earlier = folder.path / "earlier.db";
    write_bytes(earlier, two_turns(folder.file, 1, 16));
    {
        ks::world_store world(folder.file);
        REQUIRE(put_one(world, "0", chunk(3), {.thumbnail = {std::byte{1}}}));
    }
    const std::string good = bytes_of(folder.file);
    for (const std::string own : {"time", "metadata", "thumbnail"}) {
        CAPTURE(own);
        write_bytes(folder.file, good);
        run_sql(folder.file, "UPDATE states SET data = 7 WHERE key = CAST('" + own + "' AS BLOB)");
        const auto copied = ks::world_store(folder.file).copy_to(earlier, {.overwrite = true});
        REQUIRE((copied && warns(copied, errc::damaged)));
        CHECK(copied.warnings().front().path == "/" + own);
        CHECK(turn_of(ks::world_store(earlier), "0") == 3);
    }
}

TEST_CASE("whatever byte of SQLite's header is damaged, the copy that stands can be played on") {
    const scratch_world folder;
    const fs::path earlier = folder.path / "earlier.db";
    const std::string good = two_turns(folder.file, 2, 16);
    test_vfs quick;
    const ks::world_options options{.vfs = test_vfs::name};
    const auto plays_on = [&](const fs::path& file) {
        ks::world_store world(file, options);
        return put_one(world, "0", chunk(3, 2 * page)) && turn_of(world, "0") == 3 && turn_of(world, "1") == 12;
    };
    const auto damage = [&](std::size_t at) {
        std::string bytes = good;
        bytes[at] = static_cast<char>(bytes[at] ^ 4);
        fs::remove_all(folder.path);
        write_bytes(folder.file, bytes);
        write_bytes(earlier, good);
    };
    for (std::size_t at = 0; at < 100; ++at) {
        CAPTURE(at);
        damage(at);
        static_cast<void>(ks::world_store(folder.file, options).copy_to(earlier, {.overwrite = true}));
        CHECK(plays_on(earlier));
    }
    // With this byte, SQLite takes the file for a read-only one.
    damage(18);
    ks::world_store world(folder.file, options);
    const auto refused = put_one(world, "0", chunk(3));
    CHECK((fails(refused, errc::damaged) && says(refused, "header") && says(refused, "rescue_to")));
    CHECK(turn_of(world, "0") == 2);
    REQUIRE(world.rescue_to(folder.path / "new.db"));
    CHECK(plays_on(folder.path / "new.db"));
}

#if !defined(_WIN32)
TEST_CASE("a file that is replaced during play takes no commit, and the one in its place comes to no harm") {
    const scratch_world folder;
    const std::string synced = two_turns(folder.path / "synced.db", 2, page);
    {
        ks::world_store world(folder.file);
        REQUIRE(put_one(world, "a", chunk(1)));
        fs::rename(folder.path / "synced.db", folder.file);
        CHECK(says(put_one(world, "a", chunk(2)), "replaced"));
    }
    CHECK(*ks::world_store(folder.file).keys() == names{"0", "1"});
    CHECK(bytes_of(folder.file) == synced);
}
#endif

}  // namespace world_damage_test
