#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>

#include <keepsake/detail/load/owned.hpp>
#include <keepsake/detail/reflect/container_members.hpp>
#include <keepsake/detail/reflect/seen_alike.hpp>
#include <keepsake/detail/table/features.hpp>

// A load sets raw pointers to where their objects are at that moment, and so may an `after_load`. A move or a copy of
// the root would leave them behind, and nothing tells the library where the root went. So a `result` refuses both for
// a type that this can happen to.

namespace keepsake::detail {

/// What becomes of a part when the root leaves its place.
enum class fate : std::uint8_t { stays, moved, copied };

/// A class with a destructor of its own has no move constructor, and is copied instead.
template <class Model>
inline constexpr bool copies_when_moved =
    !std::is_nothrow_move_constructible_v<typename Model::type> && []<class... Parts>(type_list<Parts...>) {
        return (std::is_nothrow_move_constructible_v<std::remove_all_extents_t<typename Parts::type>> && ...);
    }(parts_of<Model>());

/// An owner that seems to have a destructor and no move constructor, so that its copy and itself delete the same.
template <class Model, class T = typename Model::type>
concept may_delete_twice =
    copy_shares_owned<Model>() && std::is_copy_constructible_v<T> &&
    (copies_when_moved<Model> || (std::is_trivially_copy_assignable_v<T> && !std::is_trivially_destructible_v<T>));

template <class T>
concept has_elements_apart = container<T> && !is_small_list<T> && requires { typename T::allocator_type; };

template <class Model> constexpr fate fate_of_parts(fate whole) {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record) {
        return whole == fate::moved && copies_when_moved<Model> ? fate::copied : whole;
    } else if constexpr (Model::kind == shape::adapted || owning_pointer<T>) {
        return fate::stays;
    } else {
        return has_elements_apart<T> && whole == fate::moved ? fate::stays : whole;
    }
}

/// The type that a raw pointer leads to, or those in a container do. Otherwise void.
template <class T> constexpr auto raw_target_of() {
    if constexpr (std::is_pointer_v<T>) {
        return std::type_identity<std::remove_cv_t<std::remove_pointer_t<T>>>{};
    } else if constexpr (requires { requires std::is_pointer_v<typename T::mapped_type>; }) {
        return raw_target_of<typename T::mapped_type>();
    } else if constexpr (requires { requires std::is_pointer_v<typename T::value_type>; }) {
        return raw_target_of<typename T::value_type>();
    } else {
        return std::type_identity<void>{};
    }
}

/// Whether its description vouches for its pointers. An aggregate has no constructor that could mend those of a copy.
template <class T, fate Fate>
concept keeps_pointers_valid =
    described_record<T> && completed<T>::value.marks.safe_to_move && (Fate != fate::copied || !std::is_aggregate_v<T>);

/// The types of the objects that change their address, and those that some pointers lead to.
struct pointer_census {
    feature_search leaving;
    feature_search targets;

    template <class... Classes> constexpr void add_leaving(type_list<Classes...> /*lineage*/) {
        (leaving.is_new(&model_mark<Classes>, false), ...);
    }

    template <class Holder> constexpr void add_target() {
        targets.is_new(&model_mark<typename decltype(raw_target_of<Holder>())::type>, false);
    }

    constexpr bool overlaps() {
        for (const auto* object = leaving.last; object != nullptr; object = object->before) {
            if (!targets.is_new(object->model, false)) return true;
        }
        return false;
    }
};

struct self_pointer_search {
    feature_search visited;
    pointer_census saved;
    /// Pointers that are listed, though perhaps skipped, and the objects that an `after_load` can point them to.
    pointer_census rebuilt;
    /// An object that `.otherwise` keeps, or that only another file can see, may point to anything.
    bool any_target = false;
    bool deletes_twice = false;

    /// `InHook` holds inside a type with an `after_load`, and `Vouched` inside one that is `.safe_to_move()`.
    template <class Model, fate Fate, bool InHook, bool Vouched> constexpr void add() {
        using T = std::remove_cv_t<typename Model::type>;
        using key = std::tuple<Model, std::integral_constant<fate, Fate>, std::bool_constant<Vouched>>;
        if (!visited.is_new(&model_mark<key>, InHook)) return;
        constexpr bool is_record = Model::kind == shape::record;
        constexpr bool in_hook = InHook || (is_record && has_hook<T>);
        constexpr bool vouched = Vouched || (is_record && keeps_pointers_valid<T, Fate>);
        if constexpr (is_record) {
            if constexpr (Fate != fate::stays && !vouched && may_delete_twice<Model>) deletes_twice = true;
            if constexpr (has_identity<T> && Fate != fate::stays) saved.add_leaving(lineage<T>{});
            if constexpr (in_hook && Fate != fate::stays) rebuilt.add_leaving(lineage<T>{});
            if constexpr (in_hook && !vouched)
                all_entries<T>([this](auto owner, const auto& entry) { return this->add_entry<Fate>(owner, entry); });
        } else {
            if constexpr (in_hook && Fate != fate::stays) rebuilt.add_leaving(type_list<T>{});
            if constexpr (Model::kind == shape::reference && !vouched) saved.add_target<T>();
        }
        any_target = any_target || ((keeps_unknown_tags<Model> || open_variant<Model> || is_pimpl<Model>) && !vouched);
        add_parts<fate_of_parts<Model>(Fate), in_hook, vouched>(parts_of<Model>());
    }

    template <fate Fate, bool InHook, bool Vouched, class... Parts>
    constexpr void add_parts(type_list<Parts...> /*parts*/) {
        (add<Parts, Fate, InHook, Vouched>(), ...);
    }

    /// A skipped member has no model, but it may hold a pointer or be pointed to.
    template <fate Fate, class Class, class Entry>
    constexpr bool add_entry(std::type_identity<Class> /*owner*/, const Entry& /*entry*/) {
        if constexpr (names_member<Entry> && !keeps_pointers_valid<Class, Fate>) {
            using member = std::remove_cv_t<std::remove_all_extents_t<member_type_of<Entry::pointer>>>;
            if constexpr (!is_owning_layout<typename Entry::via_type>) rebuilt.add_target<member>();
            if constexpr (Fate != fate::stays) rebuilt.add_leaving(type_list<member>{});
        }
        return true;
    }

    constexpr bool found() {
        return deletes_twice || (any_target && saved.leaving.last != nullptr) || saved.overlaps() || rebuilt.overlaps();
    }
};

template <class T, fate Fate>
inline constexpr bool leaves_pointers_behind = [] {
    self_pointer_search search;
    search.add<model_of<T>, Fate, false, false>();
    return search.found();
}();

/// Whether an object with identity or an `after_load` may lie in a `T`, or with `InContainers` in its containers. A
/// result can hold a type that has no model, so this asks for none unless the type is described. `Depth` ends the
/// search in a recursive type.
template <class T, bool InContainers, int Depth> constexpr bool may_hold_objects();

template <class T>
concept complete_class = std::is_class_v<T> && requires { sizeof(T); };

template <bool InContainers, int Depth> struct to_all_but_objects {
    template <class U>
        requires(!may_hold_objects<U, InContainers, Depth>())
    operator U() const&& {
        only_for_unevaluated_use();
    }

private:
    // Were it deleted, Clang would try the members of such a struct in its place. Were it const, a variant's
    // constructor would win over it, and take another alternative.
    template <class U>
        requires(may_hold_objects<U, InContainers, Depth>())
    operator U() && {
        only_for_unevaluated_use();
    }
};

template <class T, bool InContainers, int Depth> constexpr bool may_hold_objects() {
    if constexpr (Depth == 0 || !complete_class<T>) {
        return false;
    } else if constexpr (described_record<T>) {
        return features_of<model_of<T>>.objects || features_of<model_of<T>>.hooks || declares_owning<model_of<T>>;
    } else if constexpr (is_std_array<T> || is_instance<T, std::optional> || container<T>) {
        if constexpr (InContainers || !has_elements_apart<T>)
            return may_hold_objects<typename T::value_type, InContainers, Depth - 1>();
        return false;
    } else if constexpr (tuple_like<T> || is_instance<T, std::variant>) {
        return []<template <class...> class List, class... Parts>(const List<Parts...>*) {
            return (may_hold_objects<std::remove_const_t<Parts>, InContainers, Depth - 1>() || ...);
        }(static_cast<const T*>(nullptr));
    } else if constexpr (std::is_aggregate_v<T> && !described<T>) {
        if constexpr (initializer_count<T> != uncountable)
            return !takes_count<T, initializer_count<T>, to_all_but_objects<InContainers, Depth - 1>>;
        return false;
    } else {
        return false;
    }
}

/// Whether moving a loaded `T`, or with `Copies` copying it, could leave one of its own pointers behind.
template <class T, bool Copies = false> constexpr bool points_into_itself() {
    constexpr int depth = 16;
    constexpr bool in_containers = Copies || !std::is_nothrow_move_constructible_v<T>;
    if constexpr (may_hold_objects<T, in_containers, depth>()) {
        return leaves_pointers_behind<T, (Copies ? fate::copied : fate::moved)>;
    } else {
        return false;
    }
}

// A source file that misses a description cannot see these pointers. So it notes that a type leaves its result, the
// file that reads the type notes that it must not, and a program that has both stops before `main`.

KEEPSAKE_COLD inline bool note_departure(description_sightings& all, const char* must_stay) noexcept {
    const std::string_view name = add_sighting(all, must_stay);
    if (name.empty()) return true;
    abort_with(concat({"the pointers of ", name,
                       " can lead into it, but a source file that misses a describe<T> takes it out of its result; put "
                       "each description in the header that defines its type"}));
}

template <class T, bool Copies>
inline const bool leaves_its_result = note_departure(sightings_of<departure<T, Copies>>, nullptr);
template <class T, bool Copies>
inline const bool stays_in_its_result = note_departure(sightings_of<departure<T, Copies>>, spelling::of<T>());

/// For the reader of a root. Compiling this is enough.
template <class T> void note_self_pointers() noexcept {
    if constexpr (features_of<model_of<T>>.objects || features_of<model_of<T>>.hooks || declares_owning<model_of<T>>) {
        if constexpr (points_into_itself<T, false>()) static_cast<void>(&stays_in_its_result<T, false>);
        if constexpr (points_into_itself<T, true>()) static_cast<void>(&stays_in_its_result<T, true>);
    }
}

template <class T, bool Copies> void check_departure(departure<T, Copies>* /*probe*/) noexcept {
    static_assert(
        !points_into_itself<T, Copies>(),
        "keepsake: this type's pointers can lead into it, or it owns by raw pointers and has a destructor but no move "
        "constructor, so they would dangle if it left its result, also by std::move; read it into its final place with "
        "load_into or from_json_into, or describe it as .safe_to_move() if its pointers do survive a move");
    if constexpr (std::is_class_v<T> && !string_like<T>) static_cast<void>(&leaves_its_result<T, Copies>);
}

}  // namespace keepsake::detail
