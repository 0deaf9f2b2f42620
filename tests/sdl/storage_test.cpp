#include <chrono>
#include <set>
#include <string>
#include <thread>

#include "backend.hpp"

namespace sdl_storage_test {

using namespace saves;
using namespace std::chrono_literals;

/// Slot 1 holds 2 gold, and its backup 1.
void fill(sdl_backend& backend) {
    ks::text_store store = backend.store();
    REQUIRE(store.save_text(1, gold(1)));
    REQUIRE(store.save_text(1, gold(2)));
}

/// Step number `at` goes as `how` says. If that is `fatal`, no later one has any effect, as after a crash.
void fail_at(sdl_backend& backend, int at, fault how, bool fatal, bool& reached) {
    backend.decide = [=, &reached, step = 0](std::string_view) mutable {
        if (step++ == at) return reached = true, how;
        return reached && fatal ? fault::refused : fault::none;
    };
}

/// Runs `change` with each fault at each step, and then `check` on the mended backend, with whether it succeeded.
void with_every_fault(void (*prepare)(sdl_backend&), ks::result<void> (*change)(ks::text_store&),
                      void (*check)(sdl_backend&, bool succeeded)) {
    sdl_backend start;
    prepare(start);
    for (const fault how : {fault::refused, fault::torn, fault::silently_zeroed}) {
        for (const bool fatal : {false, true}) {
            bool reached = true;
            for (int at = 0; reached; ++at) {
                INFO("fault ", static_cast<int>(how), " at step ", at, ", fatal: ", fatal);
                sdl_backend backend = start;
                ks::text_store store = backend.store();
                fail_at(backend, at, how, fatal, reached = false);
                const bool succeeded = static_cast<bool>(change(store));
                CHECK((succeeded || reached));
                CHECK(backend.open_now == 0);
                backend.decide = start.decide;
                check(backend, succeeded);
            }
        }
    }
}

TEST_CASE("a store leaves ordinary save files, and the container closed") {
    sdl_backend backend;
    fill(backend);
    CHECK(backend.file_names() == names{"1.sav", "1.sav.bak"});
    CHECK(ks::decode_save(backend.files["1.sav"])->body == gold(2));

    ks::text_store store = backend.store();
    backend.opens = 0;
    REQUIRE(store.rename(1, "hero"));
    CHECK(backend.opens == 1);
    REQUIRE(store.restore_backup("hero"));
    CHECK(text_in(store, "hero") == gold(1));
    CHECK(fails(store.load_text(1), errc::not_found));
    REQUIRE(store.remove("hero"));
    CHECK(backend.files.empty());
    CHECK(backend.open_now == 0);
}

TEST_CASE("whatever interrupts a save, the slot is old or new, and the backup is whole") {
    const auto save = [](ks::text_store& store) { return store.save_text(1, gold(3)); };
    with_every_fault(fill, save, [](sdl_backend& backend, bool succeeded) {
        ks::text_store store = backend.store();
        const std::string found = text_in(store, 1);
        CHECK((found == gold(3) || (found == gold(2) && !succeeded)));
        CHECK(ks::decode_save(get(*backend.storage(), "1.sav.bak")));

        // The next change, to any slot, finishes this one.
        REQUIRE(store.save_text(2, gold(4)));
        backend.files.erase("1.sav.kept");  // A backup that could not be read.
        CHECK(backend.file_names() == names{"1.sav", "1.sav.bak", "2.sav"});
        CHECK(ks::decode_save(backend.files["1.sav"])->body == found);
    });
}

TEST_CASE("an interrupted first save is there or is not, and a list agrees") {
    const auto save = [](ks::text_store& store) { return store.save_text(1, gold(3)); };
    with_every_fault([](sdl_backend&) {}, save,
                     [](sdl_backend& backend, bool succeeded) {
                         const ks::text_store store = backend.store();
                         const bool is_there = text_in(store, 1) == gold(3);
                         CHECK((is_there || (!succeeded && fails(store.load_text(1), errc::not_found))));
                         CHECK(store.list()->size() == (is_there ? 1U : 0U));
                     });
}

/// A crash has left 3 gold in a journal, and torn the file.
void crash_in_save(sdl_backend& backend) {
    fill(backend);
    backend.decide = [writes = 0](std::string_view step) mutable {
        if (writes == 2) return fault::refused;
        return step == "write" && ++writes == 2 ? fault::torn : fault::none;
    };
    static_cast<void>(backend.store().save_text(1, gold(3)));
    backend.decide = sdl_backend().decide;
    REQUIRE(!ks::decode_save(backend.files["1.sav"]));
}

TEST_CASE("a second interruption does not lose what only a journal holds") {
    const auto save = [](ks::text_store& store) { return store.save_text(1, gold(4)); };
    with_every_fault(crash_in_save, save, [](sdl_backend& backend, bool succeeded) {
        const std::string found = text_in(backend.store(), 1);
        CHECK((found == gold(4) || (found == gold(3) && !succeeded)));
    });
}

TEST_CASE("a journal neither outlives its slot nor leaves a torn file behind") {
    const auto remove = [](ks::text_store& store) { return store.remove(1); };
    with_every_fault(crash_in_save, remove, [](sdl_backend& backend, bool succeeded) {
        const auto found = backend.store().load_text(1);
        CHECK((fails(found, errc::not_found) || (!succeeded && found && found->body == gold(3))));
    });
}

TEST_CASE("a damaged save is kept, whatever interrupts the restore of its backup") {
    const auto damage = [](sdl_backend& backend) {
        fill(backend);
        backend.files["1.sav"] = "garbled";
    };
    const auto restore = [](ks::text_store& store) { return store.restore_backup(1); };
    with_every_fault(damage, restore, [](sdl_backend& backend, bool) {
        CHECK(text_in(backend.store(), 1, {.recover = true}) == gold(1));
        CHECK(holders(*backend.storage(), "garbled") >= 1);
    });
}

TEST_CASE("a full storage that says nothing fails the save, or keeps it whole") {
    const std::string large = '"' + std::string(400, 'x') + '"';
    std::set<bool> outcomes;
    for (std::size_t room = 0; room < 1500; room += 25) {
        CAPTURE(room);
        sdl_backend backend;
        fill(backend);
        backend.quota = backend.used() + room;
        const auto saved = backend.store().save_text(1, large);
        outcomes.insert(static_cast<bool>(saved));
        CHECK((saved || says(saved, "may be full")));
        CHECK(text_in(backend.store(), 1) == (saved ? large : gold(2)));
    }
    CHECK(outcomes.size() == 2);
}

TEST_CASE("a save needs room for only one copy beside the slot and its backup") {
    sdl_backend backend;
    fill(backend);
    backend.quota = 3 * backend.files["1.sav"].size() + 16;
    const auto saved = backend.store().save_text(1, gold(3));
    CHECK((saved && saved.warnings().empty()));
    CHECK(backend.file_names() == names{"1.sav", "1.sav.bak"});
}

TEST_CASE("a file that is out of reach is not taken for a missing one") {
    sdl_backend backend;
    fill(backend);
    const auto before = backend.files;
    for (const std::string_view failing : {"open", "info", "list", "read"}) {
        backend.decide = [=](std::string_view step) { return step == failing ? fault::refused : fault::none; };
        ks::text_store store = backend.store();
        CHECK(fails(store.load_text(1), errc::io));
        CHECK(fails(store.save_text(1, gold(3)), errc::io));
        CHECK(backend.files == before);
    }
}

TEST_CASE("a close that fails is the error of a change, and not of a read") {
    sdl_backend backend;
    backend.decide = [](std::string_view step) { return step == "close" ? fault::refused : fault::none; };
    ks::text_store store = backend.store();
    CHECK(says(store.save_text(1, gold(1)), "cannot close the storage: the device failed; the change may not last"));
    CHECK(text_in(store, 1) == gold(1));
}

TEST_CASE("a container that is not ready is waited for once, and used when it is") {
    sdl_backend backend;
    fill(backend);
    backend.is_ready = false;
    backend.opens = 0;
    {
        ks::text_store store = backend.store({.ready_time = 5ms});
        CHECK(says(store.load_text(1), "not ready"));
        CHECK(says(store.save_text(1, gold(3)), "not ready"));
        CHECK(backend.opens == 1);
        backend.is_ready = true;
        CHECK(text_in(store, 1) == gold(2));
        backend.is_ready = false;
        CHECK(!store.list());
    }
    CHECK(backend.open_now == 0);
}

TEST_CASE("the main thread handles messages while it waits") {
    REQUIRE(SDL_InitSubSystem(SDL_INIT_EVENTS));
    sdl_backend backend;
    backend.is_ready = false;
    const auto get_ready = [](void* it) { static_cast<sdl_backend*>(it)->is_ready = true; };
    std::thread([&] { SDL_RunOnMainThread(get_ready, &backend, false); }).join();
    CHECK(!backend.is_ready);
    CHECK(backend.store().save_text(1, gold(1)));
    SDL_Quit();
}

TEST_CASE("reading in pieces costs one read of the file, and a change is seen") {
    sdl_backend backend;
    const auto files = backend.storage({.max_file_size = 1000});
    put(*files, "a", std::string(1000, 'a'));
    put(*files, "b", std::string(1000, 'b'));
    backend.bytes_read = 0;
    for (std::size_t at = 0; at < 1000; at += 10) {
        CHECK(files->read("a", at, 10)->bytes == std::string(10, 'a'));
        CHECK(files->read("b", at, 10)->bytes == std::string(10, 'b'));
    }
    CHECK(backend.bytes_read == 2000);

    REQUIRE(files->read("a", 0, 1));
    put(*files, "a", std::string(1000, 'c'));
    CHECK(files->read("a", 999, 5)->bytes == "c");
    CHECK(files->read("a", 2000, 5)->bytes.empty());
    put(*files, "a", "");
    CHECK(get(*files, "a").empty());

    const std::string_view too_much = backend.files["b"] += 'b';
    CHECK(fails(files->read("b", 0, 1), errc::too_large));
    CHECK(fails(files->write("a", {&too_much, 1}), errc::too_large));
}

TEST_CASE("stores that share a storage take turns") {
    sdl_backend backend;
    const auto files = backend.storage();
    ks::text_store first(files);
    ks::text_store second(files);
    for (int i = 0; i < 20; ++i) {
        first.save_text_in_background(1, gold(i));
        second.save_text_in_background(2, gold(i));
        CHECK(files->list());
    }
    CHECK(text_in(first, 1) == gold(19));
    CHECK(text_in(second, 2) == gold(19));
}

TEST_CASE("SDL's own file backend shares its saves with a store on that folder") {
    const scratch_folder folder;
    REQUIRE(ks::text_store(folder.path).save_text(1, gold(1)));
    const std::string path = folder.path.string();
    ks::text_store store(std::make_shared<ks::sdl_storage>([&] { return SDL_OpenFileStorage(path.c_str()); }));
    CHECK(text_in(store, 1) == gold(1));
    REQUIRE(store.save_text(1, gold(2)));
    CHECK(text_in(ks::text_store(folder.path), 1) == gold(2));
}

}  // namespace sdl_storage_test
