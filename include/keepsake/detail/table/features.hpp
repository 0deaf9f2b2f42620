#pragma once

#include <type_traits>

#include <keepsake/detail/reflect/container_members.hpp>
#include <keepsake/detail/reflect/parts.hpp>
#include <keepsake/detail/reflect/version_checks.hpp>

// What a type uses, at any depth, so that one which uses none of it gets none of its code.

namespace keepsake::detail {

struct features {
    /// Objects with identity or pointers to them, an adapter that has to wait for those or for an `after_load`, or a
    /// union, which waits for its selector. Whatever holds one must not move while it is read.
    bool links = false;
    /// Objects with identity, and pointers that dangle once those are gone.
    bool objects = false;
    bool raw_pointers = false;
    /// Raw pointers that own their objects, outside adapters. What holds one has `links`, as its move may be a copy.
    bool owning = false;
    /// Classes with `before_delete`. What holds one has `links` too, as a move would leave an object to destroy.
    bool disarms = false;
    bool hooks = false;
    /// Some are inside an adapter, and so run before a load is sure to succeed.
    bool early_hooks = false;
    bool properties = false;
    /// Properties, or adapters that are not the library's own.
    bool game_conversions = false;
    bool subclasses = false;
    /// A pointer into an open hierarchy, or a pimpl member. `objects`, `raw_pointers` and `revision` leave out what
    /// only another file can see.
    bool open = false;
    /// JSON that is kept as it is: a free-form value, or unknown keys.
    bool free_form = false;
    bool versions = false;
    /// A member that is not saved, an adapter or a closed enum: where a move gives something else than a save and a
    /// load.
    bool unsaved_state = false;
    /// Raw or weak.
    bool loose_pointers = false;
    bool entities = false;
    /// Rises with each of those versions.
    int revision = 0;

    /// Allows for whatever a class may use that only another file can see.
    constexpr void add_unseen(bool in_adapter) {
        open = links = hooks = subclasses = free_form = versions = unsaved_state = loose_pointers = true;
        game_conversions = true;
        early_hooks = early_hooks || in_adapter;
    }
};

/// A number that names something in a registry, and that only the restore of that registry can keep true.
template <class T> inline constexpr bool is_entity = false;

/// A version is read as a property is, but there is nothing behind it.
template <class Model>
concept is_property = requires { Model::is_property; } && !is_version<Model>;

template <class T> struct declares_hook : std::bool_constant < requires {
    requires description_of<T>::has_hook;
}>{};
template <class T>
concept has_hook = described_record<T> && !std::is_void_v<typename first_with<declares_hook, lineage<T>>::type>;

template <class T> struct disarms_itself : std::bool_constant<declares_before_delete<T>> {};
/// It or a base does.
template <class T>
concept has_before_delete =
    (has_description<T> || described<T>) && !std::is_void_v<typename first_with<disarms_itself, lineage<T>>::type>;

/// Types can hold themselves, so the search keeps a list of the records and variants that it has been through.
struct feature_search {
    struct visit {
        const void* model;
        bool in_adapter;
        const visit* before;
    };
    features found{};
    const visit* last = nullptr;

    constexpr ~feature_search() {
        while (last != nullptr) {
            const visit* const gone = last;
            last = gone->before;
            delete gone;
        }
    }

    constexpr bool is_new(const void* model, bool in_adapter) {
        for (const visit* at = last; at != nullptr; at = at->before) {
            if (at->model == model && at->in_adapter == in_adapter) return false;
        }
        last = new visit{model, in_adapter, last};
        return true;
    }
};

template <class Model> inline constexpr char model_mark{};

template <class... Classes> constexpr int revision_in(type_list<Classes...> /*lineage*/) {
    return ((has_own_mark<Classes> ? version_of<Classes> - 1 : 0) + ...);
}

template <class... Classes> constexpr bool saves_every_member(type_list<Classes...> /*lineage*/) {
    return (fields_of<Classes>::skips_nothing && ...);
}

/// A property, or a field with an adapter of its own, stores something other than its type.
template <class Model> inline constexpr bool follows_description = Model::kind != shape::adapted;
template <class T, class Saved, class Stored>
inline constexpr bool follows_description<adapted_model<T, whole_type_via<T>, Saved, Stored>> = true;

/// A save and a load of it call functions of the game's.
template <class Model>
concept converted_by_game =
    Model::kind == shape::adapted && !is_version<Model> && !is_union<Model> && !is_selector<Model> &&
    !(follows_description<Model> && std::is_base_of_v<built_in, describe<typename Model::type>>);

/// The search checks each nested type, as every read and write takes it through all the parts.
template <class Part> constexpr void check_part() {
    if constexpr (has_description<typename Part::type> && follows_description<Part> && Part::kind != shape::invalid)
        check_has_own_version<typename Part::type>();
}

template <class Model> constexpr void search_features(feature_search& search, bool in_adapter);

template <class... Parts>
constexpr void search_parts([[maybe_unused]] feature_search& search, [[maybe_unused]] bool in_adapter,
                            type_list<Parts...> /*parts*/) {
    [[maybe_unused]] constexpr void (*checks[])(){nullptr, &check_part<Parts>...};
    [[maybe_unused]] const bool searched[]{
        true, (Parts::kind >= shape::enumeration && (search_features<Parts>(search, in_adapter), true))...};
}

template <class Model>
constexpr void search_features([[maybe_unused]] feature_search& search, [[maybe_unused]] bool in_adapter) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::record || kind == shape::variant) {
        if (!search.is_new(&model_mark<Model>, in_adapter)) return;
    }
    if constexpr (kind == shape::record) {
        if constexpr (check_declarations<T>() && described_record<T>) check_versions_of_bases<T>();
        search.found.links |= has_identity<T> || (has_hook<T> && in_adapter) || has_before_delete<T>;
        search.found.disarms |= has_before_delete<T>;
        search.found.objects |= has_identity<T>;
        search.found.hooks |= has_hook<T>;
        search.found.early_hooks |= has_hook<T> && in_adapter;
        search.found.unsaved_state |= !saves_every_member(lineage<T>{});
        search.found.versions |= has_versions<Model>;
        if constexpr (has_versions<Model>) search.found.revision += revision_in(lineage<T>{});
    }
    search.found.properties |= is_property<Model>;
    search.found.game_conversions |= converted_by_game<Model>;
    search.found.entities |= is_entity<T>;
    search.found.links |=
        kind == shape::reference || is_union<Model> || (kind == shape::optional && std::is_pointer_v<T>);
    search.found.owning |= kind == shape::optional && std::is_pointer_v<T> && !in_adapter;
    search.found.loose_pointers |= kind == shape::reference && !is_instance<T, std::shared_ptr>;
    search.found.unsaved_state |= kind == shape::adapted && !is_version<Model>;
    if constexpr (kind == shape::enumeration) search.found.unsaved_state |= enum_table_of<T>.settings.closed;
    search.found.raw_pointers |= kind == shape::reference && std::is_pointer_v<T>;
    search.found.free_form |= kind == shape::free_form || keeps_unknown_keys<Model>;
    search.found.subclasses |= kind == shape::variant && points_into_hierarchy<T>;
    if constexpr (open_variant<Model> || is_pimpl<Model>) search.found.add_unseen(in_adapter);
    // What a union holds is converted as an adapter's value is, but it then stays in its record.
    if constexpr (is_union<Model>) search_parts(search, in_adapter, parts_of<Model>());
    if constexpr (kind >= shape::optional)
        search_parts(search, in_adapter || kind == shape::adapted, parts_of<Model>());
}

template <class Model>
inline constexpr features features_of = [] {
    feature_search search;
    search_features<Model>(search, false);
    return search.found;
}();

template <class Model>
concept linked = Model::kind >= shape::optional && features_of<Model>.links;

template <class Model>
concept has_pointers = Model::kind >= shape::optional && (features_of<Model>.links || features_of<Model>.subclasses);

/// Whether an object with identity lies in the model's own bytes, and so moves with it.
template <class Model> constexpr bool holds_identity() {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record && has_identity<T>) {
        return true;
    } else if constexpr (Model::kind == shape::record || Model::kind == shape::tuple || fixed_list<T> ||
                         is_instance<T, std::optional> || is_instance<T, std::variant> ||
                         (Model::kind == shape::sequence && is_small_list<T>)) {
        return []<class... Parts>(type_list<Parts...>) { return (holds_identity<Parts>() || ...); }(parts_of<Model>());
    } else {
        return false;
    }
}

}  // namespace keepsake::detail
