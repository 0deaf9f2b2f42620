// Commits to a world of chunks, against bare SQLite with the same bytes and the same durability.
#if defined(KEEPSAKE_WITH_SQLITE)
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <keepsake/save/world.hpp>

#include "grid.hpp"
#include "harness.hpp"

namespace {

namespace fs = std::filesystem;
namespace ks = keepsake;

struct Thing {
    std::string name;
    float x{}, y{};
    std::vector<std::string> contents;
};
struct Furnished {
    grid::Map ground;
    std::vector<Thing> things;
};

constexpr std::size_t changed = 100;
/// SQLite folds its log into the file only every few commits, and each run must pay its share of that.
constexpr std::size_t commits_per_run = 10;

std::string key_of(std::size_t index) {
    return "chunk/" + std::to_string(index / 200) + "/" + std::to_string(index % 200);
}

/// The chunks of the next run, from all over the world. Each differs on every page from what its key had, as SQLite
/// skips a page that is the same.
struct workload {
    explicit workload(std::size_t size) : world_size(size) { advance(); }

    void advance() {
        for (std::string& key : keys) key = key_of(random() % world_size);
        for (std::size_t i = 0; i < changed; ++i) {
            const auto light = static_cast<std::uint8_t>(random());
            for (grid::Tile& tile : chunks[i].tiles) tile.light = light;
            bytes[i] = *ks::to_binary(chunks[i]);
        }
    }

    std::size_t world_size;
    std::minstd_rand random{1};
    std::vector<std::string> keys{changed * commits_per_run};
    std::vector<grid::Map> chunks{changed, grid::make_map(32, 32)};
    std::vector<std::string> bytes{changed};
};

class our_world {
public:
    /// In a `played` world every chunk has a backup, and the game reads a chunk before it changes it.
    our_world(const fs::path& file, std::size_t size, bool played) : world_(file), next_(size), played_(played) {
        for (std::size_t i = 0; i < (played ? 2 : 1) * size; i += 1000) {
            auto change = world_.begin();
            for (std::size_t j = i; j < i + 1000; ++j)
                static_cast<void>(change.put(key_of(j % size), next_.chunks[j % changed]));
            bench::require(!!change.commit(), "the world is made");
        }
        world_ = ks::world_store(file);
        prepare();
    }

    bench::contender as(std::string name, std::vector<bench::target> targets = {}) {
        return {std::move(name), [this] { commit(); }, std::move(targets), [this] { check(), prepare(); }};
    }

private:
    void commit() {
        auto change = world_.begin();
        for (std::size_t i = 0; i < next_.keys.size(); ++i) {
            static_cast<void>(change.put(next_.keys[i], next_.chunks[i % changed]));
            if (i % changed == changed - 1) bench::require(!!change.commit(), "the commit succeeds");
        }
    }

    void check() const {
        bench::require(*world_.get<grid::Map>(next_.keys.back()) == next_.chunks.back(), "it reads what it committed");
    }

    void prepare() {
        next_.advance();
        if (!played_) return;
        for (const std::string& key : next_.keys) bench::require(!!world_.get<grid::Map>(key), "a chunk loads");
    }

    ks::world_store world_;
    workload next_;
    bool played_;
};

/// One table of keys and bytes, with no checksum and no backup.
class bare_world {
public:
    bare_world(const fs::path& file, std::size_t size) : next_(size) {
        sqlite3_open(file.string().c_str(), &db_);
        run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = OFF;"
            "CREATE TABLE chunks(key TEXT PRIMARY KEY, data BLOB); BEGIN");
        sqlite3_prepare_v2(db_, "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET data = ?2", -1,
                           &put_, nullptr);
        for (std::size_t i = 0; i < size; ++i) put(key_of(i), next_.bytes[i % changed]);
        run("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
        next_.advance();
    }
    bare_world(const bare_world&) = delete;
    bare_world& operator=(const bare_world&) = delete;
    ~bare_world() {
        sqlite3_finalize(put_);
        sqlite3_close(db_);
    }

    bench::contender as_rival() {
        return {"bare SQLite", [this] { commit(); }, {{"target", 1 / 1.3}}, [this] { next_.advance(); }};
    }

private:
    void commit() {
        for (std::size_t i = 0; i < next_.keys.size(); ++i) {
            if (i % changed == 0) run("BEGIN IMMEDIATE");
            put(next_.keys[i], next_.bytes[i % changed]);
            if (i % changed == changed - 1) run("COMMIT");
        }
    }

    void run(const char* text) {
        bench::require(sqlite3_exec(db_, text, nullptr, nullptr, nullptr) == SQLITE_OK, text);
    }

    void put(const std::string& key, const std::string& bytes) {
        sqlite3_bind_text(put_, 1, key.c_str(), -1, SQLITE_STATIC);
        sqlite3_bind_blob64(put_, 2, bytes.data(), bytes.size(), SQLITE_STATIC);
        bench::require(sqlite3_step(put_) == SQLITE_DONE && sqlite3_reset(put_) == SQLITE_OK, "SQLite stores a chunk");
    }

    sqlite3* db_ = nullptr;
    sqlite3_stmt* put_ = nullptr;
    workload next_;
};

void compare_commits(const fs::path& folder, const char* row, bool played) {
    if (!bench::wanted(row)) return;
    our_world large(folder / "large.db", 20'000, played);
    our_world small(folder / "small.db", 2'000, played);
    bare_world bare(folder / "bare.db", 20'000);
    bench::compare(row, 0, large.as("keepsake"),
                   {bare.as_rival(), small.as("a tenth the size", {{"target", 1 / 1.5}})});
}

template <class Chunk> void compare_callers_share(const fs::path& folder, const char* row, const Chunk& sample) {
    if (!bench::wanted(row)) return;
    ks::world_store world(folder / "world.db");
    const workload next(20'000);
    const std::vector<Chunk> chunks(changed, sample);
    const auto commit = [&] {
        auto change = world.begin();
        for (std::size_t i = 0; i < changed; ++i) static_cast<void>(change.put(next.keys[i], chunks[i]));
        change.commit_in_background();
    };
    const auto finish = [&] { bench::require(!!world.flush().at(0).status, "the background commit succeeds"); };
    std::vector<std::string> bytes;
    bytes.reserve(changed);
    const auto convert = [&] {
        for (const Chunk& chunk : chunks) bytes.push_back(*ks::to_binary(chunk));
    };
    // A commit follows each conversion too, outside the timing, so that both sides start with the same caches.
    const auto commit_afterwards = [&] {
        bytes.clear();
        commit();
        finish();
    };
    bench::compare(row, 0, {"keepsake", commit, {}, finish},
                   {{"to_binary", convert, {{"target", 1 / 1.5}}, commit_afterwards}});
}

void run_worlds() {
    const fs::path folder = fs::absolute("keepsake_bench_worlds");
    fs::remove_all(folder);
    compare_commits(folder / "played", "world store 10 commits of 100 played chunks", true);
    compare_commits(folder / "new", "world store 10 commits of 100 unread chunks", false);
    // Tiles alone become bytes by one copy, which leaves the waking of the thread to stand out.
    compare_callers_share(folder / "tiles", "world store background commit of tiles", grid::make_map(32, 32));
    compare_callers_share(folder / "things", "world store background commit of tiles and things",
                          Furnished{grid::make_map(32, 32), {50, {"wooden chair", 3, 7, {"rope", "lamp"}}}});
    fs::remove_all(folder);
}

const bench::section worlds{"world store", run_worlds};

}  // namespace
#endif
