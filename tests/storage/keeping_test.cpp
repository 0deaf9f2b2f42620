// What is set aside, what is offered as a backup, and what is refused because it could not be loaded.
#include <storage/helpers.hpp>

namespace keeping_test {

using namespace saves;

struct in_memory {
    std::shared_ptr<ks::memory_storage> shared = std::make_shared<ks::memory_storage>();
    ks::storage& files = *shared;
    ks::text_store store{shared};
};

TEST_CASE("a save and a backup that this build cannot open outlast any number of saves") {
    const std::string large = '"' + std::string(100, 'a') + '"';
    const std::vector<std::tuple<ks::store_options, std::string, ks::store_options>> cases{
        {{.codecs = {cipher('a')}}, gold(9), {.codecs = {cipher('b')}}},
        {{.codecs = {cipher('a', false)}}, gold(9), {.codecs = {cipher('b', false)}}},
        {{}, gold(9), {.limits = {.max_size = 5}}},
        {{}, "[[[[0]]]]", {.limits = {.max_depth = 3}}},
        {{.plain = true}, large, {.plain = true, .limits = {.max_size = 50}}}};
    for (const auto& [theirs, json, ours] : cases) {
        for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)}) {
            const auto files = std::make_shared<ks::memory_storage>();
            for (std::size_t i = 0; i < 6; ++i)
                REQUIRE(ks::text_store(files, theirs).save_text(slot, json + std::string(i, ' ')));
            names whole;
            for (const std::string& name : files_in(*files)) {
                if (!name.ends_with(".order")) whole.push_back(get(*files, name));
            }
            ks::text_store store(files, ours);
            CHECK(store.save_text(slot, "0").warnings().size() == 1);
            for (int i = 0; i < 9; ++i) CHECK(store.save_text(slot, "1"));
            for (const std::string& bytes : whole) CHECK(holders(*files, bytes) == 1);
        }
    }
}

TEST_CASE_FIXTURE(in_memory, "files that are set aside are numbered, kept once, renamed along and removed") {
    for (const char* rubbish : {"{a", "{b", "{a", "{c"}) {
        put(files, "1.sav", rubbish);
        CHECK(store.save_text(1, gold(1)));
    }
    CHECK(files_in(files) == names{"1.sav", "1.sav.damaged", "1.sav.damaged.1", "1.sav.damaged.2"});
    CHECK(get(files, "1.sav.damaged") == "{c");
    put(files, "2.sav.damaged", "{d");
    CHECK(store.rename(1, 2));
    for (const char* rubbish : {"{a", "{b", "{c", "{d"}) CHECK(holders(files, rubbish) == 1);
    CHECK(store.list().warnings().empty());
    CHECK(store.remove(2));
    CHECK(files_in(files).empty());
}

TEST_CASE("a backup that can be neither read nor moved stays, and does not stop a save") {
    struct held_backup : ks::memory_storage {
        ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
            return name == held ? ks::error{.code = errc::io} : memory_storage::read(name, offset, size);
        }
        ks::result<void> rename(std::string_view from, std::string_view to) override {
            return from == held ? ks::error{.code = errc::io} : memory_storage::rename(from, to);
        }
        std::string held;
    };
    const auto files = std::make_shared<held_backup>();
    ks::text_store store(files, {.retry_time = {}});
    for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
    files->held = "1.sav.bak";
    CHECK(warns(store.save_text(1, gold(3)), errc::io));
    files->held.clear();
    CHECK(text_in(store, 1) == gold(3));
    CHECK(get(*files, "1.sav.bak").ends_with(gold(1)));
}

TEST_CASE_FIXTURE(in_memory, "ordinary use sets nothing aside") {
    for (int i = 0; i < 4; ++i) {
        for (const int slot : {1, 1, 2}) CHECK(store.save_text(slot, gold(i)).warnings().empty());
        CHECK(store.save_text(1, gold(10 + i)));
        CHECK(store.info(1)->backup_available);
        CHECK(store.restore_backup(1));
        CHECK(store.copy(1, 2, {.overwrite = true}));
    }
    CHECK(files_in(files) == names{"1.sav", "1.sav.bak", "2.sav", "2.sav.bak"});

    cut(files, "2.sav");
    CHECK((store.restore_backup(2) && store.load_text(2) && store.save_text(2, gold(20))));
    CHECK_FALSE(files.read("2.sav.kept", 0, 0));
}

TEST_CASE_FIXTURE(in_memory, "a backup is offered once, and a text that the game turned away from is kept") {
    for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
    CHECK(store.load_text(1).backup_available());
    CHECK(store.restore_backup(1));
    CHECK_FALSE(store.load_text(1).backup_available());
    CHECK(store.save_text(1, gold(3)));
    CHECK(store.load_text(1).backup_available());
    CHECK(get(files, "1.sav.spare").ends_with(gold(2)));
}

TEST_CASE_FIXTURE(in_memory, "what is saved can be loaded, at the limits too") {
    const auto doubled = [](std::string_view bytes, std::string_view) {
        return std::string(bytes) + std::string(bytes);
    };
    const std::string json = R"({"a":")" + std::string(9992, 'a') + "\"}";
    const ks::limits limits{.max_size = json.size()};
    ks::text_store full(shared, {.codecs = {cipher('k')}, .limits = limits});
    CHECK(full.save_text(1, json, {2}, {.thumbnail = std::vector<std::byte>(20'000)}));
    CHECK(text_in(full, 1) == json);

    ks::text_store plain(shared, {.plain = true, .limits = limits});
    CHECK(plain.save_text(2, json));
    CHECK(fails(plain.save_text(2, json, {2}), errc::too_large));
    CHECK(text_in(plain, 2) == json);
    CHECK(plain.save_text(3, R"({"$version":1})"));
    CHECK(text_in(plain, 3) == R"({"$version":1})");

    const auto save_with = [&](std::vector<ks::codec> codecs) {
        return ks::text_store(shared, {.codecs = std::move(codecs), .limits = limits}).save_text(4, json);
    };
    CHECK(fails(save_with({{"doubled", doubled}}), errc::too_large));
    CHECK(fails(save_with(std::vector(9, cipher('k'))), errc::too_large));
    CHECK(fails(save_with({{"\xFF", cipher('k').encode}}), errc::invalid_name));
    CHECK(warns(store.save_text(5, "0", {1}, {.time = ks::save_time::max()}), errc::lossy_value));
}

TEST_CASE_FIXTURE(in_memory, "a list passes over litter, and tells of a save that was renamed") {
    ks::text_store plain(shared, {.plain = true});
    REQUIRE((store.save_text(1, gold(1)) && plain.save_text(".mine", gold(1))));
    for (const char* name : {"._1.json", "._1.sav", "~$1.json", ".DS_Store"})
        put(files, name, std::string("\0\5\26", 3));
    CHECK(plain.list()->size() == 1);
    CHECK(store.list().warnings().empty());

    for (const char* name : {"1 (copy).sav", "1.SAV", "1.sav (2)", "Run.sav"}) put(files, name, get(files, "1.sav"));
    put(files, "2.JSON", gold(2));
    CHECK(store.list()->size() == 1);
    CHECK(store.list().warnings().size() == 4);
    CHECK(plain.list().warnings().at(0).file == "2.JSON");
}

ks::result<void> refuse(const ks::save_file& /*file*/) { return ks::error{.code = errc::out_of_range}; }
ks::result<void> take(const ks::save_file& /*file*/) { return {}; }

TEST_CASE("a save that failed to load is kept with its untried backups, whatever comes between") {
    enum class then { nothing, peek, next_run, crash, peek_after_crash };
    for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)}) {
        for (const then between : {then::nothing, then::peek, then::next_run, then::crash, then::peek_after_crash}) {
            in_memory at;
            for (const int amount : {1, 2}) REQUIRE(at.store.save_text(slot, gold(amount)));
            CHECK_FALSE(at.store.load_with(slot, refuse));
            const auto files = between >= then::crash ? after_crash(at.files) : at.shared;
            if (between >= then::next_run) at.store = ks::text_store(files);
            if (between == then::peek || between == then::peek_after_crash) CHECK(at.store.load_with(slot, take));
            for (int i = 0; i < 9; ++i) CHECK(at.store.save_text(slot, gold(9)));
            for (const int amount : {1, 2}) CHECK(holders(*files, gold(amount)) == 1);
            CHECK_FALSE(files->read("keepsake.unread", 0, 0));
        }
    }
}

TEST_CASE("a save that could not be read for a moment outlasts the new game that follows") {
    for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)}) {
        for (const char* held : {"every file", "the newest", "the backup of a damaged one"}) {
            for (const bool crashes : {false, true}) {
                INFO(std::string(held), " of ", slot.name(), crashes ? ", and a crash" : "");
                const auto busy = std::make_shared<faulty_storage>();
                ks::text_store store(busy);
                for (const int amount : {1, 2}) REQUIRE(store.save_text(slot, gold(amount)));
                const std::string newest = slot.is_autosave() ? "autosave-2.sav" : "1.sav";
                const bool is_damaged = held == std::string_view("the backup of a damaged one");
                if (is_damaged) cut(*busy->disk, newest);
                busy->is_held = [&](std::string_view name) {
                    return held == std::string_view("every file") || (name == newest) != is_damaged;
                };
                const auto loaded = store.load_text(slot, {}, {.recover = true});
                CHECK((!loaded || loaded->body != gold(2)));
                busy->is_held = nullptr;
                const auto files = crashes ? after_crash(*busy->disk) : busy->disk;
                if (crashes) store = ks::text_store(files);
                for (int i = 0; i < 9; ++i) CHECK(store.save_text(slot, gold(9)));
                CHECK(holders(*files, gold(is_damaged ? 1 : 2)) == 1);
            }
        }
    }
}

TEST_CASE("a read that fails and then succeeds leaves nothing behind") {
    const auto busy = std::make_shared<faulty_storage>();
    ks::text_store store(busy);
    for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
    busy->is_held = [](std::string_view name) { return name == "1.sav"; };
    CHECK(fails(store.load_text(1), errc::io));
    busy->is_held = nullptr;
    CHECK(text_in(store, 1) == gold(2));
    for (const int amount : {3, 4}) CHECK(store.save_text(1, gold(amount)));
    CHECK(files_in(*busy) == names{"1.sav", "1.sav.bak"});
}

TEST_CASE_FIXTURE(in_memory, "the last good file behind a damaged save outlasts the new game that follows") {
    for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
    cut(files, "1.sav");
    CHECK(fails(store.load_text(1), errc::damaged));
    for (int i = 0; i < 3; ++i) CHECK(store.save_text(1, gold(9)));
    CHECK(get(files, "1.sav.kept").ends_with(gold(1)));
}

TEST_CASE_FIXTURE(in_memory, "a list of unread files that a player has edited is still followed, and names no path") {
    for (const int amount : {1, 2}) REQUIRE(store.save_text(1, gold(amount)));
    CHECK_FALSE(store.load_with(1, refuse));
    const std::string list = replaced(get(files, "keepsake.unread"), "\n", "\r\n");
    put(files, "keepsake.unread", "\xEF\xBB\xBF" + list + "rubbish\nw/0/x/../1.sav\n");
    store = ks::text_store(shared);
    for (int i = 0; i < 3; ++i) CHECK(store.save_text(1, gold(9)));
    CHECK(files_in(files) == names{"1.sav", "1.sav.bak", "1.sav.kept", "1.sav.spare"});
}

TEST_CASE_FIXTURE(in_memory, "runs that copy or step back leave two spares of each slot at most") {
    for (int run = 0, amount = 0; run < 30; ++run) {
        store = ks::text_store(shared);
        CHECK((run == 0 || store.copy(1, "run-start", {.overwrite = true})));
        CHECK(store.save_text(1, gold(++amount)));
        for (int i = 0; i < 3; ++i) CHECK(store.save_text(ks::autosave, gold(++amount)));
        CHECK(store.restore_backup(ks::autosave));
        CHECK(holders(files, gold(amount)) == 1);
    }
    CHECK(files_in(files).size() <= 2 + 4 + 3 * 4);
    CHECK(store.rename("run-start", 1, {.overwrite = true}));
    CHECK(store.remove(1));
    CHECK(std::ranges::all_of(files_in(files), [](const std::string& name) { return name.starts_with("autosave"); }));
}

TEST_CASE("a removal lists no folder, and takes along all that was set aside") {
    for (const bool plain : {false, true}) {
        const auto files = std::make_shared<faulty_storage>();
        put(*files, "hero.sav.kept.40", "past a gap");
        ks::text_store store(files, {.plain = plain, .pattern = "{}.sav"});
        for (const int amount : {1, 2}) REQUIRE(store.save_text("hero", gold(amount)));
        for (const char* name : {"hero.sav.damaged", "hero.sav.newer.2", "hero.sav.spare.1"}) put(*files, name, name);
        files->decide = [](std::string_view step) { return step == "list" ? fault::refused : fault::none; };
        CHECK(store.remove("hero"));
        CHECK(files_in(*files->disk).empty());
    }
}

TEST_CASE_FIXTURE(in_memory, "no name that a player types is an autosave's") {
    REQUIRE(store.save_text(1, gold(1)));
    CHECK(says(store.save_text("autosave-1", gold(2)), "reserved"));
    CHECK(says(store.copy(1, "autosave-2"), "reserved"));
    CHECK(says(store.rename(1, "autosave-9", {.overwrite = true}), "reserved"));
    store.save_text_in_background("autosave-3", gold(2));
    CHECK(says(store.flush().at(0).status, "reserved"));
    CHECK(says(ks::text_store(shared, {.plain = true}).save_text("AutoSave-1", gold(2)), "reserved"));
    CHECK(files_in(files) == names{"1.sav"});

    for (const char* name : {"autosave", "Autosave-1", "autosave-01", "autosave-1 "})
        CHECK(store.save_text(name, gold(3)));
    for (int i = 0; i < 7; ++i) CHECK(store.save_text(ks::autosave, gold(4)));
    CHECK(holders(files, gold(3)) == 4);
    CHECK(store.copy(1, "autosave-2", {.overwrite = true}));
    CHECK(ks::text_store(shared, {.autosaves = 0}).save_text("autosave-1", gold(5)));
}

TEST_CASE_FIXTURE(in_memory, "a changed digit of the format is damage, and a later format is left alone") {
    for (const int amount : {1, 2}) REQUIRE(store.save_text(ks::autosave, gold(amount)));
    edit(files, "autosave-2.sav", R"("$keepsake":1)", R"("$keepsake":5)");
    CHECK(text_in(store, ks::autosave, {.recover = true}) == gold(1));
    CHECK(store.save_text(ks::autosave, gold(3)));
    edit(files, "autosave-2.sav", R"("checksum":")", R"("checksum":"0)");
    CHECK(fails(store.save_text(ks::autosave, gold(4)), errc::too_new));
}

TEST_CASE_FIXTURE(in_memory, "once an earlier autosave loads, the rest are no longer in doubt") {
    for (const int amount : {1, 2, 3}) REQUIRE(store.save_text(ks::autosave, gold(amount)));
    CHECK_FALSE(store.load_with(ks::autosave, refuse));
    CHECK((store.restore_backup(ks::autosave) && store.load_with(ks::autosave, take)));
    for (int i = 0; i < 6; ++i) CHECK(store.save_text(ks::autosave, gold(9)));
    CHECK(files_in(files).size() == 7);
    CHECK(get(files, "autosave-3.sav.kept").ends_with(gold(3)));
}

TEST_CASE_FIXTURE(in_memory, "a salvage whose warnings were only counted may have dropped a value") {
    REQUIRE(store.save_text(1, gold(1)));
    const auto salvage = [](const ks::save_file&) {
        ks::result<void> loaded;
        loaded.warn({.code = errc::more_warnings});
        return loaded;
    };
    CHECK(store.load_with(1, salvage, {}, {.salvage = true}));
    for (const int amount : {2, 3}) CHECK(store.save_text(1, gold(amount)));
    CHECK(holders(files, gold(1)) == 1);
}

TEST_CASE_FIXTURE(in_memory, "each slot is restored by the version of its own type") {
    for (const int amount : {1, 2}) {
        for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)})
            REQUIRE(store.save_text(slot, gold(amount), {3, "", 3}));
        REQUIRE(store.save_text("profile", gold(amount), {1}));
    }
    REQUIRE((store.list({3, "", 3}) && store.list({1})));
    for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id("profile")}) {
        for (const int amount : {1, 2}) {
            CHECK(store.restore_backup(slot).warnings().empty());
            CHECK(text_in(store, slot) == gold(amount));
        }
    }
    CHECK(store.restore_backup(ks::autosave));
    CHECK(text_in(store, ks::autosave) == gold(1));
}

}  // namespace keeping_test
