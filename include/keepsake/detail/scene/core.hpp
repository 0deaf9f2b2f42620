#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/scene/captured_text.hpp>
#include <keepsake/detail/scene/pack.hpp>
#include <keepsake/detail/scene/probe.hpp>
#include <keepsake/detail/scene/restore.hpp>
#include <keepsake/detail/scene/write.hpp>
#include <keepsake/save/text_store.hpp>
#include <keepsake/scene/core.hpp>

namespace keepsake::detail {

template <class T> inline const std::optional<T> no_outcome{};

inline std::uint64_t random_first_id() {
    std::random_device source;
    const std::uint64_t high = source();
    // The top bit is clear, so that ids sort in the order they were made.
    return (high << 32U | source()) >> 1U;
}

/// Succeeds if a load has begun. One that could not begin has its outcome already, in `failure`.
inline result<void> begun(const std::optional<scene_load_result>& failure) {
    return or_out_of_memory([&] { return failure ? failure->status() : result<void>(); });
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
    data_version version = data_version_of<scene_body>();
    root_type root = root_type_of<scene_body>;
    /// The version of captured text that has none.
    std::optional<int> unmarked;
    std::unique_ptr<scene_restore> active;

    [[nodiscard]] data_version version_for_store(const context& with) {
        return probe_.added_to(version, *registry, with);
    }

    /// Whether a save, a load or a new game may start.
    [[nodiscard]] result<void> check_idle() const {
        if (active)
            return error{.code = errc::invalid_state, .detail = "a restore is under way; step it to its end first"};
        if (registry->calls != 0) {
            return error{.code = errc::invalid_state, .detail = "the scene is in the middle of one of its callbacks"};
        }
        return registry->check_addresses();
    }

    result<std::string> capture(const write_options& options, bool live = true, allowance granted = allowance::none,
                                body_format format = body_format::json) const {
        return or_out_of_memory([&]() -> result<std::string> {
            if (const auto idle = check_idle(); !idle) return idle.error();
            if (half_restored_) {
                return error{.code = errc::invalid_state,
                             .detail =
                                 "a restore or a new game ended half way, so the scene is of two games; load one, or "
                                 "call new_game()"};
            }
            const scene_view view{registry.get(), live, granted};
            std::string body;
            body.reserve(live ? last_size_ + last_size_ / 16 : 0);
            std::optional<result<void>> written;
            if (format == body_format::binary) written = body_packer(body, *registry, options).write(view);
            if (!written) written = to_json_into(body, view, options);
            if (live) last_size_ = body.size();
            return {std::move(*written), std::move(body)};
        });
    }

    /// A binary store of another style holds the scene's JSON, as its migrations expect that style.
    result<std::string> capture_for(const text_store& store, const save_options& how) const {
        const write_options options = store.json_write_options(how);
        return capture(options, true, store.options().plain ? allowance::lenient : allowance::none,
                       is_binary_style(options) ? store.options().body : body_format::json);
    }

    /// Only the kept data, which stays binary if some of it is.
    result<std::string> capture_kept(const limits& bounds) const {
        const bool has_bytes = std::ranges::any_of(registry->kept, [](const auto& object) {
            return std::ranges::any_of(object.second.components,
                                       [](const kept_component& part) { return part.schema() != nullptr; });
        });
        return capture({.limits = bounds}, false, allowance::none, has_bytes ? body_format::binary : body_format::json);
    }

    result<void> save(text_store& store, const slot_id& slot, save_options how) {
        // Both events get the slot's name before the save, so that a clean save needs no memory once it is in the slot.
        save_event event;
        save_event record;
        unless_finished thrown([&] { last_save = save_event{std::move(record.slot), stopped_because(by_exception)}; });
        record.status = result<void>(no_memory_t{});
        event.status = or_out_of_memory([&] {
            record.slot = event.slot = slot.name();
            auto json = capture_for(store, how);
            how.check_text = false;
            const data_version known = version_for_store(store.json_write_options(how).context);
            result<void> status = json ? store.save_text(slot, std::move(*json), known, std::move(how)) : json.error();
            status.warn(json.warnings());
            record.status = result<void>(status);
            return status;
        });
        thrown.finished();
        last_save = std::move(record);
        saved.call(event);
        return std::move(event.status);
    }

    /// Events wait here until they are returned, so that an exception loses none.
    std::vector<save_event> poll(text_store& store) {
        if (std::exchange(polling_, true)) return {};
        const unless_finished at_exit([&] { polling_ = false; });
        const auto take_in = [&] {
            polled_.insert(polled_.end(), std::move_iterator(arrived_.begin()), std::move_iterator(arrived_.end()));
            arrived_.clear();
        };
        take_in();
        arrived_ = store.poll();
        take_in();
        while (announced_ < polled_.size()) {
            last_save = save_event(polled_[announced_]);
            saved.call(polled_[announced_++]);
        }
        announced_ = 0;
        return std::exchange(polled_, {});
    }

    /// `read(save)` fills the loaded scene, which has `options()`. A load that cannot start is over at once, and that
    /// is its outcome.
    template <class Options, class Read>
    std::optional<scene_load_result> begin(bool is_claim, Options options, Read read) {
        if (active || registry->calls != 0) {
            return scene_load_result(or_out_of_memory([&] { return result<restore_report>(check_idle().error()); }),
                                     {});
        }
        is_claim_ = is_claim;
        changes_at_start_ = registry->changes;
        info_ = {};
        return advance([&] {
            auto restore = std::make_unique<scene_restore>(*registry, callbacks, options(), is_claim);
            if (const auto idle = check_idle(); !idle) {
                restore->save.fail(idle.error());
            } else {
                const calling_game scope(*registry);
                read(restore->save);
            }
            active = std::move(restore);
        });
    }

    std::optional<scene_load_result> begin_text(std::string_view json, const read_options& options, bool is_claim) {
        return begin(
            is_claim, [&] { return options; },
            [&](loaded_scene& save) {
                save.take({std::in_place, [&](std::optional<scene_body>& body) {
                               // Kept data has been through the migrations.
                               return is_claim ? read_body(reader_of(body), input_of_body(json), save.options)
                                               : read_captured(json, root, unmarked, reader_of(body), save.options);
                           }});
            });
    }

    std::optional<scene_load_result> begin_slot(const text_store& store, const slot_id& slot, const load_options& how) {
        return begin(
            false, [&] { return store.json_read_options(how); },
            [&](loaded_scene& save) {
                const auto read = [&](const save_file& file) {
                    save.take({std::in_place, [&](std::optional<scene_body>& body) {
                                   // The game may have put captured text in the slot.
                                   return leading_version(file.body)
                                              ? read_marked(file, root, reader_of(body), save.options)
                                              : read_save(file, root, reader_of(body), save.options);
                               }});
                    // The warnings stay with the scene, which counts them.
                    return save.status ? result<void>() : save.status.error();
                };
                receipt_ = std::make_shared<load_report>();
                const load_result<void> file =
                    store.begin_load(slot, read, version_for_store(save.options.context), how, receipt_);
                info_ = file.info();
                if (!file) save.fail(file.error());
                save.status.warn(file.warnings());
            });
    }

    /// The outcome, if this step was the last.
    std::optional<scene_load_result> step(std::size_t count) {
        return advance([&] { active->step(count); });
    }

    scene_load_result run(std::optional<scene_load_result> outcome) {
        while (!outcome) outcome = step(~std::size_t{});
        return std::move(*outcome);
    }

    /// Inside a callback, the step that made the call ends the restore.
    void abort(error why) {
        if (!active) return;
        abandon_receipt();
        active->save.fail(std::move(why));
        if (registry->calls == 0) static_cast<void>(advance([] {}));
    }

    result<void> new_game() {
        if (registry->calls != 0) return check_idle();
        abort({.code = errc::invalid_state, .detail = "a new game was started"});
        if (active) return check_idle();
        result<void> outcome;
        registry->sort();
        const calling_game scope(*registry);
        half_restored_ = true;
        for (std::size_t i = 0, count = registry->order.size(); i < count; ++i) {
            scene_object& object = *registry->order[i];
            if (object.registry == nullptr || !object.spawned() || remove_object(object)) continue;
            if (outcome.warnings().size() >= limits().max_warnings) continue;
            outcome.warn(
                {.code = errc::invalid_state, .detail = std::string(cannot_remove), .path = saveable_path(object.id)});
        }
        registry->kept.clear();
        registry->unloaded.clear();
        registry->destroyed.clear();
        half_restored_ = false;
        return outcome;
    }

    /// The scene's destructor calls this. Callbacks may hold references that keep the registry alive, so they go now.
    void close() {
        abandon_receipt();
        if (active) active->save.fail_with(stopped_because("the scene was destroyed"));
        saved = {};
        loaded = {};
        callbacks = {};
        if (registry->calls == 0) active.reset();
        registry->restoring.reset();
        registry->unregister_all();
    }

    ~scene_core() { close(); }

private:
    static input input_of_body(std::string_view body) {
        input from(body);
        if (is_binary(body)) from.open = &bin::open_data;
        return from;
    }

    static constexpr std::string_view by_exception = "an exception ended it";

    /// The game has stopped the load, which says nothing against the file.
    void abandon_receipt() noexcept {
        if (const load_receipt receipt = std::move(receipt_)) receipt->end(load_state::abandoned);
    }

    /// Does a part of a load, and gives the outcome if that was the last. An exception ends the load too, as there is
    /// no telling how much of the interrupted work was done.
    template <class Work> std::optional<scene_load_result> advance(Work work) {
        unless_finished thrown([&] { static_cast<void>(finish(stopped_because(by_exception))); });
        result<void> worked = or_out_of_memory([&] {
            work();
            return result<void>();
        });
        thrown.finished();
        if (worked && !active->is_over()) return std::nullopt;
        const bool raises_event = !is_claim_;
        std::optional<scene_load_result> outcome = finish(std::move(worked));
        if (raises_event) loaded.call(*outcome);
        return outcome;
    }

    /// `status` is what stopped the load from outside, if anything did.
    scene_load_result finish(result<void> status) noexcept {
        const std::unique_ptr<scene_restore> restore = std::move(active);
        registry->restoring.reset();
        registry->kept_is_pending = false;
        registry->destroyed_meanwhile.clear();
        // The game has added or dropped objects for this save, and a failure leaves them without their data.
        const bool objects_changed = registry->changes != changes_at_start_;
        scene_load_result record(result<restore_report>(no_memory_t{}), {});
        result<restore_report> outcome = or_out_of_memory([&] {
            if (status) {
                restore->save.count_more_warnings();
                status = std::move(restore->save.status);
            }
            status = about(info_.file, std::move(status));
            result<restore_report> whole(std::move(status), restore ? restore->report() : restore_report());
            if (!is_claim_) record = scene_load_result(whole, info_);
            return whole;
        });
        if (const load_receipt receipt = std::move(receipt_); restore || receipt) {
            const load_state state = restore ? probe_.note_outcome(outcome.status(), restore->save.options, *registry)
                                             : load_state::unreadable;
            if (receipt) receipt->end(state);
        }
        if (objects_changed || (restore && restore->has_changed_scene())) half_restored_ = !outcome;
        if (!is_claim_) last_load = std::move(record);
        return {std::move(outcome), std::move(info_)};
    }

    std::vector<save_event> arrived_;
    std::vector<save_event> polled_;
    std::size_t announced_ = 0;
    bool polling_ = false;
    load_info info_;
    load_receipt receipt_;
    scene_probe probe_;
    bool is_claim_ = false;
    std::uint64_t changes_at_start_ = 0;
    bool half_restored_ = false;
    mutable std::size_t last_size_ = 0;
};

}  // namespace keepsake::detail
