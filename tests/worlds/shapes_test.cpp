// Worlds that are long or deep enough for any cost that is not linear to break the budget, or the stack.
#include <cstddef>
#include <functional>
#include <string>

#include <doctest/doctest.h>

#include "worlds/mutations.hpp"
#include "worlds/sample.hpp"

namespace shapes_test {

using namespace worlds;

/// Takes a world of the oldest objects through each format.
void expect_shape_loads(mod state, const std::function<void(planner&)>& build) {
    for_each_seed(formats.size(), [&](dice& random, std::size_t seed) {
        planner maker(random, era::oldest);
        build(maker);
        const format& form = formats[seed % 4];
        const save file = with_mod(state, save_of(layout(maker.objects, form.dialect).root, form));
        expect_round_trip(file, maker.objects, state, {.into = seed % 2 == 0 ? nullptr : &file, .save_as = &form});
    });
}

/// A list of items in the hero's bag, in which the member `key` of each leads to the next.
void add_chain(planner& maker, const char* class_name, const char* key) {
    const std::size_t bag = maker.add(targets_of(maker.objects[0], "hero")[0], "held", "bag");
    std::size_t last = maker.add(bag, "contents", class_name);
    for (int i = 0; i < 300; ++i) {
        const std::size_t next = maker.add(bag, "contents", class_name);
        maker.point(last, key, next);
        last = next;
    }
}

/// Nests `depth` objects in the member `key` of each other, from `owner` down. Returns the innermost.
std::size_t add_nest(planner& maker, std::size_t owner, const char* key, const char* class_name, int depth) {
    for (int i = 0; i < depth; ++i) owner = maker.add(owner, key, class_name);
    return owner;
}

TEST_CASE("a chain of old objects that point to each other") {
    expect_shape_loads(mod::on, [](planner& maker) { add_chain(maker, "gem", "near"); });
}

TEST_CASE("a chain of a mod's objects that is longer than max_depth, with the mod off") {
    expect_shape_loads(mod::off, [](planner& maker) { add_chain(maker, "wand", "twin"); });
}

TEST_CASE("old objects nested deep in each other, with steps that edit a value") {
    expect_shape_loads(mod::on, [](planner& maker) {
        const std::size_t unit = add_nest(maker, maker.add(0, "boss", "unit"), "pet", "unit", 80);
        add_nest(maker, maker.add(unit, "held", "bag"), "strap", "bag", 80);
    });
}

TEST_CASE("old objects nested deep in each other, with a step through structs") {
    expect_shape_loads(mod::on, [](planner& maker) {
        const std::size_t innermost = add_nest(maker, maker.add(0, "school", "skill"), "children", "skill", 70);
        for (int i = 0; i < 100; ++i) maker.add(innermost, "children", "skill");
    });
}

TEST_CASE("a mod's objects nested deep in each other, with the mod off") {
    expect_shape_loads(mod::off,
                       [](planner& maker) { add_nest(maker, maker.add(0, "items", "wand"), "tip", "wand", 150); });
}

TEST_CASE("a step that fails deep in a tree costs what one that succeeds does") {
    for_each_seed(16, [](dice& random, std::size_t seed) {
        planner maker(random, era::oldest);
        std::size_t skill = maker.add(0, "school", "skill");
        // Work that doubles at each level is far over the budget at this depth, and still ends.
        for (int level = 0; level < 10; ++level) {
            maker.add(skill, "children", "skill");
            skill = maker.add(skill, "children", "skill");
        }
        const format& form = formats[seed % 4];
        node tree = layout(maker.objects, form.dialect).root;
        node& rank = *nodes_in(tree, [&](const node& one) { return one.owner == skill && one.key == "rank"; }).at(0);
        rank.token = seed / 4 % 2 == 0 ? "-1" : "true";
        const bool salvage = seed / 8 % 2 == 1;
        const outcome loaded = load(save_of(tree, form), {.salvage = salvage});
        if (!salvage) return expect(loaded.error.has_value(), "the load did not fail");
        expect_part_of(loaded, facts_of(maker.objects, mod::on));
        expect(loaded.world.found.contains(maker.objects[skill - 1].name + ".level"), "its sibling is lost");
    });
}

/// The texts that `part` gives for the numbers from 1 to `count`, in which `#` is the number and `+` the next.
std::string repeated(int count, const std::string& part) {
    std::string text;
    for (int i = 1; i <= count; ++i) {
        for (const char c : part) {
            if (c == '#' || c == '+') text += std::to_string(c == '#' ? i : i + 1);
            if (c != '#' && c != '+') text += c;
        }
    }
    return text;
}

/// A Unity save with `members`, and with `count` rows of a class that have `data`. A gem follows them.
std::string with_rows(const std::string& members, int count, const std::string& type, const std::string& data) {
    return "{" + members + R"(,"references":{"version":2,"RefIds":[)" +
           repeated(count, R"({"rid":#,"type":)" + type + R"(,"data":)" + data + "},") + R"({"rid":)" +
           std::to_string(count + 1) + R"(,"type":{"class":"Gem","ns":"Game","asm":"Game"},"data":{}}]}})";
}

const std::string bag = R"({"class":"Bag","ns":"Game","asm":"Game"})";
const std::string unknown = R"({"class":"Wand","ns":"Off","asm":"Off"})";
const std::string first_row = R"("items":[{"rid":1}])";

/// Reads `text` leniently, with and without salvage. It may load or fail, but within its budget.
void expect_survives(const std::string& text, budget limit = {}) {
    for_each_seed(2, [&](dice& /*random*/, std::size_t seed) {
        load({text}, {.lenient = true, .salvage = seed % 2 == 1, .limit = limit});
    });
}

TEST_CASE("text that nests past max_depth is refused, whatever it nests") {
    const int depth = 20'000;
    for (const std::string& text : {
             R"({"school":)" + repeated(depth, R"({"$values":)") + "[]" + repeated(depth + 1, "}"),
             R"({"boss":)" + repeated(depth, R"({"pet":)") + "null" + repeated(depth + 1, "}"),
             R"({"school":[)" + repeated(depth, R"({"children":[)") + repeated(depth + 1, "]}"),
             R"({"loot":[)" + repeated(depth, R"({"$type":"Off","a":[)") + repeated(depth + 1, "]}"),
         }) {
        for_each_seed(1, [&](dice& /*random*/, std::size_t /*seed*/) {
            expect_error(load({text}, {.lenient = true}), ks::errc::too_deep);
        });
    }
}

TEST_CASE("a long chain of references does not overflow the stack") {
    const int length = 3000;
    expect_survives(with_rows(first_row, length, bag, R"({"strap":{"rid":+}})"));
    expect_survives(with_rows(first_row, length, bag, R"({"contents":[{"rid":+}]})"));
    expect_survives(with_rows(first_row, length, bag, R"({"rid":+})"));
    expect_survives(with_rows(first_row, length, unknown, R"({"rid":+})"));
    expect_survives(R"({"talent":{"$ref":"1"},"unknown":[)" + repeated(length, R"({"$id":"#","$ref":"+"},)") + "0]}");
    expect_survives(R"({"talent":{"$ref":"1"},"unknown":[)" +
                    repeated(length, R"({"$id":"#","children":[{"$ref":"+"}]},)") + "0]}");
}

TEST_CASE("a reference that leads to itself ends") {
    for (const std::string& type : {bag, unknown}) {
        expect_survives(with_rows(first_row, 1, type, R"({"rid":1})"));
        expect_survives(with_rows(first_row, 1, type, R"({"contents":[{"rid":1}]})"));
        expect_survives(with_rows(R"("items":[{"$type":"Off","tip":{"rid":1}}])", 1, type, R"({"rid":1})"));
        expect_survives(with_rows(R"("talent":{"rid":1})", 1, type, R"({"children":[{"rid":1}]})"));
    }
    expect_survives(R"({"school":{"$id":"1","$values":{"$ref":"1"}}})");
    expect_survives(R"({"party":[{"$id":"1","$ref":"1"}]})");
}

TEST_CASE("references that double at each level cost a bounded multiple of their text") {
    const int levels = 20;
    // 256 times the text, and half as much again for the step that runs on each copy of a row.
    const budget copies{.times = 384};
    expect_survives(R"({"school":[{"$id":"1"})" +
                        repeated(levels, R"(,{"$id":"+","v":3,"children":[{"$ref":"#"},{"$ref":"#"}]})") + "]}",
                    copies);
    expect_survives(with_rows(R"("talent":{"rid":1})", levels, bag, R"({"v":3,"children":[{"rid":+},{"rid":+}]})"),
                    copies);
    // A mod's objects are shared, and need no copy.
    expect_survives(with_rows(first_row, levels, unknown, R"({"tip":{"rid":+},"twin":{"rid":+}})"));
}

}  // namespace shapes_test
