#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/scene/core.hpp>
#include <keepsake/scene/saveable.hpp>

namespace keepsake {

/// One component's data that no live object has. The views last until the scene is next changed.
struct unclaimed_component {
    std::string_view id;
    /// Empty for a placed object.
    std::string_view prefab;
    /// Empty, like the rest, for an object that was saved with no components.
    std::string_view key;
    std::string_view module;
    std::string_view json;
};

/// The objects of a game that are worth saving. One thread at a time uses a scene and its handles.
/// docs/scenes.md has the order of a restore and what a failure leaves.
class scene {
public:
    scene() : scene(random_start()) {}
    /// For a game that must replay exactly: `generate_id` counts up from `first_id`.
    explicit scene(std::uint64_t first_id) : core_(std::make_shared<detail::scene_core>()) {
        core_->next_id = first_id;
    }
    /// Handles and references follow. `other` is left as a new scene.
    scene(scene&& other) noexcept : scene(other.core_->next_id + (std::uint64_t{1} << 40U)) { core_.swap(other.core_); }
    scene& operator=(scene&& other) noexcept {
        scene(std::move(other)).core_.swap(core_);
        return *this;
    }
    ~scene() { core_->close(); }

    // Objects

    /// Any UTF-8 text but the empty one is an id. One that is taken is `errc::duplicate_id`.
    result<saveable> add(std::string id, const std::vector<component>& components, object_options options = {}) {
        auto object = registry().add(std::move(id), components, std::move(options));
        if (!object) return object.error();
        return saveable(std::move(*object));
    }

    /// Makes a component's name known ahead of its first object, so that a load checks its data before any change.
    template <readable T> result<void> declare(const std::string& name, const component_options& options = {}) {
        return registry().declare(name, detail::data_type_of<T>, options).status();
    }

    /// Every handle becomes false. Kept data and destroyed marks stay.
    void unregister_all() { registry().unregister_all(); }

    [[nodiscard]] std::size_t size() const noexcept { return registry().size(); }
    [[nodiscard]] bool contains(std::string_view id) const { return registry().find(id) != nullptr; }

    /// The `object_options.owner` of a live object, if it is exactly a `T`.
    template <class T> [[nodiscard]] T* find(std::string_view id) const { return registry().owner_of<T>(id); }

    /// `prefix`, a dot and 16 hex digits: an id that no live, kept, destroyed or loading object has, and no loaded
    /// reference names.
    [[nodiscard]] std::string generate_id(std::string_view prefix = "object") {
        std::string id = detail::concat({prefix, ".0000000000000000"});
        do {
            std::uint64_t number = core_->next_id++;
            for (auto digit = id.rbegin(); digit != id.rbegin() + 16; ++digit, number >>= 4U) {
                *digit = "0123456789abcdef"[number & 15U];
            }
        } while (contains(id) || registry().kept.contains(id) || is_destroyed(id) || registry().dangling.contains(id) ||
                 (core_->active && core_->active->save.has(id)));
        return id;
    }

    /// What a load calls for each missing object of this prefab. It registers one under the request's id, or leaves
    /// its data to be kept. An error becomes a warning of the load.
    template <spawn_factory Factory> void set_factory(const std::string& prefab, Factory factory) {
        core_->callbacks.factories.erase(prefab);
        if (auto erased = detail::erase_factory(std::move(factory))) core_->callbacks.factories.emplace(prefab, erased);
    }

    /// As a factory, for every other missing object, placed ones among them.
    template <spawn_factory Factory> void set_spawn_missing(Factory factory) {
        core_->callbacks.spawn_missing = detail::erase_factory(std::move(factory));
    }

    // What is remembered of objects that are not live

    [[nodiscard]] bool is_destroyed(std::string_view id) const { return registry().destroyed.contains(id); }

    /// Drops an id's destroyed mark and kept data.
    void forget(const std::string& id) {
        registry().destroyed.erase(id);
        registry().kept.erase(id);
    }

    /// In the order of their ids.
    [[nodiscard]] std::vector<unclaimed_component> unclaimed() const {
        std::vector<unclaimed_component> all;
        for (const auto& [id, kept] : registry().kept) {
            if (kept.components.empty()) all.push_back({id, kept.prefab, {}, {}, {}});
            for (const auto& part : kept.components) all.push_back({id, kept.prefab, part.key, part.module, part.json});
        }
        return all;
    }

    /// Leaves the kept data that `which` picks out of later saves. `which` must not change the scene.
    template <std::predicate<const unclaimed_component&> Which> void drop_unclaimed(Which which) {
        auto& all = registry().kept;
        for (auto at = all.begin(); at != all.end();) {
            const std::string& id = at->first;
            detail::kept_object& kept = at->second;
            const bool stays = kept.components.empty() && !which(unclaimed_component{id, kept.prefab, {}, {}, {}});
            std::erase_if(kept.components, [&](const detail::kept_component& part) {
                return which(unclaimed_component{id, kept.prefab, part.key, part.module, part.json});
            });
            at = stays || !kept.components.empty() ? std::next(at) : all.erase(at);
        }
    }
    void drop_unclaimed() { registry().kept.clear(); }

    /// For a level that has registered its objects during play: restores them from the kept data, removes those that
    /// were destroyed, and offers the factories what is still missing. It raises no event.
    result<restore_report> claim(const read_options& options = {}) {
        const auto core = core_;
        const auto kept = core->capture({.limits = options.limits}, false);
        if (!kept) return kept.error();
        result<restore_report> claimed = core->run(core->begin_text(*kept, options, true));
        claimed.annotate([](diagnostic& note) { note.line = note.column = 0; });
        return claimed;
    }

    /// Ends any restore, removes the spawned objects, and drops all kept data and destroyed marks. Placed objects are
    /// the game's to reset.
    result<void> new_game() { return std::shared_ptr(core_)->new_game(); }

    // Saving and loading

    /// Gives the slots of this scene the `version` and the `migrations` of `describe<Versions>`.
    template <class Versions> void set_version() {
        static_assert(detail::versioned<Versions>,
                      "keepsake: give describe<Versions> a `static constexpr int version`");
        core_->version = detail::checked_version<detail::scene_body<Versions>>();
        core_->read_file = &detail::read_scene_file<Versions>;
    }

    /// The body of a save. Like every save, it is `errc::invalid_state` during a restore or after half of one.
    result<std::string> capture(const write_options& options = {}) const {
        return std::shared_ptr(core_)->capture(options);
    }

    result<void> save_all(text_store& store, const slot_id& slot, save_options how = {}) {
        const auto core = core_;
        auto json = core->capture(store.json_write_options(how));
        how.check_text = false;
        result<void> saved =
            json ? store.save_text(slot, std::move(*json), core->version, std::move(how)) : json.error();
        saved.warn(json.warnings());
        core->announce({slot.name(), saved});
        return saved;
    }

    /// Captures now, and leaves the rest to the store's thread. `poll` gives the outcome.
    void save_all_in_background(text_store& store, slot_id slot, save_options how = {}) {
        const auto core = core_;
        auto json = core->capture(store.json_write_options(how));
        how.check_text = false;
        store.save_text_in_background(std::move(slot), std::move(json), core->version, std::move(how));
    }

    /// In place of `store.poll()`: also raises `on_saved` for each of the store's background saves that has ended.
    std::vector<save_event> poll(text_store& store) {
        const auto core = core_;
        std::vector<save_event> events = store.poll();
        for (const save_event& event : events) core->announce(event);
        return events;
    }

    scene_load_result load_all(const text_store& store, const slot_id& slot, const load_options& how = {}) {
        const auto core = core_;
        return core->run(core->begin_slot(store, slot, how));
    }

    /// As `load_all`, from what `capture` gave.
    scene_load_result restore(std::string_view json, const read_options& options = {}) {
        const auto core = core_;
        return core->run(core->begin_text(json, options, false));
    }

    // A restore across frames

    /// Reads and checks the save, and changes nothing until `step`. The objects of the context must last to the end.
    result<void> begin_load(const text_store& store, const slot_id& slot, const load_options& how = {}) {
        return begun(std::shared_ptr(core_)->begin_slot(store, slot, how));
    }
    result<void> begin_restore(std::string_view json, const read_options& options = {}) {
        return begun(std::shared_ptr(core_)->begin_text(json, options, false));
    }

    /// Deals with up to `objects` objects, and never goes past the end of a phase. True while there is more to do.
    /// Inside a callback it does nothing and is false.
    bool step(std::size_t objects = 256) {
        const auto core = core_;
        return core->active && core->registry->calls == 0 && !core->step((std::max)(objects, std::size_t{1}));
    }

    /// The phase that is running or is next. Nothing if no restore is under way.
    [[nodiscard]] std::optional<restore_phase> phase() const {
        return core_->active ? std::optional(core_->active->phase()) : std::nullopt;
    }

    /// From 0 to 1, never falling. 1 if no restore is under way.
    [[nodiscard]] float progress() const { return core_->active ? core_->active->progress() : 1; }

    /// Ends the restore with this error, as when the level cannot be loaded.
    void abort_load(error why) { std::shared_ptr(core_)->abort(std::move(why)); }

    // Outcomes and events

    [[nodiscard]] const std::optional<save_event>& last_save() const noexcept { return core_->last_save; }
    [[nodiscard]] const std::optional<scene_load_result>& last_load() const noexcept { return core_->last_load; }

    /// Called when a save or a load has ended, in success or failure. The listener may start another.
    subscription on_saved(std::function<void(const save_event&)> listener) {
        return core_->saved.add(std::move(listener));
    }
    subscription on_loaded(std::function<void(const scene_load_result&)> listener) {
        return core_->loaded.add(std::move(listener));
    }

    /// Called when the components of `phase` have been restored.
    subscription on_phase(restore_phase phase, std::function<void()> listener) {
        return core_->callbacks.phases.at(static_cast<std::size_t>(phase)).add(std::move(listener));
    }

private:
    template <class> friend class object_ref;

    [[nodiscard]] detail::scene_registry& registry() const noexcept { return *core_->registry; }

    static std::uint64_t random_start() {
        std::random_device source;
        const std::uint64_t high = source();
        // The top bit is clear, so that ids sort in the order they were made.
        return (high << 32U | source()) >> 1U;
    }

    static result<void> begun(const std::optional<scene_load_result>& failure) {
        return failure ? failure->status() : result<void>();
    }

    std::shared_ptr<detail::scene_core> core_;
};

}  // namespace keepsake
