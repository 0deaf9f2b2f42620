// A scene's objects against the same data as plain structs, and how that scales. All in memory: a disk would add the
// same time to both sides.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <keepsake/adapters/math.hpp>
#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>

#include "harness.hpp"

namespace scene_bench {

namespace ks = keepsake;

struct placement {
    ks::vector3 position;
    ks::quaternion rotation;
    bool operator==(const placement&) const = default;
};

struct vitals {
    int health{};
    int armor{};
    bool alive{};
    bool operator==(const vitals&) const = default;
};

struct cargo {
    std::string label;
    std::vector<int> items;
    bool operator==(const cargo&) const = default;
};

struct actor {
    std::string id;
    placement transform;
    vitals stats;
    cargo inventory;
    bool operator==(const actor&) const = default;
};

namespace {

/// A quarter of the objects are spawned ones.
struct level {
    ks::scene scene{1};
    std::vector<actor> actors;
    std::vector<ks::saveable> handles;
    std::string body;
    std::string plain;

    explicit level(std::size_t count) : actors(count) {
        std::mt19937 random(7);
        const auto below = [&](std::uint32_t limit) { return static_cast<int>(random() % limit); };
        const auto real = [&](float scale) { return static_cast<float>(below(200'001) - 100'000) / scale; };
        for (actor& one : actors) {
            one = {scene.generate_id("actor"),
                   {{real(100), real(100), real(100)}, {real(1e5F), real(1e5F), real(1e5F), real(1e5F)}},
                   {below(1000), below(100), below(10) != 0},
                   {"crate " + std::to_string(below(500)), std::vector<int>(random() % 6)}};
            for (int& item : one.inventory.items) item = below(5000);
            handles.push_back(
                *scene.add(one.id, {{"Transform", one.transform}, {"Stats", one.stats}, {"Inventory", one.inventory}},
                           {.prefab = below(4) == 0 ? "crate" : ""}));
        }
        body = *scene.capture();
        plain = *ks::to_json(actors);

        const std::vector<actor> expected = actors;
        for (actor& one : actors) one = {one.id, {}, {}, {}};
        const auto loaded = scene.restore(body);
        bench::require(loaded && loaded.warnings().empty() && actors == expected,
                       "a scene's objects come back as they were");
        bench::require(*ks::from_json<std::vector<actor>>(plain) == expected,
                       "the plain structs come back as they were");
    }

    void save() const {
        const auto text = scene.capture();
        bench::keep(&text);
    }
    void load() {
        const auto loaded = scene.restore(body);
        bench::keep(&loaded);
    }
    void save_plain() const {
        const auto text = ks::to_json(actors);
        bench::keep(&text);
    }
    void load_plain() {
        const auto loaded = ks::from_json<std::vector<actor>>(plain);
        bench::keep(&loaded);
    }
};

/// Only a store has a scene's binary form, so both formats go through one.
void measure_binary() {
    if (!bench::wanted("binary scene save") && !bench::wanted("binary scene load")) return;
    level objects(10'000);
    const auto files = std::make_shared<ks::memory_storage>();
    ks::text_store json(files);
    ks::text_store binary(files, {.body = ks::body_format::binary});
    const auto save = [&](ks::text_store& store, int slot) {
        return [&, slot] { bench::require(static_cast<bool>(objects.scene.save_all(store, slot)), "the scene saves"); };
    };
    const auto load = [&](int slot) {
        return [&, slot] { bench::require(static_cast<bool>(objects.scene.load_all(json, slot)), "the scene loads"); };
    };
    save(json, 1)();
    save(binary, 2)();
    for (actor& one : objects.actors) one = {one.id, {}, {}, {}};
    load(2)();
    bench::require(*objects.scene.capture() == objects.body, "the objects come back from binary as they were");
    const auto size_of = [&](const char* name) { return files->read(name, 0, std::string::npos)->bytes.size(); };
    bench::require(2 * size_of("2.sav") < size_of("1.sav"), "the binary save is under half the size");
    bench::compare("binary scene save", 0, {"binary", save(binary, 2)}, {{"JSON", save(json, 1), {{"target", 2}}}});
    bench::compare("binary scene load", 0, {"binary", load(2)}, {{"JSON", load(1), {{"target", 2}}}});
}

void run() {
    measure_binary();
    const bool scaling = bench::wanted("scene save 100,000") || bench::wanted("scene load 100,000");
    if (!scaling && !bench::wanted("scene save 10,000") && !bench::wanted("scene load 10,000")) return;
    level ten_thousand(10'000);
    const bench::target twice{"at most 2 times as long", 1 / 2.0};
    bench::compare("scene save 10,000", 0, {"scene", [&] { ten_thousand.save(); }},
                   {{"plain structs", [&] { ten_thousand.save_plain(); }, {twice}}});
    bench::compare("scene load 10,000", 0, {"scene", [&] { ten_thousand.load(); }},
                   {{"plain structs", [&] { ten_thousand.load_plain(); }, {twice}}});
    if (!scaling) return;
    level hundred_thousand(100'000);
    // Ten in a row, as a single run would find the cache emptied by the large scene, and flatter it.
    const auto ten_times = [](auto job) {
        return [job] {
            for (int i = 0; i < 10; ++i) job();
        };
    };
    const bench::target linear{"at most 12 times as long as one", 10 / 12.0};
    bench::compare("scene save 100,000", 0, {"scene", [&] { hundred_thousand.save(); }},
                   {{"10,000, ten times", ten_times([&] { ten_thousand.save(); }), {linear}},
                    {"plain structs", [&] { hundred_thousand.save_plain(); }}});
    bench::compare("scene load 100,000", 0, {"scene", [&] { hundred_thousand.load(); }},
                   {{"10,000, ten times", ten_times([&] { ten_thousand.load(); }), {linear}},
                    {"plain structs", [&] { hundred_thousand.load_plain(); }}});
}

const bench::section scenes{"scenes", run};

}  // namespace
}  // namespace scene_bench
