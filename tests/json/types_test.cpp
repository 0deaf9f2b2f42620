#include <array>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/atomic.hpp>
#include <keepsake/adapters/complex.hpp>
#include <keepsake/adapters/shared_ptr.hpp>
#include <keepsake/adapters/unicode.hpp>

#include "support/everything.hpp"
#include "support/json.hpp"

namespace types_test {

namespace ks = keepsake;
namespace chrono = std::chrono;
using everything::Item;
using everything::Mood;
using everything::Potion;
using everything::Sword;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

/// `original` is written as `json`, which both paths read back.
template <class T> void check_form(const T& original, const std::string& json) {
    CHECK(*ks::to_json(original) == json);
    CHECK((*ks::from_json<T>(json) == original));
    CHECK((*support::read_unpredicted<T>(json) == original));
}

template <class T> void check_extremes() {
    using limits = std::numeric_limits<T>;
    const std::string most = std::to_string(+limits::max());
    check_form(limits::min(), std::to_string(+limits::min()));
    check_form(limits::max(), most);
    // No type's largest value ends in 9.
    CHECK(ks::from_json<T>(most.substr(0, most.size() - 1) + static_cast<char>(most.back() + 1)).error().code ==
          errc::out_of_range);
}

TEST_CASE("an integer of each length is read, at the end of a text and before it") {
    for (const std::string space : {"", "                        "}) {
        std::uint64_t number = 0;
        for (unsigned digits = 1; digits <= 20; ++digits) {
            number = number * 10 + digits % 10;
            CHECK(*ks::from_json<std::uint64_t>(std::to_string(number) + space) == number);
            CHECK_FALSE(ks::from_json<std::uint64_t>("0" + std::to_string(number) + space));
            CHECK(static_cast<bool>(ks::from_json<std::int64_t>("-" + std::to_string(number) + space)) ==
                  (digits < 20));
        }
        CHECK_FALSE(ks::from_json<std::uint64_t>("18446744073709551616" + space));
        CHECK_FALSE(ks::from_json<std::uint64_t>("100000000000000000000" + space));
    }
}

TEST_CASE("every integer width") {
    check_extremes<std::int8_t>();
    check_extremes<std::uint8_t>();
    check_extremes<std::int16_t>();
    check_extremes<std::uint16_t>();
    check_extremes<std::int32_t>();
    check_extremes<std::uint32_t>();
    check_extremes<std::int64_t>();
    check_extremes<std::uint64_t>();
}

TEST_CASE("a char is a string of one character") {
    check_form('a', R"("a")");
    check_form('\xE9', R"("é")");
    CHECK(*ks::from_json<char>("65") == 'A');
    CHECK(ks::from_json<char>(R"("ab")").error().code == errc::invalid_value);
}

TEST_CASE("lists, arrays and tuples") {
    check_form(std::vector<bool>{true, false}, "[true,false]");
    check_form(std::list<int>{1, 2}, "[1,2]");
    check_form(std::multiset<int>{2, 1, 2}, "[1,2,2]");
    check_form(std::pair<int, std::string>{1, "a"}, R"([1,"a"])");
    check_form(std::tuple<>{}, "[]");
    using Cell = std::array<std::int16_t, 2>;
    check_form(Cell{1, 2}, "[1,2]");
    CHECK(ks::from_json<Cell>("[1]").error().message() == "line 1, column 1: expected 2 elements, found 1");
    CHECK(ks::from_json<Cell>("[1,2,3]").error().found == "3");
    CHECK(ks::from_json<std::pair<int, std::string>>("[1]").error().code == errc::wrong_length);
}

TEST_CASE("unordered containers are written in a stable order") {
    check_form(std::unordered_set<int>{10, -1, 9, 300}, "[-1,9,10,300]");
    check_form(std::unordered_map<std::string, int>{{"b", 1}, {"c", 2}, {"a", 3}}, R"({"a":3,"b":1,"c":2})");
    CHECK(*ks::to_json(std::unordered_set<std::bitset<5>>{4, 1, 2}) == R"(["00001","00010","00100"])");
}

TEST_CASE("maps have string, integer or enum keys, and others make an entry list") {
    check_form(std::unordered_map<int, Mood>{{-2, Mood::Calm}, {7, Mood::Angry}}, R"({"-2":"Calm","7":"Angry"})");
    check_form(std::map<Mood, bool>{{Mood::Angry, true}, {Mood{9}, false}}, R"({"Angry":true,"9":false})");
    check_form(std::multimap<int, int>{{1, 2}, {1, 3}}, R"([{"key":1,"value":2},{"key":1,"value":3}])");
    check_form(std::map<std::pair<int, std::string>, int>{{{1, "a"}, 2}}, R"([{"key":[1,"a"],"value":2}])");
    CHECK(failure_of(ks::from_json<std::unordered_map<int, Mood>>(R"({"x":0})")) == place(errc::type_mismatch, "/x"));
    const auto twice = ks::from_json<std::map<Mood, bool>>(R"({"Calm":true,"0":false})");
    CHECK_FALSE(twice->at(Mood::Calm));
    CHECK(warnings_of(twice) == place(errc::duplicate_key, "/0"));
}

TEST_CASE("a map whose keys are called keys and values reads back") {
    check_form(std::map<std::string, std::vector<int>>{{"keys", {1}}, {"values", {2}}}, R"({"keys":[1],"values":[2]})");
}

TEST_CASE("bytes are base64, and are read from numbers too") {
    using Bytes = std::vector<std::byte>;
    const Bytes four{std::byte{0xFB}, std::byte{0xFF}, std::byte{0}, std::byte{1}};
    check_form(four, R"("+/8AAQ==")");
    check_form(Bytes{}, R"("")");
    CHECK(*ks::from_json<Bytes>("[251,255,0,1]") == four);
    CHECK(*ks::from_json<Bytes>(R"("+\/8AAQ")") == four);
    for (const char* bad : {R"("A")", R"("A=AA")", R"("AA A")"})
        CHECK(ks::from_json<Bytes>(bad).error().code == errc::invalid_value);
    CHECK(failure_of(ks::from_json<Bytes>("[1,256]")) == place(errc::out_of_range, "/1"));
    CHECK(ks::from_json<std::array<std::byte, 3>>(R"("AA==")").error().code == errc::wrong_length);
}

TEST_CASE("a bitset can grow, and loses no set bit") {
    check_form(std::bitset<5>(6), R"("00110")");
    CHECK(*ks::from_json<std::bitset<5>>(R"("11")") == 3);
    CHECK(*ks::from_json<std::bitset<5>>(R"("0010001")") == 17);
    CHECK_FALSE(ks::from_json<std::bitset<5>>(R"("100000")"));
    CHECK_FALSE(ks::from_json<std::bitset<5>>(R"("12")"));
}

TEST_CASE("durations are counts, and times are ISO 8601") {
    using Time = chrono::sys_time<chrono::milliseconds>;
    check_form(chrono::minutes(90), "90");
    const Time evening{chrono::seconds(1791841200)};
    check_form(evening, R"("2026-10-12T21:40:00Z")");
    check_form(Time(chrono::milliseconds(-750)), R"("1969-12-31T23:59:59.25Z")");
    for (const char* text :
         {R"("2026-10-12 21:40")", R"("2026-10-12T23:10:00.0000000+01:30")", R"("2026-10-12t13:40-08")"}) {
        CHECK(*ks::from_json<Time>(text) == evening);
    }
    for (const char* text :
         {R"("2026-02-29")", R"("2026-10-12T24:00")", R"("10/12/2026")", R"("2026-10-12T21:40Zx")"}) {
        CHECK(ks::from_json<Time>(text).error().code == errc::invalid_value);
    }
    CHECK(ks::to_json(Time::max()).error().code == errc::out_of_range);

    using Fine = chrono::sys_time<chrono::nanoseconds>;
    check_form(Fine::min(), R"("1677-09-21T00:12:43.145224192Z")");
    check_form(Fine::max(), R"("2262-04-11T23:47:16.854775807Z")");
    CHECK(ks::from_json<Fine>(R"("1677-09-21T00:12:43.145224191Z")").error().code == errc::out_of_range);
    CHECK(ks::from_json<Fine>(R"("2262-04-11T23:47:16.854775808Z")").error().code == errc::out_of_range);
    check_form(chrono::sys_days(chrono::days(-1)), R"("1969-12-31T00:00:00Z")");
}

TEST_CASE("a path is UTF-8") { check_form(std::filesystem::path(u8"存档/żółw.png"), R"("存档/żółw.png")"); }

struct Holder {
    std::optional<int> first = 1;
    std::vector<std::unique_ptr<Sword>> swords;
};

TEST_CASE("optionals and pointers are null when empty") {
    const std::string text = R"({"first":null,"swords":[{"damage":2},null]})";
    CHECK(*ks::to_json(*ks::from_json<Holder>(text)) == text);
    CHECK(ks::from_json<Holder>("{}")->first == 1);
    CHECK(failure_of(ks::to_json(std::optional<std::optional<int>>(std::in_place))) == place(errc::lossy_value, ""));
}

TEST_CASE("a variant has stable tags") {
    using Loose = std::variant<std::monostate, int, std::string>;
    check_form(Loose{}, R"({"none":{}})");
    check_form(Loose{3}, R"({"int32":3})");
    CHECK(ks::from_json<Loose>("{}").error().code == errc::wrong_length);
    CHECK(ks::from_json<Loose>(R"({"int32":1,"string":""})").error().code == errc::wrong_length);

    check_form(Item(Sword{3}), R"({"$type":"sword","damage":3})");
    const auto late = ks::from_json<Item>(R"({"name":"red","$type":"flask"})");
    CHECK(*late == Item(Potion{"red"}));
    CHECK(warnings_of(late) == place(errc::renamed, "/$type"));
    CHECK(failure_of(ks::from_json<Item>(R"({"damage":3})")) == place(errc::missing_field, "/$type"));
    CHECK(ks::from_json<Item>(R"({"$type":"bow"})").error().expected == R"(one of "sword", "potion")");
}

struct Shared {
    std::atomic<int> kills;
    std::shared_ptr<const Sword> sword;
};

TEST_CASE("the opt-in types") {
    check_form(std::u16string(u"é🔥"), R"("é🔥")");
    check_form(std::u8string(u8"é"), R"("é")");
    CHECK(*ks::to_json(std::wstring(L"é🔥")) == R"("é🔥")");
    CHECK(warnings_of(ks::to_json(std::u16string(1, u'\xD800'))) == place(errc::invalid_utf8, ""));
    check_form(std::complex<float>(1, -2), "[1,-2]");

    Shared shared{1, std::make_shared<Sword>()};
    const auto other_owner = shared.sword;
    CHECK(ks::from_json_into(shared, R"({"kills":4,"sword":{"damage":9}})"));
    CHECK(*ks::to_json(shared) == R"({"kills":4,"sword":{"damage":9}})");
    CHECK(other_owner->damage == 1);
}

struct Line {
    std::pmr::string text;
};

struct Script {
    std::pmr::vector<Line> lines;
    std::pmr::map<std::pmr::string, Line> by_name;
};

TEST_CASE("std::pmr members load into the arena, however deep") {
    const std::string words = R"("more words than fit inside a string")";
    const std::string lines = R"("lines":[{"text":)" + words + "}]";
    const std::string by_name = R"("by_name":{)" + words + R"(:{"text":)" + words + "}}";
    const std::array texts{"{" + lines + "," + by_name + "}", "{" + by_name + "," + lines + "}"};
    for (const std::string& text : texts) {
        std::pmr::monotonic_buffer_resource arena;
        const auto script = ks::from_json<Script>(text, {.arena = &arena});
        CHECK(script->lines.get_allocator().resource() == &arena);
        CHECK(script->lines[0].text.get_allocator().resource() == &arena);
        CHECK(script->by_name.begin()->first.get_allocator().resource() == &arena);
        CHECK(script->by_name.begin()->second.text.get_allocator().resource() == &arena);
        CHECK(*ks::to_json(script->lines[0].text) == words);
    }
}

}  // namespace types_test
