#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "scene/game.hpp"

namespace body_test {

using namespace scene_game;
namespace detail = ks::detail;

TEST_CASE("a body that was edited by hand loads the same") {
    const std::string spaced = R"("saveables" : { "a" : { "Health" : { "module" : "core" , "data" : {"hp":3} } } })";
    const strings forms{
        "\xEF\xBB\xBF{\r\n\t" + spaced + "\r\n}",
        R"({"destroyed":[],"spawned":{"nobody":"wolf"},"saveables":{"a":{"Health":{"data":{"hp":3},"module":"old"}}}})",
        R"({"saveables":{"\u0061":{"He\u0061lth":{"data":{"hp":3}}}}})",
        R"({"saveables":{"a":{"Health":{"data":{"hp":1}}},"a":{"Health":{"data":{"hp":2}},"Health":{"data":{"hp":3}}}}})",
        R"({"saveables":{"b":{}},"saveables":{"a":{"Health":{"data":{"hp":2},"data":{"hp":3}}}}})"};
    for (const std::string& form : forms) {
        CAPTURE(form);
        game g;
        g.place("a");
        REQUIRE(g.world.restore(form));
        CHECK(*g.world.capture() == body_with(R"({"hp":3})"));
    }
}

TEST_CASE("a body of the wrong shape is refused with its place") {
    game g;
    g.place("a");
    const auto place_of = [&](std::string_view body) {
        return g.world.restore(body, {.duplicate_keys = ks::key_policy::reject}).error().path;
    };
    CHECK(place_of(R"({"saveables":[]})") == "/saveables");
    CHECK(place_of(R"({"saveables":{"a":3}})") == "/saveables/a");
    CHECK(place_of(R"({"saveables":{"":{}}})") == "/saveables/");
    CHECK(place_of(R"({"saveables":{"a":{},"a":{}}})") == "/saveables/a");
    CHECK(place_of(R"({"saveables":{"a":{"Health":{"module":"core"}}}})") == "/saveables/a/Health/data");
    CHECK(place_of(R"({"saveables":{"a":{"Mod":{"data":[1 2]}}}})").starts_with("/saveables/a/Mod/data"));
    CHECK(place_of(R"({"saveables":{},"spawned":{"a":1}})") == "/spawned/a");
}

TEST_CASE("what a lenient or salvaging load keeps can be loaded strictly") {
    game g;
    REQUIRE(g.world.declare<health>("Health"));
    const auto loaded = g.world.restore(R"({"saveables":{"a":{"Health":{"data":{"hp":"4"}}},"b":7,
        "c":{"Health":{"data":{"hp":[]}},"Health#1":{"data":0},"Mod":{"module":"m","data":[NaN, /* two */ 2,]}}}})",
                                        {.lenient = true, .salvage = true});
    CHECK(warned(loaded, ks::errc::dropped_value) ==
          strings{"/saveables/b", "/saveables/c/Health/data/hp", "/saveables/c/Health#1/data"});
    CHECK(*g.world.capture() ==
          R"({"saveables":{"a":{"Health":{"module":"core","data":{"hp":4}}},)"
          R"("c":{"Health":{"module":"core","data":{"hp":10}},"Mod":{"module":"m","data":["NaN",2]}}}})");
}

TEST_CASE("at any limit, a body that is written can be read") {
    game g;
    g.spawn("a");
    REQUIRE(g.world.restore(R"({"saveables":{"a":{},"z":{"Mod":{"data":[[[]]]}}},"destroyed":["x"]})"));
    const std::string body = *g.world.capture();
    for (std::size_t depth = 0; depth < 9; ++depth) {
        CHECK(static_cast<bool>(g.world.capture({.limits = {.max_depth = depth}})) == (depth >= 7));
        CHECK(static_cast<bool>(g.world.restore(body, {.limits = {.max_depth = depth}})) == (depth >= 7));
    }
    for (int i = 0; i < 50; ++i) g.spawn(g.world.generate_id());
    for (std::size_t size = 0; size < 5000; size += 37) {
        CHECK(g.world.capture({.limits = {.max_size = size}}).error().code == ks::errc::too_large);
    }
}

using body = detail::scene_body<>;

/// All that a read has staged, as text.
std::string summary(const body& read) {
    detail::scene_snapshot& snapshot = *read.saveables.snapshot;
    std::string text = *ks::to_json(read.spawned.prefabs) + *ks::to_json(read.destroyed);
    for (const detail::saved_object& object : snapshot.objects) {
        text += "\n" + std::string(object.id);
        for (const detail::saved_component& part : snapshot.components_of(object)) {
            text += " " + part.key() + detail::keep_component({}, {}, part.json).json;
            std::string parsed;
            const ks::write_options options;
            detail::writer w(parsed, options);
            REQUIRE(w.finish(part.kind->type->write(w, w.start(), part.parsed, 0)));
            text += parsed;
        }
    }
    for (const auto& [from, to] : snapshot.references) text += "\n" + std::string(from) + ">" + std::string(to);
    return text;
}

TEST_CASE("the predicted pass takes what the writer gives, and nothing that the reader refuses or reads otherwise") {
    game g;
    int count = 12;
    g.spawn("a").pack.leader = {g.world, "c"};
    REQUIRE(g.place("b").handle.attach({"Health", g.chests.at("b").wear}));
    g.spawn("c");
    const auto counter = *g.world.add("d", {{"N", count}});
    const auto bare = *g.world.add("e", {});
    g.place("f");
    g.smash("f");

    const auto registry = std::make_shared<detail::scene_registry>();
    REQUIRE(registry->declare("Health", detail::data_type_of<health>, {}));
    REQUIRE(registry->declare("Hunt", detail::data_type_of<hunt>, {}));
    REQUIRE(registry->declare("N", detail::data_type_of<int>, {}));
    const detail::scene_reading reading{registry};
    ks::read_options options{.context = {reading}};
    detail::root_reader unpredicted = detail::root_reader_of<body>;
    unpredicted.predict = nullptr;

    const auto agree = [&](const std::string& text) {
        body predicted;
        if (!detail::predict_document(text, detail::root_reader_of<body>.predict, &predicted, options)) return false;
        CAPTURE(text);
        std::optional<body> read;
        REQUIRE(complaints(detail::document_read(unpredicted, &read, nullptr, options).run(text)).empty());
        REQUIRE(summary(*read) == summary(predicted));
        return true;
    };

    std::mt19937 random(5);
    constexpr std::string_view alphabet = "{}[],:\"\\#01 abcN.-e\n\xFF";
    int accepted = 0;
    for (const bool pretty : {false, true}) {
        const std::string original = *g.world.capture({.pretty = pretty});
        for (options.limits.max_depth = 0; options.limits.max_depth < 7; ++options.limits.max_depth) {
            CHECK(agree(original) == (options.limits.max_depth >= 5));
        }
        for (std::size_t size = 0; size < original.size(); ++size) CHECK(!agree(original.substr(0, size)));
        for (int round = 0; round < 6000; ++round) {
            std::string text = original;
            const std::size_t at = random() % text.size();
            const char c = alphabet[random() % alphabet.size()];
            switch (round % 4) {
                case 0: text[at] = c; break;
                case 1: text.insert(at, 1, c); break;
                case 2: text.erase(at, 1 + random() % 3); break;
                default: text.insert(at, text.substr(at, random() % 60));
            }
            accepted += static_cast<int>(agree(text));
        }
    }
    CHECK(accepted > 500);
    CHECK(!agree(R"({"saveables":{"":{}}})"));
    CHECK(!agree(R"({"saveables":{"a":{},"a":{}}})"));
    CHECK(!agree(R"({"saveables":{"a":{"N":{"module":"core","data":1},"N":{"module":"core","data":1}}}})"));
}

}  // namespace body_test
