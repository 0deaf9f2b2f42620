#include <cstddef>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters.hpp>

#include "corpus_models.hpp"
#include "support/corpus.hpp"

namespace dialects_test {
namespace ks = keepsake;
namespace models = corpus_models;
using ks::dialect;
using ks::errc;

struct Mixed {
    models::StackingRule rule = models::StackingRule::Replace;
    std::map<models::StackingRule, float> weights{{models::StackingRule::Stack, 0.15F}};
    std::vector<std::byte> blob{std::byte{1}, std::byte{255}};
    std::optional<std::string> note;
    std::string text = "/\x1F\xE2\x80\xA8";
};

template <class T> T load_cleanly(const std::string& text) {
    auto loaded = ks::from_json<T>(text, {.unknown_keys = ks::key_policy::reject});
    REQUIRE_MESSAGE(loaded, (loaded ? "" : loaded.error().message()));
    CHECK(loaded.warnings().empty());
    return *std::move(loaded);
}

template <class T> void check_file(const char* name, const ks::write_options& options, std::string_view ending = "") {
    INFO(std::string_view(name));
    const std::string text = support::read_file(support::corpus(name));
    CHECK(ks::to_json(load_cleanly<T>(text), options)->append(ending) == text);
    CHECK(ks::to_json(load_cleanly<ks::value>(text), options)->append(ending) == text);
}

TEST_CASE("Unity's files come out byte for byte" * doctest::skip(support::no_corpus())) {
    const ks::write_options pretty{.pretty = true, .dialect = dialect::unity};
    check_file<models::Graph>("unity/ceres_graph.json", pretty);
    check_file<models::Countries>("unity/geo_countries_nl.json", pretty);
    check_file<models::Map>("unity/mapeditor_save.json", pretty);
    check_file<models::Room>("unity/nuix_room.json", {.dialect = dialect::unity});
}

TEST_CASE("Newtonsoft's files come out byte for byte" * doctest::skip(support::no_corpus())) {
    const ks::write_options pretty{.pretty = true, .dialect = dialect::newtonsoft, .enums = ks::enum_style::names};
    check_file<models::BlueprintFile>("newtonsoft/wrath_buff.jbp", pretty);
    check_file<models::Frame>("newtonsoft/solo_frame.json", pretty, "\n");

    // Its game lays this one out in a way of its own.
    const std::string text = support::read_file(support::corpus("newtonsoft/dls_chip.json"));
    const auto chip = load_cleanly<models::Chip>(text);
    CHECK((chip.Colour.a == 1 && chip.SubChips.at(0).Position.x == -1.95887F && !chip.Displays));
    CHECK(load_cleanly<ks::value>(text)["Wires"].size() == chip.Wires.size());
}

void check_floats(const char* name, dialect whose) {
    std::ifstream rows(support::corpus(name));
    std::size_t count = 0;
    std::uint32_t bits = 0;
    for (std::string spelling; rows >> std::hex >> bits >> spelling; ++count) {
        float number = 0;
        std::memcpy(&number, &bits, sizeof number);
        REQUIRE(*ks::to_json(number, {.dialect = whose}) == spelling);
        const auto back = ks::from_json<float>(spelling);
        std::uint32_t back_bits = 0;
        std::memcpy(&back_bits, &*back, sizeof back_bits);
        // Newtonsoft drops the sign of zero, and a NaN's payload is never written.
        if (spelling != "0.0" && spelling != "\"NaN\"") REQUIRE(back_bits == bits);
    }
    CHECK((rows.eof() && count > 500));
}

TEST_CASE("every recorded float has its dialect's spelling, and reads back" * doctest::skip(support::no_corpus())) {
    check_floats("floats/unity.tsv", dialect::unity);
    check_floats("floats/newtonsoft.tsv", dialect::newtonsoft);
}

TEST_CASE("each dialect has its own enums, maps, floats, bytes and escapes, and the reader takes all") {
    const auto text = [](dialect whose) { return *ks::to_json(Mixed{}, {.dialect = whose}); };
    CHECK(text(dialect::unity) == R"({"rule":1,"weights":[{"key":0,"value":0.15000000596046449}],"blob":[1,255],)"
                                  R"("note":"","text":"/\u001F)"
                                  "\xE2\x80\xA8\"}");
    CHECK(text(dialect::newtonsoft) ==
          R"({"rule":1,"weights":{"Stack":0.15},"blob":"Af8=","note":null,"text":"/\u001f\u2028"})");
    for (const dialect whose : {dialect::native, dialect::unity, dialect::newtonsoft}) {
        Mixed back{{}, {}, {}, {}, {}};
        REQUIRE(ks::from_json_into(back, text(whose)));
        back.note.reset();
        CHECK(*ks::to_json(back) == text(dialect::native));
    }
}

TEST_CASE("lenient reading takes what Unity and Newtonsoft do; without it the error names the option") {
    const auto check = [](std::string_view text, std::string_view expected) {
        CAPTURE(text);
        CHECK(ks::from_json<ks::vector2>(text).error().message().find("lenient") != std::string::npos);
        CHECK(*ks::to_json(*ks::from_json<ks::vector2>(text, {.lenient = true}), {.dialect = dialect::unity}) ==
              expected);
    };
    check("{\"x\":1, // one\r\n /* two */ \"y\":2}", R"({"x":1.0,"y":2.0})");
    check(R"({"x":1,})", R"({"x":1.0,"y":0.0})");
    check(R"({"x":"1.5"})", R"({"x":1.5,"y":0.0})");
    check(R"({"x":NaN,"y":-Infinity})", R"({"x":NaN,"y":-Infinity})");
    CHECK(*ks::from_json<std::string>(R"("a//b/*,]")", {.lenient = true}) == "a//b/*,]");
}

TEST_CASE("a type key is found wherever it stands in its object") {
    const std::string tag = R"("$type":"618a7e0d54149064ab3ffa5d9057362c, BlueprintBuff")";
    const std::string decoy = R"("Comment":"\"$type\":\"Link\"")";
    const std::vector<std::string> orders{tag + R"(,"Ranks":3,)" + decoy, R"("Ranks":3,)" + tag + "," + decoy,
                                          decoy + R"(,"Ranks":3,)" + tag};
    for (const std::string& members : orders) {
        const auto loaded = load_cleanly<models::Blueprint>("{" + members + "}");
        REQUIRE(loaded.index() == 1);
        CHECK(std::get<1>(loaded).Ranks == 3);
    }
    CHECK(ks::from_json<models::Blueprint>(R"({"FxOnStart":{"$type":"Link"},)" + tag + "}")->index() == 1);
    CHECK(*ks::to_json(models::Blueprint(models::Link{"a"})) == R"({"$type":"Link","AssetId":"a"})");

    const auto absent = ks::from_json<models::BlueprintFile>(R"({"Data":{"Ranks":3}})");
    CHECK((absent.error().code == errc::missing_field && absent.error().path == "/Data/$type"));
    const auto unknown = ks::from_json<models::BlueprintFile>(R"({"Data":{"Ranks":3,"$type":"Spell"}})");
    CHECK((unknown.error().code == errc::unknown_name && unknown.error().path == "/Data/$type"));
}

}  // namespace dialects_test
