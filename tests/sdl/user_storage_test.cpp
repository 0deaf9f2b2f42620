// Only on Linux can a test move SDL's folder away from the user's own.
#if defined(__linux__)

#include <cerrno>
#include <filesystem>

#include <SDL3/SDL_hints.h>

#include <keepsake/save/storage/sdl.hpp>

#include "steam_api.hpp"
#include "storage/helpers.hpp"

namespace sdl_user_storage_test {

using namespace saves;

struct moved_home : scratch_folder {
    moved_home() {
        std::filesystem::create_directory(path);
        SDL_setenv_unsafe("XDG_DATA_HOME", path.c_str(), 1);
    }
};

TEST_CASE("SDL's plain folder is used as a disk, with the same files") {
    const moved_home home;
    const auto files = ks::sdl_user_storage("Studio", "Gam\xC3\xA9");
    CHECK(files->concurrent());  // As only the disk is.
    REQUIRE(ks::text_store(files).save_text(1, gold(1)));
    CHECK(std::filesystem::exists(home.path / "Studio/Gam\xC3\xA9/1.sav"));

    const auto open = [] { return SDL_OpenUserStorage("Studio", "Gam\xC3\xA9", 0); };
    CHECK(text_in(ks::text_store(std::make_shared<ks::sdl_storage>(open)), 1) == gold(1));
}

TEST_CASE("saves that were put in SDL's folder under a lower-case name are found") {
    const moved_home home;
    REQUIRE(ks::text_store(home.path / "studio/game").save_text(1, gold(1)));
    CHECK(text_in(ks::text_store(ks::sdl_user_storage("Studio", "Game")), 1) == gold(1));
}

/// Steam runs, and its cloud is on.
struct with_steam {
    with_steam() = default;
    with_steam(const with_steam&) = delete;
    with_steam& operator=(const with_steam&) = delete;
    ~with_steam() { cloud = {}; }

    [[nodiscard]] bool sdl_lacks_it() const {
        if (cloud.batches == 0) MESSAGE("this SDL was built without its Steam backend");
        return cloud.batches == 0;
    }

    moved_home home;
    steam_cloud& cloud = the_steam_cloud() = {.enabled = true};
    std::shared_ptr<ks::storage> files = ks::sdl_user_storage("Studio", "Game");
};

TEST_CASE_FIXTURE(with_steam, "with Steam, a save is one batch in the cloud, and nothing is in the folder") {
    if (sdl_lacks_it()) return;
    ks::text_store store(files);
    cloud.batches = 0;
    REQUIRE(store.save_text(1, gold(1)));
    REQUIRE(store.save_text(1, gold(2)));
    CHECK(cloud.batches == 2);
    CHECK(cloud.files.size() == 2);
    REQUIRE(store.restore_backup(1));
    CHECK(text_in(store, 1) == gold(1));
    REQUIRE(store.remove(1));
    CHECK((cloud.files.empty() && !cloud.in_batch && cloud.changes_outside_batch == 0));
    CHECK(std::filesystem::is_empty(home.path));
}

TEST_CASE_FIXTURE(with_steam, "Steam's lower-case names change nothing for a store") {
    if (sdl_lacks_it()) return;
    ks::text_store store(files, {.plain = true, .pattern = "playerData_file{}.json"});
    for (int amount = 1; amount <= 3; ++amount) {
        REQUIRE(store.save_text(1, gold(amount)));
        REQUIRE(store.save_text("Quick Save", gold(amount)));
    }
    CHECK(cloud.files.at("playerdata_file1.json.bak") == gold(2));
    const auto rows = store.list();
    REQUIRE(rows->size() == 2);
    CHECK((rows->front().slot == "1" && rows->back().slot == "Quick Save" && rows.warnings().empty()));

    cloud.out_of_reach = "playerdata_file1.json";
    CHECK(fails(store.load_text(1), errc::io));
    CHECK(fails(store.save_text(1, gold(4)), errc::io));
    CHECK(cloud.files.at("playerdata_file1.json") == gold(3));
}

TEST_CASE_FIXTURE(with_steam, "a full quota says so and keeps every save, and removing a slot makes room") {
    if (sdl_lacks_it()) return;
    SUBCASE("of bytes") { cloud.quota = 2000; }
    SUBCASE("of bytes, where SDL misses the refusal") { cloud.quota = 2000, cloud.refusal = 0x100; }
    SUBCASE("of files") { cloud.most_files = 6; }
    ks::text_store store(files, {.retry_time = {}});
    int slots = 0;
    ks::result<void> saved;
    while (slots < 100 && (saved = store.save_text(slots, gold(slots)))) ++slots;
    REQUIRE(fails(saved, errc::io));
    CHECK((saved.error().os_code == ENOSPC && says(saved, "quota")));
    REQUIRE(slots > 3);
    for (int slot = 0; slot < slots; ++slot) CHECK(text_in(store, slot) == gold(slot));
    CHECK(!store.exists(slots));

    for (const int slot : {0, 1}) REQUIRE(store.remove(slot));
    CHECK(store.save_text(slots, gold(slots)));
}

TEST_CASE_FIXTURE(with_steam, "a save over Steam's limit for a write is too large, and the old one stays") {
    if (sdl_lacks_it()) return;
    put(*files, "large", "old");
    const std::string mebibyte(std::size_t{1} << 20U, 'a');
    const std::vector<std::string_view> parts(101, mebibyte);
    CHECK(fails(files->write("large", parts), errc::too_large));
    CHECK(get(*files, "large") == "old");
}

TEST_CASE_FIXTURE(with_steam, "while the cloud is switched off during play, calls fail and no save goes astray") {
    if (sdl_lacks_it()) return;
    SUBCASE("after a save") { REQUIRE(ks::text_store(files).save_text(2, gold(1))); }
    SUBCASE("before the storage is first used") { CHECK(cloud.files.empty()); }
    cloud.enabled = false;
    ks::text_store store(files);
    CHECK(says(store.save_text(1, gold(2)), "switched off"));
    CHECK(fails(store.load_text(2), errc::io));
    CHECK(fails(store.list(), errc::io));
    CHECK(std::filesystem::is_empty(home.path / "Studio/Game"));

    cloud.enabled = true;
    REQUIRE(store.save_text(1, gold(3)));
    CHECK(cloud.files.contains("1.sav"));
}

TEST_CASE_FIXTURE(with_steam, "a game that starts with the cloud off stays in its folder") {
    cloud.enabled = false;
    ks::text_store store(ks::sdl_user_storage("Studio", "Game"));
    cloud.enabled = true;
    REQUIRE(store.save_text(1, gold(1)));
    CHECK((cloud.files.empty() && std::filesystem::exists(home.path / "Studio/Game/1.sav")));
}

TEST_CASE_FIXTURE(with_steam, "a game that asks SDL for Steam alone is told when it is not there") {
    cloud.enabled = false;
    SDL_SetHint(SDL_HINT_STORAGE_USER_DRIVER, "steam");
    CHECK(says(ks::text_store(ks::sdl_user_storage("Studio", "Game")).save_text(1, gold(1)), "steam not available"));
    SDL_ResetHint(SDL_HINT_STORAGE_USER_DRIVER);
}

}  // namespace sdl_user_storage_test

#endif
