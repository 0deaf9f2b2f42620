#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/pimpl.hpp>

// What a model can be: one of a closed set of shapes, which is all that a format sees.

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

}  // namespace keepsake::detail
