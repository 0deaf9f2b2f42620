#include <array>
#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#if !defined(KEEPSAKE_NO_THREADS)
#include <thread>
#endif

#include <doctest/doctest.h>

#include <keepsake/detail/json/value/lazy_read.hpp>
#include <keepsake/json.hpp>

namespace lazy_value_test {

namespace ks = keepsake;

const std::string sample =
    R"( {"name":"a \"b\" ]\\", "list":[1,-2.50e3,true,false,null,[],{},[ ],{ },[["]"],{"}":"\u00e9"}]],
         "units" : [{"id":1,"bag":["a long name of an item","another long name of an item"],"at":{"x":0}},
                    {"id":2,"bag":[],"note":"é, and enough text for this one to have an extent"}],
         "a":{"a":1,"b":2,"\u0063":3} } )";

std::optional<ks::value> lazily(std::string text, const ks::limits& most = {}) {
    return ks::detail::read_lazily(text, most);
}

TEST_CASE("a lazy read takes just what the reader takes without a word, and gives the same") {
    std::mt19937 random(1);
    constexpr std::string_view bytes = "[]{},:\"\\ abc01-.e\n\xC3";
    int taken = 0;
    for (int turn = 0; turn < 3000; ++turn) {
        std::string text = sample;
        for (int edit = 0; edit < turn % 3; ++edit) {
            const std::size_t at = random() % text.size();
            const std::size_t removed = random() % 2;
            const std::size_t added = random() % 2;
            text.replace(at, removed, added, bytes[random() % bytes.size()]);
        }
        const ks::limits most{.max_depth = turn % 10 == 0 ? 3U + static_cast<unsigned>(turn % 4) : 20U};
        const auto eager = ks::from_json<ks::value>(text, {.limits = most});
        const auto lazy = lazily(text, most);
        INFO(text);
        REQUIRE(lazy.has_value() == (eager && eager.warnings().empty()));
        if (!lazy) continue;
        ++taken;
        REQUIRE(*ks::to_json(ks::value(*lazy)) == *ks::to_json(*eager));
        REQUIRE(*lazy == *eager);
    }
    CHECK(taken > 1000);
    CHECK(taken < 2500);
}

TEST_CASE("a repeated key is left to the reader, in an object of any width") {
    std::string members;
    for (int i = 0; i < 100; ++i) {
        members += '"' + std::to_string(i) + "\":{\"0\":0},";
        CHECK(lazily("[{" + members + R"("last":0}])"));
        CHECK_FALSE(lazily("[{" + members + R"("\u0030":0}])"));
    }
}

TEST_CASE("only what is looked into is built") {
    const ks::value json = lazily(sample).value_or(nullptr);
    CHECK(json.type() == ks::value::kind::object);
    CHECK(json.as_array() == nullptr);
    REQUIRE(unread_part(json) != nullptr);
    CHECK(json["units"].as_array()->front()["id"] == 1);
    CHECK(unread_part(json) == nullptr);
    CHECK(unread_part(json["units"].as_array()->front()["at"])->text() == R"({"x":0})");
    CHECK(unread_part(json["a"])->text() == R"({"a":1,"b":2,"\u0063":3})");
}

TEST_CASE("copies and parts of a lazy value are values of their own") {
    ks::value json = lazily(sample).value_or(nullptr);
    const ks::value before = json;
    json["a"]["b"] = 5;
    const ks::value after = json;
    json["a"]["b"] = 6;
    CHECK(before["a"]["b"] == 2);
    CHECK(after["a"]["b"] == 5);

    const ks::value list = std::move(json["list"]);
    CHECK(json["list"] == ks::value::array());
    CHECK(list.size() == 10);
    json = std::move(json["units"]);
    json = json.as_array()->front();
    json = json["at"];
    CHECK(*ks::to_json(json, {.pretty = true}) == "{\n  \"x\": 0\n}");
}

#if !defined(KEEPSAKE_NO_THREADS)
TEST_CASE("threads that look into one const value see the same members") {
    for (int turn = 0; turn < 50; ++turn) {
        const ks::value json = lazily(sample).value_or(nullptr);
        std::array<const ks::value*, 2> found{};
        std::thread other([&] { found[0] = ks::find_pointer(json, "/units/0/at/x"); });
        found[1] = ks::find_pointer(json, "/units/0/at/x");
        other.join();
        REQUIRE(found[0] != nullptr);
        REQUIRE(found[0] == found[1]);
    }
}
#endif

}  // namespace lazy_value_test
