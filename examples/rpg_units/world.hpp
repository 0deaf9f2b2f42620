// The units, the clock and the stashes, each of which registers itself with the scene.
#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <keepsake/scene.hpp>

#include "unit.hpp"

/// Version 1 was a `SaveGame`. Version 2 is a scene's body, and leaves the time to the file's header.
inline ks::result<ks::value> to_scene(const SaveGame& old) {
    ks::value body;
    ks::result<void> status;
    const auto add = [&](const std::string& id, const char* component, const auto& data) {
        auto json = ks::to_value(data);
        if (!json) status = json.error();
        body["saveables"][id][component]["data"] = std::move(json).value_or(nullptr);
    };
    add("world", "Scene", old.scene);
    if (old.hasWorldTime) add("clock", "Clock", old.worldTime);
    for (const StashState& stash : old.stashes) add(stash.stashId, "Stash", stash);
    for (const UnitSaveData& unit : old.units) {
        add(unit.persistentId, "Unit", unit);
        if (!unit.buildableId.empty()) body["spawned"][unit.persistentId] = unit.buildableId;
    }
    return {status, std::move(body)};
}

struct WorldVersions {};

template <> struct keepsake::describe<WorldVersions> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(to_scene));
};

class World {
public:
    ks::scene scene;
    const Catalog& catalog;
    std::string scene_name;
    std::optional<WorldClockState> clock;
    std::map<std::string, Unit> units;
    std::map<std::string, Stash> stashes;
    /// Clocks and stashes are restored too, so the scene's own count is higher.
    int units_restored = 0;

    explicit World(const Catalog& definitions) : catalog(definitions) {
        scene.set_version<WorldVersions>();
        // Declared now, these are checked by a load even before any object has them.
        if (!scene.declare<UnitSaveData>("Unit") || !scene.declare<WorldClockState>("Clock") ||
            !scene.declare<StashState>("Stash"))
            std::abort();
        handles_["world"] = *scene.add("world", {{"Scene", scene_name, {.phase = ks::restore_phase::before_scene}}});
        new_load_ = scene.on_phase(ks::restore_phase::before_scene, [this] { units_restored = 0; });
        scene.set_factory("watchtower", [this](const ks::spawn_request& request) { build_watchtower(request.id); });
        scene.set_spawn_missing([this](const ks::spawn_request& request) {
            const auto* data = request.find<UnitSaveData>("Unit");
            if (data != nullptr && data->definitionId == "merchant") add_merchant(request.id);
        });
    }

    void add_clock() { handles_["clock"] = *scene.add("clock", {{"Clock", clock.emplace()}}); }

    Stash& add_stash(const std::string& id) {
        Stash& stash = stashes[id];
        const auto save = [this, id, &stash] { return capture(id, stash, catalog); };
        const auto load = [this, &stash](const StashState& data) { return restore(stash, data, catalog); };
        handles_[id] = *scene.add(id, {{"Stash", save, load}});
        return stash;
    }

    Unit& add_player() {
        Unit& player = add("player", "ranger");
        player.pools = {{ResourceKind::HP, 100}, {ResourceKind::Stamina, 50}};
        [](auto&... components) {
            (components.emplace(), ...);
        }(player.level, player.equipment, player.backpack, player.wallet, player.buffs, player.quests, player.crafting,
          player.dialogue_flags, player.respawn, player.progression, player.controls);
        return player;
    }

    Unit& add_merchant(const std::string& id) {
        Unit& merchant = add(id, "merchant");
        merchant.wallet.emplace();
        merchant.vendor.emplace();
        return merchant;
    }

    Unit& build_watchtower(const std::string& id) {
        Unit& tower = add(id, "tower", "watchtower");
        tower.pools = {{ResourceKind::HP, 500}};
        return tower;
    }

    [[nodiscard]] SaveGame capture_game(std::string saved_at) const {
        SaveGame game{.scene = scene_name,
                      .savedAt = std::move(saved_at),
                      .hasWorldTime = clock.has_value(),
                      .worldTime = clock.value_or(WorldClockState{})};
        for (const auto& [id, unit] : units) game.units.push_back(capture(unit, catalog));
        for (const auto& [id, stash] : stashes) game.stashes.push_back(capture(id, stash, catalog));
        return game;
    }

private:
    Unit& add(const std::string& id, const char* definition, const std::string& buildable = {}) {
        Unit& unit = units[id] = {.id = id, .definition = catalog.find(definition), .buildable_id = buildable};
        const auto save = [this, &unit] { return capture(unit, catalog); };
        const auto load = [this, &unit](const UnitSaveData& data) {
            ++units_restored;
            return restore(unit, data, catalog);
        };
        const auto remove = [this, id] {
            handles_.erase(id);
            units.erase(id);
        };
        handles_[id] = *scene.add(id, {{"Unit", save, load}}, {.prefab = buildable, .remove = remove});
        return unit;
    }

    std::map<std::string, ks::saveable> handles_;
    ks::subscription new_load_;
};
