// Any text into a world of subclasses, pointers, properties and a mod's objects: plainly, leniently and with salvage.
#include <vector>

#include "fuzz/fuzz.hpp"
#include "support/classes.hpp"

namespace classes_fuzz {

using namespace fuzz;
using classes::Unit;
using classes::World;

/// Follows every pointer, for the sanitizer to check, and then parts the cycles, as a game must.
void take_apart(World& world) {
    std::vector<Unit*> units{&world.hero};
    for (Unit& unit : world.crowd) units.push_back(&unit);
    for (auto& [name, unit] : world.named) units.push_back(&unit);
    std::vector<std::shared_ptr<Unit>> shared = world.shared;
    for (Unit* const unit : units) shared.push_back(std::move(unit->ally));
    for (std::size_t i = 0; i < shared.size(); ++i) {
        if (!shared[i]) continue;
        units.push_back(shared[i].get());
        if (shared[i]->ally) shared.push_back(std::move(shared[i]->ally));
    }
    const auto follow = [](const Unit* unit) {
        require(unit == nullptr || unit->name.size() <= unit->name.capacity(), "a pointer leads to a unit");
    };
    follow(world.selected);
    for (const Unit* const unit : world.awake) follow(unit);
    for (const Unit* const unit : units) follow(unit->target), follow(unit->leader());
}

void check(std::string_view text, const ks::read_options& options) {
    auto read = ks::from_json<World>(text, options);
    check_messages(read);
    World live;
    require(static_cast<bool>(ks::from_json_into(live, text, options)) == static_cast<bool>(read),
            "both calls accept the same texts");
    require(live.loads == (read ? 1 : 0), "after_load runs once, and only after a success");
    take_apart(live);
    if (!read) return;

    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity}) {
        const auto saved = ks::to_json(*read, {.dialect = dialect});
        check_messages(saved);
        if (!saved) continue;
        require(static_cast<bool>(ks::check_json(*saved, {.lenient = true})), "what is written is JSON");
        auto again = ks::from_json<World>(*saved, {.lenient = options.lenient});
        require(static_cast<bool>(again), "what was written reads back");
        require(again->crowd.size() == read->crowd.size() && again->selected_name == read->selected_name,
                "it is the same world");
        take_apart(*again);
    }
    take_apart(*read);
}

}  // namespace classes_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text = fuzz::text_of(data, size);
    classes_fuzz::check(text, {});
    classes_fuzz::check(text, {.lenient = true, .salvage = true, .limits = {.max_size = 1 << 20}});
    fuzz::require(classes::Counted::alive == 0, "no unit leaks");
    return 0;
}
