// Objects that cannot be moved, or that are too large for the stack, and loads into objects that are in use.
#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include <keepsake/adapters/atomic.hpp>
#include <save/types.hpp>
#include <support/sanitizer.hpp>

#if defined(__linux__) && !defined(KEEPSAKE_NO_THREADS)
#include <pthread.h>
#endif

namespace live_test {

using namespace saves;

struct WorldV1 {
    std::array<int, 100'000> tiles{};
    int coins = 0;
};

/// 400 KB that cannot be moved.
struct World {
    std::array<int, 100'000> tiles{};
    std::atomic<int> gold{5};
    std::mutex lock;
    const World* made_at = this;
};

/// Notes how often, and where, its `after_load` has run.
template <bool MoveThrows> struct Options {
    Options() = default;
    Options(Options&&) noexcept(!MoveThrows) = default;
    Options& operator=(Options&&) noexcept(!MoveThrows) = default;

    int volume = 5;
    std::string name = "Ana";
    const Options* loaded_at = nullptr;
    int loads = 0;

    void loaded() {
        loaded_at = this;
        ++loads;
    }
};

inline World upgrade(const WorldV1& old) { return {old.tiles, {old.coins}, {}}; }

}  // namespace live_test

template <> struct keepsake::describe<live_test::World> {
    using T = live_test::World;
    static constexpr auto value = record(field<&T::lock>.skip(), field<&T::made_at>.skip());
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(live_test::upgrade));
};

template <bool MoveThrows> struct keepsake::describe<live_test::Options<MoveThrows>> {
    using T = live_test::Options<MoveThrows>;
    static constexpr auto value = members(field<&T::volume>, field<&T::name>).partial().after_load(&T::loaded);
};

namespace live_test {

template <bool MoveThrows> void check_reload(with_store& at) {
    put(at.files, "options.json", R"({"name":"Bo"})");
    ks::persistent<Options<MoveThrows>> options(at.shared, "options.json");
    const auto& held = *options;
    put(at.files, "options.json", R"({"volume":1,"name":[]})");
    CHECK_FALSE(options.load());
    CHECK((held.volume == 5 && held.name == "Bo"));
    put(at.files, "options.json", R"({"volume":2,})");
    CHECK(options.load());
    CHECK((&held == &*options && held.volume == 2 && held.name == "Ana"));
    CHECK(held.loads == (MoveThrows ? 2 : 1));
    CHECK(held.loaded_at == &held);
}

TEST_CASE_FIXTURE(with_store, "a persistent value is read anew at the same address, or left as it was") {
    check_reload<false>(*this);
    check_reload<true>(*this);
}

inline void check_world(const ks::result<World>& world, int gold) {
    REQUIRE(world);
    CHECK(world->gold == gold);
    CHECK(world->tiles.back() == 9);
    CHECK(world->made_at == &*world);
}

/// Each has a frame of its own, with the one `World` that its caller asked for.
using world_step = void (*)(with_store&);
constexpr world_step world_steps[] = {
    [](with_store& at) {
        const auto old = std::make_unique<WorldV1>();
        old->tiles.back() = 9;
        old->coins = 7;
        CHECK(at.store.save(1, *old));
    },
    [](with_store& at) { check_world(at.store.load<World>(1), 7); },
    [](with_store& at) { check_world(ks::from_save<World>(*at.store.load_text(1)), 7); },
    [](with_store& at) { check_world(ks::decode_save_as<World>(get(at.files, "1.sav")), 7); },
    [](with_store& at) {
        World world;
        CHECK(at.store.load_into(1, world).header().version == 1);
        ++world.gold;
        CHECK(at.store.save(2, world));
        at.store.save_in_background(3, world);
        CHECK(at.store.flush().at(0).status);
    },
    [](with_store& at) { check_world(at.store.load<World>(2), 8); },
    [](with_store& at) { check_world(at.store.load<World>(3), 8); },
    [](with_store& at) {
        ks::persistent<World> world(at.shared, "1.sav", {.checksum = true});
        CHECK(world->gold == 7);
        world->gold = 1;
        CHECK(world.save());
        put(at.files, "1.sav", R"({"$version":2,"gold":3,"tiles":0})");
        CHECK_FALSE(world.load());
        CHECK(world->gold == 1);
        put(at.files, "1.sav", R"({"$version":2})");
        CHECK(world.load());
        CHECK(world->gold == 5);
        CHECK(world->tiles.back() == 0);
        CHECK(world->made_at == &*world);
    }};

TEST_CASE("a struct of 400 KB that cannot be moved is read in its place, on a stack of 1 MB") {
    const auto run = [](void* /*unused*/) -> void* {
        with_store at;
        for (const world_step step : world_steps) step(at);
        return nullptr;
    };
#if defined(__linux__) && !defined(KEEPSAKE_NO_THREADS)
    pthread_attr_t small;
    pthread_t thread{};
    REQUIRE(pthread_attr_init(&small) == 0);
    // ThreadSanitizer keeps nearly 1 MB of its own on each thread's stack.
    REQUIRE(pthread_attr_setstacksize(&small, std::size_t{support::thread_sanitizer ? 2 : 1} << 20U) == 0);
    REQUIRE(pthread_create(&thread, &small, run, nullptr) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
#else
    run(nullptr);
#endif
}

TEST_CASE_FIXTURE(with_store, "load_into migrates, and changes nothing if it fails") {
    Hero hero{.gold = 1, .name = "Bo"};
    CHECK(fails(store.load_into(1, hero), errc::not_found));
    REQUIRE(store.save(1, HeroV1{7, 42}));
    REQUIRE(store.load_into(1, hero));
    CHECK((hero.gold == 7 && hero.worldSeed == 42 && hero.name == "Ana"));

    REQUIRE(store.save_text(1, R"({"gold":9,"speed":"fast"})", {3}));
    const ks::load_result<void> failed = store.load_into(1, hero);
    CHECK(fails(failed, errc::type_mismatch));
    CHECK(failed.backup_available());
    CHECK(hero.gold == 7);
    REQUIRE(store.save(1, Hero{.gold = 3}));
    CHECK(get(files, "1.sav.kept").find("fast") != std::string::npos);

    hero.gold = 0;
    put(files, "1.sav", "{");
    CHECK(fails(store.load_into(1, hero), errc::damaged));
    CHECK(store.load_into(1, hero, {.recover = true}).recovered());
    CHECK(hero.gold == 7);
}

TEST_CASE_FIXTURE(with_store, "copies of prefs and of a persistent value go their own ways, and stores move") {
    ks::prefs first(shared, "prefs.json");
    first.set("a", 1);
    ks::prefs second = first;
    second.set("a", 2);
    CHECK(first.get("a", 0) == 1);
    first = std::move(second);
    CHECK(first.get("a", 0) == 2);
    static_assert(std::is_copy_assignable_v<ks::persistent<Hero>>);

    store.save_in_background(1, HeroV1{4, 0});
    ks::save_store other = std::move(store);
    store = std::move(other);
    CHECK(store.load<HeroV1>(1)->coins == 4);
}

}  // namespace live_test
