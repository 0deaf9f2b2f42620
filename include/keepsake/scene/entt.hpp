#pragma once

/// Opt-in: an EnTT registry as one component of a scene's object. `entt_component`, at the end, is what a game calls.

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <entt/entity/registry.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/detail/binary/generated.hpp>
#include <keepsake/detail/binary/output.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/scene.hpp>

namespace keepsake {
namespace detail {

/// From the number that an entity was saved with to the one that now stands for it.
struct entity_map {
    std::unordered_map<entt::id_type, entt::entity> created;
};

/// This is in the context while the pools of a registry are written.
struct saved_entities {
    const entt::registry& registry;
    bool (*is_listed)(const entt::registry&, entt::entity);
};

template <> inline constexpr bool is_entity<entt::entity> = true;

struct entity_adapter {
    static result<std::optional<entt::id_type>> save(const entt::entity& entity, const context& with) {
        if (entity == entt::null) return std::optional<entt::id_type>();
        const auto* const saved = with.find<saved_entities>();
        if (saved != nullptr && saved->registry.valid(entity) && !saved->is_listed(saved->registry, entity)) {
            return error{.code = errc::broken_reference,
                         .detail =
                             "this entity has none of the listed components, so it is not in the save; give it "
                             "one, such as an empty tag, or skip the field"};
        }
        return std::optional(entt::to_integral(entity));
    }

    static result<entt::entity> load(std::optional<entt::id_type> number, const context& with) {
        result<entt::entity> none = entt::entity{entt::null};
        if (!number) return none;
        const auto* const map = with.find<entity_map>();
        if (map == nullptr) return entt::entity{*number};
        if (const auto at = map->created.find(*number); at != map->created.end()) return at->second;
        none.warn({.code = errc::broken_reference,
                   .detail = concat({"the entity ", std::to_string(*number), " is not in the save, so this is null"})});
        return none;
    }
};

template <class Component> struct entt_row {
    entt::id_type entity{};
    Component data = blank<Component>({});
};

/// Hands the load's context on to a component whose `.construct` takes it.
template <class Component, class Description> constexpr auto with_row_maker(Description listed) {
    if constexpr (made_alone<Component>) {
        return listed;
    } else {
        return listed.construct([](const context& with) { return entt_row<Component>{{}, blank<Component>(with)}; });
    }
}

template <class Pool> struct entt_rows {
    std::vector<entt_row<typename Pool::type>> rows;
};

template <class... Pools> struct entt_data : entt_rows<Pools>... {};

}  // namespace detail

/// Saved as its number, or as `null`. An `entt_component` remaps it, and no other component may hold one.
template <> struct describe<entt::entity> {
    static constexpr detail::entity_adapter value{};
};

template <class Component> struct describe<detail::entt_row<Component>> {
    static constexpr auto value = detail::with_row_maker<Component>(
        members(field<&detail::entt_row<Component>::entity>.required(), field<&detail::entt_row<Component>::data>));
};

/// A tag has no data.
template <class Component>
    requires std::is_empty_v<Component>
struct describe<detail::entt_row<Component>> {
    static constexpr auto value = members(field<&detail::entt_row<Component>::entity>.required(),
                                          field<&detail::entt_row<Component>::data>.skip());
};

template <class... Pools> struct describe<detail::entt_data<Pools...>> {
    static constexpr auto value = members(field<&detail::entt_rows<Pools>::rows>.name(Pools::name)...);
};

namespace detail {

template <class... Pools> struct entt_access {
    using data = entt_data<Pools...>;
    static_assert(!(holds_identity<model_of<typename Pools::type>>() || ...),
                  "keepsake: EnTT moves its components, so nothing may point to one; refer to its entity, or hold the "
                  "object with identity by a smart pointer");

    template <class Pool> static std::vector<entt::entity> entities_of(const entt::registry& registry) {
        const auto view = registry.view<const typename Pool::type>();
        std::vector<entt::entity> all;
        for (const entt::entity entity : view) all.push_back(entity);
        return all;
    }

    template <class Pool> static std::vector<entt::entity> sorted_entities_of(const entt::registry& registry) {
        std::vector<entt::entity> all = entities_of<Pool>(registry);
        std::sort(all.begin(), all.end());
        return all;
    }

    template <class Pool>
    static char* write_pool(writer& w, char* p, const entt::registry& registry, std::size_t depth) {
        using type = typename Pool::type;
        const std::vector<entt::entity> entities = sorted_entities_of<Pool>(registry);
        p = put(w.room(write_string(w, w.room(p), Pool::name)), ":");
        if (!w.may_open(p, depth)) return p;
        *p++ = '[';
        for (const entt::entity entity : entities) {
            if (!w.may_open(p, depth + 1)) return p;
            p = write_integer(put(w.room(p), R"({"entity":)"), entt::to_integral(entity));
            if constexpr (!std::is_empty_v<type>) {
                p = write_value<model_of<type>>(w, put(p, R"(,"data":)"), registry.get<type>(entity), depth + 2);
            }
            p = put(w.room(p), "},");
        }
        return put(w.room(close_items(w, p, !entities.empty(), ']')), ",");
    }

    static bool is_listed(const entt::registry& registry, entt::entity entity) {
        return registry.any_of<typename Pools::type...>(entity);
    }

    /// A writer's options are fixed, so the pools get a writer of their own, whose context knows the saved entities.
    static char* write(writer& w, char* p, const void* registry, std::size_t depth) {
        const saved_entities saved{*static_cast<const entt::registry*>(registry), &is_listed};
        write_options options = w.options;
        options.context.add(saved);
        std::string json;
        writer inner(json, options);
        inner.sharing = w.sharing;
        return w.absorb(p, inner.finish(write_linked(inner, inner.start(), registry, depth))) ? w.append(p, json) : p;
    }

    static char* write_linked(writer& w, char* p, const void* registry, std::size_t depth) {
        if constexpr (has_pointers<model_of<data>>) {
            return write_with_links(w, p, registry, &write_pools, depth, false);
        } else {
            return write_pools(w, p, registry, depth);
        }
    }

    static char* write_pools(writer& w, char* p, const void* registry, std::size_t depth) {
        if (!w.may_open(p, depth)) return p;
        *p++ = '{';
        ((p = write_pool<Pools>(w, p, *static_cast<const entt::registry*>(registry), depth + 1)), ...);
        return close_items(w, p, true, '}');
    }

    /// The pools as the bytes of `data`, which is never made.
    static char* pack(bin::packer& w, char* p, const void* registry, std::size_t depth, bin::pack_function /*data*/) {
        const saved_entities saved{*static_cast<const entt::registry*>(registry), &is_listed};
        context with = *w.with;
        with.add(saved);
        const context* const outer = std::exchange(w.with, &with);
        const auto pack_pools = [](bin::packer& to, char* at, const void* pools, std::size_t inside) {
            ((at = at != nullptr ? pack_pool<Pools>(to, at, *static_cast<const entt::registry*>(pools), inside + 1)
                                 : at),
             ...);
            return at;
        };
        p = has_pointers<model_of<data>> ? w.with_links(p, registry, pack_pools, depth)
                                         : pack_pools(w, p, registry, depth);
        w.with = outer;
        return p;
    }

    template <class Pool>
    static char* pack_pool(bin::packer& w, char* p, const entt::registry& registry, std::size_t depth) {
        using type = typename Pool::type;
        const std::vector<entt::entity> entities = sorted_entities_of<Pool>(registry);
        if (depth + (entities.empty() ? 0 : 1) >= w.max_depth) return w.too_deep(p);
        p = w.count(p, entities.size());
        for (auto entity = entities.begin(); entity != entities.end() && p != nullptr; ++entity) {
            char number[sizeof(entt::entity)];
            bin::copy_number<sizeof number>(number, &*entity);
            p = w.copy(p, number, sizeof number);
            if constexpr (!std::is_empty_v<type>) {
                const bin::pack_function pack_data = binary_codec<type>::code().writes->pack_part;
                if (p != nullptr) p = pack_data(w, p, std::addressof(registry.get<type>(*entity)), depth + 2);
            }
        }
        return p;
    }

    template <class Pool>
    static void delete_owned_in([[maybe_unused]] entt::registry& registry, [[maybe_unused]] const context& with) {
        using Component = typename Pool::type;
        if constexpr (owns<model_of<Component>>) {
            for (const entt::entity entity : entities_of<Pool>(registry)) {
                if (auto* const live = registry.try_get<Component>(entity))
                    delete_owned<model_of<Component>>(*live, with);
            }
        }
    }

    template <class Pool> static void destroy_entities(entt::registry& registry) {
        // A destruction signal may destroy others.
        for (const entt::entity entity : entities_of<Pool>(registry)) {
            if (registry.valid(entity)) registry.destroy(entity);
        }
    }

    template <class Pool> static void fill(entt::registry& registry, entt_rows<Pool>& pool, const entity_map& map) {
        for (auto& row : pool.rows) {
            const entt::entity entity = map.created.at(row.entity);
            if (!registry.valid(entity)) continue;
            if constexpr (std::is_empty_v<typename Pool::type>) {
                registry.emplace_or_replace<typename Pool::type>(entity);
            } else {
                registry.emplace_or_replace<typename Pool::type>(entity, std::move(row.data));
            }
        }
    }

    /// The first read has checked the data, with no entity yet made. Reading it again through the map reaches every
    /// entity in it, be that a map's key or behind an adapter.
    static void restore(void* live, const parsed_data& checked, result<void>& status) {
        auto& registry = *static_cast<entt::registry*>(live);
        entity_map map;
        // No later restore would find an entity that has no component.
        unless_finished tidy([&] {
            for (const auto& [number, entity] : map.created) {
                if (registry.valid(entity) && registry.orphan(entity)) registry.destroy(entity);
            }
        });
        const auto create = [&](const auto& pool) {
            for (const auto& row : pool.rows) {
                if (const auto [at, is_new] = map.created.try_emplace(row.entity, entt::entity{entt::null}); is_new)
                    at->second = registry.create();
            }
        };
        (create(static_cast<const entt_rows<Pools>&>(*static_cast<const data*>(checked.object))), ...);

        read_options options = checked.options;
        options.context.add(map);
        options.lenient = true;
        options.unknown_keys = options.duplicate_keys = key_policy::ignore;
        result<data> remapped(std::in_place, [&](std::optional<data>& out) {
            return json_codec<data>::read(out, checked.source(), options);
        });
        if (!remapped) {
            status = remapped.error();
            return;
        }
        for (const warning& note : remapped.warnings()) {
            if (note.code == errc::broken_reference || note.code == errc::more_warnings) status.warn(note);
        }
        const unless_finished what_is_left([&] { disarm<model_of<data>>(*remapped, options.context); });
        (delete_owned_in<Pools>(registry, options.context), ...);
        (destroy_entities<Pools>(registry), ...);
        (fill<Pools>(registry, *remapped, map), ...);
        tidy.finished();
    }

    template <class Binary> static constexpr component_access access_with() {
        component_access can{&write, nullptr, &restore, true};
        if constexpr (!std::is_void_v<Binary>) can.pack = &pack;
        return can;
    }
};

template <class Binary, class... Pools> struct entt_component : component {
    static constexpr component_access access = entt_access<Pools...>::template access_with<Binary>();

    entt_component(std::string name, entt::registry& registry, component_options options)
        : component(std::move(name), data_type_of<entt_data<Pools...>, Binary>, {&registry, &access},
                    std::move(options)) {}
};

}  // namespace detail

/// One type of EnTT component to save, and its name in the file.
template <readable Component, detail::fixed_string Name> struct entt_pool {
    using type = Component;
    static constexpr std::string_view name = Name.view();
};

/// A component that saves every entity that has one of the `Pools`, each an `entt_pool`.
///
/// A restore destroys those entities and creates the saved ones anew. Every `entt::entity` in their components then
/// names the new entity, or is null if the one it named had been destroyed. A save fails if one names a live entity
/// that is not saved. A registry takes one such component.
///
/// List an empty tag for entities that are only pointed to. No other component of a scene may hold an `entt::entity`.
/// Rebuild what is not saved from EnTT's signals, or in a later phase. A pool in the file that is not listed is an
/// unknown key. Later saves lack it, as its entity numbers would be stale, so the store sets that file aside.
template <class... Pools, class Binary = detail::binary_codec_of<detail::entt_data<Pools...>>>
    requires(sizeof...(Pools) > 0 && (std::convertible_to<decltype(Pools::name), std::string_view> && ...))
component entt_component(std::string name, entt::registry& registry, component_options options = {}) {
    return detail::entt_component<Binary, Pools...>(std::move(name), registry, std::move(options));
}

}  // namespace keepsake
