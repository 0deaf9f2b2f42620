#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/container_models.hpp>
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

// A type and its description resolve to a model.
// The parts of records, enums and variants are in their own headers, and resolve on first use, so types can recurse.

namespace keepsake::detail {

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
            ".owning(); else use std::string or std::unique_ptr, save an id with .via(...) or an asset with "
            "asset_in<...>, or .skip() the field");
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
            "see whether docs/reference/names.md has a header for it, convert it with .via(...), or .skip() the field");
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
