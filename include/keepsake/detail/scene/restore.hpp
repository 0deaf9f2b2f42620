#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/loaded.hpp>
#include <keepsake/scene/events.hpp>

namespace keepsake::detail {

template <class... Arguments> class listeners {
public:
    using listener = std::function<void(Arguments...)>;

    subscription add(listener function) {
        // A call that is under way keeps the list that it started with.
        if (all_.use_count() != 1) all_ = std::make_shared<list>(all_ ? *all_ : list());
        // Sweeping only when the list has doubled keeps adding linear.
        if (all_->size() == all_->capacity()) {
            std::erase_if(*all_, [](const auto& one) { return one.expired(); });
            all_->reserve(2 * all_->size());
        }
        auto owned = std::make_shared<listener>(std::move(function));
        if (*owned) all_->push_back(owned);
        return subscription(std::move(owned));
    }

    /// Calls the listeners in the order they were added, for as long as `go_on()` holds. A listener may add and drop
    /// listeners. The call takes no memory, so that a lack of memory can be announced.
    template <class Condition> void call_while(Condition go_on, Arguments... arguments) const {
        const std::shared_ptr<const list> all = all_;
        if (!all) return;
        for (const auto& one : *all) {
            if (const auto function = one.lock(); function && go_on()) (*function)(arguments...);
        }
    }

    void call(Arguments... arguments) const {
        call_while([] { return true; }, arguments...);
    }

private:
    using list = std::vector<std::weak_ptr<listener>>;

    std::shared_ptr<list> all_;
};

/// A factory is shared, so that it can replace itself while it runs.
using spawn_function = std::shared_ptr<std::function<result<void>(const spawn_request&)>>;

/// What the game has asked to be called with during a restore.
struct restore_callbacks {
    std::map<std::string, spawn_function, std::less<>> factories;
    spawn_function spawn_missing;
    std::array<listeners<>, 4> phases;
};

/// Unregisters an object, then has the game remove it. False if the game gave no way to.
inline bool remove_object(scene_object& object) {
    const std::function<void()> remove = std::exchange(object.options.remove, nullptr);
    object.registry->unregister(object);
    if (remove) remove();
    return static_cast<bool>(remove);
}

inline constexpr std::string_view cannot_remove =
    "this object should be gone, and has no object_options.remove; it was only unregistered";

/// Takes the live objects to the state of a loaded save, a few at a time.
class scene_restore {
public:
    /// A claim hands kept data to the objects of a level: it says nothing of the others, and calls no phase's
    /// listeners.
    scene_restore(scene_registry& registry, const restore_callbacks& callbacks, read_options options, bool is_claim)
        : save(registry, std::move(options)), registry_(registry), callbacks_(callbacks), is_claim_(is_claim) {}

    loaded_scene save;

    [[nodiscard]] bool has_changed_scene() const { return task_ != 0; }
    [[nodiscard]] bool is_over() const { return task_ == plan.size() || !save.status; }
    [[nodiscard]] restore_phase phase() const { return task_ < plan.size() ? plan[task_].phase : restore_phase::ready; }
    [[nodiscard]] restore_report report() const { return {save.restored(), spawned_, removed_}; }

    [[nodiscard]] float progress() const {
        if (task_ == plan.size()) return 1;
        const float share = total_ == 0 ? 0 : static_cast<float>(at_) / static_cast<float>(total_);
        const int next = task_ + 1 < plan.size() ? plan[task_ + 1].percent : 100;
        return (static_cast<float>(plan[task_].percent) + share * static_cast<float>(next - plan[task_].percent)) / 100;
    }

    /// Deals with up to `count` objects, and stops at the end of a phase.
    void step(std::size_t count) {
        for (const restore_phase current = phase(); !is_over() && phase() == current;) {
            registry_.restoring = current;
            if (!std::exchange(started_, true)) total_ = start(plan[task_].what);
            const calling_game scope(registry_);
            for (; at_ < total_ && save.status; --count) {
                if (count == 0) return;
                work(plan[task_].what, at_++);
            }
            if (!save.status) return;
            ++task_;
            at_ = total_ = 0;
            started_ = false;
        }
    }

private:
    enum class job : std::uint8_t { commit, apply, announce, remove, spawn, settle };
    struct task {
        restore_phase phase;
        job what;
        /// The progress at its start.
        int percent;
    };
    // Objects are removed a second time for what the factories made beside the ones they were asked for.
    static constexpr std::array<task, 13> plan{{{restore_phase::before_scene, job::commit, 0},
                                                {restore_phase::before_scene, job::apply, 0},
                                                {restore_phase::before_scene, job::announce, 5},
                                                {restore_phase::after_scene, job::remove, 5},
                                                {restore_phase::after_scene, job::spawn, 10},
                                                {restore_phase::after_scene, job::remove, 35},
                                                {restore_phase::after_scene, job::apply, 35},
                                                {restore_phase::after_scene, job::announce, 90},
                                                {restore_phase::effects, job::apply, 90},
                                                {restore_phase::effects, job::announce, 95},
                                                {restore_phase::ready, job::apply, 95},
                                                {restore_phase::ready, job::settle, 99},
                                                {restore_phase::ready, job::announce, 99}}};

    /// Returns how many times `work` is to be called.
    std::size_t start(job what) {
        registry_.sort();
        const calling_game scope(registry_);
        const std::size_t objects = save.staged->objects.size();
        if (what == job::announce) {
            if (!is_claim_)
                callbacks_.phases[static_cast<std::size_t>(phase())].call_while([&] { return bool(save.status); });
            return 0;
        }
        save.match();
        if (!save.status) return 0;
        switch (what) {
            case job::commit:
                registry_.kept.clear();
                registry_.unloaded.clear();
                registry_.kept_is_pending = !is_claim_;
                registry_.destroyed = std::exchange(save.destroyed, {});
                return 0;
            case job::remove: return find_strays();
            case job::spawn: return save.any_missing ? objects : 0;
            case job::apply:
                if (phase() == restore_phase::before_scene && !registry_.has_kind_in(phase())) return 0;
                return save.all_applied() ? 0 : objects;
            default:
                save.keep_the_rest(!is_claim_);
                registry_.kept_is_pending = false;
                if (!is_claim_) save.report_missing_data();
                save.report_broken_references();
                return 0;
        }
    }

    void work(job what, std::size_t index) {
        if (what == job::apply) return save.apply(save.staged->objects[index], phase());
        if (what == job::spawn) return spawn(save.staged->objects[index]);
        scene_object& stray = *strays_[index];
        if (stray.registry == nullptr) return;
        ++removed_;
        if (!remove_object(stray)) save.warn(errc::invalid_state, cannot_remove, stray.id);
    }

    std::size_t find_strays() {
        if (std::exchange(pruned_at_, registry_.changes) == registry_.changes) return 0;
        strays_.clear();
        for (scene_object* live : save.unsaved) {
            if (live->spawned() ? !is_claim_ : registry_.destroyed.contains(live->id)) strays_.push_back(live);
        }
        if (!save.has_spawned && registry_.destroyed.empty()) return strays_.size();
        for (const saved_object& saved : save.staged->objects) {
            scene_object* const live = saved.live;
            if (live == nullptr) continue;
            const bool other_prefab = !saved.prefab.empty() && saved.prefab != live->options.prefab;
            if (live->spawned() ? other_prefab : registry_.destroyed.contains(live->id)) strays_.push_back(live);
        }
        return strays_.size();
    }

    void spawn(saved_object& saved) {
        if (save.live_of(saved) != nullptr || save.is_gone(saved)) return;
        const auto by_prefab = callbacks_.factories.find(saved.prefab);
        const spawn_function factory =
            by_prefab != callbacks_.factories.end() ? by_prefab->second : callbacks_.spawn_missing;
        if (!factory) return;
        if (save.staged->has_unparsed) save.parse(saved);
        if (!save.status) return;
        const result<void> made = (*factory)(spawn_request(saved, *save.staged));
        if (lacks_memory(made)) return save.absorb(made, saveable_path(saved.id));
        if (!is_clean(made)) {
            // One object that cannot come back must not cost the player the rest, and its data is kept.
            result<void> notes;
            notes.warn(made.warnings());
            if (!made) notes.warn(made.error());
            save.absorb(std::move(notes), saveable_path(saved.id));
        }
        scene_object* const live = save.live_of(saved);
        if (live == nullptr) return;
        ++spawned_;
        if (!saved.prefab.empty()) live->options.prefab = saved.prefab;
    }

    scene_registry& registry_;
    const restore_callbacks& callbacks_;
    bool is_claim_;
    bool started_ = false;
    std::size_t task_ = 0;
    std::size_t at_ = 0;
    std::size_t total_ = 0;
    std::vector<scene_object*> strays_;
    std::uint64_t pruned_at_ = ~std::uint64_t{};
    std::size_t spawned_ = 0;
    std::size_t removed_ = 0;
};

}  // namespace keepsake::detail
