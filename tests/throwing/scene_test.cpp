#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/pc.hpp>
#include <keepsake/scene/entt.hpp>
#include "pc/sample.hpp"
#include "throwing/faults.hpp"

namespace scene_test {

struct coins {
    int count = 0;
};

struct second_edition {};

int migrations_begun = 0;

void migrate(keepsake::value& /*body*/) {
    ++migrations_begun;
    faults::callback();
}

}  // namespace scene_test

template <> struct keepsake::describe<scene_test::coins> {
    static constexpr adapter value{[](scene_test::coins held) {
                                       faults::callback();
                                       return held.count;
                                   },
                                   [](int count) {
                                       faults::callback();
                                       return scene_test::coins{count};
                                   }};
};

template <> struct keepsake::describe<scene_test::second_edition> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(scene_test::migrate));
};

namespace scene_test {

namespace ks = keepsake;
using status = ks::result<void>;

/// The fault hit the removal of a temporary file, which must not fail a save that is already in place.
bool hit_housekeeping = false;

/// Each call is a callback. Only a whole change reaches the files.
class touchy_storage : public ks::storage {
public:
    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        return files().read(name, offset, size);
    }
    status write(std::string_view name, std::span<const std::string_view> parts) override {
        return files().write(name, parts);
    }
    status rename(std::string_view from, std::string_view to) override { return files().rename(from, to); }
    status remove(std::string_view name) override {
        const bool earlier = std::exchange(hit_housekeeping, name.ends_with(".ks-tmp"));
        ks::storage& reached = files();
        hit_housekeeping = earlier;
        return reached.remove(name);
    }
    ks::result<std::vector<std::string>> list() override { return files().list(); }

private:
    ks::storage& files() {
        faults::callback();
        return files_;
    }

    ks::memory_storage files_;
};

/// How a call ended, in a form that takes no memory.
struct ending {
    std::optional<ks::errc> failure;
    bool threw = false;

    ending() = default;
    template <class T> ending(const ks::result<T>& outcome) {
        if (!outcome) failure = outcome.error().code;
    }
    [[nodiscard]] bool succeeded() const { return !failure && !threw; }
};

/// Runs `call` on a new `Fixture` with each allocation and each callback failing in turn, then `check`.
template <class Fixture>
void at_every_point(bool returns_result, const std::function<ending(Fixture&)>& call,
                    const std::function<void(Fixture&, const ending&)>& check) {
    for (faults::fuse* const fuse : {&faults::allocations, &faults::callbacks}) {
        const bool is_memory = fuse == &faults::allocations;
        CAPTURE(is_memory);
        for (std::int64_t point = 0, reached = 1; reached != 0; ++point) {
            CAPTURE(point);
            Fixture fixture;
            ending end;
            hit_housekeeping = false;
            reached = fuse->during(point, [&] {
                try {
                    end = call(fixture);
                } catch (const faults::thrown&) {
                    end.threw = true;
                } catch (const std::bad_alloc&) {
                    end.threw = true;
                }
            });
            if (reached == 0) REQUIRE(end.succeeded());
            if (reached != 0 && !is_memory && !hit_housekeeping) REQUIRE(!end.succeeded());
            if (is_memory && returns_result) REQUIRE(!end.threw);
            if (is_memory && end.failure) REQUIRE(*end.failure == ks::errc::out_of_memory);
            check(fixture, end);
        }
    }
}

const std::string other_game =
    R"({"saveables":{"a chest with a long name":{"Coins":{"module":"core","data":1},"Mod":{"module":"m","data":[1]}},)"
    R"("ecs":{"Entities":{"module":"core","data":{"Coins":[{"entity":0,"data":5},{"entity":1,"data":6}]}}},)"
    R"("far":{"Coins":{"module":"core","data":2}},"late":{"Late":{"module":"core","data":8}},)"
    R"("music":{"Track":{"module":"core","data":"a track with a long name"}},)"
    R"("wolf.2":{"Coins":{"module":"core","data":3}}},"spawned":{"wolf.2":"wolf"},"destroyed":["door"]})";

struct game {
    ks::save_store store{std::make_shared<touchy_storage>(), {.threads = false}};
    entt::registry entities;
    std::string track = "silence";
    std::map<std::string, coins> purses;
    std::map<std::string, ks::saveable> handles;
    std::optional<ks::scene> world{std::in_place, 1};
    std::vector<ks::subscription> listeners;
    std::vector<ks::component> parts{{"Coins", purses["new"]}, {"A new and long name", purses["newer"]}};
    ks::saveable added;
    std::size_t announced = 0;
    std::string before;
    /// As a slot holds it, where the version is in the header.
    std::string body_before;

    game() {
        const auto capture = [this] {
            faults::callback();
            return track;
        };
        const auto restore = [this](std::string saved) {
            faults::callback();
            track = std::move(saved);
        };
        entities.emplace<coins>(entities.create(), 9);
        handles["music"] = *world->add("music", {{"Track", capture, restore, {.phase = ks::restore_phase::effects}}});
        handles["ecs"] = *world->add("ecs", {ks::entt_component<ks::entt_pool<coins, "Coins">>("Entities", entities)});
        for (const char* id : {"a chest with a long name", "gone", "away"}) REQUIRE(make(id, ""));
        REQUIRE(make("door", "", "Hinge"));
        for (const char* id : {"wolf.0", "wolf.1", "wolf.3"}) REQUIRE(make(id, "wolf"));
        handles.at("gone").destroy();
        for (const char* id : {"away", "wolf.3", "door"}) REQUIRE(handles.at(id).unload());
        REQUIRE(make("door", ""));
        world->set_factory("wolf", [this](const ks::spawn_request& request) { return make(request.id, "wolf"); });
        world->set_spawn_missing([this](const ks::spawn_request& request) {
            faults::callback();
            return request.id == "late" ? make(request.id, "", "Late") : status();
        });
        listeners.push_back(world->on_phase(ks::restore_phase::after_scene, faults::callback));
        listeners.push_back(world->on_loaded([](const ks::scene_load_result&) { faults::callback(); }));
        listeners.push_back(world->on_saved([this](const ks::save_event&) {
            ++announced;
            faults::callback();
        }));
        world->set_version<second_edition>();
        REQUIRE(store.save_text(1, other_game));
        before = *world->capture();
        body_before = "{" + before.substr(before.find(',') + 1);
    }

    status make(const std::string& id, const char* prefab, const char* name = "Coins") {
        faults::callback();
        ks::saveable& handle = handles[id];
        auto made = world->add(id, {{name, purses[id]}}, {.prefab = prefab, .remove = faults::callback});
        if (made) handle = std::move(*made);
        return made.status();
    }

    /// Goes on stepping after an exception, as a game's main loop would.
    ending step_to_end(const status& begun) {
        ending end = begun;
        for (bool more = end.succeeded(); more;) {
            try {
                more = world->step(1);
                if (!more && !end.threw) end = *world->last_load();
            } catch (const faults::thrown&) {
                end.threw = true;
            }
        }
        return end;
    }

    /// EnTT numbers its entities by its history.
    static std::string without_numbers(std::string body) {
        constexpr std::string_view key = R"({"entity":)";
        for (auto at = body.find(key); at != std::string::npos; at = body.find(key, at + 1)) {
            body.erase(at + key.size(), body.find(',', at) - at - key.size());
        }
        return body;
    }
};

template <class Call> ending plainly(Call call) {
    call();
    return {};
}

enum class on_failure : std::uint8_t { throws_unchanged, unchanged, may_refuse_saves };

void sweep(const std::string& name, on_failure promise, const std::function<ending(game&)>& call) {
    CAPTURE(name);
    game undisturbed;
    REQUIRE(call(undisturbed).succeeded());
    const std::string after = game::without_numbers(*undisturbed.world->capture());
    at_every_point<game>(promise != on_failure::throws_unchanged, call, [&](game& g, const ending& end) {
        REQUIRE(!g.world->phase());
        if (const auto next = g.world->capture()) {
            // An on_loaded listener throws once the load is whole.
            const bool is_done = end.succeeded() || (end.threw && g.world->last_load() && *g.world->last_load());
            REQUIRE(game::without_numbers(*next) == (is_done ? after : game::without_numbers(g.before)));
        } else {
            REQUIRE((promise == on_failure::may_refuse_saves && !end.succeeded()));
        }
        REQUIRE(g.world->restore(other_game));
        REQUIRE(g.world->capture());
        REQUIRE(g.entities.storage<entt::entity>().free_list() == 2);
    });
}

TEST_CASE("scene: a load that is interrupted is whole, undone or blocks saves") {
    constexpr auto promise = on_failure::may_refuse_saves;
    sweep("load_all", promise, [](game& g) -> ending { return g.world->load_all(g.store, 1); });
    sweep("salvage", promise,
          [](game& g) -> ending { return g.world->restore(other_game, {.lenient = true, .salvage = true}); });
    sweep("begin_restore", promise, [](game& g) { return g.step_to_end(g.world->begin_restore(other_game)); });
    sweep("claim", promise, [](game& g) -> ending { return g.world->claim({.salvage = true}); });
    sweep("new_game", promise, [](game& g) -> ending { return g.world->new_game(); });
}

TEST_CASE("scene: a level that was made for an interrupted load is not saved without its data") {
    game g;
    REQUIRE(g.world->begin_restore(other_game));
    REQUIRE(g.make("late", "", "Late"));
    CHECK_THROWS_AS(faults::callbacks.during(0, [&] { g.world->step(); }), faults::thrown);
    CHECK(!g.world->step());
    CHECK(!g.world->capture());
}

TEST_CASE("scene: a migration that throws leaves the scene as it was") {
    game g;
    REQUIRE(g.store.save_text(2, other_game));
    migrations_begun = 0;
    for (std::int64_t point = 0; migrations_begun == 0; ++point) {
        REQUIRE(point < 100);
        CHECK_THROWS_AS(faults::callbacks.during(point, [&] { static_cast<void>(g.world->load_all(g.store, 2)); }),
                        faults::thrown);
        REQUIRE(*g.world->capture() == g.before);
    }
}

TEST_CASE("scene: any other call that is interrupted changes nothing") {
    sweep("capture", on_failure::unchanged, [](game& g) -> ending { return g.world->capture(); });
    sweep("add", on_failure::unchanged, [](game& g) -> ending {
        auto added = g.world->add("zebra", g.parts);
        if (added) g.added = std::move(*added);
        return added;
    });
    sweep("declare", on_failure::unchanged, [](game& g) -> ending { return g.world->declare<coins>("Purse"); });
    sweep("attach", on_failure::unchanged, [](game& g) -> ending { return g.handles.at("door").attach(g.parts[1]); });
    sweep("unload", on_failure::unchanged, [](game& g) -> ending { return g.handles.at("door").unload(); });
    sweep("destroy", on_failure::throws_unchanged,
          [](game& g) { return plainly([&] { g.handles.at("door").destroy(); }); });
    sweep("drop_unclaimed", on_failure::throws_unchanged, [](game& g) {
        return plainly([&] { g.world->drop_unclaimed([](const auto&) { return faults::callback(), true; }); });
    });
    at_every_point<game>(
        false, [](game& g) { return plainly([&] { g.world->set_factory("wolf", [](const ks::spawn_request&) {}); }); },
        [](game& g, const ending& end) {
            REQUIRE(g.world->claim());
            CHECK(g.world->contains("wolf.3") == end.threw);
        });
}

TEST_CASE("scene: a save that is interrupted leaves the old one or the new one, and is not called a success") {
    at_every_point<game>(
        true, [](game& g) -> ending { return g.world->save_all(g.store, 1); },
        [](game& g, const ending& end) {
            const std::string stored = g.store.load_text(1)->body;
            const bool recorded = static_cast<bool>(g.world->last_save().value().status);
            REQUIRE((stored == g.body_before || (stored == other_game && !end.succeeded() && !recorded)));
            REQUIRE(g.world->save_all(g.store, 1));
            REQUIRE(g.store.load_text(1)->body == g.body_before);
        });
}

TEST_CASE("scene: a background save that is interrupted is a true one or is reported") {
    at_every_point<game>(
        false,
        [](game& g) {
            g.world->save_all_in_background(g.store, 1);
            const auto events = g.world->poll(g.store);
            return events.empty() ? ending() : ending(events[0].status);
        },
        [](game& g, const ending& end) {
            bool claimed = end.succeeded();
            for (const ks::save_event& event : g.world->poll(g.store)) claimed = claimed || event.status;
            const std::string stored = g.store.load_text(1)->body;
            REQUIRE((stored == g.body_before || (stored == other_game && !claimed)));
        });
}

TEST_CASE("scene: a poll that is interrupted loses no event") {
    game g;
    for (const int slot : {2, 3, 4}) g.world->save_all_in_background(g.store, slot);
    REQUIRE(!g.store.exists(5));  // Waits for them.
    CHECK_THROWS_AS(faults::callbacks.during(1, [&] { g.world->poll(g.store); }), faults::thrown);
    CHECK(g.world->poll(g.store).size() == 3);
    CHECK(g.announced == 3);
}

TEST_CASE("scene: moving, aborting and destroying work with no memory") {
    game crowded;
    for (int i = 0; i < 100; ++i) REQUIRE(crowded.make(std::to_string(i), ""));
    CHECK(!faults::allocations.during(0, [&] {
        crowded.handles.clear();
        ks::scene moved = std::move(*crowded.world);
        *crowded.world = std::move(moved);
        crowded.world.reset();
    }));
    for (std::int64_t point = 0; point < 6; ++point) {
        game g;
        REQUIRE(g.world->begin_restore(other_game));
        REQUIRE(g.world->step());
        faults::allocations.during(point, [&] { g.world->abort_load({.code = ks::errc::not_found}); });
        CHECK(!*g.world->last_load());
        CHECK(!g.world->capture());
        REQUIRE(g.world->begin_restore(other_game));
        faults::allocations.during(point, [&] { g.world.reset(); });
        CHECK(!g.handles.at("door"));
    }
}

struct rooms {
    std::shared_ptr<touchy_storage> files = std::make_shared<touchy_storage>();
    ks::pc::folder folder{files};
    std::string bytes = pc_sample::file();
    ks::pc::document text = *ks::pc::decode(bytes);
    ks::pc::room state = *ks::pc::read(bytes);
    std::string example;
    std::size_t listed = 0;

    rooms() {
        state.header.sign = "author";
        example = *ks::pc::write(state);
        state.header = {.coin = 99};
        REQUIRE(folder.import("a", bytes));
        REQUIRE(folder.import("signed", example));
    }

    [[nodiscard]] std::string content(std::string_view name) const {
        return files->read(name, 0, 9999).value_or({}).bytes;
    }
};

TEST_CASE(".pc: a call that is interrupted misjudges no file") {
    const auto intact = [](rooms& r, const ending&) {
        REQUIRE(r.content("a.pc") == r.bytes);
        REQUIRE(r.content("signed.pc") == r.example);
    };
    const std::function<ending(rooms&)> harmless[] = {[](rooms& r) { return ks::pc::decode(r.bytes); },
                                                      [](rooms& r) { return ks::pc::encode(r.text); },
                                                      [](rooms& r) { return ks::pc::write(r.state); },
                                                      [](rooms& r) { return r.folder.load("a.pc", {.salvage = true}); },
                                                      [](rooms& r) { return r.folder.import("a", r.bytes); },
                                                      [](rooms& r) {
                                                          const ending end = r.folder.save("signed.pc", r.state);
                                                          return end.failure == ks::errc::read_only ? ending() : end;
                                                      }};
    for (const auto& call : harmless) at_every_point<rooms>(true, call, intact);
    at_every_point<rooms>(
        true,
        [](rooms& r) {
            const auto all = r.folder.list();
            for (std::size_t i = 0; all && i < all->size(); ++i) r.listed += (*all)[i].header ? 1U : 0U;
            return ending(all);
        },
        [](rooms& r, const ending& end) { REQUIRE(r.listed == (end.succeeded() ? 2U : 0U)); });
    at_every_point<rooms>(
        true, [](rooms& r) { return r.folder.save("a.pc", r.state); },
        [](rooms& r, const ending& end) {
            REQUIRE(r.content("a.pc.damaged").empty());
            REQUIRE(
                (r.content("a.pc") == *ks::pc::write(r.state) || (r.content("a.pc") == r.bytes && !end.succeeded())));
        });
}

}  // namespace scene_test
