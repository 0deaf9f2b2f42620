// Loading into an arena through std::pmr containers, against the same structs on the heap.
#include <cstddef>
#include <memory_resource>
#include <string>
#include <vector>

#include <keepsake/json.hpp>

#include "harness.hpp"
#include "workloads.hpp"

namespace arena_bench {

namespace ks = keepsake;

/// The part of the world's units that allocates most.
template <class String, template <class...> class List> struct model {
    struct Stack {
        String itemId;
        int count{}, wear{};
    };
    struct Quest {
        String questId;
        List<int> objectiveProgress;
    };
    struct Unit {
        String persistentId, definitionId;
        game::Vector3 position;
        List<game::PoolSave> pools;
        List<Stack> equipment, inventory;
        List<Quest> quests;
        List<String> recipes, dialogueFlags, hotkeys;
    };
    struct World {
        List<Unit> units;
    };
};

template <class T> using heap_list = std::vector<T>;
template <class T> using arena_list = std::pmr::vector<T>;
using heap_world = model<std::string, heap_list>::World;
using arena_world = model<std::pmr::string, arena_list>::World;

namespace {

void run() {
    if (!bench::wanted("read into an arena")) return;
    const std::string text = *ks::to_json(*ks::from_json<heap_world>(*ks::to_json(game::make_world())));
    std::vector<std::byte> block(text.size() * 8);
    const auto in_arena = [&](auto use) {
        std::pmr::monotonic_buffer_resource arena(block.data(), block.size(), std::pmr::null_memory_resource());
        use(*ks::from_json<arena_world>(text, {.arena = &arena}), arena);
    };
    in_arena([&](const arena_world& world, const std::pmr::memory_resource& arena) {
        bench::require(*ks::to_json(world) == text, "the arena's world is the same");
        bench::require(world.units.back().persistentId.get_allocator().resource() == &arena, "it is in the arena");
    });
    const auto on_heap = [&] {
        const auto world = ks::from_json<heap_world>(text);
        bench::keep(&*world);
    };
    bench::compare("read into an arena", text.size(),
                   {"std::pmr", [&] { in_arena([](const arena_world& world, auto&) { bench::keep(&world); }); }},
                   {{"the heap", on_heap}});
}

const bench::section arenas{"json into an arena", run};

}  // namespace
}  // namespace arena_bench
