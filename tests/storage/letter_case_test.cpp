// Storages that change or ignore the letter case of names.
#include <storage/helpers.hpp>

namespace letter_case_test {

using namespace saves;

/// Lower-cases every name, as Steam Cloud does. Of the letters outside ASCII it knows one.
struct lower_case_storage : ks::memory_storage {
    static std::string lowered(std::string_view name) {
        std::string out(name);
        for (char& c : out) c = ks::detail::ascii_lower(c);
        return out.find("Ü") == std::string::npos ? out : replaced(out, "Ü", "ü");
    }

    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        return memory_storage::read(lowered(name), offset, size);
    }
    ks::result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        return memory_storage::write(lowered(name), parts);
    }
    ks::result<void> rename(std::string_view from, std::string_view to) override {
        return memory_storage::rename(lowered(from), lowered(to));
    }
    ks::result<void> remove(std::string_view name) override { return memory_storage::remove(lowered(name)); }
    ks::result<void> copy(std::string_view from, std::string_view to) override { return storage::copy(from, to); }
};

names slots_in(const ks::text_store& store) {
    const auto rows = store.list();
    REQUIRE(rows);
    CHECK(rows.warnings().empty());
    names slots;
    for (const ks::slot_info& row : *rows) slots.push_back(row.slot);
    return slots;
}

TEST_CASE("a store works alike where names are lower-cased, whatever its pattern") {
    for (const bool plain : {false, true}) {
        for (const char* pattern : {"", "playerData_file{}.json", "{}.SAV", "Über{}"}) {
            CAPTURE(plain);
            CAPTURE(std::string(pattern));
            const auto files = std::make_shared<lower_case_storage>();
            const ks::store_options options{.plain = plain, .pattern = pattern};
            for (int run = 1; run <= 4; ++run) {
                ks::text_store store(files, options);
                REQUIRE(store.save_text(1, gold(run)));
                REQUIRE(store.save_text("Hero", gold(10 + run)));
                REQUIRE(store.save_text(ks::autosave, gold(20 + run)));
            }
            ks::text_store store(files, options);
            CHECK(slots_in(store) == names{"1", "Hero", "autosave-1", "autosave-2", "autosave-3"});
            CHECK(text_in(store, ks::autosave) == gold(24));
            REQUIRE(store.rename("Hero", "Mage"));
            REQUIRE(store.copy("Mage", 2));
            CHECK(text_in(store, 2) == gold(14));
            REQUIRE(store.restore_backup(1));
            CHECK(text_in(store, 1) == gold(3));
            for (const std::string& slot : slots_in(store)) CHECK(store.remove(slot));
            CHECK(files_in(*files).size() == (plain ? 1 : 0));  // The autosaves' order stays.
        }
    }
}

TEST_CASE("where names are lower-cased, files that are set aside are all kept, and go with their slot") {
    const auto files = std::make_shared<lower_case_storage>();
    ks::text_store store(files, {.pattern = "Save{}.DAT"});
    for (int i = 0; i < 3; ++i) {
        put(*files, "Save1.DAT", "broken " + std::to_string(i));
        REQUIRE(store.save_text(1, gold(i), {1}, {.force = true}));
    }
    REQUIRE(store.rename(1, 2));
    for (int i = 0; i < 3; ++i) CHECK(holders(*files, "broken " + std::to_string(i)) == 1);
    CHECK(slots_in(store) == names{"2"});
    REQUIRE(store.remove(2));
    CHECK(files_in(*files).empty());
}

TEST_CASE("two plain slots that differ only in case never share a file") {
    const std::shared_ptr<ks::storage> storages[] = {std::make_shared<lower_case_storage>(),
                                                     std::make_shared<ks::memory_storage>()};
    for (const auto& files : storages) {
        for (const auto& [first, second] : {std::pair("Hero", "hero"), std::pair("hero", "Hero")}) {
            REQUIRE(ks::text_store(files, {.plain = true}).save_text(first, gold(1)));
            ks::text_store store(files, {.plain = true});
            CHECK(fails(store.save_text(second, gold(2)), errc::already_exists));
            CHECK(fails(store.rename(first, second, {.overwrite = true}), errc::already_exists));
            static_cast<void>(store.remove(second));
            CHECK(text_in(store, first) == gold(1));
            CHECK(slots_in(store) == names{first});
            REQUIRE(store.remove(first));
            CHECK(files_in(*files).empty());
        }
    }
}

TEST_CASE("a lower-cased file that another program left belongs to the first slot that saves to it") {
    const auto files = std::make_shared<lower_case_storage>();
    put(*files, "Quick Save.json", gold(1));
    ks::text_store store(files, {.plain = true});
    CHECK(slots_in(store) == names{"quick save"});
    REQUIRE(store.save_text("Quick Save", gold(2)));
    CHECK(slots_in(store) == names{"Quick Save"});
    CHECK(get(*files, "quick save.json.bak") == gold(1));
}

TEST_CASE("where case is told apart, a file in another case is no slot's") {
    const auto files = std::make_shared<ks::memory_storage>();
    ks::text_store store(files, {.pattern = "Save{}.dat"});
    REQUIRE(store.save_text(1, gold(1)));
    REQUIRE(files->rename("Save1.dat", "save1.dat"));
    const auto rows = store.list();
    CHECK(rows->empty());
    CHECK(warns(rows, errc::invalid_name));
}

}  // namespace letter_case_test
