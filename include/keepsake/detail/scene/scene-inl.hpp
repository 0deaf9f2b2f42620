#pragma once

#include <algorithm>

#include <keepsake/detail/scene/core.hpp>
#include <keepsake/detail/scene/saveable-inl.hpp>
#include <keepsake/scene/scene.hpp>

namespace keepsake {

KEEPSAKE_ONCE scene::scene() : scene(detail::random_first_id()) {}
KEEPSAKE_ONCE scene::scene(std::uint64_t first_id)
    : next_id_(first_id), core_(std::make_shared<detail::scene_core>()) {}

KEEPSAKE_ONCE scene::~scene() {
    if (core_) core_->close();
}

KEEPSAKE_ONCE result<saveable> scene::add(std::string id, const std::vector<component>& components,
                                          object_options options) {
    return detail::or_out_of_memory([&]() -> result<saveable> {
        auto object = registry().add(std::move(id), components, std::move(options));
        if (!object) return object.error();
        return saveable(std::move(*object));
    });
}

KEEPSAKE_ONCE void scene::unregister_all() { registry().unregister_all(); }
KEEPSAKE_ONCE std::size_t scene::size() const noexcept { return core_ ? core_->registry->size() : 0; }
KEEPSAKE_ONCE bool scene::contains(std::string_view id) const { return registry().find(id) != nullptr; }

KEEPSAKE_ONCE std::string scene::generate_id(std::string_view prefix) {
    std::string id;
    do {
        id = detail::concat({prefix, ".", detail::sixteen_hex_digits(next_id_++)});
    } while (contains(id) || registry().kept.contains(id) || is_destroyed(id) || registry().dangling.contains(id) ||
             (core()->active && core()->active->save.has(id)));
    return id;
}

KEEPSAKE_ONCE bool scene::is_destroyed(std::string_view id) const { return registry().destroyed.contains(id); }

KEEPSAKE_ONCE void scene::forget(const std::string& id) {
    registry().destroyed.erase(id);
    registry().kept.erase(id);
}

KEEPSAKE_ONCE std::vector<unclaimed_component> scene::unclaimed() const {
    std::vector<unclaimed_component> all;
    for (auto& [id, kept] : registry().kept) {
        if (kept.components.empty()) all.push_back({id, kept.prefab, {}, {}, {}});
        for (detail::kept_component& part : kept.components) {
            detail::throw_if_lacks_memory(part.make_json({.max_depth = std::string::npos}));
            all.push_back({id, kept.prefab, part.key, part.module, part.json()});
        }
    }
    return all;
}

KEEPSAKE_ONCE void scene::drop_unclaimed() { registry().kept.clear(); }

KEEPSAKE_ONCE result<restore_report> scene::claim(const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<restore_report> {
        const auto core = this->core();
        const auto kept = core->capture_kept(options.limits);
        if (!kept) return kept.error();
        if (const auto apart = detail::check_unloaded_shares(*core->registry, options); !apart) return apart.error();
        result<restore_report> claimed = core->run(core->begin_text(*kept, options, true));
        claimed.annotate([](diagnostic& note) { note.line = note.column = 0; });
        return claimed;
    });
}

KEEPSAKE_ONCE result<void> scene::new_game() {
    return detail::or_out_of_memory([&] { return core()->new_game(); });
}

KEEPSAKE_ONCE result<std::string> scene::capture(const write_options& options) const {
    return detail::or_out_of_memory([&] {
        const auto core = this->core();
        result<std::string> json = core->capture(options);
        if (json && core->version.number > 1) detail::add_leading_version(*json, core->version.number);
        return json;
    });
}

KEEPSAKE_ONCE data_version scene::version_for_store(const context& with) const {
    return core()->version_for_store(with);
}

KEEPSAKE_ONCE result<void> scene::save_all(text_store& store, const slot_id& slot, save_options how) {
    return core()->save(store, slot, std::move(how));
}

KEEPSAKE_ONCE void scene::save_all_in_background(text_store& store, slot_id slot, save_options how) {
    const auto core = this->core();
    auto json = core->capture_for(store, how);
    how.check_text = false;
    data_version version;
    if (!detail::ignoring_exceptions([&] { version = core->version_for_store(store.json_write_options(how).context); }))
        json = result<std::string>(detail::no_memory_t{});
    store.save_text_in_background(std::move(slot), std::move(json), std::move(version), std::move(how));
}

KEEPSAKE_ONCE std::vector<save_event> scene::poll(text_store& store) { return core()->poll(store); }

KEEPSAKE_ONCE scene_load_result scene::load_all(const text_store& store, const slot_id& slot, const load_options& how) {
    const auto core = this->core();
    return core->run(core->begin_slot(store, slot, how));
}

KEEPSAKE_ONCE scene_load_result scene::restore(std::string_view json, const read_options& options) {
    const auto core = this->core();
    return core->run(core->begin_text(json, options, false));
}

KEEPSAKE_ONCE result<void> scene::begin_load(const text_store& store, const slot_id& slot, const load_options& how) {
    return detail::begun(core()->begin_slot(store, slot, how));
}

KEEPSAKE_ONCE result<void> scene::begin_restore(std::string_view json, const read_options& options) {
    return detail::begun(core()->begin_text(json, options, false));
}

KEEPSAKE_ONCE bool scene::step(std::size_t objects) {
    const auto core = this->core();
    return core->active && core->registry->calls == 0 && !core->step((std::max)(objects, std::size_t{1}));
}

KEEPSAKE_ONCE std::optional<restore_phase> scene::phase() const {
    return core()->active ? std::optional(core()->active->phase()) : std::nullopt;
}

KEEPSAKE_ONCE float scene::progress() const { return core()->active ? core()->active->progress() : 1; }
KEEPSAKE_ONCE void scene::abort_load(error why) { core()->abort(std::move(why)); }

KEEPSAKE_ONCE const std::optional<save_event>& scene::last_save() const noexcept {
    return core_ ? core_->last_save : detail::no_outcome<save_event>;
}

KEEPSAKE_ONCE const std::optional<scene_load_result>& scene::last_load() const noexcept {
    return core_ ? core_->last_load : detail::no_outcome<scene_load_result>;
}

KEEPSAKE_ONCE subscription scene::on_saved(std::function<void(const save_event&)> listener) {
    return core()->saved.add(std::move(listener));
}

KEEPSAKE_ONCE subscription scene::on_loaded(std::function<void(const scene_load_result&)> listener) {
    return core()->loaded.add(std::move(listener));
}

KEEPSAKE_ONCE subscription scene::on_phase(restore_phase phase, std::function<void()> listener) {
    return core()->callbacks.phases.at(static_cast<std::size_t>(phase)).add(std::move(listener));
}

KEEPSAKE_ONCE void scene::put_factory(const std::string* prefab, spawn_callback factory) {
    auto shared = factory ? std::make_shared<spawn_callback>(std::move(factory)) : nullptr;
    detail::restore_callbacks& callbacks = core()->callbacks;
    if (prefab == nullptr) {
        callbacks.spawn_missing = std::move(shared);
    } else if (shared) {
        callbacks.factories.insert_or_assign(*prefab, std::move(shared));
    } else {
        callbacks.factories.erase(*prefab);
    }
}

KEEPSAKE_ONCE result<void> scene::declare_kind(const std::string& name, const detail::data_type& type,
                                               const component_options& options) {
    return detail::or_out_of_memory([&]() -> result<void> { return registry().declare(name, type, options).status(); });
}

KEEPSAKE_ONCE void scene::drop_picked(const std::vector<bool>& picked) {
    auto answer = picked.cbegin();
    auto& all = registry().kept;
    for (auto at = all.begin(); at != all.end();) {
        std::vector<detail::kept_component>& parts = at->second.components;
        const auto first = answer;
        answer += (std::max)(std::ssize(parts), std::ptrdiff_t{1});
        std::erase_if(parts, [&](const detail::kept_component& part) { return first[&part - parts.data()]; });
        at = std::find(first, answer, false) != answer ? std::next(at) : all.erase(at);
    }
}

KEEPSAKE_ONCE void scene::use_versions(const detail::root_type& type, std::optional<int> unmarked) {
    core()->unmarked = unmarked;
    core()->version = type.version({});
    core()->root = type;
}

KEEPSAKE_ONCE void* scene::owner_of(const detail::scene_registry& objects, std::string_view id, detail::type_id type) {
    return objects.owner_of(id, type);
}

KEEPSAKE_ONCE std::shared_ptr<const detail::scene_registry> scene::resolver_for(std::string_view id,
                                                                                const context& with) {
    if (const auto* const reading = with.find<detail::scene_reading>()) {
        // A migration reads its old structs before anything is staged.
        if (auto* const staged = reading->staged) staged->references.emplace_back(reading->id, staged->arena.copy(id));
        return reading->registry;
    }
    const auto* const world = with.find<scene>();
    return world != nullptr ? world->resolver() : nullptr;
}

KEEPSAKE_ONCE std::shared_ptr<const detail::scene_registry> scene::resolver() const {
    return registry().shared_from_this();
}

KEEPSAKE_ONCE detail::scene_registry& scene::registry() const {
    if (!core_) core_ = std::make_shared<detail::scene_core>();
    return *core_->registry;
}

KEEPSAKE_ONCE std::shared_ptr<detail::scene_core> scene::core() const {
    if (!core_) core_ = std::make_shared<detail::scene_core>();
    return core_;
}

}  // namespace keepsake
