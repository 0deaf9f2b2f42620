#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/pc.hpp>
#include <keepsake/save/storage/memory.hpp>

#include "sample.hpp"
#include "support/corpus.hpp"

namespace folder_test {
namespace ks = keepsake;
namespace pc = keepsake::pc;
using ks::errc;
using pc_sample::file;

struct watched_storage : ks::memory_storage {
    std::size_t bytes_read = 0;
    bool full = false;

    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        auto part = memory_storage::read(name, offset, size);
        if (part) bytes_read += part->bytes.size();
        return part;
    }
    ks::result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        if (!full) return memory_storage::write(name, parts);
        put(name, "half");
        return ks::error{.code = errc::io, .detail = "the disk is full"};
    }

    void put(std::string_view name, std::string_view bytes) { REQUIRE(memory_storage::write(name, {&bytes, 1})); }
    std::string get(std::string_view name) { return read(name, 0, 1 << 20)->bytes; }
};

struct in_memory {
    std::shared_ptr<watched_storage> files = std::make_shared<watched_storage>();
    pc::folder saves{files};
    pc::room room = *pc::read(file());
};

struct on_disk {
    std::filesystem::path path = "pc_folder_test";

    on_disk() { clear(); }
    ~on_disk() { clear(); }
    void clear() const {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

TEST_CASE_FIXTURE(in_memory, "a menu reads headers alone, and lists damaged files as such") {
    const std::string long_name(10000, 'n');
    files->put("big.pc", file("{}", std::string(400000, ' ')));
    files->put("cut.PC", file().substr(0, 30));
    files->put("long 100%.pc", file(R"({"roomName":")" + long_name + "\"}"));
    files->put("picture.pc", std::string(400000, 'x'));
    files->put("notes.txt", "");
    const auto rooms = *saves.list();
    REQUIRE(rooms.size() == 4);
    CHECK(rooms[0].header);
    CHECK(pc_sample::says(rooms[1].header.error(), errc::unexpected_end, "cut.PC"));
    CHECK(rooms[2].header->room_name == long_name);
    CHECK(rooms[3].header.error().code == errc::foreign_file);
    CHECK(files->bytes_read < 80000);
    CHECK(saves.load(rooms[2].file));
    CHECK(saves.load("absent.pc").error().code == errc::not_found);
    CHECK(saves.load("big.pc", {.limits = {.max_size = 1000}}).error().code == errc::too_large);
}

TEST_CASE_FIXTURE(in_memory, "a save keeps the old file, and a damaged one never becomes the backup") {
    REQUIRE(saves.save("a.pc", room));
    room.header.coin = 99;
    REQUIRE(saves.save("a.pc", room));
    CHECK(*saves.load("a.pc") == room);
    CHECK(files->get("a.pc.bak") == file());

    files->put("a.pc", file().substr(0, 500));
    REQUIRE(saves.save("a.pc", room));
    CHECK(files->get("a.pc.damaged") == file().substr(0, 500));
    CHECK(files->get("a.pc.bak") == file());
}

TEST_CASE_FIXTURE(in_memory, "a full disk leaves the folder as it was") {
    files->put("a.pc", file("{}"));
    files->full = true;
    CHECK(saves.save("a.pc", room).error().code == errc::io);
    CHECK(saves.import("a", file()).error().code == errc::io);
    CHECK(*files->list() == std::vector<std::string>{"a.pc"});
    CHECK(files->get("a.pc") == file("{}"));
}

TEST_CASE_FIXTURE(in_memory, "a signed room imports and loads, but is neither saved nor saved over") {
    const std::string example = file(R"({"sign":"maker"})");
    REQUIRE(*saves.import("Example", example) == "Example.pc");
    const pc::room loaded = *saves.load("Example.pc");
    CHECK(loaded.header.read_only());
    CHECK(saves.save("Copy.pc", loaded).error().code == errc::read_only);
    CHECK(saves.save("Example.pc", room).error().code == errc::read_only);
    CHECK(files->get("Example.pc") == example);
}

TEST_CASE_FIXTURE(in_memory, "an import takes the first free name") {
    const auto name_for = [&](std::string_view name) { return *saves.import(name, file()); };
    CHECK(name_for("Den") == "Den.pc");
    CHECK(name_for("Den.pc") == "Den (1).pc");
    CHECK(name_for("den") == "den (2).pc");
    CHECK(name_for("Den (7)") == "Den (7).pc");
    CHECK(name_for("Den (7)") == "Den (8).pc");
    CHECK(name_for("Den (1)") == "Den (3).pc");
    for (const std::string odd : {"Den ()", "Den (x)", "Den (-1)", "Den (99999999999999999999)"}) {
        CHECK(name_for(odd) == odd + ".pc");
        CHECK(name_for(odd) == odd + " (1).pc");
    }
    CHECK(saves.import("Bad", file().substr(0, 500)).error().code == errc::unexpected_end);
    CHECK(files->list()->size() == 14);
}

TEST_CASE_FIXTURE(in_memory, "a room's name never becomes a path") {
    CHECK(*saves.import("../up", file()) == "_._up.pc");
    CHECK(*saves.import("C:\\a?\x1B", file()) == "C__a__.pc");
    CHECK(*saves.import("NUL", file()) == "_NUL.pc");
    CHECK(*saves.import("", file()) == "_.pc");
    CHECK(*saves.import("\xC3\xA9\xFF", file()) == "\xC3\xA9_.pc");
    CHECK(saves.import(std::string(5000, 'x'), file())->size() < 235);
    for (const char* name : {"../a.pc", "/a.pc", "a.txt", ""}) {
        CHECK(saves.save(name, room).error().code == errc::invalid_name);
        CHECK(saves.load(name).error().code == errc::invalid_name);
        CHECK(saves.load_header(name).error().code == errc::invalid_name);
    }
}

TEST_CASE_FIXTURE(on_disk, "imports that race each get a file of their own") {
    std::array<std::string, 4> names;
    const auto bytes_of = [](std::size_t i) { return file(R"({"coin":)" + std::to_string(i) + "}"); };
    std::vector<std::thread> threads;
    threads.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        threads.emplace_back([&, i] { names[i] = pc::folder(path).import("Den", bytes_of(i)).value_or(""); });
    }
    for (std::thread& thread : threads) thread.join();
    for (std::size_t i = 0; i < names.size(); ++i) CHECK(support::read_file(path / names[i]) == bytes_of(i));
    CHECK(ks::disk_storage(path).list()->size() == names.size());
}

// Emscripten has no hard links.
#if !defined(__EMSCRIPTEN__)
/// The game, which takes no lock, saves just after each look at the folder.
struct raced_storage : ks::disk_storage {
    using disk_storage::disk_storage;

    ks::result<std::vector<std::string>> list() override {
        auto names = disk_storage::list();
        std::ofstream(folder() / "Den.pc") << "the game's";
        return names;
    }
    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        auto part = disk_storage::read(name, offset, size);
        if (!part) std::ofstream(folder() / name) << "the game's";
        return part;
    }
    ks::result<void> rename(std::string_view from, std::string_view to) override {
        CHECK_FALSE(std::filesystem::exists(folder() / to));
        return disk_storage::rename(from, to);
    }
};

TEST_CASE_FIXTURE(on_disk, "an import does not overwrite what another program saves meanwhile") {
    CHECK(*pc::folder(std::make_shared<raced_storage>(path)).import("Den", file()) == "Den (1).pc");
    CHECK(support::read_file(path / "Den.pc") == "the game's");
    CHECK(support::read_file(path / "Den (1).pc") == file());
}
#endif

}  // namespace folder_test
