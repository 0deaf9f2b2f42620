#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/schema.hpp>

// What the guard does with the saves that it makes up, and what it sees of a union.
namespace made_up_test {

namespace ks = keepsake;

/// How often the game's code has met a value that no new object has.
inline int surprises = 0;
inline std::function<void(ks::value&)> migration;

struct room {
    int door = -1;
    ~room() { surprises += door != -1 ? 1 : 0; }
};

struct badge {
    int code = 0;
    bool operator<(const badge& other) const { return code < other.code; }
};

template <int Build> struct house {
    std::vector<room> rooms;
    badge mark;
    int floor = 0;

    [[nodiscard]] int level() const { return floor; }
    void set_level(int next) { ++surprises, floor = next; }
};

/// Its order might come from a table of the game's.
struct seat {
    int number = 0;
    bool operator<(const seat& other) const { return ++surprises, number < other.number; }
};

/// A list of these has to grow for its second one.
struct tower {
    room top;
    char plaque[400] = "";
};

/// The second build has less room for the age, and keeps the number as a badge.
template <int Build> struct plot {
    std::vector<room> rooms;
    std::map<int, room> wings;
    std::unique_ptr<room> cellar;
    std::vector<tower> towers;
    std::map<badge, int> awards;
    room hall;
    house<1> shed;
    std::conditional_t<Build == 1, int, badge> number{};
    std::chrono::duration<std::conditional_t<Build == 1, std::int64_t, std::int16_t>> age{};
    std::set<seat> seats{};
};

/// It has one name, so the guard also tries a number with none, and that read fails halfway.
enum class lock : std::uint8_t { shut };
struct gate {
    room lodge;
    lock state{};
};
template <int Build> struct wall {
    std::vector<std::unique_ptr<gate>> gates;
};

/// Its history is large, and no step looks at it.
template <int Build> struct empire {
    std::array<int, 4> stock{};
    std::array<std::array<int, 64>, 64> history{};
    std::vector<int> towns;
};

enum class doing : std::uint8_t { idle, walking, running, digging };
struct walk {
    int steps = 0;
};
union detail {
    walk going{};
    int depth;
};
template <int Build> struct worker {
    doing task{};
    detail state;
};

}  // namespace made_up_test

namespace keepsake {

template <> struct describe<made_up_test::badge> {
    static constexpr adapter value{
        [](made_up_test::badge one) { return made_up_test::surprises += one.code != 0 ? 1 : 0, one.code; },
        [](int code) { return ++made_up_test::surprises, made_up_test::badge{code}; }};
};
template <int Build> struct describe<made_up_test::house<Build>> {
    using T = made_up_test::house<Build>;
    static constexpr auto value =
        members(field<&T::rooms>, field<&T::mark>, property<&T::level, &T::set_level>("level"))
            .after_load([](T& /*self*/) { ++made_up_test::surprises; });
    static constexpr int version = Build;
    static constexpr auto migrations = [] {
        if constexpr (Build == 1) {
            return migration_chain();
        } else {
            return migration_chain(from_version<1>([](keepsake::value& save) { made_up_test::migration(save); }));
        }
    }();
};
template <> struct describe<made_up_test::plot<1>> {
    static constexpr auto value = record().after_load([](made_up_test::plot<1>&) { ++made_up_test::surprises; });
};
template <> struct describe<made_up_test::plot<2>> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const made_up_test::plot<1>& old) {
        using namespace made_up_test;
        return plot<2>{old.rooms,
                       old.wings,
                       old.cellar ? std::make_unique<room>(*old.cellar) : nullptr,
                       old.towers,
                       {{badge{old.number}, 1}},
                       old.hall,
                       old.shed,
                       badge{old.number},
                       std::chrono::duration<std::int16_t>(static_cast<std::int16_t>(old.age.count()))};
    }));
};
template <> struct describe<made_up_test::lock> {
    static constexpr auto value = enumeration().closed();
};
template <> struct describe<made_up_test::wall<2>> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](made_up_test::wall<1>&& old) { return made_up_test::wall<2>{std::move(old.gates)}; }));
};
template <> struct describe<made_up_test::empire<2>> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& save) { made_up_test::migration(save); }));
};

/// After the first build, running holds nothing.
template <int Build> struct describe<made_up_test::worker<Build>> {
    using T = made_up_test::worker<Build>;
    using U = made_up_test::detail;
    using doing = made_up_test::doing;
    static constexpr auto value = record(field<&T::state>.template selected_by<&T::task>(
        when<doing::walking, &U::going>, when<(Build == 1 ? doing::running : doing::idle), &U::going>,
        when<doing::digging, &U::depth>));
};

}  // namespace keepsake

namespace made_up_test {

struct old_house {
    std::vector<room> rooms;
    int mark = 0;
    int storey = 0;
};
struct old_camp {
    worker<1> boss;
};
struct camp {
    worker<2> boss;
};

}  // namespace made_up_test

template <> struct keepsake::describe<made_up_test::camp> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& save) { made_up_test::migration(save); }));
};

namespace made_up_test {

template <class Old, class New> ks::guard_report after_change() {
    const std::filesystem::path snapshot = "made_up_test.json";
    std::filesystem::remove(snapshot);
    REQUIRE(ks::accept_save_format<Old>(snapshot));
    surprises = 0;
    ks::guard_report report = ks::check_save_format<New>(snapshot);
    std::filesystem::remove(snapshot);
    return report;
}

bool says(const ks::guard_report& report, std::string_view words) {
    return report.message().find(words) != std::string::npos;
}

TEST_CASE("the guard calls no hook, setter, adapter or destructor with a made-up value, and still finds a loss") {
    migration = [](ks::value& save) { save.rename("storey", "level"); };
    CHECK(after_change<old_house, house<2>>());
    CHECK(surprises == 0);

    migration = [](ks::value& save) { save.rename("storey", "levle"); };
    CHECK(says(after_change<old_house, house<2>>(), "/levle: after the migration: no field has this key"));
    CHECK(surprises == 0);
}

TEST_CASE("a step through structs is the only code of the game's that sees a made-up value") {
    const ks::guard_report report = after_change<plot<1>, plot<2>>();
    INFO(report.message());
    CHECK(surprises == 0);
    REQUIRE(report.problems.size() == 1);
    CHECK(report.problems[0].path == "/age");

    std::string unjudged;
    for (const ks::warning& note : report.warnings) {
        if (note.detail.find("gives no made-up value") != std::string::npos) unjudged += note.path + " ";
    }
    CHECK(unjudged == "/awards /seats /wings/* /shed/mark /shed/level ");
    CHECK(says(report, "/number: the migration does not seem to carry this value over, unless into a property"));
}

TEST_CASE("a made-up value that does not fit destroys nothing around it") {
    const ks::guard_report report = after_change<wall<1>, wall<2>>();
    CHECK_MESSAGE(says(report, "/gates/*/state: a made-up save was refused"), report.message());
    CHECK(report);
    CHECK(surprises == 0);
}

TEST_CASE("made-up saves share the parts in which they do not differ") {
    std::size_t saves = 0;
    std::size_t built = 0;
    migration = [&](ks::value& save) {
        ++saves;
        // A step is shown a copy of the save, so a list that is not shared has been copied whole.
        built += unread_part(save["history"]) == nullptr ? 1U : 0U;
    };
    CHECK(after_change<empire<1>, empire<2>>());
    CHECK(built != 0);
    CHECK(built < saves / 2);
}

TEST_CASE("the guard fails a selector's value that now has another arm, unless the migration converts it") {
    CHECK(after_change<worker<1>, worker<1>>().message().empty());
    const std::string cause = R"(a save whose "task" is "running" holds "going", which that value does not select)";
    const ks::guard_report changed = after_change<worker<1>, worker<2>>();
    CHECK(changed.problems.size() == 1);
    CHECK(says(changed, "/state: " + cause));

    migration = [](ks::value& /*save*/) {};
    CHECK(says(after_change<old_camp, camp>(), "/boss/state: after the migration, " + cause));
    migration = [](ks::value& save) {
        if (save["boss"]["task"] == ks::value("running")) save["boss"]["task"] = "walking";
    };
    const ks::guard_report converted = after_change<old_camp, camp>();
    CHECK_MESSAGE(converted, converted.message());
}

TEST_CASE("a union's schema allows nothing or one of its arms") {
    const std::string schema = *ks::to_json(ks::json_schema<worker<1>>());
    for (const std::string_view part : {R"("null")", R"("going":)", R"("depth":)", R"("maxProperties":1)"})
        CHECK_MESSAGE(schema.find(part) != std::string::npos, schema);
}

}  // namespace made_up_test
