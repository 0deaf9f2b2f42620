#include <doctest/doctest.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

namespace unions_test {

namespace ks = keepsake;

enum class doing : std::uint8_t { idle, walking, running, talking, following };

/// Knows how many of its kind there are, so that an arm which is not ended, or is ended twice, shows.
struct speech {
    static inline int alive = 0;
    std::unique_ptr<std::string> words;

    speech() { ++alive; }
    speech(speech&& other) noexcept : words(std::move(other.words)) { ++alive; }
    ~speech() { --alive; }
};

struct path {
    int steps = 3;
};

/// The union comes before its selector.
struct worker {
    union detail_type {
        detail_type() : walk() {}
        ~detail_type() {}
        path walk;
        speech talk;
        worker* leader;
    } detail;
    doing task = doing::walking;

    worker() = default;
    worker(const worker&) = delete;
    ~worker() {
        if (task == doing::talking) std::destroy_at(&detail.talk);
    }
};

struct crew {
    worker boss;
    std::vector<std::unique_ptr<worker>> hands;
    bool refuses = false;
};

/// As C would have it: an anonymous union, arrays, two arms of one type, and constants for a plain number.
enum event_code { key_down = 1, key_up, typed, moved };
struct event_head {
    int code = 0;
};
struct event : event_head {
    union {
        std::int16_t down;
        std::int16_t up;
        char text[24];
        int to[2];
    };
    event() : text() {}
};

/// Its moves are copies, and nothing of its own deletes what it carries.
struct porter {
    int load = 0;
    union {
        int rest;
        speech* parrot;
    } hands{};
};
struct caravan {
    porter first;
    std::map<int, porter> others;
    int toll = 0;
};

struct lamp {
    static inline int alive = 0;
    lamp() { ++alive; }
    ~lamp() { --alive; }
};
enum class holding : std::uint8_t { none, bought, borrowed, several };
struct hook {
    holding how = holding::none;
    union {
        lamp* one;
        std::vector<lamp*> many;
    };
    hook() : one() {}
    ~hook() {
        if (how == holding::bought) delete one;
        if (how != holding::several) return;
        for (const lamp* const each : many) delete each;
        std::destroy_at(&many);
    }
};
struct porch {
    hook left, right;
    lamp* lit = nullptr;
};

}  // namespace unions_test

template <> struct keepsake::describe<unions_test::porter> {
    using T = unions_test::porter;
    using U = decltype(T::hands);
    static constexpr auto value =
        record(field<&T::hands>.selected_by<&T::load>(when<0, &U::rest>, when<1, &U::parrot>.owning()));
};
template <> struct keepsake::describe<unions_test::lamp> {
    static constexpr auto value = members().identity();
};
template <> struct keepsake::describe<unions_test::hook> {
    using T = unions_test::hook;
    using enum unions_test::holding;
    static constexpr auto value =
        members(field<&T::how>, field<&T::one>.name("lamps").selected_by<&T::how>(when<bought, &T::one>.owning(),
                                                                                  when<borrowed, &T::one>.name("loan"),
                                                                                  when<several, &T::many>.owning()));
};
template <> struct keepsake::describe<unions_test::caravan> {
    static constexpr auto value = record().after_load([](const unions_test::caravan& all) -> result<void> {
        if (all.toll < 0) return error{.code = errc::invalid_state};
        return {};
    });
};
template <> struct keepsake::describe<unions_test::speech> {
    static constexpr auto value = members(field<&unions_test::speech::words>);
};
template <> struct keepsake::describe<unions_test::worker> {
    using T = unions_test::worker;
    using U = T::detail_type;
    using doing = unions_test::doing;
    static constexpr auto value =
        members(field<&T::detail>.selected_by<&T::task>(when<doing::walking, &U::walk>, when<doing::running, &U::walk>,
                                                        when<doing::talking, &U::talk>.alias("chat"),
                                                        when<doing::following, &U::leader>),
                field<&T::task>)
            .identity();
};
template <> struct keepsake::describe<unions_test::crew> {
    static constexpr auto value = record().after_load([](const unions_test::crew& all) -> result<void> {
        if (all.refuses) return error{.code = errc::invalid_state};
        return {};
    });
};
template <> struct keepsake::describe<unions_test::event> {
    using T = unions_test::event;
    static constexpr adapter as_text{[](std::int16_t key) { return std::to_string(key); },
                                     [](const std::string& key) { return static_cast<std::int16_t>(std::stoi(key)); }};
    static constexpr auto value =
        members(base<unions_test::event_head>,
                field<&T::down>.name("data").selected_by<&T::code>(
                    when<unions_test::key_down, &T::down>, when<unions_test::key_up, &T::up>.via(as_text),
                    when<unions_test::typed, &T::text>, when<unions_test::moved, &T::to>.name("place")));
};

namespace unions_test {

constexpr std::string_view busy_crew =
    R"({"boss":{"$id":"1","detail":{"talk":{"words":"dig"}},"task":"talking"},"hands":[)"
    R"({"$id":"2","detail":{"leader":{"$ref":"1"}},"task":"following"},)"
    R"({"$id":"3","detail":{"walk":{"steps":9}},"task":"running"},)"
    R"({"$id":"4","detail":null,"task":"idle"}],"refuses":false})";

TEST_CASE("unions: each holds what its selector names, in JSON and in binary") {
    {
        crew first;
        REQUIRE(ks::from_json_into(first, busy_crew));
        const auto bytes = ks::to_binary(first);
        REQUIRE(bytes);
        crew second;
        REQUIRE(ks::from_binary_into(second, *bytes));
        crew third;
        REQUIRE(ks::from_json_into(third, "/* for the general reader */" + std::string(busy_crew), {.lenient = true}));
        for (const crew* const loaded : {&first, &second, &third}) {
            CHECK(*ks::to_json(*loaded) == busy_crew);
            CHECK(*loaded->boss.detail.talk.words == "dig");
            CHECK(loaded->hands[0]->detail.leader == &loaded->boss);
            CHECK(loaded->hands[1]->detail.walk.steps == 9);
        }
        CHECK(speech::alive == 3);
    }
    CHECK(speech::alive == 0);
}

TEST_CASE("unions: the selector may stand on either side, and a union that a save lacks is blank") {
    for (const std::string_view text : {R"({"task":"talking","detail":{"talk":{"words":"hi"}}})",
                                        R"({"detail":{"chat":{"words":"hi"}},"task":"talking"})"}) {
        const auto one = ks::from_json<worker>(text);
        REQUIRE(one);
        CHECK(*one->detail.talk.words == "hi");
    }
    for (const std::string_view text : {R"({"task":"following"})", R"({"task":"following","detail":null})"}) {
        const auto one = ks::from_json<worker>(text);
        REQUIRE(one);
        CHECK(one->detail.leader == nullptr);
    }
    CHECK(speech::alive == 0);
}

TEST_CASE("unions: a selector that a save lacks follows the arm, with a warning") {
    const auto one = ks::from_json<worker>(R"({"detail":{"talk":{"words":"hi"}}})");
    REQUIRE(one);
    CHECK(one->task == doing::talking);
    CHECK(*one->detail.talk.words == "hi");
    REQUIRE(one.warnings().size() == 1);
    CHECK(one.warnings()[0].code == ks::errc::missing_field);
}

TEST_CASE("unions: an arm that does not go with the selector is an error, which salvage leaves out") {
    const std::string_view text = R"({"hands":[{"detail":{"talk":{"words":"hi"}},"task":"following"}]})";
    crew loaded;
    const auto strict = ks::from_json_into(loaded, text);
    REQUIRE_FALSE(strict);
    CHECK(strict.error().path == "/hands/0/detail");
    CHECK(strict.error().expected == R"("leader")");
    CHECK(strict.error().found == R"("talk")");

    const auto salvaged = ks::from_json_into(loaded, text, {.salvage = true});
    REQUIRE(salvaged);
    CHECK(salvaged.warnings().size() == 1);
    CHECK(loaded.hands.at(0)->detail.leader == nullptr);
    CHECK(speech::alive == 0);
}

TEST_CASE("unions: a load into a live object changes what it has a key for, and a refused one nothing") {
    struct change {
        std::string boss;
        std::string_view outcome;
    };
    const change changes[]{
        {"", R"("detail":{"talk":{"words":"dig"}},"task":"talking")"},
        {R"("task":"talking")", R"("detail":{"talk":{"words":"dig"}},"task":"talking")"},
        {R"("task":"idle")", R"("detail":null,"task":"idle")"},
        {R"("task":"running")", R"("detail":{"walk":{"steps":3}},"task":"running")"},
        {R"("detail":{"talk":{"words":"rest"}})", R"("detail":{"talk":{"words":"rest"}},"task":"talking")"},
        {R"("detail":{"leader":null})", R"("detail":{"leader":null},"task":"following")"},
        {R"("task":"walking","detail":{"walk":{"steps":1}})", R"("detail":{"walk":{"steps":1}},"task":"walking")"}};
    for (const change& one : changes) {
        CAPTURE(one.boss);
        worker alone;
        REQUIRE(ks::from_json_into(alone, R"({"detail":{"talk":{"words":"dig"}},"task":"talking"})"));
        CHECK_FALSE(ks::from_json_into(alone, R"({"detail":{"leader":null},"task":"idle"})"));
        CHECK(*alone.detail.talk.words == "dig");

        crew live;
        REQUIRE(ks::from_json_into(live, busy_crew));
        CHECK_FALSE(ks::from_json_into(live, R"({"boss":{)" + one.boss + R"(},"refuses":true})"));
        CHECK(*ks::to_json(live) == busy_crew);
        REQUIRE(ks::from_json_into(alone, "{" + one.boss + "}"));
        CHECK(*ks::to_json(alone) == R"({"$id":"1",)" + std::string(one.outcome) + "}");
    }
    CHECK(speech::alive == 0);
}

TEST_CASE("unions: a load deletes what an owning arm held, and what it has made in vain") {
    const std::string laden = R"({"load":1,"hands":{"parrot":{"words":"hi"}}})";
    const std::string both = R"({"first":)" + laden + R"(,"others":{"1":)" + laden + "}";
    caravan live;
    for (int time = 0; time != 2; ++time) {
        REQUIRE(ks::from_json_into(live, both + "}"));
        CHECK(speech::alive == 2);
    }
    const speech* const parrot = live.first.hands.parrot;
    for (const std::string& refused :
         {both + R"(,"toll":-1})", both + R"(,"toll":"x"})", std::string(R"({"first":{"load":0},"toll":-1})"),
          std::string(R"({"first":{"load":0,"hands":{"parrot":{}}}})")}) {
        CAPTURE(refused);
        CHECK_FALSE(ks::from_json_into(live, refused));
        CHECK_FALSE(ks::from_json<caravan>(refused));
        CHECK(speech::alive == 2);
        CHECK(live.first.hands.parrot == parrot);
    }
    REQUIRE(ks::from_json_into(live, R"({"first":{"load":0},"others":{}})"));
    CHECK(speech::alive == 0);
}

TEST_CASE("unions: one pointer owns for one value and borrows for another") {
    const std::string_view text = R"({"left":{"how":"bought","lamps":{"one":{"$id":"1"}}},)"
                                  R"("right":{"how":"borrowed","lamps":{"loan":{"$ref":"1"}}},"lit":null})";
    {
        porch live;
        REQUIRE(ks::from_json_into(live, text));
        REQUIRE(ks::from_binary_into(live, *ks::to_binary(live)));
        CHECK(*ks::to_json(live) == text);
        CHECK(live.right.one == live.left.one);
        CHECK(lamp::alive == 1);
    }
    CHECK(lamp::alive == 0);
}

TEST_CASE("unions: a selector that ends a list of owned objects leaves no pointer to them") {
    const std::string both = R"({"left":{"how":"several","lamps":{"many":[{"$id":"1"},{}]}},"lit":)";
    porch live;
    REQUIRE(ks::from_json_into(live, both + R"({"$ref":"1"}})"));
    CHECK_FALSE(ks::from_json_into(live, both + R"({"$ref":"9"}})"));
    CHECK(lamp::alive == 2);
    CHECK(live.lit == live.left.many[0]);

    REQUIRE(ks::from_json_into(live, R"({"left":{"how":"none"}})"));
    CHECK(lamp::alive == 0);
    CHECK(live.lit == nullptr);
}

TEST_CASE("unions: an anonymous one, with arrays, an adapter and a selector in a base") {
    const std::string_view text =
        R"({"a":{"code":0,"data":null},"b":{"code":1,"data":{"down":7}},"c":{"code":2,"data":{"up":"8"}},)"
        R"("d":{"code":3,"data":{"text":"hello"}},"e":{"code":4,"data":{"place":[5,6]}}})";
    using events = std::map<std::string, event>;
    const auto loaded = ks::from_json<events>(text);
    REQUIRE(loaded);
    CHECK(loaded->at("c").up == 8);
    CHECK(std::strcmp(loaded->at("d").text, "hello") == 0);
    CHECK(loaded->at("e").to[1] == 6);
    CHECK(*ks::to_json(*ks::from_binary<events>(*ks::to_binary(*loaded))) == text);

    std::string visited;
    ks::for_each_field(loaded->at("e"), [&](std::string_view key, const auto& member) {
        visited += std::string(key) + " " + std::to_string(sizeof member) + " ";
    });
    CHECK(visited == "code 4 data 8 ");

    event edited = loaded->at("e");
    ks::for_each_field(edited, []<class T>(std::string_view /*key*/, T& member) {
        if constexpr (std::is_same_v<T, int>) member = key_down;
    });
    CHECK(*ks::to_json(edited) == R"({"code":1,"data":{"down":0}})");
}

}  // namespace unions_test
