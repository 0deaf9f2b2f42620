#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/scene/read.hpp>
#include <keepsake/scene/spawn.hpp>

namespace keepsake::detail {

/// An `errc::invalid_state`, or `errc::out_of_memory` if there is no room even for that.
KEEPSAKE_COLD inline result<void> stopped_because(std::string_view why) noexcept {
    return or_out_of_memory(
        [&]() -> result<void> { return error{.code = errc::invalid_state, .detail = std::string(why)}; });
}

/// A save that has been read, paired with the live objects: which data each has had, and what is left over.
class loaded_scene {
public:
    loaded_scene(scene_registry& registry, read_options settings)
        : options(std::move(settings)), registry_(registry), reading_{registry.shared_from_this()} {
        options.context.add(reading_);
    }
    loaded_scene(const loaded_scene&) = delete;
    loaded_scene& operator=(const loaded_scene&) = delete;

    /// These are the caller's options, with what the body's reader needs added.
    read_options options;
    std::unique_ptr<staged_scene> staged;
    id_set destroyed;
    /// The first error, and the warnings.
    result<void> status;
    /// Live objects that the save lacks, and whether any of its own lacks a live one, as of the last `match`.
    std::vector<scene_object*> unsaved;
    bool any_missing = false;
    bool has_spawned = false;

    void take(result<scene_body> body) {
        status = body.status();
        warnings_ = status.warnings().size();
        if (!body) return;
        staged = std::move(body->saveables.staged);
        if (!staged)
            return fail({.code = errc::missing_field, .detail = "the save is not of a scene", .path = "/saveables"});
        options.lenient = staged->lenient;
        destroyed.insert(body->destroyed.begin(), body->destroyed.end());
        has_spawned = !body->spawned.prefabs.empty();
        auto saved = staged->objects.begin();
        for (const auto& [id, prefab] : body->spawned.prefabs) {
            int order = 1;
            while (saved != staged->objects.end() && (order = saved->id.compare(id)) < 0) ++saved;
            if (order == 0) saved++->prefab = staged->arena.copy(prefab);
        }
    }

    KEEPSAKE_COLD void fail(error why) noexcept {
        fail_with(or_out_of_memory([&] { return result<void>(std::move(why)); }));
    }

    KEEPSAKE_COLD void fail_with(result<void> failure) noexcept {
        if (!status) return;
        status = or_out_of_memory([&] {
            failure.warn(status.warnings());
            return std::move(failure);
        });
    }

    KEEPSAKE_COLD void warn(errc code, std::string_view detail, std::string_view id, std::string_view key = {}) {
        if (admit_warning()) status.warn({.code = code, .detail = std::string(detail), .path = saveable_path(id, key)});
    }

    /// Adds the error and the warnings of a callback or a late read to the status, under `path`.
    KEEPSAKE_COLD void absorb(result<void> said, std::string_view path) {
        said.annotate([&](diagnostic& note) {
            note.path.insert(0, path);
            note.line = note.column = 0;
        });
        for (const warning& note : said.warnings()) {
            if (admit_warning()) status.warn(note);
        }
        if (!said) fail(said.error());
    }

    void count_more_warnings() {
        if (unlisted_ == 0) return;
        status.warn({.code = errc::more_warnings,
                     .detail = concat({std::to_string(unlisted_), " more warnings, past limits.max_warnings"})});
    }

    /// Pairs every saved object with the live one of its id, and parses whatever data of those is not yet parsed.
    void match() {
        if (std::exchange(matched_at_, registry_.changes) == registry_.changes) return;
        unsaved.clear();
        any_missing = false;
        auto live = registry_.order.begin();
        const auto end = registry_.order.end();
        for (saved_object& saved : staged->objects) {
            scene_object* found = nullptr;
            for (; live != end && found == nullptr; ++live) {
                if ((*live)->registry == nullptr) continue;
                const int order = (*live)->id.compare(saved.id);
                if (order > 0) break;
                if (order == 0) found = live->get();
                if (order < 0) unsaved.push_back(live->get());
            }
            pair(saved, found);
            any_missing = any_missing || found == nullptr;
        }
        for (; live != end; ++live) {
            if ((*live)->registry != nullptr) unsaved.push_back(live->get());
        }
        if (!staged->has_unparsed) return;
        for (saved_object& saved : staged->objects) {
            if (saved.live != nullptr) parse(saved);
        }
    }

    /// Pairs one saved object with the live one of its id, and returns that.
    KEEPSAKE_INLINE scene_object* live_of(saved_object& saved) {
        if (matched_at_ != registry_.changes && (saved.live == nullptr || saved.live->registry == nullptr)) {
            pair(saved, registry_.find(saved.id));
        }
        return saved.live;
    }

    /// Parses the data whose kind is known by now.
    void parse(saved_object& saved) {
        for (saved_component& part : staged->components_of(saved)) {
            if (part.kind == nullptr) part.kind = registry_.kind_of(part.label->key, part.ordinal);
            if (part.kind == nullptr || part.applied || part.unfit || part.parsed != nullptr || !status) continue;
            const read_options& allowed = options_for(part);
            result<void> parsed = parse_late(reading_, saved, part, allowed);
            // These two failures say nothing about the data.
            if (allowed.salvage && !parsed && !lacks_memory(parsed) && !failed_with(parsed, errc::missing_context)) {
                part.unfit = true;
                warning note = parsed.error();
                note.code = errc::dropped_value;
                parsed = {};
                parsed.warn(std::move(note));
            }
            if (!is_clean(parsed)) absorb(std::move(parsed), saveable_path(saved.id, part.key()) + "/data");
        }
    }

    /// Restores the components of `phase` and of earlier ones that have not had their data, in the order they were
    /// registered.
    void apply(saved_object& saved, restore_phase phase) {
        const scene_object* const live = live_of(saved);
        if (live == nullptr) return;
        reading_.id = saved.id;
        if (staged->has_unparsed) parse(saved);
        const std::span<saved_component> parts = staged->components_of(saved);
        for (std::size_t i = 0; i < live->components.size() && live->registry != nullptr && status; ++i) {
            const live_component& target = live->components[i];
            saved_component* const part = target.kind->phase <= phase ? data_for(target, parts, i) : nullptr;
            if (part == nullptr || part->applied) continue;
            if (live->moved) return fail(scene_registry::moved_error(*live));
            part->applied = true;
            ++applied_;
            if (part->unfit) continue;
            restored_ += static_cast<std::size_t>(!std::exchange(saved.restored, true));
            result<void> said;
            target.target.access->restore(target.target.address, {part->parsed, part, options_for(*part)}, said);
            staged->discard(*part);
            if (!is_clean(said)) absorb(std::move(said), saveable_path(saved.id, part->key()) + "/data");
        }
    }

    [[nodiscard]] bool has(std::string_view id) const { return destroyed.contains(id) || staged->find(id) != nullptr; }
    [[nodiscard]] bool all_applied() const { return applied_ == staged->components.size(); }
    [[nodiscard]] std::size_t restored() const { return restored_; }

    /// Whether the save has data for an object that is not to come back.
    [[nodiscard]] bool is_gone(const saved_object& saved) const {
        return (saved.prefab.empty() && registry_.destroyed.contains(saved.id)) ||
               registry_.destroyed_meanwhile.contains(saved.id);
    }

    /// Moves the data that nothing took into the registry.
    void keep_the_rest(bool report) {
        if (all_applied() && !any_missing) return;
        for (saved_object& saved : staged->objects) {
            if (saved.live == nullptr && is_gone(saved)) continue;
            kept_object kept{std::string(saved.prefab), {}};
            for (saved_component& part : staged->components_of(saved)) {
                if (part.applied) continue;
                kept.components.push_back(keep(saved, part));
                if (report && saved.live != nullptr) {
                    warn(errc::unclaimed_data, "the object has no such component; its data is kept", saved.id,
                         part.key());
                }
            }
            if (saved.live != nullptr && kept.components.empty()) continue;
            if (report && saved.live == nullptr)
                warn(errc::unclaimed_data, "no object has this id; its data is kept", saved.id);
            // An object that was unloaded during a claim is there already, and may have more components.
            kept_object& place = registry_.kept.try_emplace(registry_.kept.end(), std::string(saved.id))->second;
            for (kept_component& unloaded : place.components) {
                if (!kept.has(unloaded.key)) kept.components.push_back(std::move(unloaded));
            }
            place = std::move(kept);
        }
    }

    void report_missing_data() {
        for (const scene_object* live : unsaved) {
            warn(errc::missing_data, "the save has nothing for this object, so it was left as it is", live->id);
        }
        if (all_applied() && applied_ == registry_.component_count() && !options.salvage) return;
        for (const saved_object& saved : staged->objects) {
            for (std::size_t i = 0; saved.live != nullptr && i < saved.live->components.size(); ++i) {
                const live_component& target = saved.live->components[i];
                const saved_component* const part = data_for(target, staged->components_of(saved), i);
                if (part != nullptr && !part->unfit) continue;
                warn(errc::missing_data, "the save has nothing for this component, so it was left as it is", saved.id,
                     component_key(*target.kind, target.ordinal));
            }
        }
    }

    void report_broken_references() {
        std::erase_if(staged->references, [&](const auto& reference) {
            const auto& [from, to] = reference;
            return registry_.find(to) != nullptr || registry_.find(from) == nullptr || registry_.kept.contains(to) ||
                   registry_.destroyed.contains(to);
        });
        for (const auto& [from, to] : std::set(staged->references.begin(), staged->references.end())) {
            registry_.dangling.emplace(to);
            warn(errc::broken_reference, concat({"it refers to ", in_quotes(to), ", and there is no such object"}),
                 from);
        }
    }

private:
    bool admit_warning() {
        const bool room = warnings_++ < options.limits.max_warnings;
        unlisted_ += static_cast<std::size_t>(!room);
        return room;
    }

    /// If the live object has been replaced, the data that the old one was given is due to be applied again.
    KEEPSAKE_INLINE void pair(saved_object& saved, scene_object* live) {
        if (std::exchange(saved.live, live) == live || !saved.restored) return;
        saved.restored = false;
        --restored_;
        staged->has_unparsed = true;
        for (saved_component& part : staged->components_of(saved)) {
            applied_ -= static_cast<std::size_t>(std::exchange(part.applied, false));
        }
    }

    KEEPSAKE_INLINE static saved_component* data_for(const live_component& target, std::span<saved_component> parts,
                                                     std::size_t usual_index) {
        const auto fits = [&](const saved_component& part) {
            return part.kind == target.kind && part.ordinal == target.ordinal;
        };
        if (usual_index < parts.size() && fits(parts[usual_index])) return &parts[usual_index];
        const auto found = std::find_if(parts.begin(), parts.end(), fits);
        return found == parts.end() ? nullptr : &*found;
    }

    const read_options& options_for(const saved_component& part) {
        if (part.needs == allowance::none) return options;
        if (!widened_) widened_ = options;
        widened_->lenient = true;
        widened_->salvage = options.salvage || part.needs == allowance::salvage;
        return *widened_;
    }

    kept_component keep(const saved_object& saved, saved_component& part) {
        const bool labelled = part.label != nullptr && (part.kind == nullptr || !part.label->module.empty());
        kept_component kept(part.key(), labelled ? part.label->module : part.kind->module, part.data, part.schema);
        kept.needs = least_allowance(saved, part);
        return kept;
    }

    /// Finds what the data needs by reading it again, with less allowed than it had.
    allowance least_allowance(const saved_object& saved, saved_component& part) {
        if (part.kind == nullptr)
            return (std::max)(part.needs, options.lenient ? allowance::unchecked : allowance::none);
        if (part.unfit) return allowance::salvage;
        if (!options_for(part).lenient && !options.salvage) return allowance::none;
        read_options trial = options_for(part);
        const bool may_salvage = std::exchange(trial.salvage, false);
        const auto read = [&](bool lenient) {
            trial.lenient = lenient;
            result<void> outcome = parse_late(reading_, saved, part, trial);
            if (lacks_memory(outcome)) fail_with(outcome);
            return outcome;
        };
        const result<void> strict = read(false);
        if (strict) return allowance::none;
        if (may_salvage && !read(true)) return allowance::salvage;
        // A bare NaN makes the read of the whole body lenient by itself.
        return strict.error().code == errc::syntax ? allowance::none : allowance::lenient;
    }

    scene_registry& registry_;
    scene_reading reading_;
    std::optional<read_options> widened_;
    std::uint64_t matched_at_ = ~std::uint64_t{};
    std::size_t applied_ = 0;
    std::size_t restored_ = 0;
    std::size_t warnings_ = 0;
    std::size_t unlisted_ = 0;
};

}  // namespace keepsake::detail
