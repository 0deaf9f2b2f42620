#include <array>
#include <atomic>
#include <future>
#include <mutex>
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

/// Holds each write until it is opened. A call that waits for one gets an error after a while, so no test hangs.
class gated_storage : public ks::memory_storage {
public:
    explicit gated_storage(bool is_concurrent = true) : concurrent_(is_concurrent) {}

    ks::result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        std::call_once(first_, [&] { entered.set_value(); });
        gave_up = gave_up || opened_.wait_for(std::chrono::seconds(20)) != std::future_status::ready;
        return gave_up ? ks::error{.code = errc::io} : memory_storage::write(name, parts);
    }
    [[nodiscard]] bool concurrent() const override { return concurrent_; }

    void plant(const ks::slot_id& slot, const std::string& json) {
        const auto other = std::make_shared<ks::memory_storage>();
        REQUIRE(ks::text_store(other).save_text(slot, json));
        const std::string name = files_in(*other).at(0);
        const std::string bytes = get(*other, name);
        REQUIRE(memory_storage::write(name, std::array<std::string_view, 1>{bytes}));
    }

    std::promise<void> entered;
    std::promise<void> gate;
    std::atomic<bool> gave_up = false;

private:
    bool concurrent_;
    std::once_flag first_;
    std::future<void> opened_ = gate.get_future();
};

TEST_CASE("with a save stuck in the storage, other slots are read and 200 more saves are queued") {
    const auto files = std::make_shared<gated_storage>();
    files->plant("other", gold(7));
    files->plant(ks::autosave, gold(8));
    ks::text_store store(files);
    store.save_text_in_background("stuck", gold(0));
    files->entered.get_future().wait();
    for (int chunk = 0; chunk < 200; ++chunk) store.save_text_in_background(chunk, gold(chunk));
    CHECK(store.exists("other"));
    CHECK_FALSE(store.exists("none"));
    CHECK(store.info("other")->state == slot_state::good);
    CHECK(text_in(store, "other") == gold(7));
    CHECK(text_in(store, ks::autosave) == gold(8));
    CHECK(store.pending() == 201);

    // These overlap the saves, for a thread sanitizer to watch.
    files->gate.set_value();
    const auto refuse = [](ks::save_file&) { return ks::result<void>(ks::error{.code = errc::invalid_value}); };
    for (int chunk = 0; chunk < 200; chunk += 5) {
        CHECK(text_in(store, chunk) == gold(chunk));
        CHECK(fails(store.load_with("other", refuse, {1}), errc::invalid_value));
    }
    CHECK(store.list()->size() == 203);
    CHECK(std::ranges::count_if(store.poll(), [](const ks::save_event& event) { return !!event.status; }) == 201);
}

TEST_CASE("a call waits for the saves that it could see, and for all where a storage or a codec is not concurrent") {
    struct row {
        ks::slot_id saved;
        void (*call)(ks::text_store&);
        bool concurrent_storage = true;
        std::vector<ks::codec> codecs{};
    };
    const row rows[] = {
        {1, [](ks::text_store& store) { CHECK(store.exists("1")); }},
        {"hero", [](ks::text_store& store) { CHECK_FALSE(store.exists("Hero")); }},
        {ks::autosave, [](ks::text_store& store) { CHECK(store.exists("autosave-1")); }},
        {ks::autosave, [](ks::text_store& store) { CHECK(store.info(ks::autosave)->slot == "autosave-1"); }},
        {1, [](ks::text_store& store) { CHECK(store.list()->size() == 1); }},
        {1, [](ks::text_store& store) { CHECK(store.remove(2)); }},
        {1, [](ks::text_store& store) { CHECK_FALSE(store.exists(2)); }, false},
        {1, [](ks::text_store& store) { CHECK_FALSE(store.load_text(2)); }, true, {cipher('k')}}};
    // With no thread, a save is written only if the call waits for it.
    for (const row& one : rows) {
        const auto files = std::make_shared<gated_storage>(one.concurrent_storage);
        files->gate.set_value();
        ks::text_store store(files, {.codecs = one.codecs, .threads = false});
        store.save_text_in_background(one.saved, gold(1));
        one.call(store);
        CHECK(store.pending() == 0);
    }
    const scratch_folder folder;
    ks::text_store store(folder.path, {.threads = false});
    store.save_text_in_background(1, gold(1));
    CHECK_FALSE(store.exists(2));
    CHECK(store.pending() == 1);
}

TEST_CASE("the queue is bounded by bytes") {
    ks::text_store store(std::make_shared<ks::memory_storage>(), {.threads = false});
    for (int i = 1; i <= 8; ++i) {
        std::string json = gold(i);
        json.reserve(std::size_t{20} << 20U);
        store.save_text_in_background(1, std::move(json));
        CHECK(store.pending() == static_cast<std::size_t>((std::min)(i, 5)));
    }
    CHECK(store.flush().size() == 8);
    CHECK(text_in(store, 1) == gold(8));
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
