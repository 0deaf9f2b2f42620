#include <cstdint>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "support/everything.hpp"
#include "support/json.hpp"

namespace value_test {

namespace ks = keepsake;

ks::value parse(std::string_view text) { return *ks::from_json<ks::value>(text); }

TEST_CASE("a value keeps the order of keys, and each number as it was written") {
    const std::string text = R"({"z":1.50,"a":[1E+2,-0,123456789012345678901234567890],"m":{"":null,"t":true}})";
    CHECK(*ks::to_json(parse(text)) == text);
}

TEST_CASE("values are equal by content") {
    CHECK(parse(R"({"a":1.50,"b":[0]})") == parse(R"({"b":[-0.0],"a":15e-1})"));
    CHECK(parse("9007199254740993") != parse("9007199254740992"));
    CHECK(parse("[1,2]") != parse("[2,1]"));
    CHECK(parse("1") != parse(R"("1")"));
    CHECK(parse(R"({"a":1})") != parse(R"({"b":1})"));
}

TEST_CASE("get gives only what fits") {
    const ks::value json = parse(R"({"n":3.0,"big":300,"half":0.5,"s":"x","t":true})");
    CHECK(json["n"].get<int>() == 3);
    CHECK(json["half"].get<float>() == 0.5F);
    CHECK(json["s"].get<std::string>() == "x");
    CHECK(json["t"].get<bool>() == true);
    CHECK_FALSE(json["big"].get<std::uint8_t>());
    CHECK_FALSE(json["half"].get<int>());
    CHECK_FALSE(json["s"].get<double>());
    CHECK(json["absent"]["deeper"].is_null());
}

TEST_CASE("editing is safe when the source is part of the target") {
    ks::value json = ks::value::object{{"coins", "more coins than fit inside a string"}};
    for (int i = 0; i < 20; ++i) json["copy" + std::to_string(i)] = json["coins"];
    CHECK(json["copy19"] == json["coins"]);
    json = json["copy3"];
    CHECK(json == "more coins than fit inside a string");

    json = parse(R"({"a":1,"b":2,"c":3})");
    CHECK(json.rename("c", "a"));
    CHECK_FALSE(json.rename("c", "b"));
    json["list"] = ks::value::array{1, 2.5F, nullptr};
    CHECK(*ks::to_json(json) == R"({"b":2,"a":3,"list":[1,2.5,null]})");
    CHECK(json.erase("b"));
    CHECK_FALSE(json.contains("b"));
}

TEST_CASE("a number that is moved from becomes null") {
    ks::value json = parse(R"({"hp":5,"stats":{}})");
    json["stats"]["hp"] = std::move(json["hp"]);
    CHECK(*ks::to_json(json) == R"({"hp":null,"stats":{"hp":5}})");
}

TEST_CASE("the last of a repeated key wins, with a warning") {
    const auto json = ks::from_json<ks::value>(R"({"a":1,"b":{"a":0},"a":2,"a":3})");
    CHECK(*ks::to_json(*json) == R"({"b":{"a":0},"a":3})");
    CHECK(json.warnings().size() == 2);
}

TEST_CASE("a JSON Pointer finds a value") {
    const ks::value json = parse(R"({"a/b":[5,{"~":6}],"":7})");
    CHECK(*ks::find_pointer(json, "/a~1b/1/~0") == 6);
    CHECK(*ks::find_pointer(json, "/") == 7);
    CHECK(ks::find_pointer(json, "") == &json);
    for (const char* absent : {"a~1b", "/a~1b/2", "/a~1b/01", "/a~1b/-1", "/a~2b", "/a~1b/0/x"}) {
        CHECK(ks::find_pointer(json, absent) == nullptr);
    }
}

TEST_CASE("structs convert to values and back") {
    auto json = ks::to_value(everything::Potion{"red", 2});
    CHECK((*json)["name"] == "red");
    CHECK(ks::from_value<everything::Potion>(*json)->strength == 2);
    (*json)["strength"] = false;
    CHECK(ks::from_value<everything::Potion>(*json).error().message() == "/strength: expected a number, found false");
}

}  // namespace value_test
