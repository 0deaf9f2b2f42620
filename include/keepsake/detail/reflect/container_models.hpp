#pragma once

#include <concepts>
#include <optional>
#include <type_traits>

#include <keepsake/detail/reflect/shapes.hpp>
#include <keepsake/reflect/describe_variant.hpp>
#include <keepsake/reflect/layouts.hpp>

// The models of optionals, pointers, lists and maps, and of fields whose raw pointers own.

namespace keepsake::detail {

template <class T, class Element, class Via> constexpr auto resolve_content() {
    if constexpr (!requires { sizeof(Element); }) {  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
        static_assert(never<T>,
                      "keepsake: this file cannot see the class that a pointer owns; include its header or, if one "
                      "file hides it, hold it by a unique_ptr with .via(keepsake::pimpl) and a pimpl_codec");
        return model<shape::invalid, T>{};
    } else if constexpr (!is_instance<T, std::optional> && std::is_polymorphic_v<Element> &&
                         !std::is_final_v<Element>) {
        static_assert(never<T>,
                      "keepsake: a pointer to a base class would lose the derived part; give its describe<T> "
                      "`subclasses = tagged(tag<Derived>(\"derived\"), ...)`, or if it has none, make the "
                      "class final or list only its own tag");
        return model<shape::invalid, T>{};
    } else {
        return holder_model<shape::optional, T, element_model<model_of<Element, Via>>>{};
    }
}

template <class T, class Via, class Layout = default_layout, class KeyVia = void> constexpr auto resolve_container() {
    if constexpr (points_into_hierarchy<T> && std::is_void_v<Via>) {
        return holder_model<shape::optional, T, model<shape::variant, T>>{};
    } else if constexpr (optional_like<T>) {
        return resolve_content<T, typename optional_traits<T>::element, Via>();
    } else if constexpr (map_like<T>) {
        return map_model<T, element_model<model_of<typename T::key_type, KeyVia>>,
                         element_model<model_of<typename T::mapped_type, Via>>, Layout>{};
    } else if constexpr (fixed_list<T>) {
        return holder_model<shape::sequence, T, model_of<typename element_of<T>::type, Via>>{};
    } else {
        return holder_model<shape::sequence, T, element_model<model_of<typename element_of<T>::type, Via>>>{};
    }
}

template <class T, class Layout> constexpr bool layout_fits() {
    if constexpr (Layout::form == map_form::keyed) {
        return requires(typename T::mapped_type& value) {
            { value.*Layout::key_member } -> std::same_as<typename T::key_type&>;
        };
    } else {
        return Layout::key_name != Layout::value_name;
    }
}

template <class T, class Layout> constexpr auto resolve_map_layout() {
    static_assert(layout_fits<T, Layout>(),
                  "keepsake: an entry list needs two different names, and keyed_by a member of the map's value "
                  "that has the map's key type");
    return std::conditional_t<layout_fits<T, Layout>(), Layout, default_layout>{};
}

/// Whether `.owning()` has something to apply to.
template <class T> constexpr bool has_raw_pointers() {
    if constexpr (optional_like<T>) {
        return has_raw_pointers<typename optional_traits<T>::element>();
    } else if constexpr (map_like<T>) {
        return has_raw_pointers<typename T::key_type>() || has_raw_pointers<typename T::mapped_type>();
    } else if constexpr (sequence_like<T> && !described_record<T>) {
        return has_raw_pointers<typename element_of<T>::type>();
    } else if constexpr (tuple_like<T>) {
        return []<template <class...> class Tuple, class... Elements>(const Tuple<Elements...>*) {
            return (has_raw_pointers<Elements>() || ...);
        }(static_cast<const T*>(nullptr));
    } else {
        return std::is_pointer_v<T>;
    }
}

template <class T> using owning_if_raw = std::conditional_t<has_raw_pointers<T>(), owning_via<>, void>;

/// An owning raw pointer is an optional, as a `unique_ptr` is. A map owns by its keys only if its values cannot.
template <class T, class Layout> constexpr auto resolve_owning() {
    constexpr bool is_plain = std::is_same_v<Layout, nothing>;
    if constexpr (!has_raw_pointers<T>() || !(is_plain || (map_like<T> && is_map_layout<Layout>))) {
        static_assert(never<T>,
                      "keepsake: .owning() is for a raw pointer, or a list, set, map, array, optional or tuple of "
                      "them, with no adapter; remove it, or give the member such a type");
        return model<shape::invalid, T>{};
    } else if constexpr (map_like<T>) {
        using by_value = owning_if_raw<typename T::mapped_type>;
        using layout = decltype(resolve_map_layout<T, std::conditional_t<is_plain, default_layout, Layout>>());
        return resolve_container<T, by_value, layout,
                                 std::conditional_t<std::is_void_v<by_value>, owning_via<>, void>>();
    } else if constexpr (tuple_like<T>) {
        return []<template <class...> class Tuple, class... Elements>(const Tuple<Elements...>*) {
            return tuple_model<T, model_of<Elements, owning_if_raw<Elements>>...>{};
        }(static_cast<const T*>(nullptr));
    } else if constexpr (!std::is_pointer_v<T>) {
        return resolve_container<T, owning_via<>>();
    } else if constexpr (!std::is_class_v<std::remove_pointer_t<T>>) {
        static_assert(never<T>,
                      "keepsake: an .owning() pointer leads to one object of a class, made with new; for text or an "
                      "array use std::string or std::vector, or save it through a property");
        return model<shape::invalid, T>{};
    } else if constexpr (requires {
                             sizeof(pointee_of<T>);
                             requires !std::is_destructible_v<pointee_of<T>>;
                         }) {
        static_assert(never<T>,
                      "keepsake: a load deletes what an .owning() pointer leads to; make its destructor public");
        return model<shape::invalid, T>{};
    } else if constexpr (points_into_hierarchy<T>) {
        return resolve_container<T, void>();
    } else {
        return resolve_content<T, pointee_of<T>, void>();
    }
}

}  // namespace keepsake::detail
