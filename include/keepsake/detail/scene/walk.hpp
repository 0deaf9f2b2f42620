#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/registry.hpp>

namespace keepsake::detail {

/// A scene, as a value to write.
struct scene_view {
    scene_registry* registry;
    /// False for only the kept data.
    bool live = true;
    /// What every read of this body will allow, so that it need not be asked for.
    allowance granted = allowance::none;
};

/// Ids and their prefabs. They are copies, as a capture function may drop kept data that has been written.
using spawned_list = std::vector<std::pair<std::string, std::string>>;

/// Goes through the live objects and the kept data, merged in the order of their ids. `Output` writes one format.
template <class Output> class scene_walk {
public:
    scene_walk(const scene_view& view, Output& out, sharing_table& sharing)
        : view_(view), registry_(*view.registry), out_(out), sharing_(sharing) {}

    /// Gives the objects that are spawned ones.
    spawned_list run() {
        if (view_.live) registry_.sort();
        const calling_game scope(registry_);
        auto kept = registry_.kept.begin();
        for (std::size_t i = 0, count = view_.live ? registry_.order.size() : 0; i < count && !out_.failed(); ++i) {
            const scene_object& object = *registry_.order[i];
            for (; kept != registry_.kept.end() && kept->first < object.id; ++kept) write_kept(*kept);
            if (object.registry == nullptr || out_.failed() || is_marked(object)) continue;
            write_live(object);
            // Looked up afresh, as a capture function may have changed the map.
            kept = registry_.kept.upper_bound(object.id);
        }
        for (; kept != registry_.kept.end(); ++kept) write_kept(*kept);
        return std::move(spawned_);
    }

private:
    bool is_marked(const scene_object& object) {
        if (registry_.destroyed.empty() || object.spawned() || !registry_.destroyed.contains(object.id)) return false;
        out_.fail(never_claimed(object.id, "is marked as destroyed"));
        return true;
    }

    void open_object(std::string_view id, std::string_view prefab) {
        if (!prefab.empty()) spawned_.emplace_back(id, prefab);
        out_.open_object(id);
    }

    void write_live(const scene_object& object) {
        open_object(object.id, object.options.prefab);
        for (std::size_t i = 0; i < object.components.size() && !out_.failed(); ++i) {
            if (object.moved) return out_.fail(scene_registry::moved_error(object));
            sharing_.begin_component(object, object.components[i]);
            out_.add(object.components[i]);
            if (object.registry == nullptr) [[unlikely]]
                return take_back(object);
        }
        if (!registry_.kept.empty()) write_kept_beside(object);
        if (!out_.failed()) out_.close_object();
    }

    /// The object was unregistered by one of its own capture functions, and its other components may be gone.
    KEEPSAKE_COLD void take_back(const scene_object& object) {
        if (out_.failed()) return;
        if (object.spawned()) spawned_.pop_back();
        out_.drop_object();
        if (const auto kept = registry_.kept.find(object.id); kept != registry_.kept.end()) write_kept(*kept);
    }

    void write_kept_beside(const scene_object& object) {
        const auto kept = registry_.kept.find(object.id);
        if (kept == registry_.kept.end()) return;
        for (kept_component& part : kept->second.components) {
            std::uint32_t ordinal = 0;
            const component_kind* const kind = registry_.kind_of(part.key, ordinal);
            const auto same = [&](const live_component& live) { return live.kind == kind && live.ordinal == ordinal; };
            if (!out_.failed() && std::any_of(object.components.begin(), object.components.end(), same))
                out_.fail(never_claimed(object.id, has_kept_data));
            write_component(part);
        }
    }

    void write_component(kept_component& part) {
        // While no component has its name, no load parses it.
        std::uint32_t ordinal = 0;
        const bool moot =
            part.needs == allowance::unchecked && view_.live && registry_.kind_of(part.key, ordinal) == nullptr;
        if (!out_.failed()) out_.add(part, moot || part.needs <= view_.granted ? allowance::none : part.needs);
    }

    void write_kept(std::pair<const std::string, kept_object>& object) {
        if (out_.failed()) return;
        open_object(object.first, object.second.prefab);
        for (kept_component& part : object.second.components) write_component(part);
        if (!out_.failed()) out_.close_object();
    }

    scene_view view_;
    scene_registry& registry_;
    Output& out_;
    sharing_table& sharing_;
    spawned_list spawned_;
};

}  // namespace keepsake::detail
