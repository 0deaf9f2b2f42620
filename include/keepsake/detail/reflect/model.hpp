#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/seen_alike.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe_enum.hpp>
#include <keepsake/reflect/describe_record.hpp>
#include <keepsake/reflect/describe_variant.hpp>
#include <keepsake/reflect/layouts.hpp>
#include <keepsake/reflect/pimpl.hpp>

#if defined(KEEPSAKE_REFLECTION)
#include <keepsake/detail/reflect/meta/members.hpp>
#endif

// A type and its description resolve to a model: one of a closed set of shapes, which is all that a format sees.
// The parts of records, enums and variants are in their own headers, and resolve on first use, so types can recurse.

namespace keepsake::detail {

enum class shape : std::uint8_t {
    invalid,  ///< A `static_assert` has already said why. Formats do nothing, so that it stays the only error.
    boolean,
    integer,
    floating,
    character,
    string,
    bytes,
    enumeration,
    optional,
    sequence,
    tuple,
    map,
    record,
    variant,
    adapted,
    reference,  ///< A shared, weak or raw pointer to a type with identity.
    free_form,  ///< A format's own type, such as `value`.
};
inline constexpr std::size_t shape_count = static_cast<std::size_t>(shape::free_form) + 1;

template <class T> inline constexpr bool is_free_form = false;

template <shape Kind, class T> struct model {
    static constexpr shape kind = Kind;
    using type = T;
};

/// An optional or a sequence.
template <shape Kind, class T, class Element> struct holder_model : model<Kind, T> {
    using element = Element;
};

/// A raw pointer that is a reference or has an adapter does not.
template <class Model>
concept holds_by_pointer =
    owning_pointer<typename Model::type> &&
    (!std::is_pointer_v<typename Model::type> || Model::kind == shape::optional || Model::kind == shape::variant);

/// What an optional holds. For a pointer into a hierarchy that is the pointer itself, as a variant.
template <class Model, class Holder> KEEPSAKE_INLINE auto& content_of(Holder& holder) {
    if constexpr (std::is_same_v<typename Model::element::type, typename Model::type>) {
        return holder;
    } else {
        return *holder;
    }
}

/// Returns the content to read into, and creates it first if the optional is empty.
template <class Model>
KEEPSAKE_INLINE auto& fill_content(typename Model::type& holder, [[maybe_unused]] const context& with) {
    if constexpr (std::is_same_v<typename Model::element::type, typename Model::type>) {
        return holder;
    } else {
        return optional_traits<typename Model::type>::fill(holder, with);
    }
}

/// Gives what `read(content)` gives, which is false or null for a failure.
template <class Model, class Read>
KEEPSAKE_INLINE auto read_content(typename Model::type& holder, const context& with, Read read) {
    if constexpr (requires { Model::element::fills_vacancy; }) {
        vacancy<typename Model::element::type> content;
        const auto outcome = read(*content);
        if (outcome) hold_value(holder, std::move(*content));
        return outcome;
    } else {
        return read(fill_content<Model>(holder, with));
    }
}

/// `Owned` is the model of a shared pointer where it holds the object itself. Void for a weak or a raw one.
template <class T, class Owned> struct reference_model : model<shape::reference, T> {
    using owned = Owned;
};

/// An array that is declared with `.any_length()`.
template <class Model> struct of_any_length : Model {
    static constexpr bool any_length = true;
};

template <class T, class... Elements> struct tuple_model : model<shape::tuple, T> {
    static constexpr std::size_t size = sizeof...(Elements);
    using elements = type_list<Elements...>;
    template <std::size_t I> using element = std::tuple_element_t<I, std::tuple<Elements...>>;
};

template <class T, class Key, class Mapped, class Layout> struct map_model : model<shape::map, T> {
    using key = Key;
    using mapped = Mapped;
    using layout = Layout;
};

/// `Via::get()` is the adapter. `saved` is the model that is written and `stored` the one that is read.
template <class T, class Via, class Saved, class Stored> struct adapted_model : model<shape::adapted, T> {
    using saved = Saved;
    using stored = Stored;
    using loaded = loaded_type<std::remove_cvref_t<decltype(Via::get())>, T>;
    static decltype(auto) save(const T& value, const context& with) { return call_save(Via::get(), value, with); }
    static auto load(typename Stored::type& from, const context& with) { return call_load(Via::get(), from, with); }

    static void assign(T& out, loaded&& from) { replace_value(out, std::move(from)); }

    /// An adapter that only renames members says so, and those that a file lacks then stay.
    static constexpr bool member_for_member =
        requires { requires std::remove_cvref_t<decltype(Via::get())>::member_for_member; };

    /// What is read into.
    static typename Stored::type start_from([[maybe_unused]] const T& value, [[maybe_unused]] const context& with) {
        if constexpr (member_for_member) {
            return Via::get().save(value);
        } else {
            return blank<typename Stored::type>(with);
        }
    }

    /// An adapter may name what `load` is given in place of an enumerator that the stored enum does not know.
    static constexpr bool has_fallback = requires { Via::get().stored_fallback(); };
    static auto stored_fallback() { return Via::get().stored_fallback(); }
};

/// An adapted element of a container, where what is read into is a `vacancy`.
template <class Adapted> struct vacancy_model : Adapted {
    static constexpr bool fills_vacancy = true;
    static void assign(typename Adapted::type& out, typename Adapted::loaded&& from) {
        set_element(out, std::move(from));
    }
};

/// An adapted field whose target is its owner.
template <class Owner, class Accessors, class Saved, class Stored>
struct property_model : model<shape::adapted, Owner> {
    using saved = Saved;
    using stored = Stored;
    using loaded = typename Stored::type;
    static constexpr bool is_property = true;
    static constexpr bool member_for_member = false;
    static constexpr bool has_fallback = false;

    static decltype(auto) save(const Owner& owner, const context& /*with*/) { return call_on(Accessors::get, owner); }
    static loaded load(loaded& from, const context& /*with*/) { return std::move(from); }
    static auto assign(Owner& owner, loaded&& from) {
        if constexpr (std::is_same_v<decltype(call_on(Accessors::set, owner, std::move(from))), result<void>>) {
            return call_on(Accessors::set, owner, std::move(from));
        } else {
            static_cast<void>(call_on(Accessors::set, owner, std::move(from)));
        }
    }

    /// Members of a struct that a file lacks stay, where the getter can be asked for a copy.
    static loaded start_from([[maybe_unused]] const Owner& owner, [[maybe_unused]] const context& with) {
        using given = decltype(call_on(Accessors::get, owner));
        if constexpr (has_no_blank<loaded> || (Stored::kind == shape::record &&
                                               (!std::is_reference_v<given> || std::is_trivially_copyable_v<loaded>))) {
            return call_on(Accessors::get, owner);
        } else {
            return blank<loaded>(with);
        }
    }
};

/// A union that is `.selected_by` another member. Its record gives it its real model, unless it is misused.
template <class T, class Via> struct selected_union : model<shape::invalid, T> {
    using selection_via = Via;
};

/// A member that is `.via(pimpl)`. It has no parts here, and its tables and its code are those of the codec.
template <class T> struct pimpl_model : model<shape::free_form, T> {
    using codec = pimpl_codec<T>;
};
template <class Model>
concept is_pimpl = requires { typename Model::codec; };

template <class T> struct whole_type_via {
    static constexpr const auto& get() { return completed<T>::value; }
};

template <class T, class Via> constexpr auto resolve();

template <class T, class Via = void> using model_of = decltype(resolve<std::remove_const_t<T>, Via>());

template <class Model>
concept needs_vacancy = Model::kind == shape::adapted && has_no_blank<typename Model::type>;

/// The model of what is read into an `element_holder`.
template <class Model> using element_model = std::conditional_t<needs_vacancy<Model>, vacancy_model<Model>, Model>;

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

template <class T, class Via> constexpr auto resolve_via() {
    using through = std::remove_cvref_t<decltype(Via::get())>;
    if constexpr (is_selection<through>) {
        return selected_union<T, Via>{};
    } else if constexpr (is_owning_layout<through> && !is_indexed_layout<through>) {
        return resolve_owning<T, typename through::layout>();
    } else if constexpr (is_map_layout<through> && map_like<T>) {
        return resolve_container<T, void, decltype(resolve_map_layout<T, through>())>();
    } else if constexpr (std::same_as<through, pimpl_layout>) {
        return pimpl_model<T>{};
    } else if constexpr (is_indexed_layout<through>) {
        static_assert(is_indexed_array<T>, "keepsake: indexed_by is for a member that is a std::array or a C array");
        return model<is_indexed_array<T> ? shape::record : shape::invalid, T>{};
    } else if constexpr (std::same_as<through, bytes_layout> && byte_storage<T>) {
        return model<shape::bytes, T>{};
    } else if constexpr (adapts<through, T>) {
        if constexpr (std::same_as<Via, whole_type_via<T>> && std::same_as<stored_type<through, T>, T>) {
            static_assert(never<T>, "keepsake: the adapter for a whole type must save it as a different type");
            return model<shape::invalid, T>{};
        } else {
            return adapted_model<T, Via, model_of<saved_type<through, T>>, model_of<stored_type<through, T>>>{};
        }
    } else if constexpr (optional_like<T> || map_like<T> || sequence_like<T>) {
        return resolve_container<T, Via>();
    } else {
        static_assert(never<T>,
                      "keepsake: this adapter or layout does not fit the type; an adapter needs save(const T&) -> "
                      "Stored and load(Stored) -> T, and an entry list needs a map");
        return model<shape::invalid, T>{};
    }
}

template <class T, class... Elements, template <class...> class Tuple>
constexpr auto resolve_tuple(const Tuple<Elements...>* /*type*/) {
    return tuple_model<T, model_of<std::remove_reference_t<Elements>>...>{};
}

template <class T> constexpr auto refuse() {
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
        static_assert(
            never<T>,
            "keepsake: a raw pointer cannot be saved unless its class is described with .identity(), or its field is "
            ".owning(); else use std::string or std::unique_ptr, save an id with .via(...), or .skip() the field");
    } else if constexpr (is_instance<T, std::shared_ptr> || is_instance<T, std::weak_ptr>) {
        static_assert(never<T>,
                      "keepsake: describe the class that this pointer shares with .identity(); or, to save a copy for "
                      "each shared_ptr, include <keepsake/adapters/shared_ptr.hpp>");
    } else if constexpr (std::is_union_v<T>) {
        static_assert(never<T>,
                      "keepsake: say what a union holds, with field<...>.selected_by<&T::kind>(when<...>, ...) in the "
                      "struct around it; or convert it with .via(...), or .skip() the field");
    } else if constexpr (requires(T engine) { engine.discard(1); }) {
        static_assert(never<T>,
                      "keepsake: include <keepsake/adapters/random.hpp> for a standard random engine; give "
                      "describe<T> members(...) or an adapter for another");
#if defined(KEEPSAKE_REFLECTION)
    } else if constexpr (std::is_class_v<T> && !meta::is_standard(^^T)) {
        static_assert(never<T>, meta::fault_of_unmarked(^^T) + ", or convert the field with .via(...), or .skip() it");
#endif
    } else if constexpr (std::is_class_v<T>) {
        static_assert(
            never<T>,
            "keepsake: this class is not an aggregate; if it is yours, give describe<T> members(...); else "
            "see whether docs/json.md names a header for it, convert it with .via(...), or .skip() the field");
    } else {
        static_assert(never<T>, "keepsake: this type cannot be saved; convert it with .via(...) or .skip() the field");
    }
    return model<shape::invalid, T>{};
}

template <class T>
concept extended_container = container<T> && std::is_aggregate_v<T> && (initializer_count<T> > 1) && has_base<T>();

template <class T> constexpr auto resolve_plain() {
    if constexpr (is_free_form<T>) {
        return model<shape::free_form, T>{};
    } else if constexpr (extended_container<T> && !described_by_elements<T>) {
        static_assert(never<T>,
                      "keepsake: a struct that derives from a container would lose its own members; make the container "
                      "a member, or give describe<T> an adapter");
        return model<shape::invalid, T>{};
    } else if constexpr (std::same_as<T, bool>) {
        return model<shape::boolean, T>{};
    } else if constexpr (std::same_as<T, char>) {
        return model<shape::character, T>{};
    } else if constexpr (std::integral<T> &&
                         sizeof(T) <= sizeof(std::uint64_t)) {  // NOLINT(bugprone-sizeof-expression)
        return model<shape::integer, T>{};
    } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
        return model<shape::floating, T>{};
    } else if constexpr (std::is_enum_v<T>) {
        return model<shape::enumeration, T>{};
    } else if constexpr (string_like<T>) {
        return model<shape::string, T>{};
    } else if constexpr (requires {
                             requires byte_storage<T> && std::same_as<typename element_of<T>::type, std::byte>;
                         }) {
        return model<shape::bytes, T>{};
    } else if constexpr (points_to_identity<T> && is_instance<T, std::shared_ptr>) {
        return reference_model<T, decltype(resolve_container<T, void>())>{};
    } else if constexpr (points_to_identity<T>) {
        return reference_model<T, void>{};
    } else if constexpr (optional_like<T> || map_like<T> || sequence_like<T>) {
        return resolve_container<T, void>();
    } else if constexpr (tuple_like<T>) {
        return resolve_tuple<T>(static_cast<const T*>(nullptr));
    } else if constexpr (is_instance<T, std::variant>) {
        return model<shape::variant, T>{};
    } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
        return model<shape::record, T>{};
    } else {
        return refuse<T>();
    }
}

template <class T, class Via> constexpr auto resolve() {
    if constexpr (std::is_void_v<Via> && (std::is_class_v<T> || std::is_enum_v<T>) && !string_like<T>)
        static_cast<void>(note_description<T>());
    if constexpr (!std::is_void_v<Via>) {
        return resolve_via<T, Via>();
    } else if constexpr (!described<T>) {
        static_assert(
            requires { typename describe<T>::unspecialized; } || requires { describe<T>::version; } ||
                declares_subclasses<T>::value,
            "keepsake: this describe<T> needs a public `static constexpr auto value = ...`");
        return resolve_plain<T>();
    } else if constexpr (described_record<T> && std::is_class_v<T>) {
        return model<shape::record, T>{};
    } else if constexpr ((described_enum<T> && std::is_enum_v<T>) || (described_by_elements<T> && container<T>) ||
                         (described_variant<T> && is_instance<T, std::variant>)) {
        return resolve_plain<T>();
    } else if constexpr (described_record<T> || described_enum<T> || described_variant<T>) {
        static_assert(never<T>,
                      "keepsake: describe a struct with record(...), an enum with enumeration(...) and a std::variant "
                      "with tagged(...)");
        return model<shape::invalid, T>{};
    } else {
        return resolve_via<T, whole_type_via<T>>();
    }
}

/// The model at the end of a chain of adapters.
template <class Model> constexpr auto unadapt() {
    if constexpr (Model::kind == shape::adapted) {
        return unadapt<typename Model::stored>();
    } else {
        return Model{};
    }
}
template <class Model> using unadapted = decltype(unadapt<Model>());

/// Whether a key of this shape is text, or has one obvious spelling as text.
constexpr bool is_textual(shape kind) {
    return kind == shape::string || kind == shape::integer || kind == shape::enumeration || kind == shape::character;
}
template <class Model>
concept textual_key = is_textual(unadapted<Model>::kind);

}  // namespace keepsake::detail
