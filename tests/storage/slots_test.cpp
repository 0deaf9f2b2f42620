#include <set>

#include <storage/helpers.hpp>

namespace slots_test {

using namespace saves;

struct in_memory {
    std::shared_ptr<ks::memory_storage> shared = std::make_shared<ks::memory_storage>();
    ks::storage& files = *shared;
    ks::text_store store{shared, {.slots = 4}};

    /// Saves each amount in turn.
    void fill(const ks::slot_id& slot, std::initializer_list<int> amounts) {
        for (const int amount : amounts) REQUIRE(store.save_text(slot, gold(amount)));
    }
};

TEST_CASE_FIXTURE(in_memory, "the list has every numbered slot, then the named ones") {
    const ks::save_time time(std::chrono::seconds(1'791'841'200));
    const std::vector<std::byte> picture(5000, std::byte{0xAB});
    CHECK(
        store.save_text(2, gold(1), {7}, {.metadata = {{"scene", "Bed\"room\n"}}, .thumbnail = picture, .time = time}));
    fill("quick", {1, 2});
    fill("1984", {3});
    put(files, "notes.txt", "not a slot");

    const auto rows = *store.list();
    names slots;
    for (const ks::slot_info& row : rows) slots.push_back(row.slot);
    REQUIRE(slots == names{"0", "1", "2", "3", "1984", "quick"});
    CHECK(rows[1].state == slot_state::empty);
    CHECK(rows[2].state == slot_state::good);
    CHECK(rows[2].number == 2);
    CHECK(rows[2].version == 7);
    CHECK(rows[2].time == time);
    CHECK(rows[2].metadata.at("scene") == "Bed\"room\n");
    CHECK(rows[2].thumbnail == picture);
    CHECK_FALSE(rows[2].backup_available);
    CHECK(rows[5].backup_available);
    CHECK_FALSE(rows[5].number);
    CHECK(store.list({6})->at(2).state == slot_state::too_new);

    CHECK(store.exists("2"));
    CHECK_FALSE(store.exists(0));
    CHECK((fails(store.load_text(0), errc::not_found) && says(store.load_text(0), "0.sav: the slot is empty")));
    CHECK(says(store.save_text(4, gold(1)), "expected a slot from 0 to 3, found 4"));
    CHECK(fails(store.load_text(-1), errc::invalid_name));
}

TEST_CASE("any name is its own slot inside the folder, under the same file name on every system") {
    const std::vector<std::pair<std::string, std::string>> cases{{"Act 2: Docks", "+act%202%3a%20+docks.sav"},
                                                                 {"why?", "why%3f.sav"},
                                                                 {"NUL", "+n+u+l.sav"},
                                                                 {"nul", "%6eul.sav"},
                                                                 {"com1", "%63om1.sav"},
                                                                 {"a/b", "a%2fb.sav"},
                                                                 {"a\\b", "a%5cb.sav"},
                                                                 {"..", "%2e%2e.sav"},
                                                                 {"Hero", "+hero.sav"},
                                                                 {"hero", "hero.sav"},
                                                                 {"+hero", "%2bhero.sav"},
                                                                 {"hero.sav", "hero%2esav.sav"},
                                                                 {"É", "%c3%89.sav"},
                                                                 {"é", "%c3%a9.sav"},
                                                                 {"%41", "%2541.sav"},
                                                                 {std::string("a\0\xFF", 3), "a%00%ff.sav"},
                                                                 {"007", "007.sav"}};
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    ks::text_store store(folder.path);
    std::set<std::string> slots;
    int amount = 0;
    for (const auto& [slot, file] : cases) {
        CHECK(store.save_text(slot, gold(++amount)));
        slots.insert(slot);
    }
    amount = 0;
    for (const auto& [slot, file] : cases) {
        CHECK(text_in(store, slot) == gold(++amount));
        CHECK(get(disk, file).ends_with(gold(amount)));
    }
    for (const ks::slot_info& row : *store.list()) CHECK(slots.erase(row.slot) == 1);
    CHECK(slots.empty());

    CHECK(store.save_text(std::string(77, '?'), gold(1)));
    CHECK(says(store.save_text(std::string(78, '?'), gold(1)), "too long"));
    CHECK(fails(store.save_text("", gold(1)), errc::invalid_name));
    for (const char* pattern : {"save.json", "../{}.json", "{}{}", "{}."}) {
        CHECK(fails(ks::text_store(folder.path, {.pattern = pattern}).save_text(1, gold(1)), errc::invalid_name));
    }
}

TEST_CASE_FIXTURE(in_memory, "a slot that is cut short or empty is damaged, is kept, and never becomes the backup") {
    fill(3, {1, 2});
    SUBCASE("in its body") { cut(files, "3.sav"); }
    SUBCASE("in its header") { cut(files, "3.sav", 40); }
    SUBCASE("to nothing") { put(files, "3.sav", ""); }
    SUBCASE("or is another kind of file") { put(files, "3.sav", "\x89PNG"); }
    const std::string damaged = get(files, "3.sav");

    const ks::slot_info row = store.list()->at(3);
    CHECK(row.state == slot_state::damaged);
    CHECK(row.backup_available);
    const auto refused = store.load_text(3);
    CHECK(fails(refused, errc::damaged));
    CHECK(refused.error().file == "3.sav");
    CHECK(refused.backup_available());

    const auto recovered = store.load_text(3, {}, {.recover = true});
    CHECK(recovered->body == gold(1));
    CHECK(recovered.recovered());
    CHECK(warns(recovered, errc::recovered));
    CHECK(get(files, "3.sav") == damaged);

    CHECK(warns(store.save_text(3, gold(3)), errc::damaged));
    CHECK(get(files, "3.sav.damaged") == damaged);
    CHECK(get(files, "3.sav.bak").ends_with(gold(1)));
    CHECK(store.remove(3));
    CHECK(files_in(files).empty());
}

TEST_CASE_FIXTURE(in_memory, "damage that keeps the size is found before it can displace the backup") {
    fill(1, {1});
    REQUIRE(store.save_text(1, '"' + std::string(300'000, 'a') + "z\""));
    edit(files, "1.sav", "az", std::string_view("\0z", 2));
    CHECK(fails(store.load_text(1), errc::damaged));
    fill(1, {3});
    CHECK(get(files, "1.sav.bak").ends_with(gold(1)));
}

TEST_CASE_FIXTURE(in_memory, "every load says whether there is a backup, and one call restores it") {
    fill(1, {1});
    CHECK_FALSE(store.load_text(1).backup_available());
    CHECK(fails(store.restore_backup(1), errc::not_found));
    fill(1, {2});
    CHECK(store.load_text(1).backup_available());
    CHECK_FALSE(store.load_text(1, {}, {.recover = true}).recovered());

    CHECK(store.restore_backup(1));
    CHECK(text_in(store, 1) == gold(1));
    CHECK(store.restore_backup(1));
    CHECK(text_in(store, 1) == gold(2));

    CHECK(files.remove("1.sav"));
    CHECK(store.info(1)->state == slot_state::empty);
    CHECK(store.info(1)->backup_available);
    CHECK(store.restore_backup(1));
    CHECK(text_in(store, 1) == gold(1));

    cut(files, "1.sav");
    cut(files, "1.sav.bak");
    const auto lost = store.load_text(1, {}, {.recover = true});
    CHECK(fails(lost, errc::damaged));
    CHECK_FALSE(lost.backup_available());
}

TEST_CASE_FIXTURE(in_memory, "an edited save is reported, loads by option, and is kept apart") {
    fill(1, {1, 2});
    edit(files, "1.sav", gold(2), gold(9999));
    CHECK(store.info(1)->state == slot_state::edited);
    CHECK(fails(store.load_text(1), errc::edited));
    const auto accepted = store.load_text(1, {}, {.accept_edited = true});
    CHECK(accepted->body == gold(9999));
    CHECK(warns(accepted, errc::edited));
    fill(1, {3});
    CHECK(get(files, "1.sav.edited").ends_with(gold(9999)));
    CHECK(get(files, "1.sav.bak").ends_with(gold(1)));
}

TEST_CASE_FIXTURE(in_memory, "a newer save is neither loaded nor replaced unless forced") {
    for (const ks::slot_id& slot : {ks::slot_id(1), ks::slot_id(ks::autosave)}) {
        REQUIRE(store.save_text(slot, gold(4), {3}));
        REQUIRE(store.save_text(slot, gold(5), {5}));
        CHECK(says(store.load_text(slot, {3}, {.recover = true}), "version 5, and this build knows versions up to 3"));
        CHECK(fails(store.save_text(slot, gold(3), {3}), errc::too_new));
        CHECK(warns(store.load_text(slot, {3}, {.force = true}), errc::too_new));
        CHECK(text_in(store, slot) == gold(5));
        CHECK(store.save_text(slot, gold(3), {3}, {.force = true}));
    }
    CHECK(get(files, "1.sav.newer").ends_with(gold(5)));

    // The backup is protected too, when it is all that is left.
    for (const int amount : {1, 2}) REQUIRE(store.save_text(2, gold(amount), {5}));
    put(files, "2.sav", "");
    CHECK(fails(store.save_text(2, gold(3), {3}), errc::too_new));

    put(files, "3.sav", "{\"$keepsake\":4,\"version\":\"anything\"}\n\x01");
    CHECK(store.info(3)->state == slot_state::too_new);
    CHECK(fails(store.save_text(3, gold(1)), errc::too_new));
}

TEST_CASE_FIXTURE(in_memory, "a restore or a copy never leaves a newer save where the next one would displace it") {
    REQUIRE(store.save_text(1, gold(3), {3}));
    REQUIRE(store.save_text(1, gold(5), {5}));
    REQUIRE(store.copy(1, 2));
    CHECK(warns(store.restore_backup(1), errc::too_new));
    CHECK(warns(store.copy(1, 2, {.overwrite = true}), errc::too_new));
    for (const int slot : {1, 1, 2, 2}) CHECK(store.save_text(slot, gold(6), {3}));
    CHECK(get(files, "1.sav.newer").ends_with(gold(5)));
    CHECK(get(files, "2.sav.newer").ends_with(gold(5)));
}

TEST_CASE_FIXTURE(in_memory, "a save that needs a codec that this build lacks is not replaced unless forced") {
    const ks::codec later{"later", [](std::string_view body, std::string_view) { return std::string(body); }};
    put(files, "1.sav", *ks::encode_save({{}, gold(5)}, {later}));
    CHECK(fails(store.save_text(1, gold(1)), errc::missing_codec));
    CHECK(store.save_text(1, gold(1), {1}, {.force = true}));
    CHECK(get(files, "1.sav.newer").ends_with(gold(5)));
}

TEST_CASE_FIXTURE(in_memory, "a file that has lost its header loads with a warning") {
    put(files, "1.sav", gold(1));
    CHECK(warns(store.load_text(1), errc::foreign_file));
    CHECK(ks::text_store(shared, {.plain = true, .pattern = "{}.sav"}).load_text(1).warnings().empty());
}

TEST_CASE_FIXTURE(in_memory, "saves that a build with more slots left can still be loaded") {
    ks::text_store roomy(shared, {.slots = 10, .autosaves = 5});
    REQUIRE(roomy.save_text(7, gold(7)));
    for (int i = 1; i <= 5; ++i) REQUIRE(roomy.save_text(ks::autosave, gold(i)));
    CHECK(text_in(store, 7) == gold(7));
    CHECK(text_in(store, ks::autosave) == gold(5));
    fill(ks::autosave, {6, 7, 8, 9});
    CHECK(text_in(store, "autosave-1") == gold(9));
    CHECK(text_in(store, "autosave-4") == gold(4));
}

TEST_CASE_FIXTURE(in_memory, "text that could not be loaded is not saved") {
    fill(1, {1});
    CHECK(fails(store.save_text(1, R"({"gold":)"), errc::unexpected_end));
    CHECK(fails(store.save_text(1, std::string(300, '[') + std::string(300, ']')), errc::too_deep));
    CHECK(fails(store.save_text(1, gold(2), {1}, {.thumbnail = std::vector<std::byte>(4 << 20)}), errc::too_large));
    CHECK(fails(store.save_text(1, gold(2), {0}), errc::out_of_range));
    CHECK(fails(ks::text_store(shared, {.limits = {.max_size = 5}}).save_text(1, gold(2)), errc::too_large));
    CHECK(text_in(store, 1) == gold(1));
    CHECK(files_in(files) == names{"1.sav"});
    CHECK(store.save_text(1, gold(2), {1}, {.metadata = {{"name", "A\xE3\x81"}}}));
    CHECK(store.info(1)->metadata.at("name") == "A\xE3\x81");
}

TEST_CASE_FIXTURE(in_memory, "copy and rename") {
    fill(0, {1, 2});
    CHECK(store.copy(0, 1));
    CHECK(get(files, "1.sav") == get(files, "0.sav"));
    CHECK(fails(store.copy(0, 1), errc::already_exists));
    CHECK(fails(store.rename(0, 1), errc::already_exists));
    CHECK(fails(store.copy(3, 1, {.overwrite = true}), errc::not_found));
    CHECK(store.rename(0, "0", {.overwrite = true}));
    CHECK(store.rename(0, "Hero"));
    CHECK(files_in(files) == names{"+hero.sav", "+hero.sav.bak", "1.sav"});

    fill(2, {7});
    CHECK(store.rename(2, "Hero", {.overwrite = true}));
    CHECK(text_in(store, "Hero") == gold(7));
    CHECK(get(files, "+hero.sav.bak").ends_with(gold(2)));
    cut(files, "1.sav");
    CHECK(fails(store.copy(1, "Hero", {.overwrite = true}), errc::damaged));

    // A slot of which only the backup is left keeps it.
    fill(3, {8, 9});
    REQUIRE(files.remove("3.sav"));
    CHECK(store.rename("Hero", 3));
    CHECK(get(files, "3.sav.bak").ends_with(gold(8)));
}

TEST_CASE_FIXTURE(in_memory, "autosaves rotate even when the clock runs backwards") {
    CHECK(fails(store.load_text(ks::autosave), errc::not_found));
    CHECK(store.load_text(ks::autosave).error().message() == "there is no autosave");
    CHECK_FALSE(store.exists(ks::autosave));
    for (int i = 1; i <= 5; ++i) {
        const ks::save_time time(std::chrono::hours(100 - i));
        CHECK(ks::text_store(shared).save_text(ks::autosave, gold(i), {1}, {.time = time}));
        CHECK(text_in(store, ks::autosave) == gold(i));
    }
    CHECK(text_in(store, "autosave-1") == gold(4));
    CHECK(text_in(store, "autosave-3") == gold(3));
    CHECK(store.info(ks::autosave)->slot == "autosave-2");
    CHECK(fails(store.remove(ks::autosave), errc::invalid_name));

    // What stands in for the newest is the one before it, not its own older backup.
    cut(files, "autosave-2.sav");
    CHECK(fails(store.load_text(ks::autosave), errc::damaged));
    CHECK(text_in(store, ks::autosave, {.recover = true}) == gold(4));
    put(files, "autosave-2.sav", "");
    CHECK(warns(store.load_text(ks::autosave), errc::damaged));
    fill(ks::autosave, {6});
    CHECK(text_in(store, "autosave-2") == gold(6));
}

TEST_CASE("plain autosaves rotate whatever their files' times are") {
    struct backwards_clock : faulty_storage {
        ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
            auto part = faulty_storage::read(name, offset, size);
            if (part) part->modified = ks::save_time(-part->modified.time_since_epoch());
            return part;
        }
    };
    ks::text_store store(std::make_shared<backwards_clock>(), {.plain = true});
    for (int i = 1; i <= 7; ++i) {
        CHECK(store.save_text(ks::autosave, gold(i)));
        CHECK(text_in(store, ks::autosave) == gold(i));
    }
    CHECK(text_in(store, "autosave-2") == gold(5));
    CHECK(store.list()->size() == 3);
}

TEST_CASE_FIXTURE(in_memory, "no autosave is passed over or lost without a word") {
    fill(ks::autosave, {1, 2, 3, 4});
    SUBCASE("when the newest is gone") {
        REQUIRE(files.remove("autosave-1.sav"));
        CHECK(warns(store.load_text(ks::autosave), errc::not_found));
        CHECK(warns(store.info(ks::autosave), errc::not_found));
    }
    SUBCASE("when the backup is restored twice") {
        for (int i = 0; i < 2; ++i) CHECK(store.restore_backup(ks::autosave));
        CHECK(text_in(store, ks::autosave) == gold(2));
        CHECK(get(files, "autosave-1.sav.spare").ends_with(gold(4)));
    }
    SUBCASE("when damage makes one seem newer") {
        edit(files, "autosave-2.sav", R"("version":1)", R"("version":9)");
        CHECK(warns(store.save_text(ks::autosave, gold(5)), errc::edited));
    }
}

TEST_CASE_FIXTURE(in_memory, "plain mode works on another program's files in place") {
    ks::text_store plain(shared, {.slots = 10, .plain = true, .pattern = "playerData_file{}.json"});
    put(files, "playerData_file3.json", gold(3));
    put(files, "playerData_file4.json", R"({"gold":)");
    put(files, "playerData_fileQuick Save.json", gold(5));
    put(files, "endings.json", "{}");
    const auto rows = *plain.list();
    REQUIRE(rows.size() == 11);
    CHECK(rows[3].state == slot_state::good);
    CHECK(rows[3].time > ks::save_time());
    CHECK(rows[4].state == slot_state::damaged);
    CHECK(rows[10].slot == "Quick Save");

    CHECK(says(plain.save_text(3, gold(4), {1}, {.metadata = {{"a", "b"}}}), "no place for metadata"));
    CHECK(plain.save_text(3, gold(4)));
    CHECK(get(files, "playerData_file3.json") == gold(4));
    CHECK(get(files, "playerData_file3.json.bak") == gold(3));
    CHECK(fails(plain.rename("Quick Save", "quick save", {.overwrite = true}), errc::already_exists));
    CHECK(fails(plain.save_text(1, R"({"$keepsake":1})"), errc::invalid_value));
}

TEST_CASE("the bytes read to list eight saves do not depend on the size of their bodies") {
    // Eight names for one file, so that 400 MB of saves take 50.
    struct one_file : faulty_storage {
        ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
            return faulty_storage::read(name.ends_with(".sav") ? "0.sav" : name, offset, size);
        }
        ks::result<void> sync() override { return {}; }
    };
    const auto bytes_to_list = [](std::size_t body_size) {
        const auto files = std::make_shared<one_file>();
        ks::text_store store(files, {.slots = 8});
        REQUIRE(store.save_text(0, '"' + std::string(body_size, 'a') + '"', {1}, {.check_text = false}));
        files->bytes_read = 0;
        for (const ks::slot_info& row : *store.list()) CHECK(row.state == slot_state::good);
        return files->bytes_read;
    };
    CHECK(bytes_to_list(1000) == 8 * 512);
    CHECK(bytes_to_list(50'000'000) == 8 * 512);
}

TEST_CASE("a menu shows the damage that a load has found, until the slot is mended") {
    for (const bool recover : {false, true}) {
        const auto files = std::make_shared<ks::memory_storage>();
        ks::text_store store(files);
        REQUIRE(store.save_text(1, gold(1)));
        REQUIRE(store.save_text(1, gold(2)));
        edit(*files, "1.sav", gold(2), std::string(gold(2).size(), 'x'));
        CHECK(store.info(1)->state == slot_state::good);

        CHECK(static_cast<bool>(store.load_text(1, {}, {.recover = recover})) == recover);
        CHECK(store.info(1)->state == slot_state::damaged);
        CHECK(store.list()->at(0).state == slot_state::damaged);
        CHECK(store.info(1)->backup_available);
        REQUIRE(store.restore_backup(1));
        CHECK(store.info(1)->state == slot_state::good);
    }
}

}  // namespace slots_test
