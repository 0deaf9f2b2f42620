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

#include <keepsake/json.hpp>

namespace lazy_value_test {

namespace ks = keepsake;

/// Its step takes the member "json" away with it, and so past the end of the load and of the text.
struct Envelope {};
inline std::optional<ks::value> taken_by_step;

}  // namespace lazy_value_test

template <> struct keepsake::describe<lazy_value_test::Envelope> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& envelope) {
        lazy_value_test::taken_by_step = std::move(envelope["json"]);
        envelope = keepsake::value::object();
    }));
};

namespace lazy_value_test {

const std::string sample =
    R"( {"name":"a \"b\" ]\\", "list":[1,-2.50e3,true,false,null,[],{},[ ],{ },[["]"],{"}":"\u00e9"}]],
         "units" : [{"id":1,"bag":["a long name of an item","another long name of an item"],"at":{"x":0}},
                    {"id":2,"bag":[],"note":"é, and some more text"}],
         "a":{"a":1,"b":2,"\u0063":3} } )";

std::string in_envelope(const std::string& text) { return R"({"json":)" + text + "}"; }

std::optional<ks::value> lazily(const std::string& text, const ks::limits& most = {}) {
    const bool is_read = static_cast<bool>(ks::from_json<Envelope>(in_envelope(text), {.limits = most}));
    std::optional<ks::value> json = std::exchange(taken_by_step, std::nullopt);
    return is_read ? std::move(json) : std::nullopt;
}

TEST_CASE("a slice is made of just what the reader takes, and gives the same") {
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
        const auto eager = ks::from_json<ks::value>(in_envelope(text), {.limits = most});
        const auto lazy = lazily(text, most);
        INFO(text);
        REQUIRE(lazy.has_value() == static_cast<bool>(eager));
        if (!lazy) continue;
        ++taken;
        REQUIRE(*ks::to_json(ks::value(*lazy)) == *ks::to_json((*eager)["json"]));
        REQUIRE(*lazy == (*eager)["json"]);
    }
    CHECK(taken > 1000);
    CHECK(taken < 2500);
}

TEST_CASE("only what is looked into is built") {
    const ks::value json = lazily(sample).value_or(nullptr);
    CHECK(json.type() == ks::value::kind::object);
    CHECK(json.as_array() == nullptr);
    REQUIRE(unread_part(json) != nullptr);
    CHECK(json["units"].as_array()->front()["id"] == 1);
    CHECK(unread_part(json) == nullptr);
    CHECK(unread_part(json["units"].as_array()->front()["at"]) != nullptr);
    CHECK(unread_part(json["a"]) != nullptr);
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
