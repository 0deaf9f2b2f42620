// Only on Linux can a test move SDL's folder away from the user's own.
#if defined(__linux__)

#include <filesystem>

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

TEST_CASE("with Steam, a save is one batch in the cloud, and nothing is in the folder") {
    const moved_home home;
    steam_cloud& cloud = the_steam_cloud() = {.enabled = true};
    ks::text_store store(ks::sdl_user_storage("Studio", "Game"));
    if (cloud.batches == 0) {
        MESSAGE("this SDL was built without its Steam backend");
    } else {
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
    cloud = {};
}

}  // namespace sdl_user_storage_test

#endif
