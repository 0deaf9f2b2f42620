#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/corpus.hpp"
#include "support/json.hpp"

namespace foreign_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;

struct Gem {
    int cut = 0;
    std::vector<Gem> parts;
};
struct Chest {
    std::vector<Gem> gems;
    std::vector<Gem> spare;
    std::optional<Gem> best;
    std::map<int, int> stock{{0, 0}};
    std::map<std::string, std::string> notes;
    std::string label = "old";
};

struct Task {
    virtual ~Task() = default;
};
struct AnyTask : Task {
    ks::value json;
};
struct Flag : Task {
    bool _value = false;
};
struct Scheme {
    std::string _name;
    std::vector<std::unique_ptr<Task>> _postBuildConfigurations, _internalPrepareConfigurations,
        _preBuildConfigurations;
    std::string _baseSchemeName;
};

}  // namespace foreign_test

#if defined(KEEPSAKE_RTTI)
template <> struct keepsake::describe<foreign_test::Task> {
    static constexpr auto value = members();
    static constexpr auto subclasses =
        tagged(
            tag<foreign_test::Flag>(
                "BuildMagicEditor.BuiltIn.EditorUserBuildSettingsSetDevelopmentTaskConfiguration, BuildMagic.Editor"))
            .otherwise<foreign_test::AnyTask>();
};
template <> struct keepsake::describe<foreign_test::Flag> {
    static constexpr auto value = members(field<&foreign_test::Flag::_value>);
};
template <> struct keepsake::describe<foreign_test::AnyTask> {
    static constexpr auto value = members(field<&foreign_test::AnyTask::json>);
};
#endif

namespace foreign_test {

const ks::read_options lenient{.lenient = true};

/// The part of a chest that a text gives, as keepsake writes it, or what was said of it.
std::string part_of(const std::string& text, const char* path) {
    const auto read = ks::from_json<Chest>(text, lenient);
    if (!read || !read.warnings().empty()) return failure_of(read) + support::warnings_of(read);
    return *ks::to_json(*ks::find_pointer(*ks::to_value(*read), path));
}

TEST_CASE("Newtonsoft's references to objects, lists and dictionaries are copies") {
    const std::string text = R"({"$id":"1","$type":"Chest, Game","gems":{"$id":"2","$values":[{"$id":"3","cut":4}]},)"
                             R"("spare":{"$ref":"2"},"best":{"$ref":"3"},"stock":{"$id":"4","7":1},)"
                             R"("notes":{"$id":"5","$type":"System.Collections.Generic.Dictionary`2","a":"b"}})";
    CHECK(part_of(text, "/spare") == R"([{"cut":4,"parts":[]}])");
    CHECK(part_of(text, "/best/cut") == "4");
    CHECK(part_of(text, "/stock") == R"({"7":1})");
    CHECK(part_of(text, "/notes") == R"({"a":"b"})");
}

TEST_CASE("in a map of our own such keys are entries") {
    for (const std::string notes : {R"({"$id":"1","$type":"x"})", R"({"$ref":"1"})", R"({"$values":"1"})"}) {
        CHECK(part_of(R"({"notes":)" + notes + "}", "/notes") == notes);
    }
}

TEST_CASE("a reference that cannot be honoured says so, and never loads as a blank object") {
    CHECK(failure_of(ks::from_json<Chest>(R"({"gems":[{"$id":"1"}],"best":{"$ref":"1"}})")) ==
          place(errc::type_mismatch, "/best"));
    CHECK(part_of(R"({"best":{"$ref":"1"}})", "") == place(errc::broken_reference, "/best"));
    CHECK(part_of(R"({"best":{"$id":"1","parts":[{"$ref":"1"}]}})", "") ==
          place(errc::broken_reference, "/best/parts/0"));

    const std::string table = R"("references":{"version":2,"RefIds":[{"rid":5,"type":{},"data":{"cut":2}}]}})";
    CHECK(part_of(R"({"gems":[{"rid":5},{"rid":5}],)" + table, "/gems/1/cut") == "2");
    CHECK(part_of(R"({"best":{"rid":-2},)" + table, "/best") == "null");
    CHECK(part_of(R"({"best":{"rid":6},)" + table, "") == place(errc::broken_reference, "/best"));
    CHECK(failure_of(ks::from_json<Chest>(R"({"best":{"rid":5},)" + table)) == place(errc::type_mismatch, "/best"));
}

TEST_CASE("copies count against the size limit, under salvage too") {
    std::string text = R"({"gems":[{"$id":"0"})";
    for (int i = 0; i < 60; ++i) {
        const std::string earlier = R"({"$ref":")" + std::to_string(i) + "\"}";
        text.append(R"(,{"$id":")")
            .append(std::to_string(i + 1))
            .append(R"(","parts":[)")
            .append(earlier)
            .append(",")
            .append(earlier)
            .append("]}");
    }
    for (const bool salvage : {false, true}) {
        CHECK(ks::from_json<Chest>(text + "]}", {.lenient = true, .salvage = salvage, .limits = {.max_size = 100'000}})
                  .error()
                  .code == errc::too_large);
    }
}

TEST_CASE("bare keys, entries as pairs and null for what was never set are read when lenient") {
    for (const auto& [text, path, right] :
         {std::array{R"({"stock":{7:2,-1:3}})", "/stock", R"({"-1":3,"7":2})"},
          std::array{R"({"notes":{7:"a"}})", "/notes", R"({"7":"a"})"},
          std::array{R"({"stock":[[4,3]]})", "/stock", R"({"4":3})"}, std::array{R"({"stock":null})", "/stock", "{}"},
          std::array{R"({"gems":null})", "/gems", "[]"}, std::array{R"({"label":null})", "/label", R"("")"}}) {
        CHECK(part_of(text, path) == right);
        CHECK(!ks::from_json<Chest>(text));
    }
    CHECK(*ks::to_json(*ks::from_json<ks::value>("{7:[{8:1}]}", lenient)) == R"({"7":[{"8":1}]})");
    CHECK(part_of(R"({"stock":[[4,3,2]]})", "") == place(errc::wrong_length, "/stock/0"));
}

#if defined(KEEPSAKE_RTTI)
TEST_CASE("a file with [SerializeReference] comes back byte for byte" * doctest::skip(support::no_corpus())) {
    const std::string text = support::read_file(support::corpus("references/buildmagic.json"));
    const auto scheme = ks::from_json<Scheme>(text, lenient);
    REQUIRE(scheme);
    CHECK(scheme.warnings().empty());
    CHECK(dynamic_cast<const Flag*>(scheme->_preBuildConfigurations.at(4).get()) != nullptr);
    CHECK(*ks::to_json(*scheme, {.pretty = true, .dialect = ks::dialect::unity}) == text);
}
#endif

}  // namespace foreign_test
