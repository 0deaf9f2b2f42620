#include <doctest/doctest.h>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include <keepsake/guard.hpp>

#include "support/corpus.hpp"

// One game's save, as it might be in successive builds.
namespace guard_test {

namespace ks = keepsake;

enum class item : std::uint8_t { rope, lamp };
enum class fewer_items : std::uint8_t { rope };
enum class shuffled_items : std::uint8_t { key, rope, lamp };
enum class sound { boom = 5432 };
enum class weather { sun, rain };
enum class full_range : std::uint16_t { first, second, third };
enum class past_range : std::uint16_t { first, second, third, fourth = 9 };
enum class below_range : std::int8_t { none = -1, first, second, third };

struct released {
    std::int16_t coins = 0;
    std::vector<item> bag;
};
struct grown {
    std::int32_t gold = 0;
    std::vector<shuffled_items> bag;
    bool hardcore = false;
};
struct renamed {
    std::int16_t gold = 0;
    std::vector<item> bag;
};
struct demanding {
    std::int16_t coins = 0;
    std::vector<item> bag;
    int cache = 0;
};
/// Version 2, by a migration that each test sets.
struct edited {
    std::int16_t gold = 0;
    std::vector<fewer_items> bag;
};
struct converted {
    std::string wealth;
};
struct through_value {
    std::int16_t gold = 0;
};
struct only_bumped {
    std::int16_t gold = 0;
};
struct random_start {
    static inline int next = 0;
    int seed = ++next;
    weather sky{};
};

inline std::function<ks::result<void>(ks::value&)> migration;

}  // namespace guard_test

template <class E>
    requires std::same_as<E, guard_test::full_range> || std::same_as<E, guard_test::past_range> ||
             std::same_as<E, guard_test::below_range>
struct keepsake::describe<E> {
    static constexpr auto value = keepsake::enumeration().range(0, 2);
};
template <> struct keepsake::describe<guard_test::grown> {
    static constexpr auto value = record(field<&guard_test::grown::gold>.alias("coins"));
};
template <> struct keepsake::describe<guard_test::demanding> {
    using T = guard_test::demanding;
    static constexpr auto value = record(field<&T::bag>.skip(), field<&T::cache>.required());
};
template <> struct keepsake::describe<guard_test::edited> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& save) { return guard_test::migration(save); }));
};
template <> struct keepsake::describe<guard_test::converted> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(
        [](const guard_test::released& old) { return guard_test::converted{std::to_string(old.coins)}; }));
};
template <> struct keepsake::describe<guard_test::through_value> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](const guard_test::released& old) { return value(value::object{{"glod", old.coins}}); }));
};
template <> struct keepsake::describe<guard_test::only_bumped> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>());
};

namespace guard_test {

struct project {
    std::filesystem::path folder = "guard_test";
    std::filesystem::path snapshot = folder / "save.json";
    std::filesystem::path saves = folder / "old";

    project() {
        std::filesystem::remove_all(folder);
        REQUIRE(ks::accept_save_format<released>(snapshot));
    }
    project(const project&) = delete;
    project& operator=(const project&) = delete;
    ~project() { std::filesystem::remove_all(folder); }
};

std::string paths(const ks::guard_report& report) {
    std::string text;
    for (const ks::error& problem : report.problems) text += (text.empty() ? "" : " ") + problem.path;
    return text;
}

bool mentions(const ks::guard_report& report, std::string_view words) {
    return report.message().find(words) != std::string::npos;
}

TEST_CASE_FIXTURE(project, "a missing or broken snapshot fails, and a check never writes one") {
    CHECK(ks::check_save_format<released>(snapshot, {.strict = true}).message() == "");
    const auto missing = ks::check_save_format<released>(folder / "none.json");
    CHECK(!missing);
    CHECK(mentions(missing, "accept_save_format"));
    CHECK(!std::filesystem::exists(folder / "none.json"));

    REQUIRE(ks::replace_file(snapshot, "<<<<<<< HEAD\n"));
    CHECK(!ks::check_save_format<released>(snapshot));
    CHECK(!ks::accept_save_format<released>(snapshot, {}, ks::accepting::breaking_changes));
    CHECK(support::read_file(snapshot) == "<<<<<<< HEAD\n");
}

TEST_CASE_FIXTURE(project, "safe changes pass, with a warning until they are accepted") {
    const auto report = ks::check_save_format<grown>(snapshot);
    CHECK(report);
    CHECK(report.warnings.size() == 1);
    CHECK(!ks::check_save_format<grown>(snapshot, {.strict = true}));
    CHECK(ks::accept_save_format<grown>(snapshot));
    CHECK(ks::check_save_format<grown>(snapshot, {.strict = true}));
    CHECK(!ks::check_save_format<released>(snapshot));
}

TEST_CASE_FIXTURE(project, "a breaking change names the path and the fix, and is accepted only by force") {
    CHECK(ks::check_save_format<renamed>(snapshot).message() ==
          "saves of version 1: /coins: the field was removed, renamed or skipped, so its value would be lost; if it is "
          "now \"gold\", give that .alias(\"coins\"); otherwise put it back, or raise the version and add a "
          "migration\n");
    CHECK(paths(ks::check_save_format<demanding>(snapshot)) == "/bag /cache");

    const std::string before = support::read_file(snapshot);
    CHECK(!ks::accept_save_format<renamed>(snapshot));
    CHECK(support::read_file(snapshot) == before);
    const auto forced = ks::accept_save_format<renamed>(snapshot, {}, ks::accepting::breaking_changes);
    CHECK(forced);
    CHECK(forced.warnings.size() == 1);
    CHECK(ks::check_save_format<renamed>(snapshot, {.strict = true}));
}

TEST_CASE_FIXTURE(project, "numbers that were once written stay guarded after a move to names") {
    REQUIRE(ks::accept_save_format<released>(snapshot, {.store = {.plain = true}}));
    REQUIRE(ks::accept_save_format<released>(snapshot));
    const auto report = ks::check_save_format<grown>(snapshot);
    CHECK(paths(report) == "/bag/* /bag/*");
    CHECK(mentions(report, "write lamp = 1"));
}

TEST_CASE_FIXTURE(project, "a new version must cover the old shape") {
    CHECK(paths(ks::check_save_format<only_bumped>(snapshot)) == "/coins /bag");
    CHECK(ks::check_save_format<converted>(snapshot));
    REQUIRE(ks::accept_save_format<converted>(snapshot));
    CHECK(mentions(ks::check_save_format<released>(snapshot), "must never go down"));

    // The struct that the migration reads is narrower than what version 1 wrote.
    std::filesystem::remove(snapshot);
    REQUIRE(ks::accept_save_format<grown>(snapshot));
    CHECK(paths(ks::check_save_format<converted>(snapshot)) == "/gold /bag/* /hardcore");
}

TEST_CASE_FIXTURE(project, "a migration that edits a value must deal with each change") {
    const auto with = [&](const char* new_name, bool drops_lamps) {
        migration = [=](ks::value& save) {
            save.rename("coins", new_name);
            if (drops_lamps) std::erase(*save["bag"].as_array(), ks::value("lamp"));
            return ks::result<void>();
        };
        return paths(ks::check_save_format<edited>(snapshot));
    };
    CHECK(with("gold", true) == "");
    CHECK(with("gold", false) == "/bag/*");
    CHECK(with("coins", true) == "/coins");
    CHECK(with("glod", true) == "/glod");

    migration = [](ks::value& save) -> ks::result<void> {
        if (save["coins"] != ks::value(7)) return ks::error{.detail = "not a real save"};
        save.rename("coins", "gold");
        return {};
    };
    CHECK(!ks::check_save_format<edited>(snapshot));
    REQUIRE(ks::replace_file(saves / "1.json", R"({"coins":7})"));
    CHECK(ks::check_save_format<edited>(snapshot, {.old_saves = saves}));
}

TEST_CASE_FIXTURE(project, "what a migration makes of a value must load") {
    migration = [](ks::value& save) {
        save = ks::value::object{{"gold", "7"}, {"bag", ks::value::array{"lantren"}}};
        return ks::result<void>();
    };
    CHECK(paths(ks::check_save_format<edited>(snapshot)) == "/gold /bag/0");
    CHECK(paths(ks::check_save_format<through_value>(snapshot)).starts_with("/glod"));
}

TEST_CASE_FIXTURE(project,
                  "a snapshot that gives no tick holds for a time of the system clock, and for no coarser one") {
    REQUIRE(ks::replace_file(snapshot, R"({"keepsake_snapshot":1,"shapes":[{"version":1,"root":
        {"type":"list","of":[{"type":"string","unit":"time"}]}}]})"));
    using fine = std::vector<std::chrono::system_clock::time_point>;
    using coarse = std::vector<std::chrono::sys_seconds>;
    CHECK(ks::check_save_format<fine>(snapshot, {.strict = true}));
    const auto unsure = ks::check_save_format<coarse>(snapshot);
    CHECK(unsure);
    CHECK(mentions(unsure, "does not say how fine"));
    REQUIRE(ks::accept_save_format<fine>(snapshot));
    CHECK(support::read_file(snapshot).find(R"("tick_ns":1000})") != std::string::npos);
    CHECK(!ks::check_save_format<coarse>(snapshot));
}

TEST_CASE_FIXTURE(project, "old saves must be there, load, and lose no key") {
    const auto check = [&] { return ks::check_save_format<released>(snapshot, {.old_saves = saves}); };
    CHECK(mentions(check(), "cannot read the folder"));
    REQUIRE(ks::replace_file(saves / ".gitkeep", ""));
    CHECK(mentions(check(), "is empty"));

    REQUIRE(ks::save_store(saves / "1.0").save(1, released{7, {item::lamp}}));
    CHECK(check().message() == "");

    REQUIRE(ks::replace_file(saves / "beta.json", R"({"coins":7,"pet":"owl"})"));
    const auto report = ks::check_save_format<released>(
        snapshot, {.old_saves = saves, .store = {.unknown_keys = ks::key_policy::ignore}});
    REQUIRE(paths(report) == "/pet");
    CHECK(report.problems[0].file.ends_with("beta.json"));

    REQUIRE(ks::replace_file(saves / "beta.json", R"({"coins":70000})", ks::keep_backup::never));
    CHECK(paths(check()) == "/coins");
}

TEST_CASE_FIXTURE(project, "an old save may be binary") {
    REQUIRE(ks::replace_file(saves / "1.sav", *ks::read_file(KEEPSAKE_FIXTURE_DIR "/format2/minimal.sav")));
    CHECK(paths(ks::check_save_format<released>(snapshot, {.old_saves = saves})) == "/seed");
}

TEST_CASE_FIXTURE(project, "an enum that has outgrown its range is a problem, and one that fills it is not") {
    using three = std::tuple<full_range, past_range, below_range>;
#if defined(KEEPSAKE_REFLECTION)
    CHECK(ks::accept_save_format<three>(folder / "range.json"));
#else
    CHECK(paths(ks::accept_save_format<three>(folder / "range.json")) == "/1 /2");
#endif
}

TEST_CASE_FIXTURE(project, "a snapshot of a later format is left alone") {
    const std::string later = R"({"keepsake_snapshot":4,"shapes":[]})";
    REQUIRE(ks::replace_file(snapshot, later));
    const auto report = ks::accept_save_format<released>(snapshot, {}, ks::accepting::breaking_changes);
    REQUIRE(report.problems.size() == 1);
    CHECK(report.problems[0].code == ks::errc::too_new);
    CHECK(support::read_file(snapshot) == later);
}

TEST_CASE_FIXTURE(project, "what a step between structs leaves behind is a warning until it is accepted") {
    const auto report = ks::check_save_format<converted>(snapshot);
    CHECK(report);
    CHECK(mentions(report, "/bag: the migration does not seem to carry this value over"));
    CHECK(!mentions(report, "/coins"));
    CHECK(!mentions(report, "safe"));
    CHECK(mentions(ks::accept_save_format<converted>(snapshot), "/bag"));
    CHECK(ks::check_save_format<converted>(snapshot, {.strict = true}).message() == "");
}

// Reflection misses no name.
#if !defined(KEEPSAKE_REFLECTION)
TEST_CASE_FIXTURE(project, "an enum whose names may have been missed is never passed in silence") {
    const auto far = ks::accept_save_format<std::vector<sound>>(folder / "far.json");
    CHECK(paths(far) == "/*");

    // The seed has no default to compare.
    REQUIRE(ks::accept_save_format<random_start>(folder / "random.json"));
    const auto near = ks::check_save_format<random_start>(folder / "random.json");
    CHECK(near);
    REQUIRE(near.warnings.size() == 1);
    CHECK(mentions(near, "would not be guarded at /sky"));
}
#endif

}  // namespace guard_test
