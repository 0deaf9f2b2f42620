// Text as it arrives from the field: what loads, and what the error says when it does not.
#include <clocale>
#include <cstdint>
#include <limits>
#include <locale>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/json.hpp"

namespace input_test {

namespace ks = keepsake;
using namespace std::string_literals;
using ks::errc;
using support::failure_of;
using support::mentions;
using support::place;
using support::warnings_of;

enum class Difficulty : std::uint8_t { Easy, Hard };

struct Member {
    int hp = 10;
    int mp = 5;
    bool operator==(const Member&) const = default;
};

struct Game {
    int hp = 10;
    std::uint8_t level = 1;
    std::uint64_t seed{};
    int fov = 70;
    float music = 0.6F;
    std::string name;
    Difficulty difficulty{};
    Member leader;
    std::vector<Member> party;
    bool operator==(const Game&) const = default;
};

ks::result<Game> load(std::string_view text, const ks::read_options& options = {}) {
    return ks::from_json<Game>(text, options);
}

TEST_CASE("an integer out of range is an error at its path") {
    for (const char* number : {"300", "-1", "123456789012345678901234567890", "1e3", "1e999999999999999999999"}) {
        const auto game = load(R"({"level":)"s + number + "}");
        REQUIRE(failure_of(game) == place(errc::out_of_range, "/level"));
        CHECK(game.error().expected == "an integer from 0 to 255");
        CHECK(game.error().found == number);
    }
    CHECK(failure_of(load(R"({"seed":18446744073709551616})")) == place(errc::out_of_range, "/seed"));
}

TEST_CASE("an integer is read from any spelling of a whole number, and from nothing else") {
    for (const char* number : {"3.0", "30e-1", "0.03E+2"}) CHECK(load(R"({"hp":)"s + number + "}")->hp == 3);
    CHECK(load(R"({"level":-0})")->level == 0);
    for (const auto& [json, found] : std::map<std::string, std::string>{
             {"3.5", "3.5"}, {R"("3")", R"(the string "3")"}, {"null", "null"}, {"[3]", "a list"}, {"true", "true"}}) {
        const auto game = load(R"({"hp":)" + json + "}");
        REQUIRE(failure_of(game) == place(errc::type_mismatch, "/hp"));
        CHECK(game.error().expected == "an integer");
        CHECK(game.error().found == found);
    }
    CHECK(mentions(load(R"({"hp":"3"})").error(), "lenient"));
    CHECK(load(R"({"hp":"3"})", {.lenient = true})->hp == 3);
}

TEST_CASE("a 64-bit seed is exact, also through a value") {
    const std::string text = R"({"seed":18446744073709551557})";
    CHECK(load(text)->seed == 18446744073709551557U);
    CHECK(ks::from_value<Game>(*ks::from_json<ks::value>(text))->seed == 18446744073709551557U);
}

TEST_CASE("a float is the nearest one, or a range error") {
    CHECK(*ks::to_json(0.3F) == "0.3");
    CHECK(ks::detail::float_bits<float>::load(load(R"({"music":7.038531e-26})")->music) == 0x15AE43FDU);
    CHECK(failure_of(load(R"({"music":1e39})")) == place(errc::out_of_range, "/music"));
    CHECK(load(R"({"music":1e-60})")->music == 0.0F);
    CHECK(failure_of(ks::from_json<double>("-1e309")) == place(errc::out_of_range, ""));
}

TEST_CASE("NaN, the infinities and negative zero read back") {
    using bits = ks::detail::float_bits<float>;
    for (const auto& [pattern, json] : std::map<std::uint32_t, std::string>{{0x7FC00000, R"("NaN")"},
                                                                            {0x7F800000, R"("Infinity")"},
                                                                            {0xFF800000, R"("-Infinity")"},
                                                                            {0x80000000, "-0"}}) {
        float number = 0;
        bits::store(number, pattern);
        CHECK(*ks::to_json(number) == json);
        const auto back = ks::from_json<float>(json);
        CHECK(bits::load(*back) == pattern);
    }
    CHECK(mentions(load(R"({"music":NaN})").error(), "a bare NaN; set read_options.lenient"));
    CHECK(bits::load(load(R"({"music":-Infinity})", {.lenient = true})->music) == 0xFF800000U);
}

struct decimal_comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("the locale changes no byte") {
    const std::locale before;
#if defined(__cpp_rtti)  // libstdc++ applies dynamic_cast to a facet that it is given.
    std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
#endif
    WARN_MESSAGE(std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr, "only the C++ locale is tried: no de_DE.UTF-8 here");
    CHECK(*ks::to_json(0.75F) == "0.75");
    CHECK(*ks::to_json(12345.75, {.dialect = ks::dialect::newtonsoft}) == "12345.75");
    CHECK(load(R"({"music":0.75,"hp":12345})")->music == 0.75F);
    CHECK(*ks::from_json<double>("7.5e-1") == 0.75);
    std::locale::global(before);
}

TEST_CASE("control characters and NUL are escaped in strings and keys, and read back") {
    const std::map<std::string, std::string> odd{{"a\0\x1F\n"s, "\0\b\"\\\x7F"s}};
    const std::string text = *ks::to_json(odd);
    CHECK(text == "{\"a\\u0000\\u001f\\n\":\"\\u0000\\b\\\"\\\\\x7F\"}");
    CHECK(*ks::from_json<std::map<std::string, std::string>>(text) == odd);
}

TEST_CASE("a BOM, CRLF and tabs give the clean file's result, and its columns") {
    const auto game = load("\xEF\xBB\xBF{\r\n\t\"hp\" :\t3 ,\r\n\t\"party\": [ { } ]\r\n}\r\n");
    CHECK(*game == *load(R"({"hp":3,"party":[{}]})"));
    CHECK(game.warnings().empty());
    CHECK(load("\xEF\xBB\xBF{\"hp\":[]}").error().column == 7);
}

TEST_CASE("UTF-16 and Latin-1 are errors with a place") {
    for (const std::string& text : {"\xFF\xFE{\0}\0"s, "\xFE\xFF\0{\0}"s, "{\0}\0"s, "\0{\0}"s}) {
        CHECK(load(text).error().message() ==
              "line 1, column 1: found UTF-16 or UTF-32; the text is not UTF-8; save the file as UTF-8");
    }
    CHECK(load("{\n\"name\":\"é caf\xE9\"}").error().message() ==
          "/name at line 2, column 14: found the byte \\xE9; the text is not UTF-8; save the file as UTF-8");
}

TEST_CASE("trailing commas and comments are named, and load when lenient") {
    for (const auto& [text, name] :
         std::map<std::string, std::string>{{R"({"hp":3,})", "a trailing comma"},
                                            {R"({"hp":3,"party":[{}, ]})", "a trailing comma"},
                                            {"// it's \"open\n{\"hp\":3}", "a comment"},
                                            {R"({"hp":3/* , */,"name":"//"} // end)", "a comment"}}) {
        CHECK(mentions(load(text).error(), name + "; set read_options.lenient"));
        CHECK(load(text, {.lenient = true})->hp == 3);
    }
    for (const char* text : {"{,}", R"({"hp":3,,})", R"({"party":[,]})", "{} /* open"}) {
        CHECK(load(text, {.lenient = true}).error().code == errc::syntax);
    }
    const auto late = load("/* é\n é */ {\"hp\":[]}", {.lenient = true});
    CHECK(late.error().message() == "/hp at line 2, column 13: expected an integer, found a list");
}

TEST_CASE("an empty file is named") {
    for (const std::string_view text :
         {std::string_view(), std::string_view(" \n"), std::string_view("\xEF\xBB\xBF")}) {
        CHECK(load(text).error().code == errc::empty_input);
        CHECK(load(text, {.lenient = true}).error().code == errc::empty_input);
    }
}

TEST_CASE("a missing field keeps its initialiser") {
    const auto game = load(R"({"fov":90})");
    CHECK(game->fov == 90);
    CHECK(game->music == 0.6F);
}

struct Both {
    int id = 0;
    int ID = 0;
};

TEST_CASE("another letter case matches, with a warning, unless an exact key is there") {
    const auto game = load(R"({"Fov":90,"difficulty":"hard"})");
    CHECK(game->fov == 90);
    CHECK(game->difficulty == Difficulty::Hard);
    CHECK(warnings_of(game) == place(errc::case_mismatch, "/Fov") + place(errc::case_mismatch, "/difficulty"));
    CHECK(load(R"({"fov":1,"Fov":2})")->fov == 1);
    CHECK(load(R"({"Fov":2,"fov":1})")->fov == 1);

    const auto both = ks::from_json<Both>(R"({"Id":1})");
    CHECK(both->id + both->ID == 0);
    CHECK(warnings_of(both) == place(errc::unknown_key, "/Id"));
}

TEST_CASE("each object of a list may have its own order of keys") {
    const auto loaded = load(R"({"party":[{"mp":1,"hp":2},{"hp":3,"mp":4},{"mp":6},{"xp":0,"hp":7},{"mp":8,"hp":9}]})");
    CHECK(loaded->party == std::vector<Member>{{2, 1}, {3, 4}, {10, 6}, {7, 5}, {9, 8}});
    CHECK(warnings_of(loaded) == place(errc::unknown_key, "/party/3/xp"));
}

TEST_CASE("an unknown or repeated key is a warning, an error or nothing, by option") {
    const std::string text = R"({"hp":1,"a/b~":{"x":[]},"hp":2})";
    CHECK(load(text)->hp == 2);
    CHECK(warnings_of(load(text)) == place(errc::unknown_key, "/a~1b~0") + place(errc::duplicate_key, "/hp"));
    CHECK(failure_of(load(text, {.unknown_keys = ks::key_policy::reject})) == place(errc::unknown_key, "/a~1b~0"));
    CHECK(failure_of(load(text, {.duplicate_keys = ks::key_policy::reject})) == place(errc::duplicate_key, "/hp"));
    CHECK(load(text, {.unknown_keys = ks::key_policy::ignore, .duplicate_keys = ks::key_policy::ignore})
              .warnings()
              .empty());
}

TEST_CASE("the last of a repeated key wins whole") {
    const std::string text = R"({"leader":{"hp":1},"party":[{},{}],"leader":{"mp":2},"party":[{}]})";
    CHECK(load(text)->leader == Member{10, 2});
    CHECK(load(text)->party.size() == 1);
    CHECK(load(text).warnings().size() == 2);
    Game game;
    game.leader.hp = 7;
    CHECK(ks::from_json_into(game, text));
    CHECK(game.leader == Member{7, 2});
}

TEST_CASE("warnings are capped, and the last one counts the rest") {
    const auto game = load(R"({"a":1,"b":1,"c":1,"d":1,"e":1})", {.limits = {.max_warnings = 2}});
    CHECK(warnings_of(game) ==
          place(errc::unknown_key, "/a") + place(errc::unknown_key, "/b") + place(errc::more_warnings, ""));
    CHECK(mentions(game.warnings().back(), "3 more"));
}

TEST_CASE("skipped values are validated, and nothing may follow the document") {
    for (const char* skipped : {"4.4.4", "tru", "[1 2]", R"("\q")", "01", R"({"a"})", R"("\ud800")", "-", "1\"a\""}) {
        CHECK(load(R"({"hp":1,"old":)"s + skipped + "}").error().code == errc::syntax);
    }
    CHECK(load(R"({"hp":1} x)").error().message() == "line 1, column 10: expected the end of the text, found 'x'");
}

TEST_CASE("a cut file is called that, even in a buffer that holds the rest") {
    const std::string whole = R"({"hp":-12,"music":1.5e-1,"name":"a\u00e9\né扉","old":[true,null],"party":[{"hp":1}]})";
    for (std::size_t size = 1; size < whole.size(); ++size) {
        INFO(whole.substr(0, size));
        CHECK(load(std::string_view(whole).substr(0, size)).error().code == errc::unexpected_end);
    }
}

TEST_CASE("an escaped key matches") { CHECK(load(R"({"h\u0070":2})")->hp == 2); }

TEST_CASE("an error has a path, a line and a column") {
    const auto game = load("{\"party\":[\n  {\"hp\":1},\n  {\"hp\":\"x\"}]}");
    CHECK(game.error().message() == R"(/party/1/hp at line 3, column 9: expected an integer, found the string "x")");
}

TEST_CASE("a message never holds a terminal escape, nor a huge value") {
    const std::string message =
        load("{\"\\u001b[2J\\u009b\":1}", {.unknown_keys = ks::key_policy::reject}).error().message();
    CHECK(message.starts_with("/\\x1B[2J\\xC2\\x9B at line 1"));
    CHECK(load(R"({"hp":")" + std::string(100000, 'x') + "\"}").error().message().size() < 200);
}

TEST_CASE("from_json_into keeps absent fields, replaces lists, and changes nothing on failure") {
    Game game;
    game.fov = 100;
    game.party = {{1, 1}, {2, 2}};
    const Game before = game;
    CHECK_FALSE(ks::from_json_into(game, R"({"hp":1,"party":[{"hp":9},{"hp":"x"}]})"));
    CHECK_FALSE(ks::from_json_into(game, R"({"hp":1} x)"));
    CHECK(game == before);
    for (const char* text : {R"({"hp":1,"party":[{"hp":9}]})", R"({"party":[{"hp":9}],"hp":1})"}) {
        game = before;
        CHECK(ks::from_json_into(game, text));
        CHECK(game.hp == 1);
        CHECK(game.fov == 100);
        CHECK(game.party == std::vector<Member>{{9, 5}});
    }
}

TEST_CASE("salvage leaves out what does not fit and lists it, but never takes broken text") {
    const auto game = load(R"({"hp":"x","level":300,"fov":5,"party":[{"hp":[1]},7,{"mp":2}]})", {.salvage = true});
    CHECK(*game == Game{.fov = 5, .name{}, .leader{}, .party = {{10, 5}, {10, 2}}});
    CHECK(warnings_of(game) == place(errc::dropped_value, "/hp") + place(errc::dropped_value, "/level") +
                                   place(errc::dropped_value, "/party/0/hp") + place(errc::dropped_value, "/party/1"));
    CHECK(load(R"({"hp":[1 2]})", {.salvage = true}).error().code == errc::syntax);
}

struct with_long_default {
    std::string text = "a default that is too long to be kept in the string itself";
};

TEST_CASE("a string of any length replaces a default, however near the end of the text it is") {
    for (std::size_t size = 0; size <= 34; ++size) {
        for (std::size_t after = 0; after <= 18; ++after) {
            const std::string text(size, 'x');
            const auto read = ks::from_json<with_long_default>(R"({"text":")" + text + "\"}" + std::string(after, ' '));
            REQUIRE(read);
            REQUIRE(read->text == text);
            REQUIRE(read->text.c_str()[size] == '\0');
        }
    }
}

}  // namespace input_test
