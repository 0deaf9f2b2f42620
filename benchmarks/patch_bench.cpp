// The loads that are not of today's save into a fresh object, and the edits that migrations make.
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/save.hpp>

#include "harness.hpp"
#include "patched.hpp"

namespace patch_bench {
namespace {

namespace ks = keepsake;

template <class T> std::function<void()> loading(const ks::save_store& store, int slot) {
    return [&store, slot] { bench::require(static_cast<bool>(store.load<T>(slot)), "it loads"); };
}

template <class T> void time_migration(const char* row, const patched::First& first, int gold, int levels_gained) {
    if (!bench::wanted(row)) return;
    ks::save_store store(std::make_shared<ks::memory_storage>());
    bench::require(static_cast<bool>(store.save(1, first)), "the save succeeds");
    const auto loaded = store.load<T>(1);
    bench::require(
        loaded && loaded->gold == gold && loaded->units.back().level == first.units.back().level + levels_gained,
        "both steps ran");
    bench::require(static_cast<bool>(store.save(2, *loaded)), "the save succeeds");
    bench::compare(row, 0, {"two steps", loading<T>(store, 1)},
                   {{"none", loading<T>(store, 2), {{"target", 1 / 3.0}}}});
}

void time_reading_into(const patched::First& world) {
    const std::string text = *ks::to_json(world);
    ks::save_store store(std::make_shared<ks::memory_storage>());
    patched::First live;
    bench::require(store.save(1, world) && ks::from_json_into(live, text) && live.units == world.units, "it reads");
    const auto read = [&] { bench::require(static_cast<bool>(ks::from_json<patched::First>(text)), "it reads"); };
    bench::compare(
        "into: read world", text.size(),
        {"from_json_into", [&] { bench::require(static_cast<bool>(ks::from_json_into(live, text)), "it reads"); }},
        {{"from_json", read, {{"target", 1 / 1.3}}}});
    bench::compare("into: load world", text.size(),
                   {"load_into", [&] { bench::require(static_cast<bool>(store.load_into(1, live)), "it loads"); }},
                   {{"load", loading<patched::First>(store, 1), {{"target", 1 / 1.3}}}});
}

using key_list = std::vector<std::string>;

ks::value build(const key_list& keys) {
    ks::value object;
    for (const std::string& key : keys) object[key] = true;
    return object;
}

void move_to_new_key(ks::value& object, const std::string& key) {
    object[key + '2'] = std::move(object[key]);
    bench::require(object.erase(key), "each key is erased");
}

/// `use` gets an object with the keys, whose building is timed too.
void time_wide_object(const std::string& name, void (*use)(ks::value& object, const key_list& keys)) {
    const std::string row = "wide value: " + name;
    if (!bench::wanted(row)) return;
    const auto with = [use](int count) {
        game::dice roll(1);
        return [use, keys = roll.times(count, [&] { return roll.guid(); })] {
            ks::value object = build(keys);
            use(object, keys);
        };
    };
    bench::compare(row, 0, {"100,000 keys", with(100'000)}, {{"10,000 keys", with(10'000), {{"target", 1 / 20.0}}}});
}

void run() {
    const patched::First first{7, game::make_world().units};
    time_migration<patched::AtRoot>("migrate world at its root", first, 14, 0);
    time_migration<patched::InEachUnit>("migrate world in each unit", first, 7, 1);
    time_reading_into(first);
    time_wide_object("build", [](ks::value& object, const key_list& keys) {
        bench::require(object.size() == keys.size(), "each key is added");
    });
    time_wide_object("find", [](ks::value& object, const key_list& keys) {
        for (const std::string& key : keys) bench::require(object.contains(key), "each key is found");
    });
    time_wide_object("rename", [](ks::value& object, const key_list& keys) {
        for (const std::string& key : keys) bench::require(object.rename(key, key + '2'), "each key is renamed");
    });
    time_wide_object("erase", [](ks::value& object, const key_list& keys) {
        for (const std::string& key : keys) bench::require(object.erase(key), "each key is erased");
    });
    time_wide_object("erase from the back", [](ks::value& object, const key_list& /*keys*/) {
        ks::value::object& members = *object.as_object();
        while (!members.empty()) members.erase(std::prev(members.end())->key);
    });
    time_wide_object("erase from the front", [](ks::value& object, const key_list& /*keys*/) {
        ks::value::object& members = *object.as_object();
        while (!members.empty()) members.erase(members.begin()->key);
    });
    time_wide_object("erase in any order", [](ks::value& object, const key_list& keys) {
        for (std::size_t i = 0; i < keys.size(); ++i)
            bench::require(object.erase(keys[i * 7919 % keys.size()]), "each key is erased");
    });
    time_wide_object("erase while iterating", [](ks::value& object, const key_list& /*keys*/) {
        ks::value::object& members = *object.as_object();
        for (auto at = members.begin(); at != members.end();) {
            if (at->key[0] < '8' || !members.erase(at->key)) ++at;
        }
    });
    time_wide_object("move every other to a new key", [](ks::value& object, const key_list& keys) {
        for (std::size_t i = 1; i < keys.size(); i += 2) move_to_new_key(object, keys[i]);
    });
    time_wide_object("move to new keys from the back", [](ks::value& object, const key_list& keys) {
        for (auto key = keys.rbegin(); key != keys.rend(); ++key) move_to_new_key(object, *key);
    });
    time_wide_object("move to new keys in any order", [](ks::value& object, const key_list& keys) {
        for (std::size_t i = 0; i < keys.size(); ++i) move_to_new_key(object, keys[i * 7919 % keys.size()]);
    });
    time_wide_object("work queue", [](ks::value& object, const key_list& keys) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const std::string key = object.as_object()->begin()->key;
            bench::require(object.erase(key), "each key is erased");
            object[key + '2'] = true;
        }
    });
    time_wide_object("erase and find in any order", [](ks::value& object, const key_list& keys) {
        for (std::size_t i = 1; i < keys.size(); ++i) {
            bench::require(object.erase(keys[i * 7919 % keys.size()]), "each key is erased");
            bench::require(object.find(keys[(i + 1) * 7919 % keys.size()]) != nullptr, "the next key is found");
        }
    });
    time_wide_object("collect the keys and rename", [](ks::value& object, const key_list& /*keys*/) {
        key_list found;
        for (const auto& member : *object.as_object()) found.push_back(member.key);
        for (const std::string& key : found) bench::require(object.rename(key, key + '2'), "each key is renamed");
    });
    time_wide_object("rename while iterating", [](ks::value& object, const key_list& /*keys*/) {
        for (const auto& member : *object.as_object())
            bench::require(member.key[0] < '8' || object.rename(member.key, member.key + '2'), "it is renamed");
    });
    time_wide_object("miss in a loop", [](ks::value& object, const key_list& /*keys*/) {
        for (const auto& member : *object.as_object())
            bench::require(!object.contains(member.key + '2'), "no such key is found");
    });
    time_wide_object("merge and compare", [](ks::value& object, const key_list& /*keys*/) {
        ks::value merged;
        for (const auto& [key, content] : *object.as_object()) merged[key] = content;
        bench::require(merged == object, "each key is merged");
    });
}

const bench::section patches{"migrations and live objects", run};

}  // namespace
}  // namespace patch_bench
