#include <cstdlib>
#include <fstream>

#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save/files.hpp>
#include <keepsake/save/folders.hpp>
#include <storage/helpers.hpp>

#if defined(__linux__)
#include <sys/resource.h>
#include <sys/syscall.h>

#include <csignal>

namespace disk_test {
std::function<int(bool is_folder)> on_sync;
}

// Takes the C library's place in this program, to watch the real storage and to fail it.
extern "C" int fsync(int descriptor) {
    struct stat facts{};
    fstat(descriptor, &facts);
    errno = disk_test::on_sync ? disk_test::on_sync(S_ISDIR(facts.st_mode)) : 0;
    return errno != 0 ? -1 : static_cast<int>(syscall(SYS_fsync, descriptor));
}
#endif

namespace disk_test {

using namespace saves;
namespace fs = std::filesystem;

void check_contract(ks::storage& files) {
    CHECK(files_in(files).empty());
    CHECK(fails(files.read("a", 0, 1), errc::not_found));

    const std::string binary("a\r\n\x1A\0z", 6);
    REQUIRE(files.exclusively([&] { return files.write("a", std::array<std::string_view, 3>{"01", "", binary}); }));
    CHECK(get(files, "a") == "01" + binary);
    const auto part = files.read("a", 1, 2);
    CHECK(part->bytes == "1a");
    CHECK(part->file_size == 8);
    CHECK(std::chrono::abs(part->modified - std::chrono::system_clock::now()) < std::chrono::hours(1));
    CHECK(files.read("a", 99, 2)->bytes.empty());

    // A copy may share its data, and still a write to it must leave the original alone.
    CHECK(files.copy("a", "b"));
    CHECK(get(files, "b") == get(files, "a"));
    put(files, "b", "new");
    CHECK(get(files, "a") == "01" + binary);

    CHECK(files.rename("b", "a"));
    CHECK(get(files, "a") == "new");
    CHECK(files_in(files) == names{"a"});
    CHECK(fails(files.rename("b", "a"), errc::not_found));
    CHECK(fails(files.copy("b", "c"), errc::not_found));
    CHECK(files.remove("a"));
    CHECK(files.remove("a"));
    CHECK(files.sync());
    CHECK(files_in(files).empty());
}

TEST_CASE("memory and disk keep the same contract") {
    ks::memory_storage memory;
    check_contract(memory);
    const scratch_folder folder;
    ks::disk_storage disk(folder.path / "not" / "yet" / "");
    check_contract(disk);
}

TEST_CASE("a folder with a name that is not ASCII, and paths of over 260 characters") {
    const scratch_folder folder;
    const fs::path place = folder.path / u8"存档" / u8"żółw \U0001F422";
    ks::text_store store(place, {.pattern = "żółw-🐢{}.sav"});
    CHECK(store.list()->empty());
    CHECK_FALSE(fs::exists(folder.path));

    const std::string long_name(200, 'x');
    CHECK(store.save_text(1, gold(1)));
    CHECK(fs::exists(place / u8"żółw-🐢1.sav"));
    CHECK(*ks::folder_status(place) == ks::folder_state::stored);
    CHECK(store.rename(1, long_name));
    CHECK(store.save_text(long_name, gold(2)));
    CHECK(store.restore_backup(long_name));
    CHECK(text_in(store, long_name) == gold(1));
    CHECK(store.list()->at(0).slot == long_name);
    CHECK(store.remove(long_name));
    CHECK(fs::is_empty(place));
}

TEST_CASE("a folder whose own path has over 260 characters") {
    const scratch_folder folder;
    const std::string step(100, 'd');
    const fs::path deep = folder.path / step / step / step;
    ks::disk_storage disk(deep / "." / "saves" / "");
    check_contract(disk);

    const fs::path relative = folder.path.filename() / step / step / step / "saves" / ".." / "x.json";
    for (const int amount : {1, 2}) CHECK(ks::replace_file(relative, gold(amount)));
    CHECK(ks::restore_backup(relative));
    CHECK(*ks::read_file(deep / "x.json") == gold(1));
    ks::disk_storage above(deep);
    CHECK(files_in(above) == names{"x.json", "x.json.bak"});

    // std::filesystem may not reach this far, so the folders get short names for their removal.
    for (fs::path at = deep; at != folder.path; at = at.parent_path()) {
        CHECK_FALSE(ks::detail::os::rename(at, at.parent_path() / "d"));
    }
}

TEST_CASE("plain autosaves in quick succession keep their order") {
    const scratch_folder folder;
    ks::text_store store(folder.path, {.plain = true});
    for (int i = 1; i <= 8; ++i) {
        CHECK(store.save_text(ks::autosave, gold(i)));
        CHECK(text_in(store, ks::autosave) == gold(i));
    }
}

TEST_CASE("a folder that cannot be made is an error with the system's code") {
    const scratch_folder folder;
    REQUIRE(ks::replace_file(folder.path / "file", "{}"));
    const auto saved = ks::text_store(folder.path / "file" / "saves").save_text(1, gold(1));
    REQUIRE(says(saved, "cannot create the folder"));
    CHECK(saved.error().os_code != 0);
}

TEST_CASE("a file is replaced and restored by its path") {
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    const fs::path path = folder.path / "x.json";
    CHECK(fails(ks::read_file(path), errc::not_found));
    CHECK(ks::replace_file(path, gold(1)));
    CHECK(fails(ks::restore_backup(path), errc::not_found));
    CHECK(ks::replace_file(path, "{cut"));
    CHECK(ks::replace_file(path, gold(3)));
    CHECK(get(disk, "x.json.bak") == gold(1));
    CHECK(get(disk, "x.json.damaged") == "{cut");
    CHECK(ks::restore_backup(path));
    CHECK(*ks::read_file(path) == gold(1));

    CHECK(ks::replace_file(path, "opaque", ks::keep_backup::never));
    CHECK(get(disk, "x.json.bak") == gold(3));
    CHECK(ks::replace_file(path, std::string(5 << 20, 'x'), ks::keep_backup::always));
    CHECK(get(disk, "x.json.bak") == "opaque");
    CHECK(fails(ks::read_file(path, {.max_size = 10}), errc::too_large));
}

#if defined(_WIN32)

TEST_CASE("a long path gets the prefix that lifts the limit, after which Windows would resolve nothing in it") {
    const auto extended = [](const std::wstring& text) { return ks::detail::os::extended(text).native(); };
    const std::wstring name(245, L'x');
    CHECK((extended(LR"(C:/a/../b)") == LR"(C:\b)"));
    CHECK((extended(LR"(C:/a/../)" + name) == LR"(\\?\C:\)" + name));
    CHECK((extended(LR"(\\?\C:\)" + name) == LR"(\\?\C:\)" + name));
    CHECK((extended(LR"(\\server\share\)" + name) == LR"(\\?\UNC\server\share\)" + name));
    CHECK((extended(name) == LR"(\\?\)" + (fs::current_path() / name).native()));
    CHECK((ks::disk_storage(LR"(\\server\share\saves)").folder().native() == LR"(\\server\share\saves)"));
}

TEST_CASE("a file that another program holds open is not lost") {
    const scratch_folder folder;
    ks::text_store store(folder.path, {.retry_time = std::chrono::milliseconds(20)});
    REQUIRE(store.save_text(1, gold(1)));
    {
        const std::ifstream scanner(folder.path / "1.sav");
        const auto refused = store.save_text(1, gold(2));
        REQUIRE(fails(refused, errc::io));
        CHECK(refused.error().os_code != 0);
        CHECK(text_in(store, 1) == gold(1));
    }
    CHECK(store.save_text(1, gold(3)));
    ks::disk_storage disk(folder.path);
    CHECK(files_in(disk) == names{"1.sav", "1.sav.bak"});
}

TEST_CASE("the default folders") {
    const fs::path home = _wgetenv(L"USERPROFILE");
    CHECK(*ks::save_folder("Ash", "Exire: Fire") == fs::path(_wgetenv(L"APPDATA")) / "Ash" / "Exire_ Fire");
    CHECK(*ks::unity_persistent_data_path("Ash", "Exire") == home / "AppData" / "LocalLow" / "Ash" / "Exire");
}

#elif defined(__linux__)

/// Sets a variable for a while.
struct variable {
    variable(const char* key, const char* value) : name(key), old(ks::detail::os::environment(key)) {
        setenv(name, value, 1);
    }
    variable(const variable&) = delete;
    variable& operator=(const variable&) = delete;
    ~variable() { setenv(name, old.c_str(), 1); }

    const char* name;
    fs::path old;
};

TEST_CASE("the default folders") {
    const variable home("HOME", "/home/ana");
    const variable data("XDG_DATA_HOME", "relative/so/ignored");
    const variable config("XDG_CONFIG_HOME", "");
    CHECK(*ks::save_folder("Ash", "Exire: Fire") == "/home/ana/.local/share/Ash/Exire_ Fire");
    CHECK(*ks::save_folder("..", "a/b") == "/home/ana/.local/share/._/a_b");
    CHECK(*ks::save_folder("", "Con") == "/home/ana/.local/share/_Con");
    CHECK(*ks::unity_persistent_data_path("Ash", "Exire") == "/home/ana/.config/unity3d/Ash/Exire");
    CHECK(fails(ks::save_folder("Ash", ""), errc::invalid_name));

    const variable moved("XDG_DATA_HOME", "/data");
    const variable homeless("HOME", "");
    CHECK(*ks::save_folder("Ash", "Exire") == "/data/Ash/Exire");
    CHECK(says(ks::unity_persistent_data_path("Ash", "Exire"), "HOME is not set"));
}

TEST_CASE("saves in a folder whose name has been lower-cased are found") {
    const scratch_folder home;
    const variable data("XDG_DATA_HOME", home.path.c_str());
    const fs::path named = home.path / "Ash Studio" / "Embers";
    const fs::path lowered = home.path / "ash studio" / "embers";
    fs::create_directories(lowered);
    CHECK(*ks::save_folder("Ash Studio", "Embers") == named);

    fs::create_directories(named);
    REQUIRE(ks::text_store(lowered).save_text(1, gold(1)));
    const auto only = ks::save_folder("Ash Studio", "Embers");
    CHECK((*only == lowered && only.warnings().empty()));

    REQUIRE(ks::text_store(named).save_text(1, gold(2)));
    const auto both = ks::save_folder("Ash Studio", "Embers");
    CHECK((*both == named && warns(both, errc::already_exists)));
}

TEST_CASE("a Unity player on macOS takes the editor's folder, then its bundle's, then the one of its names") {
    const scratch_folder folder;
    const variable home("HOME", folder.path.c_str());
    const fs::path support = folder.path / "Library" / "Application Support";
    const auto found = [](const char* bundle_id) {
        return *ks::detail::unity_folder_on_macos("Ash", "Exire", bundle_id);
    };
    CHECK(found("") == support / "unity.Ash.Exire");
    CHECK(found("com.ash.exire") == support / "com.ash.exire");
    CHECK(found("../..") == support / ".._._");
    for (const char* made : {"unity.Ash.Exire", "com.ash.exire", "Ash/Exire"}) {
        fs::create_directories(support / made);
        CHECK(found("com.ash.exire") == support / made);
    }
    CHECK(found("") == support / "Ash/Exire");
    CHECK(fails(ks::detail::unity_folder_on_macos("Ash", "", "com.ash.exire"), errc::invalid_name));
    CHECK(*ks::unity_persistent_data_path("Ash", "Exire", "com.ash.exire") ==
          *ks::unity_persistent_data_path("Ash", "Exire"));
}

TEST_CASE("replacing by path follows a link and keeps the permissions") {
    const scratch_folder folder;
    const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
    REQUIRE(ks::replace_file(folder.path / "real", gold(1)));
    fs::permissions(folder.path / "real", only_mine);
    fs::create_symlink("real", folder.path / "link");
    CHECK(ks::replace_file(folder.path / "link", gold(2)));
    CHECK(*ks::read_file(folder.path / "real") == gold(2));
    CHECK(fs::status(folder.path / "real").permissions() == only_mine);
}

TEST_CASE("a save writes through a link, even one that leads nowhere yet or to another drive") {
    const scratch_folder folder;
    scratch_folder elsewhere;
    if (fs::is_directory("/dev/shm")) elsewhere.path = "/dev/shm" / elsewhere.path.filename();
    fs::create_directories(folder.path);
    fs::create_symlink("cloud/1.sav", folder.path / "1.sav");
    fs::create_symlink(elsewhere.path / "2.sav", folder.path / "2.sav");
    // As the first release left it.
    fs::create_symlink("cloud/1.sav", folder.path / "1.sav.bak");
    ks::text_store store(folder.path);
    for (const auto& [slot, place] : {std::pair("1", folder.path / "cloud"), std::pair("2", elsewhere.path)}) {
        for (const int amount : {1, 2, 3}) CHECK(store.save_text(slot, gold(amount)));
        CHECK(text_in(ks::text_store(place), slot) == gold(3));
        CHECK(store.restore_backup(slot));
        CHECK(text_in(ks::text_store(place), slot) == gold(2));
        CHECK(fs::is_symlink(folder.path / (slot + std::string(".sav"))));
        CHECK_FALSE(fs::is_symlink(folder.path / (slot + std::string(".sav.bak"))));
    }
    fs::create_symlink("cloud/x.json", folder.path / "x.json");
    CHECK(ks::replace_file(folder.path / "x.json", gold(1)));
    CHECK(*ks::read_file(folder.path / "cloud" / "x.json") == gold(1));
}

TEST_CASE("a rename onto a link to one of the source's own files loses nothing") {
    for (const char* linked : {"1.sav", "./step", "1.sav.bak"}) {
        const scratch_folder folder;
        ks::text_store store(folder.path);
        for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
        fs::create_symlink("1.sav", folder.path / "step");
        fs::create_symlink(linked, folder.path / "latest.sav");
        CHECK(store.rename(1, "latest", {.overwrite = true}));
        CHECK(text_in(store, "latest") == gold(2));
        CHECK_FALSE(store.exists(1));
        CHECK(store.restore_backup("latest"));
        CHECK(text_in(store, "latest") == gold(1));
    }
}

TEST_CASE("restoring an autosave keeps its link and its permissions, with a backup or without") {
    const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
    for (const int count : {2, 4}) {
        const scratch_folder folder;
        fs::create_directories(folder.path);
        const fs::path link = folder.path / "autosave-2.sav";
        fs::create_symlink("cloud/autosave-2.sav", link);
        ks::text_store store(folder.path, {.autosaves = 2});
        for (int i = 1; i <= count; ++i) REQUIRE(store.save_text(ks::autosave, gold(i)));
        fs::permissions(link, only_mine);
        CHECK(store.restore_backup(ks::autosave));
        CHECK(text_in(store, ks::autosave) == gold(count - 1));
        CHECK(store.save_text(ks::autosave, gold(9)));
        CHECK(text_in(ks::text_store(folder.path / "cloud"), "autosave-2") == gold(9));
        CHECK(fs::status(link).permissions() == only_mine);
    }
}

TEST_CASE("no copy of a private save can be read by others, even while it is written") {
    const scratch_folder folder;
    const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
    ks::text_store store(folder.path);
    REQUIRE(store.save_text(1, gold(1), {2}));
    fs::permissions(folder.path / "1.sav", only_mine);
    const auto check_all = [&](bool) {
        for (const auto& file : fs::directory_iterator(folder.path)) CHECK(file.status().permissions() == only_mine);
        return 0;
    };
    on_sync = check_all;
    CHECK(store.save_text(1, gold(2), {2}));
    CHECK(store.restore_backup(1));
    CHECK(store.copy(1, 2));
    CHECK(store.rename(1, 3));
    CHECK(store.save_text(2, gold(3), {1}, {.force = true}));
    fs::remove(folder.path / "3.sav");
    CHECK(store.save_text(3, gold(4), {2}));
    on_sync = nullptr;
    check_all(false);

    const fs::perms shared = only_mine | fs::perms::group_read | fs::perms::group_write;
    fs::permissions(folder.path / "3.sav", shared);
    CHECK(store.save_text(3, gold(5), {2}));
    CHECK(fs::status(folder.path / "3.sav").permissions() == shared);
}

TEST_CASE("the disk syncs the new file before the rename, and the folder after it") {
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    ks::text_store store(folder.path, {.plain = true});
    REQUIRE(store.save_text(1, gold(1)));
    names seen;
    on_sync = [&](bool is_folder) {
        seen.push_back((is_folder ? "folder " : "file ") + get(disk, "1.json"));
        return 0;
    };
    CHECK(store.save_text(1, gold(2)));
    on_sync = nullptr;
    CHECK(seen == names{"file " + gold(1), "folder " + gold(2)});
}

TEST_CASE("the real disk fills at a write and at a sync") {
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    ks::text_store store(folder.path);
    REQUIRE(store.save_text(1, gold(1)));

    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{50, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const auto at_write = store.save_text(1, gold(2));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    CHECK(at_write.error().os_code == EFBIG);

    on_sync = [](bool) { return ENOSPC; };
    CHECK(store.save_text(1, gold(3)).error().os_code == ENOSPC);
    on_sync = nullptr;
    CHECK(text_in(store, 1) == gold(1));
    CHECK(files_in(disk) == names{"1.sav"});
}

#endif

}  // namespace disk_test
