#include <doctest/doctest.h>

#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <keepsake/detail/guard/compare.hpp>
#include <keepsake/detail/schema/outline_of.hpp>
#include <keepsake/schema.hpp>

#include "schema/everything.hpp"
#include "schema/linked.hpp"
#include "support/corpus.hpp"

namespace compare_test {

namespace ks = keepsake;
namespace guard = keepsake::detail::guard;
namespace schema = keepsake::detail::schema;

template <class T> schema::type_outline outline_of(const ks::write_options& options) {
    return schema::outline_of(*schema::outline_table_of<T>, options);
}

std::string breaks(const schema::type_outline& before, const schema::type_outline& after) {
    // Through the file, as the guard has it.
    const auto saved = guard::read_snapshot(guard::write_snapshot({{1, before}}));
    std::string text;
    for (const auto& change : guard::outline_comparer::compare(saved->front().types, after).breaks) {
        text += change.path + ": " + change.cause + "\n";
    }
    return text;
}

template <class From, class To> bool safe() { return breaks(outline_of<From>({}), outline_of<To>({})).empty(); }

/// Safe one way, and not the other.
template <class From, class To> bool widens() { return safe<From, To>() && !safe<To, From>(); }
template <class A, class B> bool unrelated() { return !safe<A, B>() && !safe<B, A>(); }

TEST_CASE("numbers may only widen") {
    CHECK(widens<std::int8_t, std::int16_t>());
    CHECK(widens<std::uint32_t, std::int64_t>());
    CHECK(widens<float, double>());
    CHECK(widens<std::int16_t, float>());
    CHECK(widens<std::int32_t, double>());
    CHECK(unrelated<std::int32_t, std::uint32_t>());
    CHECK(unrelated<std::int8_t, std::uint64_t>());
    CHECK(unrelated<std::int32_t, float>());
    CHECK(unrelated<std::int64_t, double>());
    CHECK(unrelated<bool, int>());
    CHECK(unrelated<int, std::string>());
    CHECK(unrelated<std::chrono::seconds, std::chrono::milliseconds>());
}

TEST_CASE("containers may only hold more") {
    CHECK(widens<int, std::optional<int>>());
    CHECK(widens<std::array<int, 2>, std::vector<int>>());
    CHECK(widens<std::tuple<std::int8_t, int>, std::array<int, 2>>());
    CHECK(widens<std::set<int>, std::vector<int>>());
    CHECK(widens<std::set<int>, std::multiset<int>>());
    CHECK(widens<std::vector<std::int8_t>, std::vector<int>>());
    CHECK(widens<std::vector<std::uint8_t>, std::vector<std::byte>>());
    CHECK(widens<std::map<std::int8_t, int>, std::map<int, int>>());
    CHECK(widens<std::map<int, int>, std::multimap<int, int>>());
    CHECK(widens<std::bitset<3>, std::bitset<9>>());
    CHECK(widens<char[8], std::string>());
    CHECK(widens<char[8], char[9]>());
    CHECK(widens<everything::sword, ks::value>());
    CHECK(widens<ks::value::object, ks::value>());
    CHECK(widens<std::variant<bool, std::string>, std::variant<int, std::string, bool>>());
    CHECK(unrelated<std::array<int, 2>, std::array<int, 3>>());
    CHECK(unrelated<std::tuple<int>, std::tuple<int, int>>());
    CHECK(unrelated<int, std::vector<int>>());
    CHECK(unrelated<everything::sword, everything::weapon>());
}

/// What breaks if the snapshot, before `edit`, is that of `T`. A struct for each case would take minutes to
/// compile, so the outline is changed instead.
template <class T = everything::save, class Edit> std::string after(Edit edit, const ks::write_options& options = {}) {
    const schema::type_outline before = outline_of<T>(options);
    struct editor {
        schema::type_outline types;
        schema::outline_part& field(std::string_view name) {
            return *std::ranges::find(types[0].parts, name, &schema::outline_part::name);
        }
        schema::outline_node& type(std::string_view name) { return types[field(name).node]; }
    } now{before};
    edit(now);
    return breaks(before, now.types);
}

bool says(const std::string& text, std::string_view start) {
    INFO(text);
    CHECK(text.substr(0, start.size()) == start);
    return std::ranges::count(text, '\n') == 1;
}

TEST_CASE("fields") {
    CHECK(after([](auto&) {}).empty());
    CHECK(after([](auto& t) { std::ranges::reverse(t.types[0].parts); }).empty());
    CHECK(after([](auto& t) { t.field("level").required = false; }).empty());
    CHECK(says(after([](auto& t) { t.field("name").name = "title"; }), "/name: the field was removed"));
    CHECK(says(after([](auto& t) { t.field("level").aliases.clear(); }), "/level: older saves call"));
    CHECK(says(after([](auto& t) { t.field("seed").required = true; }), "/seed: the field is now required"));
    CHECK(says(after([](auto& t) { t.field("seen").drop_unknown = false; }), "/seen: unknown elements"));
    CHECK(says(after([](auto& t) { t.field("speed").initial = "2"; }), "/speed: a save without this key loaded 1.5"));
    CHECK(says(after([](auto& t) { t.field("heirloom").initial.clear(); }), "/heirloom: a save without"));
    CHECK(says(after([](auto& t) {
                   t.field("time").aliases = {"speed"};
                   t.types[0].parts.erase(t.types[0].parts.begin() + 2);
                   t.field("time").initial = "1.5";
               }),
               "/time: two fields"));
}

TEST_CASE("enums by name and by number") {
    const auto renumber = [](auto& t) { t.type("feeling").parts[1].bits = 7; };
    CHECK(after(renumber).empty());
    CHECK(says(after(renumber, {.enums = ks::enum_style::numbers}), "/feeling: the enum is stored by number"));
    CHECK(says(after(renumber, {.dialect = ks::dialect::unity}), "/feeling: the enum is stored by number"));
    CHECK(says(after(renumber, {.dialect = ks::dialect::newtonsoft}), "/feeling: the enum is stored by number"));
    CHECK(says(after([](auto& t) { t.type("feeling").parts.pop_back(); }), R"(/feeling: the enumerator "angry")"));
    CHECK(says(after([](auto& t) { t.type("feeling").parts[1].aliases.clear(); }), "/feeling: older saves call"));
    CHECK(says(after([](auto& t) { t.type("resists").flags = false; }), "/resists: the enum held sets"));
    CHECK(says(after([](auto& t) { t.type("resists").closed = true; }), "/resists: the enum is now closed"));
    CHECK(after([](auto& t) {
              t.type("feeling").parts[0].name = "quiet";
              t.type("feeling").parts[0].aliases = {"calm"};
              t.field("feeling").initial = R"("quiet")";
          }).empty());
}

TEST_CASE("variants and map layouts") {
    CHECK(says(after([](auto& t) { t.type("hand").parts.pop_back(); }), R"(/hand: the tag "bow" is gone)"));
    CHECK(says(after([](auto& t) { t.type("hand").key_name = "kind"; }), "/hand: the tag was under the key"));
    CHECK(says(after([](auto& t) { t.type("visible").value_name = "on"; }), "/visible: it was map as entry_list<item"));
    CHECK(says(after([](auto& t) { t.type("stats").key_name = "names"; }), "/stats: it was map as parallel_lists"));
    CHECK(says(after([](auto& t) { t.type("quests").key_name = "steps"; }), "/quests: it was map as keyed_by<id>"));
}

TEST_CASE("a change of dialect is safe, as the reader takes them all") {
    const auto native = outline_of<everything::save>({});
    const auto unity = outline_of<everything::save>({.dialect = ks::dialect::unity});
    CHECK(breaks(native, unity) == "");
    CHECK(breaks(unity, native) == "");
}

TEST_CASE("snapshots of format 1 load, and every compiler writes the same one") {
    std::string text = support::read_file(KEEPSAKE_FIXTURE_DIR "/snapshots/format_1.json");
    std::erase(text, '\r');
    CHECK(guard::write_snapshot({{1, outline_of<everything::save>({})}}) == text);
    const auto saved = guard::read_snapshot(text);
    REQUIRE(saved);
    CHECK(guard::write_snapshot(*saved) == text);
}

TEST_CASE("snapshots of format 2 load, and only a type that needs one gets one") {
    std::string text = support::read_file(KEEPSAKE_FIXTURE_DIR "/snapshots/format_2.json");
    std::erase(text, '\r');
    const auto native = outline_of<linked::world>({});
    const auto unity = outline_of<linked::world>({.dialect = ks::dialect::unity});
    CHECK(guard::write_snapshot({{1, native}, {1, unity}}) == text);
    const auto saved = guard::read_snapshot(text);
    REQUIRE(saved);
    CHECK(guard::write_snapshot(*saved) == text);
    CHECK(breaks(native, unity) == "");
    CHECK(breaks(unity, native) == "");

    const auto format = [](const schema::type_outline& types) {
        return (*ks::from_json<ks::value>(guard::write_snapshot({{1, types}})))["keepsake_snapshot"].get<int>();
    };
    CHECK(format(outline_of<std::unique_ptr<int>>({})) == 1);
    CHECK(format(outline_of<linked::town>({})) == 2);
    CHECK(format(outline_of<linked::spell>({})) == 2);
    CHECK(format(outline_of<linked::buttons<2>>({})) == 2);
}

TEST_CASE("pointers may only own more, and keep their type") {
    using linked::actor;
    using linked::town;
    CHECK(widens<std::unique_ptr<town>, std::shared_ptr<town>>());
    CHECK(widens<std::weak_ptr<town>, std::shared_ptr<town>>());
    CHECK(widens<std::weak_ptr<town>, town*>());
    CHECK(unrelated<std::unique_ptr<town>, town*>());
    CHECK(unrelated<std::shared_ptr<town>, town*>());
    CHECK(unrelated<std::vector<town>, ks::value>());

    const auto with = [](auto edit, const ks::write_options& options = {}) {
        return after<linked::world>(edit, options);
    };
    CHECK(says(with([](auto& t) { t.type("capital").has_identity = false; }), "/capital: the objects had ids"));
    CHECK(says(with([](auto& t) { t.type("home").targets = t.type("boss").targets; }),
               "/home: the pointer is now of another type"));
    CHECK(says(with([](auto& t) { t.type("boss").targets.resize(1); }), "/boss: the pointer is now of another type"));
    CHECK(says(with([](auto& t) { t.type("cast").parts.pop_back(); }), "/cast: objects with unknown tags"));
    CHECK(says(with([](auto& t) { t.types[0].parts.push_back({t.field("cast").node, "references"}); },
                    {.dialect = ks::dialect::unity}),
               "/references: old saves have"));
}

TEST_CASE("a snapshot that makes no sense is refused") {
    const auto code = [](const std::string& root) {
        return guard::read_snapshot(R"({"keepsake_snapshot":1,"shapes":[{"version":1,"root":)" + root + "}]}")
            .error()
            .code;
    };
    for (const char* root : {"3", R"({"type":"int7"})", R"({"type":"list"})", R"({"same_as":"/x"})",
                             R"({"type":"struct","fields":[]})", R"({"type":"map","of":[{"type":"bool"}]})"}) {
        CHECK(code(root) == ks::errc::damaged);
    }
    CHECK(guard::read_snapshot("{}").error().code == ks::errc::foreign_file);
    CHECK(guard::read_snapshot(R"({"keepsake_snapshot":4})").error().code == ks::errc::too_new);
    CHECK(guard::read_snapshot(R"({"keepsake_snapshot":1,"shapes":[]})").error().code == ks::errc::damaged);
}

}  // namespace compare_test
