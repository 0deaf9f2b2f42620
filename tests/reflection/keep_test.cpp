// Runs under C++26 on the annotations, and under C++20 on the text that was printed from them. Both must give these
// bytes.
#include "reflection/keep.hpp"

#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/schema.hpp>

#include "support/corpus.hpp"
#include "support/json.hpp"

namespace keep {

constexpr std::string_view saved_keep =
    R"({"name":"Hold","fixtures":[{"$id":"1","$type":"door","v":2,"x":4,"wired_to":{"$ref":"2"},"locked":true,)"
    R"("dents":7,"tilt_":-8},{"$id":"2","$type":"chest","x":0,"wired_to":null,"loot":[{"int32":9},{"key":{"teeth":3}}],)"
    R"("spare":{"teeth":5}}],)"
    R"("items":["Junk","Lantern","Crown"],"wards":"Fire|Ice","quest":"Far","taught":["Fishing"],)"
    R"("xp":{"Mining":1,"Fishing":2},"towers":[5,6],"hoards":[{"at":1,"gold":50}],"tax":25,)"
    R"("guards":[{"doing_":"Running","task_":{"way":3},"hand":{"sword":9},"armed_":true},)"
    R"({"doing_":"Idle","task_":null,"hand":{"bread":1},"armed_":false}],"mod":true})";

inline std::filesystem::path fixture(const char* name) {
    return std::filesystem::path(KEEPSAKE_FIXTURE_DIR) / "reflection" / name;
}

inline Keep sample() {
    auto door = std::make_unique<Door>(true);
    auto chest = std::make_unique<Chest<Loot>>();
    door->x = 4;
    door->wear(7, -128);
    door->wired_to = chest.get();
    chest->loot = {9, Key{}};
    chest->spare = new Key{5};
    Keep made{
        "Hold",    {},  {Item::First, Item::Lamp, Item::Crown}, Ward{3}, Quest::Far, {Skill::Fishing}, {1, 2}, {5, 6},
        {{1, 50}}, 2.5F};
    made.fixtures.push_back(std::move(door));
    made.fixtures.push_back(std::move(chest));
    made.guards[0].walk(3);
    made.rest["mod"] = true;
    return made;
}

inline std::string text_of(const ks::result<Keep>& loaded) {
    return loaded ? *ks::to_json(*loaded) : loaded.error().message();
}

TEST_CASE("annotations and their printed descriptions give the same files") {
    const Keep made = sample();
    CHECK(*ks::to_json(made) == saved_keep);
    CHECK(*ks::to_binary(made) == support::read_file(fixture("keep.bin")));
    CHECK(ks::json_schema<Keep>() == *ks::from_json<ks::value>(support::read_file(fixture("keep_schema.json"))));
    CHECK(ks::check_save_format<Keep>(fixture("keep_snapshot.json")).message() == "");
}

TEST_CASE("every way of loading gives the marked classes back") {
    std::mt19937 random(7);
    for (int round = 0; round != 40; ++round) {
        Keep made = sample();
        for (auto n = random() % 4; n != 0; --n) {
            auto door = std::make_unique<Door>(random() % 2 == 0);
            door->wear(static_cast<unsigned>(random()), static_cast<int>(random() % 256));
            door->wired_to = made.fixtures[random() % made.fixtures.size()].get();
            made.fixtures.push_back(std::move(door));
        }
        if (round % 2 == 0) made.guards[1].walk(round);
        made.rest = {};
        made.quest = static_cast<Quest>(random() % 100);
        const std::string text = *ks::to_json(made);
        CAPTURE(text);
        CHECK(text_of(support::read_predicted<Keep>(text).value()) == text);
        CHECK(text_of(support::read_unpredicted<Keep>(text)) == text);
        CHECK(text_of(ks::from_binary<Keep>(*ks::to_binary(made))) == text);
        Keep live = sample();
        live.rest = {};
        REQUIRE(ks::from_json_into(live, text));
        CHECK(*ks::to_json(live) == text);
        CHECK(static_cast<const Door&>(*live.fixtures[0]).shown() == 2);
    }
}

TEST_CASE("an old save meets the aliases, the fallback and the migration") {
    const auto loaded = ks::from_json<Keep>(
        R"({"name":"","fixtures":[{"$type":"gate","open":false},{"$type":"door","v":2,"shut":true},)"
        R"({"$type":"chest","loot":[{"pick":{}}]}],"items":["OldLamp","Gone",77],"taught":["Gone","Mining"],"towers":[1],)"
        R"("guards":[{},{"task_":{"hours":15},"doing_":"Resting"}]})");
    CHECK(text_of(loaded) ==
          R"({"name":"","fixtures":[{"$id":"1","$type":"door","v":2,"x":0,"wired_to":null,"locked":true,"dents":0,)"
          R"("tilt_":0},{"$id":"2","$type":"door","v":2,"x":0,"wired_to":null,"locked":true,"dents":0,"tilt_":0},)"
          R"({"$id":"3","$type":"chest","x":0,"wired_to":null,"loot":[{"key":{"teeth":3}}],"spare":null}],)"
          R"("items":["Lantern","Junk","Junk"],"wards":0,"quest":"None","taught":["Mining"],)"
          R"("xp":{"Mining":0,"Fishing":0},"towers":[1,0],"hoards":[],"tax":0,)"
          R"("guards":[{"doing_":"Idle","task_":null,"hand":{"bread":1},"armed_":false},)"
          R"({"doing_":"Resting","task_":{"hours":15},"hand":{"bread":1},"armed_":false}]})");
    CHECK(ks::from_json<Keep>("{}").error().code == ks::errc::missing_field);
}

TEST_CASE("a value that does not fit a bit-field is refused, or salvaged") {
    const auto with = [](std::string_view bits) {
        return R"({"name":"","fixtures":[{"$type":"door","v":2,)" + std::string(bits) + "}]}";
    };
    CHECK(support::failure_of(ks::from_json<Keep>(with(R"("dents":8)"))) ==
          support::place(ks::errc::out_of_range, "/fixtures/0/dents"));
    CHECK(support::failure_of(ks::from_json<Keep>(with(R"("tilt_":-9)"))) ==
          support::place(ks::errc::out_of_range, "/fixtures/0/tilt_"));

    const auto salvaged = ks::from_json<Keep>(with(R"("dents":9,"tilt_":7)"), {.salvage = true});
    CHECK(text_of(salvaged).find(R"("dents":0,"tilt_":7)") != std::string::npos);
    CHECK(salvaged.warnings().size() == 1);
}

}  // namespace keep
