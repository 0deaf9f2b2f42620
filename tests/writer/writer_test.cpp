#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json/write.hpp>

namespace writer_test {

namespace ks = keepsake;

struct Room {
    std::string name = "Attic";
    std::vector<int> empty;
    std::map<std::string, float> lights{{"lamp", 0.15F}};
    std::vector<bool> doors{true, false};
};

TEST_CASE("compact and pretty") {
    CHECK(*ks::to_json(Room{}) == R"({"name":"Attic","empty":[],"lights":{"lamp":0.15},"doors":[true,false]})");
    Room room;
    room.name = R"(a:[,"\)";
    CHECK(*ks::to_json(room, {.pretty = true}) == R"({
  "name": "a:[,\"\\",
  "empty": [],
  "lights": {
    "lamp": 0.15
  },
  "doors": [
    true,
    false
  ]
})");
}

TEST_CASE("a special character is found at every place in a string of every length") {
    const std::map<std::string, std::string> spellings{{"\"", "\\\""}, {"\\", "\\\\"}, {"\x1F", "\\u001f"},
                                                       {" ", " "},     {"!", "!"},     {"#", "#"},
                                                       {"é", "é"},     {"🔥", "🔥"},   {"\xFF", "\\udcff"}};
    std::string out;
    for (const auto& [raw, spelt] : spellings) {
        for (std::size_t before = 0; before < 70; ++before) {
            for (std::size_t after = 0; after < 40; ++after) {
                const std::string head(before, 'h');
                const std::string tail(after, 't');
                const auto written = ks::to_json_into(out, std::string(head).append(raw).append(tail));
                REQUIRE(out == std::string("\"").append(head).append(spelt).append(tail).append("\""));
                REQUIRE(written.warnings().empty());
            }
        }
    }
}

TEST_CASE("overlong forms, surrogates and values past Unicode are repaired in a foreign dialect") {
    for (const std::string bad : {"\xC0\x80", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80"}) {
        std::string repaired = "\"";
        for (std::size_t i = 0; i < bad.size(); ++i) repaired += "\xEF\xBF\xBD";
        CHECK(*ks::to_json(bad + "abc", {.dialect = ks::dialect::unity}) == repaired + "abc\"");
    }
}

TEST_CASE("long strings of escapes, and long bytes, fit") {
    CHECK(ks::to_json(std::string(100000, '\x01'))->size() == 600002);
    CHECK(*ks::to_json(std::vector<std::byte>(30000)) == '"' + std::string(40000, 'A') + '"');
}

TEST_CASE("to_json_into replaces the text and reuses its capacity") {
    std::string out(100000, 'x');
    const char* const buffer = out.data();
    CHECK(ks::to_json_into(out, std::vector<int>{1, 2}));
    CHECK(out == "[1,2]");
    CHECK(ks::to_json_into(out, std::vector<int>(20000, 7)));
    CHECK(out.size() == 40001);
    CHECK(static_cast<const void*>(out.data()) == buffer);
}

TEST_CASE("a write stops at any size limit, with little memory and no text") {
    const std::vector<Room> rooms(2000);
    for (const bool pretty : {false, true}) {
        for (std::size_t limit = 0; limit < 3000; limit += 61) {
            std::string out = "stale";
            CHECK(ks::to_json_into(out, rooms, {.pretty = pretty, .limits = {.max_size = limit}}).error().code ==
                  ks::errc::too_large);
            CHECK(out.empty());
            CHECK(out.capacity() < 16000);
        }
    }
    const std::size_t compact = ks::to_json(rooms)->size();
    CHECK(ks::to_json(rooms, {.pretty = true, .limits = {.max_size = compact}}).error().code == ks::errc::too_large);
}

}  // namespace writer_test
