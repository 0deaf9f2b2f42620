#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/save/migrate.hpp>
#include <keepsake/save/text_store.hpp>
#include <keepsake/scene/restore.hpp>
#include <keepsake/scene/write.hpp>

namespace keepsake {

using scene_load_result = load_result<restore_report>;

namespace detail {

template <class Versions> void read_scene_file(loaded_scene& save, const save_file& file) {
    save.take(from_save<scene_body<Versions>>(file, save.options));
}

/// A scene's saves and loads. Each call holds a share of it, so that a callback may destroy the scene.
class scene_core {
public:
    std::shared_ptr<scene_registry> registry = std::make_shared<scene_registry>();
    restore_callbacks callbacks;
    listeners<const save_event&> saved;
    listeners<const scene_load_result&> loaded;
    std::optional<save_event> last_save;
    std::optional<scene_load_result> last_load;
    data_version version = data_version_of<scene_body<>>();
    void (*read_file)(loaded_scene&, const save_file&) = &read_scene_file<void>;
    std::unique_ptr<scene_restore> active;
    std::uint64_t next_id = 0;

    /// Whether a save, a load or a new game may start.
    [[nodiscard]] result<void> check_idle() const {
        if (active)
            return error{.code = errc::invalid_state, .detail = "a restore is under way; step it to its end first"};
        if (registry->calls != 0) {
            return error{.code = errc::invalid_state, .detail = "the scene is in the middle of one of its callbacks"};
        }
        return registry->check_addresses();
    }

    result<std::string> capture(const write_options& options, bool live = true) const {
        if (const auto idle = check_idle(); !idle) return idle.error();
        if (half_restored_) {
            return error{
                .code = errc::invalid_state,
                .detail = "a restore ended half way, so the scene is of two saves; load one, or call new_game()"};
        }
        std::string json;
        json.reserve(last_size_ + last_size_ / 16);
        result<void> written = to_json_into(json, scene_view{registry.get(), live}, options);
        if (live) last_size_ = json.size();
        return {std::move(written), std::move(json)};
    }

    void announce(const save_event& event) {
        last_save = event;
        saved.call(event);
    }

    /// `read(save)` fills the loaded scene. A load that cannot start is over at once, and that is its outcome.
    template <class Read> std::optional<scene_load_result> begin(read_options options, bool is_claim, Read read) {
        if (active || registry->calls != 0) return scene_load_result(check_idle().error(), {});
        auto restore = std::make_unique<scene_restore>(*registry, callbacks, std::move(options), is_claim);
        info_ = {};
        if (const auto idle = check_idle(); !idle) {
            restore->save.fail(idle.error());
        } else {
            const calling_game scope(*registry);
            read(restore->save);
        }
        active = std::move(restore);
        return active->is_over() ? std::optional(finish()) : std::nullopt;
    }

    std::optional<scene_load_result> begin_text(std::string_view json, const read_options& options, bool is_claim) {
        return begin(options, is_claim,
                     [&](loaded_scene& save) { save.take(from_json<scene_body<>>(json, save.options)); });
    }

    std::optional<scene_load_result> begin_slot(const text_store& store, const slot_id& slot, const load_options& how) {
        return begin(store.json_read_options(how), false, [&](loaded_scene& save) {
            const auto file = store.load_text(slot, version, how);
            info_ = file.info();
            if (file) {
                read_file(save, *file);
            } else {
                save.fail(file.error());
            }
            save.status.warn(file.warnings());
        });
    }

    /// The outcome, if this step was the last.
    std::optional<scene_load_result> step(std::size_t count) {
        active->step(count);
        return active->is_over() ? std::optional(finish()) : std::nullopt;
    }

    scene_load_result run(std::optional<scene_load_result> outcome) {
        while (!outcome) outcome = step(~std::size_t{});
        return std::move(*outcome);
    }

    /// Inside a callback, the step that made the call ends the restore.
    void abort(error why) {
        if (!active) return;
        active->save.fail(std::move(why));
        if (registry->calls == 0) static_cast<void>(finish());
    }

    result<void> new_game() {
        if (registry->calls != 0) return check_idle();
        abort({.code = errc::invalid_state, .detail = "a new game was started"});
        if (active) return check_idle();
        result<void> outcome;
        registry->sort();
        const calling_game scope(*registry);
        for (std::size_t i = 0, count = registry->order.size(); i < count; ++i) {
            scene_object& object = *registry->order[i];
            if (object.registry == nullptr || !object.spawned() || remove_object(object)) continue;
            if (outcome.warnings().size() >= limits().max_warnings) continue;
            outcome.warn(
                {.code = errc::invalid_state, .detail = std::string(cannot_remove), .path = saveable_path(object.id)});
        }
        registry->kept.clear();
        registry->destroyed.clear();
        half_restored_ = false;
        return outcome;
    }

    /// For the scene's destructor. Callbacks may hold references that keep the registry alive, so they go now.
    void close() {
        if (active) active->save.fail({.code = errc::invalid_state, .detail = "the scene was destroyed"});
        saved = {};
        loaded = {};
        callbacks = {};
        if (registry->calls == 0) active.reset();
        registry->restoring.reset();
        registry->unregister_all();
    }

    ~scene_core() { close(); }

private:
    scene_load_result finish() {
        std::unique_ptr<scene_restore> restore = std::move(active);
        registry->restoring.reset();
        registry->kept_is_pending = false;
        registry->destroyed_meanwhile.clear();
        restore->save.count_more_warnings();
        result<void> status = std::move(restore->save.status);
        if (restore->has_changed_scene()) half_restored_ = !status;
        status.annotate([&](diagnostic& note) {
            if (note.file.empty()) note.file = info_.file;
        });
        scene_load_result outcome({std::move(status), restore->report()}, std::move(info_));
        if (restore->is_claim()) return outcome;
        restore.reset();
        last_load = outcome;
        loaded.call(outcome);
        return outcome;
    }

    load_info info_;
    bool half_restored_ = false;
    mutable std::size_t last_size_ = 0;
};

}  // namespace detail
}  // namespace keepsake
