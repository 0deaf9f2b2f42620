#pragma once

#include <type_traits>

#include <keepsake/detail/load/held_parts.hpp>

// A destructor may act on the rest of the game, which is wrong for an object that a load only throws away. Its
// `describe<T>::before_delete` can disarm it. A move would leave one more object to destroy, so a load makes none.

namespace keepsake::detail {

/// Whether one description has the other's function, as by inheriting it.
template <class Class, class Other>
concept shares_before_delete =
    requires { requires& describe<Class>::before_delete == &describe<Other>::before_delete; };

template <class T, class Class, class... Derived>
void run_before_delete([[maybe_unused]] T& object, type_list<Class, Derived...> /*lineage*/) {
    if constexpr (sizeof...(Derived) != 0) run_before_delete(object, type_list<Derived...>{});
    if constexpr (declares_before_delete<Class> && !(shares_before_delete<Class, Derived> || ...))
        describe<Class>::before_delete(as_base<Class, T>(object));
}

/// The class's own comes first, and then those of its bases, as with destructors.
template <class T> void run_before_delete([[maybe_unused]] T& object) {
    if constexpr (has_before_delete<T>) run_before_delete(object, lineage<T>{});
}

template <class Model> constexpr bool is_pinned();

template <class... Parts> constexpr bool any_is_pinned(type_list<Parts...> /*parts*/) {
    return (is_pinned<Parts>() || ...);
}

/// Whether an object with `before_delete` lies in the model's own bytes.
template <class Model> constexpr bool is_pinned() {
    if constexpr (disarms<Model> && has_parts_inside<Model>) {
        return (Model::kind == shape::record && has_before_delete<typename Model::type>) ||
               any_is_pinned(held_parts_of<Model>());
    } else {
        return false;
    }
}

/// Whether a load may move such an object that is a part of this one.
template <class Model> constexpr bool moves_pinned_part() {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::map && standard_container<T>) {
        return is_pinned<typename Model::key>();
    } else if constexpr (Model::kind == shape::record || Model::kind == shape::optional || holds_by_pointer<Model> ||
                         Model::kind == shape::adapted || is_tie<T> || fixed_list<T> ||
                         (standard_container<T> && !set_like<T>)) {
        return false;
    } else {
        return any_is_pinned(parts_of<Model>());
    }
}

/// A model whose type is that of its value, and not of the record around it.
template <class Model>
concept stands_for_its_type = !requires { Model::is_property; } && !is_union<Model> && !is_selector<Model>;

/// Stops the build where a load could not call it for every object.
template <class Model> constexpr void check_before_delete() {
    if constexpr (Model::kind == shape::record || Model::kind == shape::invalid) {
        return;
    } else if constexpr ((stands_for_its_type<Model> && declares_before_delete<typename Model::type>) ||
                         (Model::kind == shape::adapted && !is_union<Model> && disarms<Model>)) {
        static_assert(never<Model>,
                      "keepsake: before_delete cannot reach what a property or an adapter is given; save the class "
                      "with record(...) or members(...), and list what holds it as a plain field<...>");
    } else if constexpr (disarms<Model>) {
        static_assert(!moves_pinned_part<Model>(),
                      "keepsake: a load moves what is in a variant, a union, a tuple, a key or a container that is not "
                      "standard, so before_delete would miss some objects; hold the class by a unique_ptr there");
    }
}

}  // namespace keepsake::detail
