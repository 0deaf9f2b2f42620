// Commits on the store's thread.
#include <atomic>
#include <future>
#include <thread>

#include "world_store/helpers.hpp"
#include "world_store/test_vfs.hpp"

namespace world_background_test {

using namespace parts;

void wait_for_commits(const ks::world_store& world) {
    while (world.pending() != 0) std::this_thread::yield();
}

TEST_CASE("reads see a background commit at once, and do not wait for it") {
    const scratch_world folder;
    test_vfs disk;
    ks::world_store world(folder.file, {.vfs = test_vfs::name});
    for (const char* key : {"a", "b", "c"}) REQUIRE(put_one(world, key, chunk(1)));
    std::promise<void> go_on;
    std::atomic<bool> is_stuck = false;
    disk.decide = [&, signal = go_on.get_future().share()](std::string_view step) {
        if (step == "sync") is_stuck = true, signal.wait();
        return 0;
    };
    auto change = world.begin();
    REQUIRE((change.put("a", chunk(2)) && change.erase("b") && change.put("d", chunk(2))));
    change.commit_in_background({.metadata = {{"day", "2"}}});
    put_in_background(world, "d", 3);
    while (!is_stuck) std::this_thread::yield();

    CHECK((turn_of(world, "a") == 2 && turn_of(world, "c") == 1 && turn_of(world, "d") == 3));
    CHECK((turn_of(world, "b") == gives(errc::not_found) && !world.contains("b")));
    CHECK(*world.keys() == names{"a", "c", "d"});
    CHECK(world.info()->metadata.at("day") == "2");
    CHECK(*ks::world_store(folder.file).keys() == names{"a", "b", "c"});
    CHECK((world.poll().empty() && world.pending() == 2));

    go_on.set_value();
    const auto events = world.flush();
    CHECK((events.size() == 2 && events.at(0).status && events.at(1).status));
    CHECK(turn_of(ks::world_store(folder.file), "d") == 3);
    disk.decide = [](std::string_view) { return 0; };
}

TEST_CASE("no commit is stored without one before it that the game takes for stored") {
    const scratch_world folder;
    test_vfs disk;
    std::atomic<bool> is_full = false;
    disk.decide = [&](std::string_view step) { return is_full && step == "write" ? SQLITE_FULL : 0; };
    ks::world_store world(folder.file, {.vfs = test_vfs::name});
    REQUIRE((put_one(world, "chest", chunk(1)) && put_one(world, "bag", chunk(1))));
    const auto stored = [&] {
        const ks::world_store other(folder.file);
        return std::pair(turn_of(other, "chest"), turn_of(other, "bag"));
    };
    is_full = true;
    put_in_background(world, "chest", 2);
    wait_for_commits(world);
    CHECK(turn_of(world, "chest") == 2);

    SUBCASE("a later one takes it along") {
        is_full = false;
        put_in_background(world, "bag", 2);
        const auto events = world.flush();
        CHECK((events.size() == 2 && events.at(0).status && events.at(1).status));
        CHECK(stored() == std::pair(2, 2));
    }
    SUBCASE("also one that is waited for") {
        is_full = false;
        REQUIRE(put_one(world, "bag", chunk(2)));
        CHECK(world.poll().at(0).status);
        CHECK(stored() == std::pair(2, 2));
    }
    SUBCASE("or both fail, and can be tried again") {
        for (int turn = 2; turn <= 4; ++turn) put_in_background(world, "bag", turn);
        const auto events = world.flush();
        REQUIRE(events.size() == 4);
        CHECK(says(events[0].status, "the disk is full"));
        CHECK(std::ranges::none_of(events, [](const ks::commit_event& event) { return !!event.status; }));
        CHECK((turn_of(world, "chest") == 1 && stored() == std::pair(1, 1)));
        is_full = false;
        CHECK((world.retry() && !world.retry()));
        CHECK(turn_of(world, "bag") == 4);
        CHECK(world.flush().at(0).status);
        CHECK(stored() == std::pair(2, 4));
    }
    SUBCASE("once that is reported, a commit of only some of their parts is refused") {
        put_in_background(world, "bag", 2);
        CHECK(world.flush().size() == 2);
        is_full = false;
        REQUIRE(put_one(world, "unrelated", chunk(1)));
        CHECK(says(put_one(world, "bag", chunk(3)), "call retry()"));
        put_in_background(world, "bag", 4);
        CHECK(says(world.flush().at(0).status, "call retry()"));
        CHECK(stored() == std::pair(1, 1));
        SUBCASE("until they are tried again") {
            CHECK((world.retry() && world.flush().at(0).status));
            CHECK(stored() == std::pair(2, 4));
        }
        SUBCASE("or given up") {
            world.discard_failed();
            CHECK(put_one(world, "bag", chunk(5)));
            CHECK(stored() == std::pair(1, 5));
        }
        SUBCASE("or all put again") {
            auto change = world.begin();
            CHECK((change.put("chest", chunk(6)) && change.put("bag", chunk(6)) && change.commit()));
            CHECK(stored() == std::pair(6, 6));
        }
        CHECK(!world.retry());
    }
    SUBCASE("another thread sees it for as long as the game may try again") {
        const auto elsewhere = [&] {
            return std::async(std::launch::async, [&] { return world.get<Chunk>("chest")->turn; }).get();
        };
        CHECK(!world.poll().at(0).status);
        CHECK((turn_of(world, "chest") == 1 && elsewhere() == 2));
        CHECK((world.poll().empty() && elsewhere() == 1));
    }
    SUBCASE("a copy has it, or fails") {
        CHECK(says(world.copy_to(folder.path / "copy.db"), "the disk is full"));
        is_full = false;
        REQUIRE(world.copy_to(folder.path / "copy.db"));
        CHECK(turn_of(ks::world_store(folder.path / "copy.db"), "chest") == 2);
    }
    SUBCASE("closing gives it a last try") {
        is_full = false;
        world = ks::world_store(folder.file);
        CHECK(stored() == std::pair(2, 1));
    }
}

TEST_CASE("a commit that was refused as too new can be forced, and one that lacks a part is never read") {
    const scratch_world folder;
    ks::world_store world(folder.file, {.limits = {.max_size = 1000}, .threads = false});
    auto change = world.begin();
    REQUIRE((change.put_text("a", "{}", {9}) && change.commit()));
    put_in_background(world, "a", 1);
    CHECK(fails(world.poll().at(0).status, errc::too_new));
    CHECK((world.retry({.force = true}) && warns(world.poll().at(0).status, errc::too_new)));

    CHECK((change.put("a", chunk(2)) && !change.put("b", chunk(2, 2000))));
    change.commit_in_background();
    CHECK(turn_of(world, "a") == 1);
    CHECK(fails(world.poll().at(0).status, errc::too_large));

    // The part that could not be put belongs to that change too.
    CHECK(says(put_one(world, "a", chunk(3)), "call retry()"));
    CHECK((change.put("a", chunk(3)) && change.put("b", chunk(3)) && change.commit()));
}

TEST_CASE("a second copy to one file is refused while the first is under way") {
    const scratch_world folder;
    const fs::path copy = folder.path / "copy.db";
    test_vfs disk;
    ks::world_store world(folder.file, {.vfs = test_vfs::name});
    REQUIRE(put_one(world, "a", chunk(1, 50'000)));
    write_bytes(folder.path / "copy.db.ks-copy", "left by a crash");
    int writes = 0;
    ks::result<void> second;
    disk.decide = [&](std::string_view step) {
        if (step == "write" && ++writes == 8) second = ks::world_store(folder.file).copy_to(copy, {.overwrite = true});
        return 0;
    };
    CHECK(world.copy_to(copy));
    disk.decide = [](std::string_view) { return 0; };
    CHECK(says(second, "another copy"));
    CHECK(turn_of(ks::world_store(copy), "a") == 1);
}

TEST_CASE("with no threads, poll and the destructor do the writing") {
    const scratch_world folder;
    {
        ks::world_store world(folder.file, {.threads = false});
        put_in_background(world, "a", 1);
        CHECK((turn_of(world, "a") == 1 && !fs::exists(folder.file)));
        CHECK(world.poll().at(0).status);
        put_in_background(world, "a", 2);
    }
    CHECK(turn_of(ks::world_store(folder.file), "a") == 2);
}

TEST_CASE("other threads read and copy while the game commits, and a codec gets one call at a time") {
    const scratch_world folder;
    int calls = 0;
    const auto count = [&](std::string_view bytes, auto...) { return ++calls, std::string(bytes); };
    const ks::world_options options{.codecs = {{"count", count, count}}};
    ks::world_store world(folder.file, options);
    REQUIRE((put_one(world, "a", chunk(0)) && put_one(world, "b", chunk(0))));
    std::atomic<bool> is_over = false;
    auto loader = std::async(std::launch::async, [&] {
        bool never_goes_back = true;
        for (int last = 0; !is_over;) {
            const int turn = world.get<Chunk>("a")->turn;
            never_goes_back = never_goes_back && turn >= std::exchange(last, turn) && world.keys()->size() == 2;
        }
        return never_goes_back;
    });
    auto copier =
        std::async(std::launch::async, [&] { return ks::world_store(folder.file).copy_to(folder.path / "copy.db"); });
    for (int turn = 1; turn <= 40; ++turn) {
        auto change = world.begin();
        CHECK((change.put("a", chunk(turn)) && change.put("b", chunk(turn))));
        change.commit_in_background();
        if (turn % 4 == 0) CHECK(world.flush().back().status);
    }
    is_over = true;
    CHECK(loader.get());
    REQUIRE(copier.get());
    CHECK(calls >= 82);
    const ks::world_store copy(folder.path / "copy.db", options);
    CHECK(turn_of(copy, "a") == turn_of(copy, "b"));
}

}  // namespace world_background_test
