#include <cstddef>
#include <cstring>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/unicode.hpp>
#include <keepsake/json/rescue.hpp>

#include "support/json.hpp"

namespace strings_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::mentions;
using support::place;
using support::warnings_of;

struct Named {
    std::string name;
};
struct Nameless {
    int hp = 0;
};
struct Label {
    char text[8];
};
struct Renamed {
    std::string title;
};

}  // namespace strings_test

template <> struct keepsake::describe<strings_test::Label> {
    static constexpr auto value = members(field<&strings_test::Label::text>);
};
template <> struct keepsake::describe<strings_test::Renamed> {
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& json) { json.rename("name", "title"); }));
    static constexpr auto value = record().versioned(1);
};

namespace strings_test {

/// Text of several scripts, with characters that need an escape and, unless it is to be valid, bad bytes.
std::string random_text(std::mt19937& random, bool is_valid) {
    constexpr std::string_view pieces[]{"a",  " ",  "word ", "é",    "ж",    "あ",   "語",   "🔥",       "\"",
                                        "\\", "\n", "\x01",  "\x80", "\xC3", "\xA9", "\xFF", "\xE3\x81", "\xED\xA0"};
    const std::size_t kinds = is_valid ? 1 + random() % 12 : std::size(pieces);
    std::string text;
    for (std::size_t left = random() % (random() % 8 == 0 ? 400 : 24); left != 0; --left)
        text += pieces[random() % kinds];
    return text;
}

TEST_CASE("a byte that is not UTF-8 is written as an escape, with no warning") {
    const auto text = ks::to_json(Named{"Ren\xE9 é\xE3\x81"});
    CHECK(*text == R"({"name":"Ren\udce9 é\udce3\udc81"})");
    CHECK(text.warnings().empty());
    CHECK(ks::from_json<Named>(R"({"name":"\uDCE9\u00e9\udc80"})")->name == "\xE9é\x80");
}

TEST_CASE("any bytes load as they were, as a value and as a key, by every way of reading") {
    using texts = std::map<std::string, std::string>;
    std::mt19937 random(22);
    for (int round = 0; round < 2000; ++round) {
        const texts saved{{random_text(random, round % 2 == 0), random_text(random, round % 3 != 0)}};
        const std::string json = *ks::to_json(saved, {.pretty = round % 5 == 0});
        REQUIRE(ks::detail::decodes_as_utf8(json));
        REQUIRE(ks::check_json(json));
        REQUIRE(**support::read_predicted<texts>(json) == saved);
        REQUIRE(*support::read_unpredicted<texts>(json) == saved);
        REQUIRE(*ks::from_value<texts>(*ks::from_json<ks::value>(json)) == saved);
        REQUIRE(*ks::from_json<texts>(*ks::rescue_json(json)) == saved);
        REQUIRE(*ks::unquote_json(*ks::to_json(saved.begin()->first)) == saved.begin()->first);
        REQUIRE(ks::from_json<Nameless>(R"({"old":)" + json + R"(,"hp":1})")->hp == 1);
    }
}

TEST_CASE("a long text with much that is not ASCII is checked as a whole, and a late bad byte is still kept") {
    std::mt19937 random(23);
    std::vector<std::string> lines(3000);
    for (std::string& line : lines) line = "é" + random_text(random, true);
    for (const std::string last : {"", "\xFF", "語\xE3\x81", "\u2028"}) {
        lines.back() = last;
        for (const auto dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
            std::string one_by_one;
            for (const std::string& line : lines) one_by_one += "," + *ks::to_json(line, {.dialect = dialect});
            const auto text = ks::to_json(lines, {.dialect = dialect});
            REQUIRE(*text == "[" + one_by_one.substr(1) + "]");
            const bool is_lost = dialect != ks::dialect::native && !ks::detail::decodes_as_utf8(last);
            CHECK(warnings_of(text) == (is_lost ? place(errc::invalid_utf8, "/2999") : ""));
            CHECK((**support::read_predicted<std::vector<std::string>>(*text) == lines) != is_lost);
        }
    }
#if !defined(KEEPSAKE_NO_OS)
    CHECK(ks::detail::vector_utf8_check != nullptr);
#endif
}

TEST_CASE("a raw byte that is not UTF-8 is refused wherever it stands, also in what is skipped") {
    using lists = std::map<std::string, std::vector<std::string>>;
    std::vector<std::string> lines(900, "語語語 é");
    lines[400] = std::string(9000, 'a');
    lines[700] = std::string(20000, 'a') + "é";
    const std::string json = *ks::to_json(lists{{"old", lines}});
    for (std::size_t at = 0; at < json.size(); at += at % 8192 < 64 || at % 8192 > 8128 ? 1 : 61) {
        std::string spoilt = json;
        spoilt[at] = static_cast<unsigned char>(json[at]) < 0x80 ? '\x80' : 'x';
        REQUIRE_FALSE(support::read_predicted<lists>(spoilt));
        REQUIRE_FALSE(support::read_predicted<Nameless>(spoilt));
    }
    CHECK_FALSE(ks::unquote_json("\"\xE9\""));
}

TEST_CASE("bad bytes in a text that is checked as a whole move the later warnings along") {
    std::mt19937 random(25);
    std::pair<std::vector<std::string>, Label> both{std::vector<std::string>(300, "é"), {"a\0b"}};
    std::string one_by_one;
    for (std::size_t i = 0; i < both.first.size(); ++i) {
        if (i > 50) both.first[i] = random_text(random, false);
        one_by_one += "," + *ks::to_json(both.first[i]);
    }
    const auto text = ks::to_json(both);
    CHECK(*text == "[[" + one_by_one.substr(1) + R"(],{"text":"a"}])");
    CHECK(warnings_of(text) == place(errc::lossy_value, "/1/text"));
}

TEST_CASE("text in which all but ASCII is escaped reads as the same text") {
    constexpr std::string_view pieces[][2]{{"a", "a"},
                                           {" ", " "},
                                           {"\\u0041", "A"},
                                           {"\\u0080", "\u0080"},
                                           {"\\u0436", "ж"},
                                           {"\\u07FF", "\u07FF"},
                                           {"\\u0800", "\u0800"},
                                           {"\\u8a9e", "語"},
                                           {"\\ud7ff", "\uD7FF"},
                                           {"\\uffff", "\xEF\xBF\xBF"},
                                           {"\\ud83d\\udd25", "🔥"},
                                           {"\\\\", "\\"},
                                           {"\\\"", "\""},
                                           {"\\/", "/"},
                                           {"a longer run of plain text", "a longer run of plain text"}};
    std::mt19937 random(24);
    for (int round = 0; round < 2000; ++round) {
        std::string json = "\"";
        std::string meant;
        const std::size_t kinds = 1 + random() % std::size(pieces);
        const std::size_t first = random() % std::size(pieces);
        for (std::size_t left = random() % (round % 10 == 0 ? 900 : 40); left != 0; --left) {
            const auto& piece = pieces[(first + random() % kinds) % std::size(pieces)];
            json += piece[0];
            meant += piece[1];
        }
        REQUIRE(**support::read_predicted<std::string>(json + '"') == meant);
        for (const char* bad : {"\\u04g6\"", "\\x\"", "\t\"", "\\u043", "\\"})
            REQUIRE_FALSE(ks::from_json<std::string>(json + bad + std::string(random() % 2 * 80, ' ')));
    }
}

TEST_CASE("other lone surrogates, and escapes of bytes that are UTF-8, are refused where they stand") {
    for (const std::string bad : {R"(\udc00)", R"(\udc7f)", R"(\udd00)", R"(\ud800)", R"(\udcc3\udca9)",
                                  R"(\udce3\udc81\udc82)", R"(\udcf0\udc9f\udc94\udca5)"}) {
        const std::string json = R"({"name":"\udcff)" + bad + R"(, and more"})";
        CHECK(failure_of(ks::from_json<Named>(json)) == place(errc::syntax, "/name"));
        CHECK(ks::from_json<Nameless>(json).error().column == 16);
    }
    CHECK(mentions(ks::check_json(R"("\udcc3\udca9")").error(), "spell a character"));
    CHECK(*ks::from_json<std::string>(R"("\ud83d\udc80")") == "💀");
}

TEST_CASE("the foreign dialects write U+FFFD, with a warning") {
    for (const auto dialect : {ks::dialect::unity, ks::dialect::newtonsoft}) {
        const auto text = ks::to_json(Named{"A\xE3\x81"}, {.dialect = dialect});
        CHECK(*text == "{\"name\":\"A\uFFFD\"}");
        CHECK(warnings_of(text) == place(errc::invalid_utf8, "/name"));
    }
}

TEST_CASE("the Unicode strings hold only Unicode") {
    CHECK(failure_of(ks::from_json<std::vector<std::u16string>>(R"(["\udce9"])")) == place(errc::invalid_utf8, "/0"));
    CHECK(failure_of(ks::from_json<std::u8string>(R"("\udce9")")) == place(errc::invalid_utf8, ""));
    const auto text = ks::to_json(std::u8string(1, char8_t{0xE9}));
    CHECK(*text == "\"\uFFFD\"");
    CHECK(warnings_of(text) == place(errc::invalid_utf8, ""));
}

TEST_CASE("a path keeps its bytes where file names are bytes") {
    const auto path = ks::from_json<std::filesystem::path>(R"("mods/Ren\udce9")");
    if constexpr (sizeof(std::filesystem::path::value_type) == 1) {
        CHECK(*ks::to_json(*path) == R"("mods/Ren\udce9")");
    } else {
        CHECK(failure_of(path) == place(errc::invalid_utf8, ""));
    }
}

TEST_CASE("a char array keeps its bytes, and its last character when it is full") {
    for (const char* bytes : {"12345678", "123456é", "1234567\xE3", "123456\xE3\0", "1\xE3\0\0\0\0\0\0"}) {
        Label label{};
        std::memcpy(label.text, bytes, 8);
        const auto text = ks::to_json(label);
        CHECK(text.warnings().empty());
        CHECK(std::memcmp(ks::from_json<Label>(*text)->text, bytes, 8) == 0);
        CHECK(std::memcmp(support::read_unpredicted<Label>(*text)->text, bytes, 8) == 0);
    }
    CHECK(mentions(ks::from_json<Label>(R"({"text":"123456789"})").error(), "at most 8 bytes"));
}

TEST_CASE("a char array that is repaired for a foreign dialect still fits, and keeps its NUL") {
    const ks::write_options unity{.dialect = ks::dialect::unity};
    const auto cut = ks::to_json(Label{"12345\xE9"}, unity);
    CHECK(*cut == R"({"text":"12345"})");
    REQUIRE(warnings_of(cut) == place(errc::invalid_utf8, "/text"));
    CHECK(mentions(cut.warnings()[0], "cut short"));
    CHECK(*ks::to_json(Label{{'1', '2', '3', '4', '5', '6', '7', '8'}}, unity) == R"({"text":"12345678"})");
}

TEST_CASE("bytes pass through a migration, and a rescue keeps them") {
    CHECK(ks::from_json<Renamed>(R"({"name":"Ren\udce9"})")->title == "Ren\xE9");
    CHECK(*ks::rescue_json(R"(["Ren\udce9","cut sh)") == R"(["Ren\udce9"])");
}

}  // namespace strings_test
