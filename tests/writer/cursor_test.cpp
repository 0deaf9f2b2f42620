#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json/cursor.hpp>
#include <keepsake/json/text.hpp>
#include <keepsake/json/write.hpp>

namespace cursor_test {

namespace ks = keepsake;

std::string tokens_of(std::string_view text) {
    std::string all;
    for (ks::json_cursor cursor(text); !cursor.at_end();) all.append(cursor.next()).append("|");
    return all;
}

std::string items_of(std::string_view text) {
    std::string all;
    for (ks::json_items item(text); item.next();) all.append(item.key).append("=").append(item.value).append("|");
    return all;
}

std::string fault_in(std::string_view text, const ks::read_options& options = {}) {
    const auto valid = ks::check_json(text, options);
    return valid ? "" : valid.error().message();
}

TEST_CASE("the cursor gives each token as it is spelled") {
    CHECK(tokens_of(" {\"a\\\"]\" :\r\n[-1.5e3,true]}\t") == R"({|"a\"]"|:|[|-1.5e3|,|true|]|}|)");
    CHECK(tokens_of("1// \"\n/* ] */2/3") == "1|// \"|/* ] */|2|/|3|");
    CHECK(tokens_of("[\"open, 1]\\") == "[|\"open, 1]\\|");
    CHECK(tokens_of("[/*/ 1]") == "[|/*/ 1]|");
    CHECK(ks::json_cursor({}).next().empty());

    ks::json_cursor cursor(R"(/**/ [{"a":"]"} /*]*/] 7 [1)");
    CHECK(cursor.skip_comments().next_value() == R"([{"a":"]"} /*]*/])");
    CHECK(cursor.peek() == '7');
    CHECK(cursor.next_value() == "7");
    CHECK(cursor.rest() == "[1");
    CHECK(cursor.next_value().empty());
    CHECK(cursor.at_end());
}

TEST_CASE("json_items steps through members and elements") {
    CHECK(items_of(R"({"\u0041":[1, 2],"":{}})") == "A=[1, 2]|={}|");
    CHECK(items_of("\xEF\xBB\xBF/**/{/**/7/**/:/**/2/**/,/**/-12:1,/**/}") == "7=2|-12=1|");
    CHECK(items_of(R"([ "a" , null ])") == R"(="a"|=null|)");
    for (const char* none : {"[]", "{ }", "7", "\"[1]\"", ""}) CHECK(items_of(none).empty());

    ks::json_items member(R"({ "a": 1, "b": 2 })");
    REQUIRE(member.next());
    CHECK(member.whole == R"("a": 1, )");
}

TEST_CASE("check_json names the cause and the place") {
    CHECK(fault_in("\xEF\xBB\xBF[1]").empty());
    CHECK(fault_in("{\"a\":[1,\n2 3]}") == "/a/1 at line 2, column 3: expected ',' or ']', found '3'");
    CHECK(ks::check_json("[1,/**/NaN,]", {.lenient = true}));
    CHECK(ks::check_json("[1,]").error().found == "a trailing comma");
    CHECK(ks::check_json("[[1]]", {.limits = {.max_depth = 1}}).error().code == ks::errc::too_deep);
    CHECK(ks::check_json("[1]", {.limits = {.max_size = 2}}).error().code == ks::errc::too_large);
}

TEST_CASE("a bare integer is a key only when lenient") {
    const ks::read_options lenient{.lenient = true};
    CHECK(fault_in("{7:2,-12:1}", lenient).empty());
    CHECK(fault_in("{7:2}") ==
          "/7 at line 1, column 2: expected a key in double quotes, found the bare key 7; set read_options.lenient to "
          "accept it");
    CHECK(ks::check_json("{7:2,-12:{3:[0,x]}}", lenient).error().path == "/-12/3/1");
    for (const char* text : {"{1.5:2}", "{1e2:2}", "{07:2}", "{+7:2}", "{-:2}", "{a:2}", "{true:2}"}) {
        CHECK(ks::check_json(text, lenient).error().code == ks::errc::syntax);
        CHECK(fault_in(text).find("lenient") == std::string::npos);
    }
    for (const char* cut : {"{-", "{-1", "{7:"}) {
        CHECK(ks::check_json(cut, lenient).error().code == ks::errc::unexpected_end);
    }
}

TEST_CASE("reformat_json changes the layout and no token") {
    constexpr std::string_view text = "\xEF\xBB\xBF{ 7 : [1.50, NaN, ], // note\n \"a, \":{ }, }";
    CHECK(*ks::reformat_json(text) == R"({7:[1.50,NaN],"a, ":{}})");
    CHECK(*ks::reformat_json(text, {.pretty = true}) == "{\n  7: [\n    1.50,\n    NaN\n  ],\n  \"a, \": {}\n}");
    CHECK(ks::reformat_json("]]", {.pretty = true}).error().code == ks::errc::syntax);
    CHECK(ks::reformat_json("[1]", {.pretty = true, .limits = {.max_size = 6}}).error().code == ks::errc::too_large);
}

TEST_CASE("crlf ends pretty lines, and counts against max_size") {
    const std::vector<std::string> lines{"a\n", "b"};
    const std::string expected = "[\r\n  \"a\\n\",\r\n  \"b\"\r\n]";
    ks::write_options options{.pretty = true, .limits = {.max_size = expected.size()}, .crlf = true};
    CHECK(*ks::to_json(lines, options) == expected);
    --options.limits.max_size;
    CHECK(ks::to_json(lines, options).error().code == ks::errc::too_large);
    CHECK(*ks::to_json(lines, {.crlf = true}) == R"(["a\n","b"])");
}

TEST_CASE("strings, numbers and pointers as tokens") {
    CHECK(*ks::unquote_json(R"("a\n\u00e9")") == "a\n\xC3\xA9");
    for (const char* bad : {"", "a", "\"", "\"a", "\"a\"b", R"("\ud800")", "\"\xFF\""}) CHECK(!ks::unquote_json(bad));
    CHECK(ks::is_json_number("-0.5e3"));
    CHECK(!ks::is_json_number("01"));
    CHECK(ks::same_json_number("1.50", "15e-1"));
    CHECK(!ks::same_json_number("18446744073709551557", "18446744073709551558"));
    CHECK(!ks::same_json_number("NaN", "NaN"));
    CHECK(ks::child_pointer("/a", "b/~") == "/a/b~1~0");
}

TEST_CASE("any bytes can be stepped through, and a new layout keeps what is valid") {
    const std::vector<std::string_view> pieces{"{", "}", "[", "]", ",",  ":",  "\"",  "\"a\"",
                                               "7", " ", "/", "*", "\n", "\\", "\xFF"};
    std::mt19937 random(1);
    int valid = 0;
    for (int round = 0; round < 20000; ++round) {
        std::string joined;
        for (auto count = random() % 8; count > 0; --count) joined += pieces[random() % pieces.size()];
        // With no NUL after it, so that a sanitizer sees a read past the end.
        const std::vector<char> bytes(joined.begin(), joined.end());
        const std::string_view text(bytes.data(), bytes.size());
        REQUIRE(tokens_of(text).size() <= 2 * text.size());
        REQUIRE(items_of(text).size() <= 3 * text.size());
        const auto pretty = ks::reformat_json(text, {.pretty = true});
        if (!pretty) continue;
        ++valid;
        REQUIRE(*ks::reformat_json(*pretty) == *ks::reformat_json(text));
    }
    CHECK(valid > 100);
}

}  // namespace cursor_test
