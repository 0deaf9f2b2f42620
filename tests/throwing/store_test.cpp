// Each allocation and each callback fails in turn, through every call of the store, prefs and persistent.
#include <functional>
#include <set>
#include <string>

#include <keepsake/detail/save/files/replace.hpp>
#include <keepsake/save.hpp>
#include <storage/helpers.hpp>

#include "throwing/faults.hpp"

namespace throwing_store_test {

struct Purse {
    int gold = 0;
    std::string owner = "a name too long to lie inside a string";
};

}  // namespace throwing_store_test

template <> struct keepsake::describe<throwing_store_test::Purse> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](value&) { faults::callback(); }));
};

namespace throwing_store_test {

using namespace saves;

struct throwing_storage : ks::memory_storage {
    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        faults::callback();
        return memory_storage::read(name, offset, size);
    }
    ks::result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        faults::callback();
        return memory_storage::write(name, parts);
    }
    ks::result<void> rename(std::string_view from, std::string_view to) override {
        faults::callback();
        return memory_storage::rename(from, to);
    }
    ks::result<void> sync() override {
        faults::callback();
        return {};
    }
};

ks::codec throwing_codec() {
    const auto same = [](std::string_view bytes, auto...) {
        faults::callback();
        return std::string(bytes);
    };
    return {"same", same, same};
}

/// Runs a call with one point failing, checks how that was reported, and gives whether the call succeeded.
using attempt = std::function<bool(const std::function<ks::result<void>()>&)>;

void at_every_point(const std::function<void(const attempt&)>& scenario) {
    for (faults::fuse* fuse : {&faults::allocations, &faults::callbacks}) {
        bool blown = true;
        for (std::int64_t point = 0; blown; ++point) {
            INFO("point ", point, " of ", std::string(fuse == &faults::callbacks ? "callbacks" : "allocations"));
            scenario([&](const std::function<ks::result<void>()>& call) {
                ks::result<void> outcome;
                try {
                    blown = fuse->during(point, [&] { outcome = call(); });
                } catch (const faults::thrown&) {
                    return false;
                }
                const errc code = fuse == &faults::callbacks ? errc::invalid_state : errc::out_of_memory;
                REQUIRE((outcome || (blown && outcome.error().code == code)));
                return static_cast<bool>(outcome);
            });
        }
    }
}

/// Takes no memory.
template <class Result> ks::result<void> brief(const Result& outcome) {
    if (outcome) return {};
    return fails(outcome, errc::out_of_memory) ? ks::result<void>(ks::detail::no_memory_t{}) : outcome.error();
}

int gold_in(const ks::save_store& store, const ks::slot_id& slot) {
    return store.load<Purse>(slot).value_or({-1}).gold;
}

/// A backup that there was no memory to look into is a spare, which says nothing against it.
bool nothing_set_aside(ks::storage& files) {
    return std::ranges::none_of(files_in(files), [](const std::string& name) {
        return ks::detail::aside_name::parse(name) && !name.ends_with(".spare");
    });
}

TEST_CASE("a save is reported as it truly went, and the next is a true one") {
    enum class way { at_once, polled, threaded };
    for (const auto& [how, plain, slot] : {std::tuple(way::at_once, false, ks::slot_id(1)),
                                           {way::at_once, true, ks::autosave},
                                           {way::polled, false, 2},
                                           {way::threaded, false, 1}}) {
        const way mode = how;
        const ks::slot_id& id = slot;
        const ks::store_options options{.autosaves = 2,
                                        .plain = plain,
                                        .codecs = std::vector(plain ? 0U : 1U, throwing_codec()),
                                        .threads = how == way::threaded};
        at_every_point([&](const attempt& run) {
            const auto files = std::make_shared<throwing_storage>();
            for (const int amount : {1, 2})
                REQUIRE(ks::text_store(files, options).save_text(id.is_autosave() ? id : 1, gold(amount), {2}));
            ks::save_store store(files, options);
            const int before = gold_in(store, id);
            const Purse purse{3};
            const bool saved = run([&] {
                if (mode == way::at_once) return store.save(id, purse);
                store.save_in_background(id, purse);
                std::vector<ks::save_event> events = store.flush();
                return events.size() == 1 ? std::move(events[0].status) : ks::error{.code = errc::not_found};
            });
            REQUIRE(gold_in(store, id) == (saved ? 3 : before));
            REQUIRE(store.save(id, Purse{4}));
            REQUIRE(gold_in(store, id) == 4);
            REQUIRE(store.poll().empty());
            REQUIRE(nothing_set_aside(*files));
        });
    }
}

TEST_CASE("a read changes nothing, and no memory is never taken for a fault in the file") {
    using call = ks::result<void> (*)(ks::save_store&);
    const call calls[] = {[](ks::save_store& store) {
                              const auto loaded = store.load<Purse>(1, {.recover = true});
                              return loaded && loaded->gold != 2 ? ks::error{} : brief(loaded);
                          },
                          [](ks::save_store& store) { return brief(store.load_text(2, {}, {.recover = true})); },
                          [](ks::save_store& store) { return brief(store.list<Purse>()); },
                          [](ks::save_store& store) { return brief(store.info<Purse>(ks::autosave)); }};
    const auto files = std::make_shared<throwing_storage>();
    const ks::store_options options{.codecs = {throwing_codec()}};
    for (const int slot : {1, 2}) {
        for (const int amount : {1, 2}) REQUIRE(ks::text_store(files, options).save_text(slot, gold(amount)));
    }
    cut(*files, "2.sav");
    for (const call read : calls) {
        at_every_point([&](const attempt& run) {
            ks::save_store store(files, options);
            run([&] { return read(store); });
            REQUIRE(store.load<Purse>(1).backup_available());
        });
    }
    CHECK(files_in(*files) == names{"1.sav", "1.sav.bak", "2.sav", "2.sav.bak", "keepsake.unread"});
}

TEST_CASE("a copy, a rename, a restore or a removal that is stopped loses nothing") {
    using call = ks::result<void> (*)(ks::text_store&);
    const call calls[] = {[](ks::text_store& store) { return store.copy(1, 2, {.overwrite = true}); },
                          [](ks::text_store& store) { return store.rename(1, 2, {.overwrite = true}); },
                          [](ks::text_store& store) { return store.restore_backup(1); },
                          [](ks::text_store& store) { return store.restore_backup(ks::autosave); },
                          [](ks::text_store& store) { return store.remove(3); }};
    for (const call change : calls) {
        at_every_point([&](const attempt& run) {
            const auto files = std::make_shared<throwing_storage>();
            int amount = 0;
            for (const char* name : {"1.sav.bak", "1.sav", "2.sav", "autosave-1.sav", "autosave-2.sav", "3.sav"})
                put(*files, name, gold(++amount));
            ks::text_store store(files);
            run([&] { return change(store); });
            while (--amount > 0) REQUIRE(holders(*files, gold(amount)) > 0);
        });
    }
}

TEST_CASE("a restore of the autosave is reported as it truly went") {
    at_every_point([&](const attempt& run) {
        ks::text_store store(std::make_shared<throwing_storage>(), {.autosaves = 2, .plain = true});
        for (const int amount : {1, 2, 3}) REQUIRE(store.save_text(ks::autosave, gold(amount)));
        const bool restored = run([&] { return store.restore_backup(ks::autosave); });
        const auto loaded = store.load_text(ks::autosave);
        REQUIRE((loaded->body == gold(restored ? 2 : 3) && loaded.warnings().empty()));
    });
}

TEST_CASE("prefs change whole or not at all, and a change that was lost is reported") {
    const std::string key = "a key too long to lie inside a string";
    at_every_point([&](const attempt& run) {
        const auto files = std::make_shared<throwing_storage>();
        put(*files, "prefs.json", R"({"fov":90,"old":1})");
        ks::prefs prefs(files, "prefs.json");
        const bool saved = run([&] {
            prefs.set(key, 1);
            prefs.erase("old");
            ks::result<void> outcome = brief(prefs.load());
            if (outcome) outcome = brief(prefs.get<int>("fov"));
            return outcome ? prefs.save() : std::move(outcome);
        });
        if (!saved) static_cast<void>(prefs.save());
        const ks::prefs again(files, "prefs.json");
        REQUIRE(again.get("fov", 0) == 90);
        REQUIRE((again.has(key) == prefs.has(key) && again.has("old") == prefs.has("old")));
        if (saved) REQUIRE((again.has(key) && !again.has("old")));
    });
}

TEST_CASE("a persistent value is loaded whole or not at all, and no memory is not a change") {
    for (const bool force : {false, true}) {
        at_every_point([&](const attempt& run) {
            const auto files = std::make_shared<throwing_storage>();
            put(*files, "purse.json", gold(1));
            ks::persistent<Purse> purse(files, "purse.json");
            put(*files, "purse.json", gold(2));
            const bool done = run([&] {
                ks::result<void> outcome = brief(purse.load());
                if (outcome) outcome = force ? purse.overwrite() : purse.save();
                return outcome;
            });
            REQUIRE_FALSE(purse.changed());
            REQUIRE((purse->gold == 2 || (purse->gold == 1 && !done)));
            REQUIRE((get(*files, "purse.json") != gold(2)) == (force && done));
            REQUIRE(nothing_set_aside(*files));
        });
    }
}

TEST_CASE("load_into changes its target if it succeeds, and only then") {
    at_every_point([&](const attempt& run) {
        const auto files = std::make_shared<throwing_storage>();
        const ks::save_store store(files);
        put(*files, "1.sav", gold(2));
        Purse purse{1};
        bool loaded = false;
        run([&] {
            const auto outcome = store.load_into(1, purse);
            loaded = static_cast<bool>(outcome);
            return brief(outcome);
        });
        REQUIRE(purse.gold == (loaded ? 2 : 1));
    });
}

TEST_CASE("a constructor throws or reports, and never starts from nothing in silence") {
    const scratch_folder folder;
    const std::filesystem::path path = folder.path / "purse.json";
    REQUIRE(ks::replace_file(path, gold(7)));
    at_every_point([&](const attempt& run) {
        run([&] {
            return ks::detail::or_out_of_memory([&] {
                const ks::save_store store(folder.path);
                const ks::persistent<Purse> purse(path);
                return purse.status() && purse->gold != 7 ? ks::error{} : brief(purse.status());
            });
        });
    });
}

TEST_CASE("the calls on single files and on bytes") {
    const scratch_folder folder;
    const std::filesystem::path path = folder.path / "1.sav";
    const std::string old = *ks::encode_save({{}, "1"});
    at_every_point([&](const attempt& run) {
        REQUIRE(ks::replace_file(path, old, ks::keep_backup::never));
        const bool replaced = run([&] { return ks::replace_file(path, "2"); });
        REQUIRE(*ks::read_file(path) == (replaced ? "2" : old));
    });
    at_every_point([&](const attempt& run) { run([&] { return ks::restore_backup(path); }); });
    at_every_point([&](const attempt& run) { run([&] { return brief(ks::read_file(path)); }); });
    at_every_point([&](const attempt& run) { run([&] { return brief(ks::decode_save_header(old)); }); });
    at_every_point([&](const attempt& run) { run([&] { return brief(ks::encode_save({{}, "1"})); }); });
    at_every_point([&](const attempt& run) { run([&] { return brief(ks::decode_save_as<Purse>("{}")); }); });
}

}  // namespace throwing_store_test
