#include <set>

#include <storage/helpers.hpp>

namespace faults_test {

using namespace saves;

const ks::store_options impatient{.autosaves = 4, .retry_time = std::chrono::milliseconds(0)};

bool has_temporary_file(ks::storage& files) {
    const names found = files_in(files);
    return std::any_of(found.begin(), found.end(), [](const std::string& name) { return name.ends_with("-tmp"); });
}

/// What is found when the game starts again.
struct aftermath {
    ks::text_store& store;
    ks::storage& files;
    bool succeeded;
};

/// Runs `act` on a slot 1 that holds gold 2, with gold 1 as its backup, once for each step that it takes and each way
/// for that step to go wrong: alone, or as a power cut after which no step takes effect.
void with_every_fault(const std::function<void(ks::storage&)>& prepare,
                      const std::function<ks::result<void>(ks::text_store&)>& act,
                      const std::function<void(const aftermath&)>& check,
                      const ks::store_options& options = impatient) {
    for (const fault how : {fault::refused, fault::fails_late, fault::torn, fault::zeroed}) {
        for (const bool power_cut : {false, true}) {
            int steps = 1;
            for (int bad_step = 0; bad_step <= steps; ++bad_step) {
                INFO("fault ", static_cast<int>(how), " at step ", bad_step, ", power cut ", power_cut);
                const auto files = std::make_shared<faulty_storage>();
                ks::text_store store(files, options);
                for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
                prepare(*files->disk);
                REQUIRE(files->sync());

                steps = 0;
                files->decide = [&](std::string_view) {
                    const int step = steps++;
                    if (step == bad_step) return how;
                    return step > bad_step && power_cut ? fault::refused : fault::none;
                };
                const bool succeeded = static_cast<bool>(act(store));
                if (bad_step >= steps) CHECK(succeeded);
                for (const auto& left : {files->disk, files->synced}) {
                    ks::text_store restarted(left, options);
                    CHECK_FALSE(has_temporary_file(*left));
                    check({restarted, *left, succeeded});
                }
                if (bad_step >= steps) break;
                steps = bad_step + 1;
            }
            CHECK(steps >= 4);
        }
    }
}

void as_it_is(ks::storage& /*unused*/) {}
ks::result<void> save_three(ks::text_store& store) { return store.save_text(1, gold(3)); }

TEST_CASE("whichever step of a save fails, the old or the new state loads, and the backup is good") {
    std::set<std::string> outcomes;
    with_every_fault(as_it_is, save_three, [&](const aftermath& after) {
        const std::string text = text_in(after.store, 1);
        outcomes.insert(text);
        if (after.succeeded) CHECK(text == gold(3));
        CHECK(after.store.restore_backup(1));
    });
    CHECK(outcomes == std::set{gold(2), gold(3)});
}

TEST_CASE("whichever step fails, a first save is whole or absent, and an autosave costs no other") {
    for (const bool plain : {false, true}) {
        ks::store_options options = impatient;
        options.plain = plain;
        const auto save_first = [](ks::text_store& store) { return store.save_text(2, gold(3)); };
        const auto check_first = [](const aftermath& after) {
            if (after.succeeded || after.store.exists(2)) CHECK(text_in(after.store, 2) == gold(3));
        };
        with_every_fault(as_it_is, save_first, check_first, options);

        const auto fill_ring = [&](ks::storage& files) {
            ks::text_store store(std::shared_ptr<ks::storage>(std::shared_ptr<void>(), &files), options);
            for (int i = 1; i <= 4; ++i) REQUIRE(store.save_text(ks::autosave, gold(i)));
        };
        const auto autosave = [](ks::text_store& store) { return store.save_text(ks::autosave, gold(5)); };
        const auto check_ring = [](const aftermath& after) {
            const std::string newest = text_in(after.store, ks::autosave);
            CHECK((newest == gold(5) || (newest == gold(4) && !after.succeeded)));
            CHECK(holders(after.files, gold(4)) > 0);
        };
        with_every_fault(fill_ring, autosave, check_ring, options);
    }
}

TEST_CASE("whichever step fails, a save over a bad file loses neither it nor the backup") {
    const auto tamper = [](ks::storage& files) { edit(files, "1.sav", gold(2), gold(9)); };
    with_every_fault(tamper, save_three, [](const aftermath& after) {
        CHECK(holders(after.files, gold(9)) > 0);
        CHECK(get(after.files, "1.sav.bak").ends_with(gold(1)));
        if (after.succeeded) CHECK(text_in(after.store, 1) == gold(3));
    });
}

TEST_CASE("whichever step fails, a newer save is not replaced") {
    const auto upgrade = [](ks::storage& files) { put(files, "1.sav", *ks::encode_save({{.version = 5}, gold(5)})); };
    const auto refused = [](ks::text_store& store) {
        for (int i = 0; i < 2; ++i) CHECK_FALSE(save_three(store));
        return ks::result<void>();
    };
    with_every_fault(upgrade, refused, [](const aftermath& after) { CHECK(text_in(after.store, 1) == gold(5)); });
}

TEST_CASE("whichever step of a rename fails, the save is in one slot or both") {
    const auto occupy = [](ks::storage& files) { put(files, "2.sav", gold(7)); };
    const auto check = [](const aftermath& after) {
        if (after.store.exists(1)) CHECK(text_in(after.store, 1) == gold(2));
        if (!after.store.exists(1)) CHECK(text_in(after.store, 2) == gold(2));
        if (after.store.exists(2)) CHECK(after.store.load_text(2));
        if (after.succeeded) CHECK_FALSE(after.store.exists(1));
    };
    with_every_fault(as_it_is, [](ks::text_store& store) { return store.rename(1, 2); }, check);
    with_every_fault(occupy, [](ks::text_store& store) { return store.rename(1, 2, {.overwrite = true}); }, check);
}

TEST_CASE("whichever step fails, a removed slot does not come back, and a restore loses nothing") {
    const auto remove = [](ks::text_store& store) { return store.remove(1); };
    with_every_fault(as_it_is, remove, [](const aftermath& after) {
        if (after.store.exists(1)) CHECK(text_in(after.store, 1) == gold(2));
        if (after.succeeded || !after.store.exists(1)) CHECK(files_in(after.files).empty());
    });
    const auto damage = [](ks::storage& files) { cut(files, "1.sav"); };
    const auto restore = [](ks::text_store& store) { return store.restore_backup(1); };
    with_every_fault(damage, restore, [](const aftermath& after) {
        CHECK(text_in(after.store, 1, {.recover = !after.succeeded}) == gold(1));
    });
}

TEST_CASE("whichever step fails, a restore keeps both files, and a save keeps all that was set aside") {
    const auto restore = [](ks::text_store& store) { return store.restore_backup(1); };
    with_every_fault(as_it_is, restore, [](const aftermath& after) {
        for (const int amount : {1, 2}) CHECK(holders(after.files, gold(amount)) > 0);
    });
    const auto newer_backups = [](ks::storage& files) {
        put(files, "1.sav.bak", *ks::encode_save({{.version = 5}, gold(5)}));
        put(files, "1.sav.newer", *ks::encode_save({{.version = 6}, gold(6)}));
    };
    with_every_fault(newer_backups, save_three, [](const aftermath& after) {
        for (const int amount : {5, 6}) CHECK(holders(after.files, gold(amount)) == 1);
    });
}

TEST_CASE("a drive that says it synced, and kept zeros, costs only the last save") {
    const auto files = std::make_shared<faulty_storage>();
    ks::text_store store(files);
    REQUIRE(store.save_text(1, gold(1)));
    int writes = 0;
    files->decide = [&](std::string_view step) {
        return step == "write" && writes++ == 0 ? fault::silently_zeroed : fault::none;
    };
    REQUIRE(store.save_text(1, gold(2)));
    CHECK(says(store.load_text(1), "only zeros"));
    CHECK(text_in(store, 1, {.recover = true}) == gold(1));
}

TEST_CASE("the disk fills at write, at sync or at close over four rotating autosaves") {
    for (const fault how : {fault::torn, fault::zeroed, fault::fails_late}) {
        const auto files = std::make_shared<faulty_storage>();
        ks::text_store store(files, impatient);
        for (int i = 1; i <= 4; ++i) REQUIRE(store.save_text(ks::autosave, gold(i)));
        files->decide = [&](std::string_view step) { return step == "write" ? how : fault::none; };
        for (int i = 5; i <= 8; ++i) CHECK(fails(store.save_text(ks::autosave, gold(i)), errc::io));
        for (int i = 1; i <= 4; ++i) CHECK(text_in(store, "autosave-" + std::to_string(i)) == gold(i));
        CHECK(files_in(*files).size() == 4);
    }
}

TEST_CASE("a rename that is refused is tried again, but not for ever") {
    const auto files = std::make_shared<faulty_storage>();
    ks::text_store store(files, {.retry_time = std::chrono::milliseconds(20)});
    REQUIRE(store.save_text(1, gold(1)));
    int refusals = 3;
    files->decide = [&](std::string_view step) {
        return step == "rename" && refusals-- > 0 ? fault::refused : fault::none;
    };
    CHECK(store.save_text(1, gold(2)));

    refusals = 1000;
    CHECK(store.save_text(1, gold(3)).error().os_code == faulty_storage::os_code);
    CHECK(refusals > 900);
    CHECK(text_in(store, 1) == gold(2));
    CHECK(get(*files, "1.sav.bak").ends_with(gold(1)));
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak"});
}

}  // namespace faults_test
