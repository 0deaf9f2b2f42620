#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <variant>

#include <keepsake/detail/load/fill.hpp>

// Where a load into a type, or the end of its object, would run code of the game's. The guard makes up no value there.

namespace keepsake::detail::schema {

/// Whether comparing or hashing it comes down to a class that the game has written.
template <class Model> constexpr bool is_compared_by_game() {
    if constexpr (Model::kind == shape::record) {
        return true;
    } else if constexpr (Model::kind == shape::tuple || Model::kind == shape::sequence ||
                         template_list<std::optional, std::variant>::has<typename Model::type>) {
        return []<class... Parts>(type_list<Parts...>) {
            return (is_compared_by_game<Parts>() || ...);
        }(parts_of<Model>());
    } else {
        return false;
    }
}

/// A set or a map that runs a comparison or a hash of the game's.
template <class Model, class T = typename Model::type>
concept has_own_lookup =
    requires { requires !template_list<std::less, std::greater>::has<typename T::key_compare>; } ||
    requires { requires !is_instance<typename T::hasher, std::hash>; } ||
    (Model::kind == shape::map && is_compared_by_game<typename Model::key>()) ||
    (Model::kind == shape::sequence && set_like<T> && is_compared_by_game<typename Model::element>());

/// False if the destructor is sure to do no more than destroy the parts.
template <class Model> constexpr bool may_have_own_destructor() {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record && has_before_delete<T>) {
        return true;
    } else if constexpr (Model::kind == shape::adapted || std::is_trivially_destructible_v<T> || owned_string<T> ||
                         is_free_form<T>) {
        return false;
    } else if constexpr (Model::kind == shape::record) {
        // An aggregate that declares a destructor has no move constructor, so a move of it is a copy.
        return !fields_of<T>::lists_every_member || !std::is_nothrow_move_constructible_v<T> ||
               std::is_nothrow_copy_constructible_v<T>;
    } else if constexpr (is_instance<T, std::unique_ptr>) {
        return !is_instance<typename T::deleter_type, std::default_delete>;
    } else {
        return !(standard_container<T> || manages_its_memory<T> || fixed_list<T> || tuple_like<T> ||
                 template_list<std::optional, std::variant, std::shared_ptr, std::weak_ptr>::has<T>);
    }
}

template <class Model, int Depth> constexpr bool find_destructor();

/// False if destroying an object is sure to run none of the game's code. `Depth` ends the search in a recursive type.
template <class Model, int Depth = 8> inline constexpr bool may_have_destructor = find_destructor<Model, Depth>();

template <class Model, int Depth> constexpr bool find_destructor() {
    using T = typename Model::type;
    if constexpr (!owns<Model> && (std::is_trivially_destructible_v<T> || owned_string<T> || is_free_form<T>)) {
        return false;
    } else if constexpr (Depth == 0 || Model::kind == shape::adapted || owns<Model> ||
                         may_have_own_destructor<Model>()) {
        return true;
    } else {
        return []<class... Parts>(type_list<Parts...>) {
            return (may_have_destructor<Parts, Depth - 1> || ...);
        }(parts_of<Model>());
    }
}

/// Of one type, without its parts.
struct game_code {
    bool runs_on_load{};
    bool may_run_on_destruction{};
    /// Only a load gives it a value that the game could have.
    bool lacks_blank{};
    /// A read makes each part in its final place, and neither moves nor destroys it unless it fails.
    bool leaves_parts_in_place{};
    /// Of a list for which that holds only if it is told its length first.
    void (*reserve)(void* list, std::size_t count){};

    template <class Model> static constexpr game_code of() {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        game_code code{converted_by_game<Model> || (kind != shape::adapted && has_own_lookup<Model>),
                       may_have_own_destructor<Model>(), !std::is_default_constructible_v<T> && !has_maker<T>,
                       kind != shape::adapted && kind != shape::map};
        if constexpr (kind == shape::sequence && !fixed_list<T>) {
            code.leaves_parts_in_place = standard_container<T> && !set_like<T>;
            if constexpr (is_instance<T, std::vector> && may_have_destructor<Model>) code.reserve = &reserve_erased<T>;
        }
        return code;
    }
};

}  // namespace keepsake::detail::schema
