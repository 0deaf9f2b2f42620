#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <keepsake/detail/scene/read.hpp>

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

TEST_CASE("what a lenient or salvaging load keeps is unchanged, and loads and is claimed with no options") {
    game g;
    REQUIRE(g.world.declare<health>("Health"));
    const auto loaded = g.world.restore(R"({"saveables":{"a":{"Health":{"data":{"hp":"4"}}},"b":7,
        "c":{"Health":{"data":{"hp":[]}},"Health#1":{"data":0},"Mod":{"module":"m","data":[1, /* two */ 2,]}}}})",
                                        {.lenient = true, .salvage = true});
    CHECK(warned(loaded, ks::errc::dropped_value) ==
          strings{"/saveables/b", "/saveables/c/Health/data/hp", "/saveables/c/Health#1/data"});
    const std::string body = *g.world.capture();
    CHECK(body == R"({"saveables":{"a":{"Health":{"module":"core","allow":"lenient","data":{"hp":"4"}}},)"
                  R"("c":{"Health":{"module":"core","allow":"salvage","data":{"hp":[]}},)"
                  R"("Health#1":{"module":"core","allow":"salvage","data":0},"Mod":{"module":"m","data":[1,2]}}}})");
    game without_the_name;
    for (game* next : {&g, &without_the_name}) {
        REQUIRE(next->world.restore(body));
        REQUIRE(next->world.claim());
        CHECK(*next->world.capture() == body);
    }

    health second{5};
    g.place("a");
    REQUIRE(g.place("c", 1).handle.attach({"Health", second}));
    CHECK(warned(g.world.claim(), ks::errc::dropped_value) ==
          strings{"/saveables/c/Health/data/hp", "/saveables/c/Health#1/data"});
    CHECK(g.chests.at("a").wear.hp == 4);
    CHECK(g.chests.at("c").wear.hp == 10);
    CHECK(second.hp == 5);
    CHECK(g.world.capture()->find("allow") == std::string::npos);
}

TEST_CASE("kept data goes through any store as it is, and its object gets it later") {
    for (unsigned bits = 0; bits < 32; ++bits) {
        CAPTURE(bits);
        const auto has = [&](unsigned bit) { return (bits >> bit & 1U) != 0; };
        const bool plain = has(0);
        ks::text_store store(std::make_shared<ks::memory_storage>(),
                             {.plain = plain, .dialect = has(1) ? ks::dialect::unity : ks::dialect::native});
        const std::string body = R"({"saveables":{"a":{"Health":{"module":"old","data":{"mod":[1.50,"\u0041",)" +
                                 std::string(has(2) ? "NaN" : "1E2") + "],\"hp\":" + (plain ? "\"4\"" : "4") + "}}}}}";
        REQUIRE(store.save_text(1, body, {1}, {.check_text = false}));
        game g;
        if (has(3)) REQUIRE(g.world.declare<health>("Health"));
        for (int round = 0; round < 2; ++round) {
            REQUIRE(g.world.load_all(store, 1, {.salvage = has(4)}));
            REQUIRE(g.world.claim());
            REQUIRE(g.world.save_all(store, 1));
            CHECK(store.load_text(1)->body == body);
        }
        REQUIRE(g.world.declare<health>("Health"));
        REQUIRE(g.world.restore(*g.world.capture()));
        g.place("a");
        REQUIRE(g.world.claim());
        CHECK(g.chests.at("a").wear.hp == 4);
    }
}

TEST_CASE("a bare NaN that a scene wrote is read, also by a component that comes late") {
    ks::scene first;
    double depth = std::numeric_limits<double>::quiet_NaN();
    ks::saveable handle = *first.add("a", {{"Depth", depth}});
    const std::string body = *first.capture({.dialect = ks::dialect::unity});
    depth = 0;
    ks::scene second;
    second.set_spawn_missing([&](const ks::spawn_request&) { handle = *second.add("a", {{"Depth", depth}}); });
    REQUIRE(second.restore(body));
    // -ffast-math makes std::isnan false.
    CHECK(*ks::to_json(depth) == R"("NaN")");
}

TEST_CASE("unload refuses data that is too deep for a save") {
    for (std::size_t depth = 3; depth < 7; ++depth) {
        game g;
        const ks::write_options options{.limits = {.max_depth = depth}};
        CHECK(static_cast<bool>(g.place("a").handle.unload(options)) == (depth >= 5));
        CHECK(static_cast<bool>(g.world.capture(options)) == (depth >= 5));
    }
}

TEST_CASE("an object that is unloaded during a claim keeps its state") {
    game g;
    g.place("a", 3);
    g.place("b", 4);
    const std::string body = *g.world.capture();
    REQUIRE(g.chests.at("a").handle.unload());
    g.world.set_spawn_missing([&](const ks::spawn_request&) { REQUIRE(g.chests.at("b").handle.unload()); });
    REQUIRE(g.world.claim());
    CHECK(*g.world.capture() == body);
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

struct texture {
    int id = 0;
};

struct starved_adapter {
    static int save(const texture& one) { return one.id; }
    static ks::result<texture> load(int id) {
        if (id > 0) return texture{id};
        return ks::error{.code = id == 0 ? ks::errc::out_of_memory : ks::errc::invalid_value};
    }
};

}  // namespace body_test

template <> struct keepsake::describe<body_test::texture> {
    static constexpr body_test::starved_adapter value{};
};

namespace body_test {

TEST_CASE("salvage leaves out what an adapter refuses, but not what it had no memory for") {
    // The data is parsed with the body if its name is known by then, and otherwise once a factory has registered it.
    for (const bool known : {true, false}) {
        CAPTURE(known);
        const auto restore = [known](const std::string& data) {
            ks::scene world;
            texture skin{7};
            ks::saveable handle;
            const auto add = [&] { handle = *world.add("a", {{"Health", skin}}); };
            if (known) add();
            world.set_spawn_missing([&](const ks::spawn_request&) { add(); });
            const auto outcome = world.restore(body_with(data), {.salvage = true});
            CHECK(skin.id == 7);
            return outcome.status();
        };
        const auto refused = restore("-1");
        CHECK(refused);
        CHECK(warned(refused, ks::errc::dropped_value) == strings{"/saveables/a/Health/data"});
        const auto starved = restore("0");
        REQUIRE(!starved);
        CHECK(starved.error().code == ks::errc::out_of_memory);
    }
}

using body = detail::scene_body;

/// All that a read has staged, as text.
std::string summary(const body& read) {
    detail::staged_scene& staged = *read.saveables.staged;
    std::string text = *ks::to_json(read.spawned.prefabs) + *ks::to_json(read.destroyed);
    for (const detail::saved_object& object : staged.objects) {
        text += "\n" + std::string(object.id);
        for (const detail::saved_component& part : staged.components_of(object)) {
            text += " " + part.key() + std::string(detail::kept_component({}, {}, part.data).json());
            std::string parsed;
            const ks::write_options options;
            detail::writer w(parsed, options);
            REQUIRE(w.finish(part.kind->type->write(w, w.start(), part.parsed, 0)));
            text += parsed;
        }
    }
    for (const auto& [from, to] : staged.references) text += "\n" + std::string(from) + ">" + std::string(to);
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
    // The reader starts by discarding what the predicted pass has given up on.
    static bool gave_up = false;
    detail::root_reader watched = detail::root_reader_of<body>;
    watched.discard = [](void*) { gave_up = true; };

    const auto agree = [&](const std::string& text) {
        std::optional<body> predicted;
        gave_up = false;
        const ks::result<void> outcome = detail::read_document(watched, &predicted, text, options);
        if (gave_up) return false;
        CAPTURE(text);
        std::optional<body> read;
        REQUIRE(complaints(detail::read_document(unpredicted, &read, text, options)) == complaints(outcome));
        REQUIRE(summary(*read) == summary(*predicted));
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
