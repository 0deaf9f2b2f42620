// The newest autosave loads, or a warning says that it may not have.
#include <limits>

#include <storage/helpers.hpp>

namespace autosave_test {

using namespace saves;

struct ring {
    explicit ring(bool plain, int count) : store(shared, {.plain = plain}), suffix(plain ? ".json" : ".sav") {
        for (int i = 1; i <= count; ++i) save(i);
    }

    void save(int amount, int hour = 0) {
        REQUIRE(store.save_text(ks::autosave, gold(amount), {1}, {.time = ks::save_time(std::chrono::hours(hour))}));
    }

    /// As the game's next run sees it.
    [[nodiscard]] bool loads_or_warns(int newest) const {
        const auto loaded = ks::text_store(shared, store.options()).load_text(ks::autosave);
        return !loaded || loaded->body == gold(newest) || !loaded.warnings().empty();
    }

    std::shared_ptr<ks::memory_storage> shared = std::make_shared<ks::memory_storage>();
    ks::text_store store;
    std::string suffix;
};

TEST_CASE("no flipped bit passes an autosave over in silence") {
    for (const auto& [plain, name] : {std::pair(false, "autosave-2.sav"), std::pair(true, "autosave.json.order")}) {
        const ring saves(plain, 17);
        CHECK(saves.store.load_text(ks::autosave).warnings().empty());
        const std::string whole = get(*saves.shared, name);
        for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
            std::string changed = whole;
            changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ static_cast<char>(1U << bit % 8));
            put(*saves.shared, name, changed);
            CHECK(saves.loads_or_warns(17));
        }
    }
}

TEST_CASE("nor does a sync, or a file that is gone") {
    for (const bool plain : {false, true}) {
        const ring earlier(plain, 4);
        for (const std::string& name : files_in(*earlier.shared)) {
            CAPTURE(name);
            const ring saves(plain, 5);
            put(*saves.shared, name, get(*earlier.shared, name));
            CHECK(saves.loads_or_warns(5));
            REQUIRE((saves.shared->remove(name) && saves.shared->remove(name + ".bak")));
            CHECK(saves.loads_or_warns(5));
        }
        ring here(plain, 5);
        ring there(plain, 3);
        there.save(100, 500);
        put(*here.shared, "autosave-1" + here.suffix, get(*there.shared, "autosave-1" + here.suffix));
        CHECK(here.loads_or_warns(100));

        const ring young(plain, 2);
        REQUIRE(young.shared->remove("autosave-2" + young.suffix));
        CHECK(warns(young.store.load_text(ks::autosave), errc::not_found));
    }
}

TEST_CASE("restoring walks back through every autosave, keeps them all, and ends") {
    for (const bool plain : {false, true}) {
        ring saves(plain, 8);
        cut(*saves.shared, "autosave-3" + saves.suffix);
        for (const int amount : {7, 5, 4, 3}) {
            CHECK(saves.store.load_text(ks::autosave).backup_available());
            CHECK(ks::text_store(saves.shared, saves.store.options()).restore_backup(ks::autosave));
            CHECK(text_in(saves.store, ks::autosave) == gold(amount));
        }
        CHECK_FALSE(saves.store.load_text(ks::autosave).backup_available());
        CHECK(fails(saves.store.restore_backup(ks::autosave), errc::not_found));
        for (const int amount : {8, 7, 5, 4, 3}) CHECK(holders(*saves.shared, gold(amount)) == 1);
        saves.save(9);
        CHECK(text_in(saves.store, ks::autosave) == gold(9));
    }
}

TEST_CASE("the sequence goes on past its last number") {
    ring saves(false, 0);
    const std::uint64_t last = (std::numeric_limits<std::uint64_t>::max)();
    put(*saves.shared, "autosave-1.sav", *ks::encode_save({{.sequence = last - 1}, gold(0)}));
    for (int i = 1; i <= 9; ++i) {
        saves.save(i);
        CHECK(text_in(saves.store, ks::autosave) == gold(i));
    }
    CHECK(saves.store.load_text(ks::autosave).warnings().empty());
}

TEST_CASE("a lone plain autosave is checked against the list too") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::text_store store(files, {.autosaves = 1, .plain = true});
    put(*files, "autosave-1.json", gold(1));
    CHECK(store.load_text(ks::autosave).warnings().empty());
    REQUIRE(store.save_text(ks::autosave, gold(2)));
    CHECK(store.load_text(ks::autosave).warnings().empty());
    put(*files, "autosave-1.json", gold(1));
    CHECK(warns(store.load_text(ks::autosave), errc::invalid_state));
}

TEST_CASE("a sync's conflict copy is a warning for as long as it may be the newest") {
    for (const bool plain : {false, true}) {
        for (const char* mark : {" (conflicted copy)", ".sync-conflict-1", "-laptop"}) {
            ring here(plain, 4);
            ring there(plain, 3);
            there.save(100);
            const std::string copy = "autosave-1" + (mark + here.suffix);
            put(*here.shared, copy, get(*here.shared, "autosave-1" + here.suffix));
            CHECK(here.store.load_text(ks::autosave).warnings().empty());
            put(*here.shared, copy, get(*there.shared, "autosave-1" + here.suffix));
            CHECK(here.store.load_text(ks::autosave).warnings().at(0).file == copy);
            here.save(5);
            if (!plain) CHECK(here.store.load_text(ks::autosave).warnings().empty());
        }
    }
}

TEST_CASE("a restore goes one back or changes no autosave, whichever step of the storage fails") {
    for (const bool plain : {false, true}) {
        for (int point = 0, steps = 1; point < steps; ++point) {
            INFO("step ", point, ", plain ", plain);
            const auto files = std::make_shared<faulty_storage>();
            ks::text_store store(files, {.plain = plain, .pattern = "{}.sav", .retry_time = {}});
            ks::text_store healthy(files->disk, store.options());
            for (int i = 1; i <= 4; ++i) REQUIRE(healthy.save_text(ks::autosave, gold(i)));
            cut(*files, "autosave-3.sav");
            steps = 0;
            files->decide = [&](std::string_view) { return steps++ == point ? fault::refused : fault::none; };
            const bool restored = static_cast<bool>(store.restore_backup(ks::autosave));
            REQUIRE(text_in(healthy, ks::autosave) == gold(restored ? 2 : 4));
            REQUIRE(holders(*files->disk, gold(1)) > 0);
            if (!restored) REQUIRE(get(*files->disk, "autosave-1.sav.bak").ends_with(gold(1)));
        }
    }
}

}  // namespace autosave_test
