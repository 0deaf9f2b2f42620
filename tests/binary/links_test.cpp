// Objects with identity, pointers and subclasses, on the fast paths of both formats and through the reader.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <keepsake/binary/rescue.hpp>

#include "binary/law.hpp"
#include "binary/realm.hpp"
#include "support/json.hpp"

namespace links_test {

using Bow = realm::Pawn<realm::build::plain>;
struct OldArcher {
    Bow bow;
};
struct Archer {
    Bow bow;
    Bow* aims_with = &bow;
};
struct KeepingArcher {
    Bow bow;
    keepsake::value::object rest;
};

struct Quiver {
    static inline int loads = 0;
    Bow* bow = nullptr;
    void loaded() { ++loads; }
};
struct Camp {
    Quiver quiver;
    [[nodiscard]] Quiver get() const { return quiver; }
    keepsake::result<void> set(Quiver given) {
        quiver = given;
        keepsake::result<void> said;
        said.warn({.code = keepsake::errc::lossy_value, .detail = "it is damp"});
        return said;
    }
};

}  // namespace links_test

template <> struct keepsake::describe<links_test::KeepingArcher> {
    static constexpr auto value = record(field<&links_test::KeepingArcher::rest>.unknown_keys());
};
template <> struct keepsake::describe<links_test::Quiver> {
    static constexpr auto value = record().after_load(&links_test::Quiver::loaded);
};
template <> struct keepsake::describe<links_test::Camp> {
    static constexpr auto value = members(property<&links_test::Camp::get, &links_test::Camp::set>("quiver")).partial();
};

namespace links_test {

using namespace law;
using namespace realm;
using Modded = Realm<build::modded>;
using Plain = Realm<build::plain>;
using Patched = Realm<build::patched>;
using Wrapped = Realm<build::wrapped>;

TEST_CASE("links: both formats and both paths give the world that was saved") {
    for (unsigned seed = 0; seed != 12; ++seed) {
        CAPTURE(seed);
        const saved both = save(make<build::plain>(seed, seed == 0 ? 700 : seed * 3));
        REQUIRE(both.report == "ok\n");
        CHECK(load<Plain>(both) == "ok\n" + both.text);
        CHECK(outcome(support::read_unpredicted<Plain>(both.text)) == "ok\n" + both.text);
        CHECK(load<Patched>(both) == "ok\n" + both.text);
        load_every_way<Plain>(both);
        load<ks::value>(both);
        load_every_way<Wrapped>(save(make<build::wrapped>(seed)));

        Plain live = make<build::plain>(seed + 1);
        REQUIRE(ks::from_binary_into(live, both.bytes));
        CHECK(*ks::to_json(live) == both.text);
    }
}

/// The predicted pass leaves a `value` to the reader, so this is a realm without one.
struct Predictable {
    std::vector<std::shared_ptr<Thing<build::modded>>> things;
    std::vector<Pawn<build::modded>> pawns;
    std::vector<Guard<build::modded>> guards;
    std::deque<std::unique_ptr<Pawn<build::modded>>> reserves;
    std::map<std::string, Pawn<build::modded>> named;
    std::set<Pawn<build::modded>*> awake;
};

TEST_CASE("links: the predicted pass takes pointers, also in lists that grow") {
    Modded whole = make<build::modded>(1, 1500);
    const Predictable world{std::move(whole.things),   std::move(whole.pawns), std::move(whole.guards),
                            std::move(whole.reserves), std::move(whole.named), std::move(whole.awake)};
    const std::string text = *ks::to_json(world);
    for (const std::string& form : {text, *ks::to_json(world, {.pretty = true})}) {
        const auto read = support::read_predicted<Predictable>(form);
        REQUIRE(read);
        CHECK(outcome(*read) == "ok\n" + text);
    }
}

TEST_CASE("links: the fast paths accept no changed text that the reader refuses, and give the same") {
    const std::string sound = *ks::to_json(make<build::modded>(2, 5));
    std::mt19937 random(4);
    for (int round = 0; round != 400; ++round) {
        std::string text = sound;
        // Most changes are to an id.
        const std::size_t at = text.find(round % 2 == 0 ? "$id" : "$ref", random() % text.size());
        text[at != std::string::npos && round % 5 != 0 ? text.find(':', at) + 2 : random() % text.size()] =
            "0123456789x"[random() % 11];
        const ks::read_options options{.salvage = round % 3 == 0};
        auto fast = ks::from_json<Modded>(text, options);
        auto slow = support::read_unpredicted<Modded>(text, options);
        INFO(text);
        REQUIRE(told(fast.status()) == told(slow.status()));
        if (!fast) continue;
        CHECK(ks::to_json(*fast).value_or("") == ks::to_json(*slow).value_or(""));
        part_cycles(*fast);
        part_cycles(*slow);
    }
}

TEST_CASE("links: a mod's objects are kept in binary, with their pointers, and come back whole") {
    for (unsigned seed = 0; seed != 12; ++seed) {
        CAPTURE(seed);
        const saved modded = save(make<build::modded>(seed));
        load_every_way<Plain>(modded);
        load_every_way<Patched>(modded);
        const saved kept = save(*ks::from_binary<Plain>(modded.bytes));
        CHECK(has(kept.bytes, R"("runes":)"));
        CHECK_FALSE(has(kept.bytes, R"("weight":)"));
        load_every_way<Plain>(kept);
        CHECK(load<Modded>(kept) == "ok\n" + modded.text);
    }
    const auto wrapped = ks::from_json<Wrapped>(
        R"({"things":[{"mod \"a\"":{"$id":"a","to":{"$ref":"b"},"weight":2}},{"tool":{"$id":"b","maker":{"$ref":"a"}}}]})");
    const saved kept = save(*wrapped);
    CHECK(has(kept.text, R"({"mod \"a\"":{"$id":"1","name":"","weight":2,"part":null,"to":{"$ref":"2"}}})"));
    load_every_way<Wrapped>(kept);
}

TEST_CASE("links: both writers say the same of a pointer that leads nowhere") {
    auto read = ks::from_json<Plain>(R"({"things":[{"$type":"mod","to":[1,{"$ref":"b"}]},{"$id":"b","$type":"tool"}],
                                        "notes":{"also":{"$ref":"b"}}})");
    read->things.pop_back();
    const saved gone = save(*read);
    CHECK(has(gone.report, "/things/0/to/1:"));
    CHECK(has(gone.report, "/notes/also:"));

    Plain world = make<build::plain>(3);
    Pawn<build::plain> stranger;
    world.pawns[5].rival = &stranger;
    CHECK(has(save(world).report, "/pawns/5/rival:"));
    world.pawns[5].rival = nullptr;
    world.things.push_back(std::make_shared<Unknown<build::plain>>());
    CHECK(has(save(world).report, "/things/12: what .otherwise keeps"));

    world = make<build::plain>(3);
    const saved whole = save(world);
    for (std::size_t depth = 0; depth != 9; ++depth) {
        const bool fits = !save(world, {.limits = {.max_depth = depth}}).bytes.empty();
        CHECK(static_cast<bool>(ks::from_binary<Plain>(whole.bytes, {.limits = {.max_depth = depth}})) == fits);
    }
}

TEST_CASE("links: tiles take their own size wherever they are, and only a value is text") {
    Plain world = make<build::plain>(5);
    const std::size_t before = ks::to_binary(world)->size();
    const auto level = std::make_shared<Level<build::plain>>();
    level->tiles.resize(100'000);
    world.things.push_back(level);
    const std::string bytes = *ks::to_binary(world);
    CHECK(bytes.size() < before + 200'000 + 100);
    CHECK_FALSE(has(bytes, "$ref"));
    CHECK_FALSE(has(bytes, "$id"));
}

TEST_CASE("links: damaged bytes are refused, or load as their JSON does") {
    const std::string sound = *ks::to_binary(*ks::from_json<Plain>(*ks::to_json(make<build::modded>(6, 6))));
    std::mt19937 random(5);
    for (int round = 0; round != 600; ++round) {
        std::string bytes = sound;
        bytes[bytes.size() - 1 - random() % 400] = static_cast<char>(random() % (round % 2 == 0 ? 12 : 256));
        const ks::read_options options{.salvage = round % 3 == 0};
        const auto text = ks::binary_to_json(bytes);
        const auto agree = [&]<class T>(std::type_identity<T>) {
            auto read = ks::from_binary<T>(bytes, options);
            if (!text) return void(CHECK(told(read.status()) == told(text.status())));
            auto expected = ks::from_json<T>(*text, options);
            REQUIRE(told(read.status()) == told(expected.status()));
            if (!read) return;
            CHECK(ks::to_json(*read).value_or("") == ks::to_json(*expected).value_or(""));
            part_cycles(*read);
            part_cycles(*expected);
        };
        CAPTURE(round);
        agree(std::type_identity<Plain>());
        agree(std::type_identity<Patched>());
    }
}

TEST_CASE("links: what is rescued of a cut save loads, with null for the objects that are lost") {
    const saved both = save(*ks::from_json<Plain>(*ks::to_json(make<build::modded>(7, 30))));
    CHECK(*ks::rescue_binary(both.bytes, {}) == both.text);
    std::size_t things = 0;
    for (std::size_t size = both.bytes.find("thing "); size < both.bytes.size(); size += 23) {
        const auto text = ks::rescue_binary(both.bytes.substr(0, size), {}, {.cut_short = true});
        if (!text) continue;
        const auto read = ks::from_json<Plain>(*text, {.salvage = true});
        INFO(told(read.status()), *text);
        REQUIRE(read);
        CHECK(read->things.size() >= std::exchange(things, read->things.size()));
    }
    CHECK(things == 30);
}

TEST_CASE("links: the fixtures of each version load whole, and the newest are what is written") {
    for (const std::string name : {"binary1/modded", "binary2/modded"})
        CHECK(outcome(ks::from_binary<Modded>(fixture(name + ".bin"))) == "ok\n" + fixture(name + ".json"));
    for (const std::string name : {"binary1/without_mod", "binary2/without_mod"})
        CHECK(outcome(ks::from_binary<Plain>(fixture(name + ".bin"))) == "ok\n" + fixture(name + ".json"));
    CHECK((*ks::to_binary(*ks::from_json<Modded>(fixture("binary2/modded.json"))) == fixture("binary2/modded.bin")));
    CHECK((*ks::to_binary(*ks::from_json<Plain>(fixture("binary2/without_mod.json"))) ==
           fixture("binary2/without_mod.bin")));
}

TEST_CASE("links: elements stay where they were made, as an initialiser may point into them") {
    const saved old = save(std::vector<OldArcher>(100));
    const auto is_sound = [](const Archer& one) { return one.aims_with == &one.bow; };
    CHECK(std::ranges::all_of(*ks::from_json<std::vector<Archer>>(old.text), is_sound));
    CHECK(std::ranges::all_of(*ks::from_binary<std::vector<Archer>>(old.bytes), is_sound));
}

TEST_CASE("links: an after_load inside a property runs once, though the setter warns") {
    const saved both = save(std::vector<Camp>(3));
    for (const bool binary : {false, true}) {
        Quiver::loads = 0;
        const auto read =
            binary ? ks::from_binary<std::vector<Camp>>(both.bytes) : ks::from_json<std::vector<Camp>>(both.text);
        CHECK(read.warnings().size() == 3);
        CHECK(Quiver::loads == 3);
    }
}

TEST_CASE("links: a type that has begun or ceased to keep unknown keys reads its old saves") {
    load_every_way<std::vector<KeepingArcher>>(save(std::vector<OldArcher>(3)));
    load_every_way<std::vector<KeepingArcher>>(save(std::vector<Archer>(3)));
    std::vector<KeepingArcher> keeping(3);
    keeping[2].rest["aims_with"] = nullptr;
    load_every_way<std::vector<Archer>>(save(keeping));
}

}  // namespace links_test
