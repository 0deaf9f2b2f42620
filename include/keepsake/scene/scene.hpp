#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/save/migrate.hpp>
#include <keepsake/save/text_store.hpp>
#include <keepsake/scene/core.hpp>
#include <keepsake/scene/events.hpp>
#include <keepsake/scene/object.hpp>
#include <keepsake/scene/saveable.hpp>

namespace keepsake {
namespace detail {
class scene_core;
}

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
/// docs/scenes.md has the order of a restore.
///
/// In each phase, components go by their object's id, and then in the order they were registered. Callbacks may add and
/// drop objects during a load, and so may the game between steps. An object that registers late catches up: when a
/// phase next reaches its id, it gets all the data that is due so far. If `ready` has passed its id, the data is kept.
/// Until `after_scene` starts, `destroy` only unregisters, so that taking the old level down marks nothing as
/// destroyed.
///
/// A load first parses all data under the names that `add` or `declare` has made known. A failure up to there changes
/// nothing, and runs no callback but `on_loaded`. These leave half a load, and do so in `claim` too:
///
/// - bad data under a name that was first used during the load;
/// - a restore function's error;
/// - `abort_load`, an exception or a lack of memory, once the first phase has begun;
/// - any failure once the game has added or dropped an object since `begin_load`.
///
/// Saves are then refused until a load or `new_game` succeeds. A second load during a restore is refused, and raises no
/// event.
///
/// An exception from the game's code reaches the caller. It ends a load or a save with `errc::invalid_state` as the
/// last outcome, and raises no event. A save, `add`, `attach`, `unload` and `drop_unclaimed` then change nothing. If a
/// listener throws, the later ones miss that outcome. A lack of memory is `errc::out_of_memory`, or `std::bad_alloc`
/// from a call with no result, which then changes nothing. Destructors, moves and `unregister` need no memory.
///
/// A shared library must stay loaded while its objects are in a scene.
class scene {
public:
    scene();
    /// For a game that must replay exactly: `generate_id` counts up from `first_id`.
    explicit scene(std::uint64_t first_id);
    /// Handles and references follow. `other` is left as a new scene.
    scene(scene&& other) noexcept : next_id_(other.next_id_), core_(std::move(other.core_)) {
        other.next_id_ += std::uint64_t{1} << 40U;
    }
    scene& operator=(scene&& other) noexcept {
        scene taken(std::move(other));
        std::swap(next_id_, taken.next_id_);
        core_.swap(taken.core_);
        return *this;
    }
    ~scene();

    // Objects

    /// Any UTF-8 text but the empty one is an id. One that is taken is `errc::duplicate_id`.
    result<saveable> add(std::string id, const std::vector<component>& components, object_options options = {});

    /// Makes a component's name known ahead of its first object, so that a load checks its data before any change.
    template <readable T, class Binary = detail::binary_codec_of<T>>
    result<void> declare(const std::string& name, const component_options& options = {}) {
        return declare_kind(name, detail::data_type_of<T, Binary>, options);
    }

    /// Every handle becomes false. Kept data and destroyed marks stay.
    void unregister_all();

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool contains(std::string_view id) const;

    /// The `object_options.owner` of a live object, if it is exactly a `T`.
    template <class T> [[nodiscard]] T* find(std::string_view id) const {
        return static_cast<T*>(owner_of(registry(), id, detail::type_id_of<T>()));
    }

    /// `prefix`, a dot and 16 hex digits: an id that no live, kept, destroyed or loading object has, and no loaded
    /// reference names.
    [[nodiscard]] std::string generate_id(std::string_view prefix = "object");

    /// What a load calls for each missing object of this prefab. It registers one under the request's id, or leaves
    /// its data to be kept. An error becomes a warning of the load, but `errc::out_of_memory` ends it.
    template <spawn_factory Factory> void set_factory(const std::string& prefab, Factory factory) {
        put_factory(&prefab, erased(std::move(factory)));
    }

    /// As a factory, for every other missing object, placed ones among them.
    template <spawn_factory Factory> void set_spawn_missing(Factory factory) {
        put_factory(nullptr, erased(std::move(factory)));
    }

    // What is remembered of objects that are not live

    [[nodiscard]] bool is_destroyed(std::string_view id) const;

    /// Drops an id's destroyed mark and kept data.
    void forget(const std::string& id);

    /// In the order of their ids.
    /// During a restore there is none until the `ready` listeners.
    [[nodiscard]] std::vector<unclaimed_component> unclaimed() const;

    /// Leaves the kept data that `which` picks out of later saves. `which` must not change the scene.
    template <std::predicate<const unclaimed_component&> Which> void drop_unclaimed(Which which) {
        // Every answer comes first, so that an exception drops nothing.
        std::vector<bool> picked;
        for (const unclaimed_component& part : unclaimed()) picked.push_back(static_cast<bool>(which(part)));
        drop_picked(picked);
    }
    void drop_unclaimed();

    /// For a level that has registered its objects during play: restores them from the kept data, removes those that
    /// were destroyed, and offers the factories what is still missing. It raises no event.
    result<restore_report> claim(const read_options& options = {});

    /// Ends any restore, removes the spawned objects, and drops all kept data and destroyed marks. Placed objects are
    /// the game's to reset.
    result<void> new_game();

    // Saving and loading

    /// Gives the slots and captures of this scene the `version` and the `migrations` of `describe<Versions>`.
    /// `unmarked` is the version of captured text that has none. Without it, such text fails if a step would change it.
    template <class Versions> void set_version(std::optional<int> unmarked = {}) {
        static_assert(detail::versioned<Versions>,
                      "keepsake: give describe<Versions> a `static constexpr int version`");
        use_versions(detail::root_type_of<Versions, value>, unmarked);
    }

    /// The body of a save, with its version if that is past 1. Like every save, it is `errc::invalid_state` during a
    /// restore, after half of one, and while a live object waits for `claim`.
    result<std::string> capture(const write_options& options = {}) const;

    result<void> save_all(text_store& store, const slot_id& slot, save_options how = {});

    /// Captures now, and leaves the rest to the store's thread. `poll` gives the outcome.
    void save_all_in_background(text_store& store, slot_id slot, save_options how = {});

    /// In place of `store.poll()`: also raises `on_saved` for each of the store's background saves that has ended.
    /// After an exception, the next call goes on from there. Inside a listener that it has called, it gives nothing.
    std::vector<save_event> poll(text_store& store);

    scene_load_result load_all(const text_store& store, const slot_id& slot, const load_options& how = {});

    /// As `load_all`, from what `capture` gave.
    scene_load_result restore(std::string_view json, const read_options& options = {});

    // A restore across frames

    /// Reads and checks the save, and changes nothing until `step`. The objects of the context must last to the end.
    result<void> begin_load(const text_store& store, const slot_id& slot, const load_options& how = {});
    result<void> begin_restore(std::string_view json, const read_options& options = {});

    /// Deals with up to `objects` objects, and never goes past the end of a phase. True while there is more to do.
    /// Inside a callback it does nothing and is false. An exception ends the restore.
    /// Reading the file, pairing its ids with the live objects, and parsing undeclared components are not divided.
    bool step(std::size_t objects = 256);

    /// The phase that is running or is next. Nothing if no restore is under way.
    [[nodiscard]] std::optional<restore_phase> phase() const;

    /// From 0 to 1, never falling. 1 if no restore is under way.
    [[nodiscard]] float progress() const;

    /// Ends the restore with this error, as when the level cannot be loaded.
    void abort_load(error why);

    // Outcomes and events

    [[nodiscard]] const std::optional<save_event>& last_save() const noexcept;
    [[nodiscard]] const std::optional<scene_load_result>& last_load() const noexcept;

    /// Called when a save or a load has ended, in success or failure. The listener may start another.
    subscription on_saved(std::function<void(const save_event&)> listener);
    subscription on_loaded(std::function<void(const scene_load_result&)> listener);

    /// Called when the components of `phase` have been restored.
    subscription on_phase(restore_phase phase, std::function<void()> listener);

private:
    template <class> friend class object_ref;
    friend class world_change;

    [[nodiscard]] data_version version_for_store(const context& with) const;

    using spawn_callback = std::function<result<void>(const spawn_request&)>;

    template <class Factory> static spawn_callback erased(Factory factory) {
        if constexpr (std::is_null_pointer_v<Factory>) {
            return nullptr;
        } else {
            return [call = std::move(factory)](const spawn_request& request) mutable {
                return detail::call_for_status(call, request);
            };
        }
    }

    /// With no `prefab`, it is for every other missing object.
    void put_factory(const std::string* prefab, spawn_callback factory);
    result<void> declare_kind(const std::string& name, const detail::data_type& type, const component_options& options);
    void drop_picked(const std::vector<bool>& picked);
    void use_versions(const detail::root_type& type, std::optional<int> unmarked);
    static void* owner_of(const detail::scene_registry& objects, std::string_view id, detail::type_id type);
    /// Where a reference that is being read will look for `id`. Null if the context has no scene.
    static std::shared_ptr<const detail::scene_registry> resolver_for(std::string_view id, const context& with);
    [[nodiscard]] std::shared_ptr<const detail::scene_registry> resolver() const;

    /// A move takes no memory, so the scene that it leaves gets its parts when it is next used.
    [[nodiscard]] detail::scene_registry& registry() const;
    /// A share for the length of a call, in which a callback may destroy the scene.
    [[nodiscard]] std::shared_ptr<detail::scene_core> core() const;

    std::uint64_t next_id_;
    mutable std::shared_ptr<detail::scene_core> core_;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/scene/scene-inl.hpp>
#endif
