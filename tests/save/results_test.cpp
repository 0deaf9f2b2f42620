#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <save/types.hpp>

// What a result hands out does not dangle. The files result_*.cpp in compile_fail have what it refuses to hand out.
namespace results_test {

using namespace saves;

struct Unit {
    int hp = 1;
    Unit* target = nullptr;
};
struct Town {
    int people = 0;
};
template <class Held> struct Holding {
    int turn = 0;
    Held held{};
};
using Occupant = std::variant<int, Unit>;
/// Nothing points to a `Town`.
struct Realm {
    Town capital;
    std::vector<Unit> units;
};
struct WithDestructor {
    ~WithDestructor() {}  // NOLINT(modernize-use-equals-default): it is to have no move constructor.
    std::vector<Unit> units;
};
/// Its `after_load` points a skipped member at the `Town`.
template <class Towns, class Cache> struct Indexed {
    Towns towns{};
    Cache cache{};

    void index() {}
};
/// Its `after_load` points a skipped member at the object itself.
template <bool Vouches> class Level {
public:
    Level() = default;
    Level(Level&& other) noexcept : towns(std::move(other.towns)) { link(); }

    std::vector<Town> towns;
    Level* self = nullptr;

    void link() { self = this; }
};
/// Its pointer leads into the vector, though its type would let it lead to `capital`.
struct Atlas {
    Town capital;
    std::vector<Town> towns;
    Town* first = nullptr;

    void link() { first = towns.data(); }
};
/// No save could hold it, but a result can.
struct Handle {
    void* window = nullptr;
    unsigned flags : 3 = 0;
    std::vector<Handle> children;
    std::variant<int, float> size;
};

}  // namespace results_test

template <> struct keepsake::describe<results_test::Unit> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<results_test::Town> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<results_test::Occupant> {
    static constexpr auto value = tagged(tag<int>("number"), tag<results_test::Unit>("unit"));
};
template <class Towns, class Cache> struct keepsake::describe<results_test::Indexed<Towns, Cache>> {
    using T = results_test::Indexed<Towns, Cache>;
    static constexpr auto value = record(field<&T::cache>.skip()).after_load(&T::index);
};
template <> struct keepsake::describe<results_test::Level<false>> {
    using T = results_test::Level<false>;
    static constexpr auto value = members(field<&T::towns>, field<&T::self>.skip()).after_load(&T::link);
};
template <> struct keepsake::describe<results_test::Level<true>> {
    using T = results_test::Level<true>;
    static constexpr auto value = members(field<&T::towns>, field<&T::self>.skip()).after_load(&T::link).safe_to_move();
};
template <> struct keepsake::describe<results_test::Atlas> {
    using T = results_test::Atlas;
    static void migrate(T& atlas) { atlas.link(); }
    static constexpr auto value = record(field<&T::first>.skip()).safe_to_move().after_load(&migrate);
};

namespace results_test {

template <class... T> constexpr bool cannot_move = (ks::detail::points_into_itself<T>() && ...);
template <class... T> constexpr bool can_move = (!ks::detail::points_into_itself<T>() && ...);
template <class T> constexpr bool can_copy = !ks::detail::points_into_itself<T, true>();

static_assert(cannot_move<Unit, Holding<Unit>, Holding<Holding<std::optional<Unit>>>, std::array<Unit, 2>,
                          Holding<std::tuple<int, Unit>>, std::pair<Town, Town*>, WithDestructor>);
static_assert(cannot_move<Holding<Occupant>, Holding<std::optional<Occupant>>, Holding<std::tuple<Occupant>>>);
static_assert(can_move<Realm, Town, std::vector<Unit>, Holding<std::deque<Unit>>, Holding<std::map<int, Unit>>,
                       std::unique_ptr<Unit>, Handle>);
static_assert(cannot_move<Indexed<Town, const Town*>, Holding<Indexed<std::array<Town, 2>, std::map<int, Town*>>>>);
static_assert(can_move<Indexed<std::vector<Town>, Town*>, Indexed<Town, Handle*>, Indexed<Town, int>>);
static_assert(
    cannot_move<Level<false>, Holding<Level<false>>, Indexed<int, int*>, Indexed<Holding<float>, const float*>,
                Indexed<std::string, std::string*>, std::pair<Atlas, Town*>>);
static_assert(can_move<Level<true>, Holding<Level<true>>, Atlas, std::vector<Level<false>>,
                       Indexed<std::vector<int>, int*>, Indexed<std::string, const char*>, Indexed<int, void*>>);
static_assert(!can_copy<Atlas>);
static_assert(!can_copy<Realm> && !can_copy<Holding<std::map<int, Unit>>>);
static_assert(can_copy<Holding<std::shared_ptr<Unit>>> && can_copy<std::vector<Town>> && can_copy<Handle>);

TEST_CASE_FIXTURE(with_store, "a root whose objects are in containers leaves its result with its pointers") {
    Realm realm{{}, {{1}, {2}}};
    realm.units[0].target = &realm.units[1];
    REQUIRE(store.save(1, realm));
    const auto is_sound = [](const Realm& one) { return one.units.at(0).target == &one.units.at(1); };
    CHECK(is_sound(*store.load<Realm>(1)));
    CHECK(is_sound(store.load<Realm>(1).value_or({})));
    auto first = store.load<Realm>(1);
    const auto second = std::move(first);
    CHECK(is_sound(*second));
}

TEST_CASE_FIXTURE(with_store, "a root that points into itself is sound in its result, and after load_into") {
    Holding<Unit> world;
    world.held.target = &world.held;
    REQUIRE(store.save(1, world));
    const auto loaded = store.load<Holding<Unit>>(1);
    CHECK(loaded->held.target == &loaded->held);
    Holding<Unit> live;
    REQUIRE(store.load_into(1, live));
    CHECK(live.held.target == &live.held);
}

TEST_CASE("a type that is safe to move leaves its result with its pointers") {
    const auto level = *ks::from_json<Level<true>>("{}");
    CHECK(level.self == &level);
    const Atlas atlas = *ks::from_json<Atlas>(R"({"towns":[{}]})");
    CHECK(atlas.first == &atlas.towns.at(0));
}

TEST_CASE_FIXTURE(with_store, "what a temporary result gives outlives it") {
    REQUIRE(store.save_text(1, R"({"people":2,"mayor":1})", {1}, {.metadata = {{"chapter", "2"}}}));
    const auto load = [&](int slot) { return store.load<Town>(slot); };
    static_assert(!std::is_reference_v<decltype(load(1).warnings())> &&
                  !std::is_reference_v<decltype(load(1).error())> && !std::is_reference_v<decltype(load(1).status())> &&
                  !std::is_reference_v<decltype(load(1).header())> && !std::is_reference_v<decltype(load(1).info())>);
    const auto& warnings = load(1).status().warnings();
    const auto& failure = load(2).error();
    const auto& metadata = load(1).header().metadata;
    const auto& info = load(1).info();
    CHECK(warnings.at(0).path == "/mayor");
    CHECK(failure.code == errc::not_found);
    CHECK(metadata.at("chapter") == "2");
    CHECK(info.file == "1.sav");
}

}  // namespace results_test
