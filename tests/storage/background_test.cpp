#include <atomic>
#include <future>
#include <thread>

#include <storage/helpers.hpp>

namespace background_test {

using namespace saves;

TEST_CASE("background saves keep their order, a load waits for them, and the destructor drains the rest") {
    for (const bool threads : {true, false}) {
        const auto files = std::make_shared<ks::memory_storage>();
        {
            ks::text_store first(files, {.threads = threads});
            first.save_text_in_background(1, gold(1));
            first.save_text_in_background(1, gold(2));
            ks::text_store store = std::move(first);
            CHECK(text_in(store, 1) == gold(2));
            CHECK(store.poll().size() == 2);
            for (int i = 3; i <= 100; ++i) store.save_text_in_background(1, gold(i));
            CHECK(store.pending() <= 16);
        }
        CHECK(get(*files, "1.sav").ends_with(gold(100)));
        CHECK(get(*files, "1.sav.bak").ends_with(gold(99)));
    }
}

TEST_CASE("the caller goes on while the disk is slow, and each outcome is an event") {
    const auto files = std::make_shared<faulty_storage>();
    ks::text_store store(files);
    std::promise<void> release;
    const std::future<void> released = release.get_future();
    int writes = 0;
    files->decide = [&](std::string_view step) {
        released.wait();
        return step == "write" && ++writes == 2 ? fault::torn : fault::none;
    };
    store.save_text_in_background(ks::autosave, gold(1));
    store.save_text_in_background("full", gold(2));
    store.save_text_in_background("unwritable", ks::error{.code = errc::missing_asset});
    CHECK(store.poll().empty());
    CHECK(store.pending() == 3);

    release.set_value();
    const auto events = store.flush();
    REQUIRE(events.size() == 3);
    CHECK(events[0].slot == "autosave-1");
    CHECK(events[0].status);
    CHECK(fails(events[1].status, errc::io));
    CHECK(fails(events[2].status, errc::missing_asset));
    CHECK(store.poll().empty());
}

TEST_CASE("with threads off, poll writes the saves on its own thread") {
    const auto files = std::make_shared<faulty_storage>();
    files->decide = [caller = std::this_thread::get_id()](std::string_view) {
        return std::this_thread::get_id() == caller ? fault::none : fault::refused;
    };
    ks::text_store store(files, {.threads = false});
    store.save_text_in_background(1, gold(1));
    CHECK(files_in(*files).empty());
    CHECK(store.poll().at(0).status);
}

TEST_CASE("stores that share a folder never corrupt a slot, nor clear away each other's saves") {
    const scratch_folder folder;
    REQUIRE(ks::text_store(folder.path).save_text(1, gold(0)));
    std::atomic<int> faults = 0;
    const auto play = [&](char letter, std::size_t size) {
        for (int i = 0; i < 40; ++i) {
            ks::text_store store(folder.path);
            const auto saved = store.save_text(1, '"' + std::string(size, letter) + '"');
            if (!saved || !saved.warnings().empty() || !store.load_text(1)) ++faults;
        }
    };
    std::thread other(play, 'a', 100);
    play('b', 20'000);
    other.join();
    CHECK(faults == 0);
    ks::disk_storage disk(folder.path);
    CHECK(files_in(disk) == names{"1.sav", "1.sav.bak"});
}

}  // namespace background_test
