#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/registry.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

/// A scene, as a value that the JSON writer takes.
struct scene_view {
    scene_registry* registry;
    /// False for only the kept data.
    bool live = true;
    /// What every read of this body will allow, so that it need not be asked for.
    allowance granted = allowance::none;
};
template <> inline constexpr bool is_free_form<scene_view> = true;

/// Writes a body straight from the live objects and the kept data, merged in the order of their ids.
class body_writer {
public:
    body_writer(writer& w, const scene_view& view, std::size_t depth)
        : w_(w), view_(view), registry_(*view.registry), depth_(depth), sharing_(registry_.unloaded) {
        w_.sharing = &sharing_;
    }
    body_writer(const body_writer&) = delete;
    body_writer& operator=(const body_writer&) = delete;
    ~body_writer() { w_.sharing = nullptr; }

    char* write(char* p) {
        if (!w_.may_open(p, depth_ + 1)) return p;
        if (view_.live) registry_.sort();
        const calling_game scope(registry_);
        p = put(p, R"({"saveables":{)");
        const std::size_t start = w_.offset(p);
        auto kept = registry_.kept.begin();
        for (std::size_t i = 0, count = view_.live ? registry_.order.size() : 0; i < count && !w_.failed(); ++i) {
            const scene_object& object = *registry_.order[i];
            for (; kept != registry_.kept.end() && kept->first < object.id; ++kept) p = write_kept(p, *kept);
            if (object.registry == nullptr || is_marked(p, object)) continue;
            p = write_live(p, object);
            // Looked up afresh, as a capture function may have changed the map.
            kept = registry_.kept.upper_bound(object.id);
        }
        for (; kept != registry_.kept.end(); ++kept) p = write_kept(p, *kept);
        p = close_items(w_, p, w_.offset(p) != start, '}');
        return put(w_.room(write_destroyed(write_spawned(p))), "}");
    }

private:
    bool is_marked(const char* p, const scene_object& object) {
        if (registry_.destroyed.empty() || object.spawned() || !registry_.destroyed.contains(object.id)) return false;
        w_.fail(p, never_claimed(object.id, "is marked as destroyed"));
        return true;
    }

    char* open_object(char* p, std::string_view id, std::string_view prefab) {
        if (!prefab.empty()) spawned_.emplace_back(id, prefab);
        p = put(w_.room(write_string(w_, w_.room(p), id)), ":");
        return w_.may_open(p, depth_ + 2) ? put(p, "{") : p;
    }

    char* close_object(char* p) {
        if (w_.failed()) return p;
        return put(w_.room(close_items(w_, p, p[-1] == ',', '}')), ",");
    }

    char* open_component(char* p, std::string_view key, std::string_view module, allowance needs = allowance::none) {
        p = put(w_.room(write_string(w_, w_.room(p), key)), R"(:{"module":)");
        p = w_.room(write_string(w_, p, module));
        if (needs != allowance::none) {
            p = w_.room(write_string(w_, put(p, R"(,"allow":)"), allowance_names[static_cast<std::size_t>(needs)]));
        }
        return put(p, R"(,"data":)");
    }

    char* write_live(char* p, const scene_object& object) {
        const std::size_t start = w_.offset(p);
        p = open_object(p, object.id, object.options.prefab);
        for (std::size_t i = 0; i < object.components.size() && w_.may_open(p, depth_ + 3); ++i) {
            if (object.moved) {
                w_.fail(p, scene_registry::moved_error(object));
                return p;
            }
            const live_component& part = object.components[i];
            p = part.ordinal == 0 ? w_.append(p, part.kind->opening)
                                  : open_component(p, component_key(*part.kind, part.ordinal), part.kind->module);
            sharing_.begin_component(object, part);
            p = put(w_.room(part.target.access->write(w_, p, part.target.address, depth_ + data_depth)), "},");
            if (object.registry == nullptr) [[unlikely]]
                return take_back(p, start, object);
        }
        if (!registry_.kept.empty()) p = write_kept_beside(p, object);
        return close_object(p);
    }

    /// The object was unregistered by one of its own capture functions, and its other components may be gone.
    KEEPSAKE_COLD char* take_back(char* p, std::size_t start, const scene_object& object) {
        if (w_.failed()) return p;
        if (object.spawned()) spawned_.pop_back();
        const auto kept = registry_.kept.find(object.id);
        return kept == registry_.kept.end() ? w_.at(start) : write_kept(w_.at(start), *kept);
    }

    char* write_kept_beside(char* p, const scene_object& object) {
        const auto kept = registry_.kept.find(object.id);
        if (kept == registry_.kept.end()) return p;
        for (const kept_component& part : kept->second.components) {
            std::uint32_t ordinal = 0;
            const component_kind* const kind = registry_.kind_of(part.key, ordinal);
            const auto same = [&](const live_component& live) { return live.kind == kind && live.ordinal == ordinal; };
            if (std::any_of(object.components.begin(), object.components.end(), same)) {
                w_.fail(p, never_claimed(object.id, has_kept_data));
            } else {
                p = write_component(p, part);
            }
        }
        return p;
    }

    char* write_component(char* p, const kept_component& part) {
        // While no component has its name, no load parses it.
        std::uint32_t ordinal = 0;
        const bool moot =
            part.needs == allowance::unchecked && view_.live && registry_.kind_of(part.key, ordinal) == nullptr;
        p = open_component(p, part.key, part.module,
                           moot || part.needs <= view_.granted ? allowance::none : part.needs);
        return w_.may_open(p, depth_ + 3 + part.nesting) ? put(w_.append(p, part.json), "},") : p;
    }

    char* write_kept(char* p, const std::pair<const std::string, kept_object>& object) {
        p = open_object(p, object.first, object.second.prefab);
        for (const kept_component& part : object.second.components) p = write_component(p, part);
        return close_object(p);
    }

    char* write_spawned(char* p) {
        if (spawned_.empty()) return p;
        p = put(w_.room(p), R"(,"spawned":{)");
        for (const auto& [id, prefab] : spawned_) {
            p = put(w_.room(write_string(w_, w_.room(p), id)), ":");
            p = put(w_.room(write_string(w_, p, prefab)), ",");
        }
        return close_items(w_, p, true, '}');
    }

    char* write_destroyed(char* p) {
        if (registry_.destroyed.empty()) return p;
        p = put(w_.room(p), R"(,"destroyed":[)");
        for (const std::string& id : registry_.destroyed) p = put(w_.room(write_string(w_, w_.room(p), id)), ",");
        return close_items(w_, p, true, ']');
    }

    writer& w_;
    scene_view view_;
    scene_registry& registry_;
    std::size_t depth_;
    sharing_table sharing_;
    /// The ids and prefabs are copies, as a capture function may drop kept data that has been written.
    std::vector<std::pair<std::string, std::string>> spawned_;
};

inline char* write_free_form(writer& w, char* p, const scene_view& view, std::size_t depth) {
    return body_writer(w, view, depth).write(p);
}

}  // namespace keepsake::detail
