// Commits that a failing disk, a power cut or a kill interrupts.
#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "world_store/helpers.hpp"
#include "world_store/test_vfs.hpp"

#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace world_faults_test {

using namespace parts;

/// Each turn changes three parts, and moves a fourth to another key.
ks::world_change next_turn(ks::world_store& world, int turn, std::size_t size) {
    auto change = world.begin();
    for (const char* key : {"bag", "chest", "map"}) static_cast<void>(change.put(key, chunk(turn, size)));
    static_cast<void>(change.erase("item " + std::to_string(turn - 1)));
    static_cast<void>(change.put("item " + std::to_string(turn), chunk(turn)));
    return change;
}

/// The turn that all of the world is at, or 0 if it has no parts.
int whole_turn(const ks::world_store& world) {
    const auto keys = world.keys();
    REQUIRE_MESSAGE(keys, keys.error().message());
    if (keys->empty()) return 0;
    const int turn = turn_of(world, "bag");
    REQUIRE(*keys == names{"bag", "chest", "item " + std::to_string(turn), "map"});
    for (const std::string& key : *keys) REQUIRE(turn_of(world, key) == turn);
    return turn;
}

TEST_CASE("a failure at any step of I/O leaves the last commit that succeeded") {
    int failed_commits = 0;
    int steps = 0;
    for (const int first : {0, 1}) {
        // The fault passes, or it lasts for the rest of the run.
        for (const bool lasts : {false, true}) {
            for (int at = 0;; ++at, ++steps) {
                CAPTURE(first);
                CAPTURE(lasts);
                CAPTURE(at);
                const scratch_world folder;
                const scratch_world crashed;
                const scratch_world cut;
                test_vfs disk;
                const ks::world_options options{.vfs = test_vfs::name};
                if (first != 0) {
                    ks::world_store world(folder.file, options);
                    REQUIRE(next_turn(world, first, 5000).commit());
                }
                int step = 0;
                disk.decide = [&](std::string_view) {
                    return step++ == at || (lasts && step > at) ? SQLITE_IOERR_WRITE : 0;
                };
                int turn = first;
                {
                    ks::world_store world(folder.file, options);
                    for (int tries = 0; tries < 2; ++tries) {
                        const auto committed = next_turn(world, turn + 1, 5000).commit();
                        CHECK((committed ? committed.warnings().empty() : fails(committed, errc::io)));
                        committed ? ++turn : ++failed_commits;
                    }
                    if (!lasts) CHECK(turn > first);
                    for (const auto& [path, bytes] : disk.synced()) {
                        const std::string name = fs::path(path).filename().string();
                        // A new world was synced under another name.
                        if (name != "world.db.ks-tmp") write_bytes(cut.path / name, bytes);
                        if (name == "world.db.ks-tmp" && turn != 0 && !fs::exists(cut.file))
                            write_bytes(cut.file, bytes);
                    }
                    for (const char* name : {"world.db", "world.db-wal"}) {
                        if (fs::exists(folder.path / name))
                            write_bytes(crashed.path / name, bytes_of(folder.path / name));
                    }
                }
                const bool was_met = step > at;
                disk.decide = [](std::string_view) { return 0; };
                // A disk that stays broken cannot take back a commit whose sync it failed. That one is whole too.
                for (const fs::path& file : {folder.file, crashed.file}) {
                    const int found = whole_turn(ks::world_store(file, options));
                    CHECK((found == turn || (lasts && found == turn + 1)));
                }
                CHECK(whole_turn(ks::world_store(cut.file, options)) == turn);
                if (!was_met) break;
            }
        }
    }
    MESSAGE(failed_commits, " commits failed, at ", steps, " steps");
    CHECK(failed_commits > 100);
}

#if !defined(_WIN32)

TEST_CASE("a process that is killed during commits leaves no mixture, and loses none that succeeded") {
    const scratch_world folder;
    void* const memory =
        mmap(nullptr, sizeof(std::atomic<int>), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    auto& reported = *new (memory) std::atomic<int>(0);
    std::mt19937 random(5);
    int unreported = 0;
    for (int round = 0; round < 500; ++round) {
        const int before = reported;
        const pid_t child = fork();
        if (child == 0) {
            // Large turns make SQLite fold its log into the file, and so does closing.
            for (int turn = before + 1; turn < before + 1000;) {
                ks::world_store world(folder.file, {.threads = false});
                for (int count = 0; count < 2; ++count, reported = turn++) {
                    auto change = next_turn(world, turn, turn % 64 == 0 ? 1'500'000 : 9000);
                    if (count == 1) change.commit_in_background();
                    if (!(count == 1 ? world.flush().at(0).status : change.commit())) std::_Exit(1);
                }
            }
            std::_Exit(1);
        }
        REQUIRE(child > 0);
        // The kill comes at some point of the next commit, however long those take here.
        const auto start = std::chrono::steady_clock::now();
        int status = 0;
        while (round % 8 != 0 && reported == before && waitpid(child, &status, WNOHANG) == 0)
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        std::this_thread::sleep_for((std::chrono::steady_clock::now() - start + std::chrono::milliseconds(1)) *
                                    static_cast<int>(random() % 1000) / 1000);
        REQUIRE((kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status)));

        const int turn = whole_turn(ks::world_store(folder.file));
        REQUIRE((turn == reported || turn == reported + 1));
        unreported += turn - reported.exchange(turn);
    }
    munmap(memory, sizeof(std::atomic<int>));
    CHECK(run_sql(folder.file, "PRAGMA integrity_check") == names{"ok"});
    CHECK(folder.files() == names{"world.db"});
    MESSAGE(unreported, " of 500 kills came between a commit and its report");
}

TEST_CASE("a background commit is written when the game calls exit") {
    const scratch_world folder;
    REQUIRE(std::fflush(nullptr) == 0);
    const pid_t child = fork();
    if (child == 0) {
        ks::world_store world(folder.file, {.threads = false});
        next_turn(world, 1, 16).commit_in_background();
        std::exit(0);
    }
    int status = -1;
    REQUIRE((waitpid(child, &status, 0) == child && status == 0));
    CHECK(folder.files() == names{"world.db"});
    CHECK(whole_turn(ks::world_store(folder.file)) == 1);
}

TEST_CASE("a read-only world loads, and nothing is left beside it") {
    const scratch_world folder;
    const fs::path file = folder.path / "50% #1?.db";
    {
        ks::world_store world(file);
        REQUIRE(next_turn(world, 1, 16).commit());
    }
    constexpr auto read_and_enter = static_cast<fs::perms>(0555);
    for (const auto& [own, around] :
         {std::pair(read_and_enter, fs::perms::all), std::pair(fs::perms::all, read_and_enter)}) {
        fs::permissions(file, own);
        fs::permissions(folder.path, around);
        // Permissions do not bind root.
        const uid_t user = geteuid();
        if (user == 0) REQUIRE(seteuid(65534) == 0);
        if (faccessat(AT_FDCWD, file.c_str(), R_OK, AT_EACCESS) == 0) {
            ks::world_store world(file);
            CHECK(turn_of(world, "bag") == 1);
            CHECK(fails(next_turn(world, 2, 16).commit(), errc::read_only));
        } else {
            MESSAGE("skipped: only root can reach this folder");
        }
        REQUIRE(seteuid(user) == 0);
        fs::permissions(folder.path, fs::perms::all);
        CHECK(folder.files().size() == 1);
    }
}

#endif

}  // namespace world_faults_test
