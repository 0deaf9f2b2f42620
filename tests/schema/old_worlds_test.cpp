// No file of this suite includes <keepsake/save/world.hpp>. tests/world_store has the guard that reads worlds.
#include <keepsake/guard.hpp>
#include <storage/helpers.hpp>

TEST_CASE("a world among the old saves asks for its header") {
    const saves::scratch_folder folder;
    keepsake::disk_storage old(folder.path / "old");
    saves::put(old, "world.db", std::string("SQLite format 3").append(53, '\0').append("KSWD"));
    saves::put(old, "world.db-wal", "log");
    saves::put(old, "1.json", "7");
    const std::filesystem::path snapshot = folder.path / "format.json";

    const auto report = keepsake::accept_save_format<int>(snapshot, {.old_saves = old.folder()});
    REQUIRE(report.problems.size() == 1);
    CHECK(report.message().find("include <keepsake/save/world.hpp>") != std::string::npos);
    CHECK(keepsake::accept_save_format<int>(snapshot, {.old_saves = old.folder(), .skip_worlds = true}));
}
