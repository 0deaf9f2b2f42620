#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/reflect/union_field.hpp>

// In a record with unions, each union and each selector is an adapted field whose target is the record.
//
// A union is stored as an optional variant, so a file says by itself what it holds. Like an adapter with pointers, it
// is given its value at the end of a load, when its selector has been read wherever that stands.

namespace keepsake::detail {

/// Deletes what the `.owning()` pointers in a value lead to.
template <class Model> void delete_owned(typename Model::type& whole, const context& with);

template <class Owner, class Field, std::size_t SelectorField> struct union_model : model<shape::adapted, Owner> {
    using field = Field;
    using loaded = std::optional<union_value<Field>>;
    using stored = holder_model<shape::optional, loaded, model<shape::variant, union_value<Field>>>;
    using saved = stored;
    static constexpr std::size_t selector_field = SelectorField;
    static constexpr bool member_for_member = false;
    static constexpr bool has_fallback = false;

    static loaded save(const Owner& owner, const context& /*with*/) { return union_value<Field>::view_of(owner); }
    static loaded start_from(const Owner& /*owner*/, const context& /*with*/) { return {}; }
    static loaded load(loaded& from, const context& /*with*/) { return std::move(from); }

    /// A save from before a value had its `when` holds nothing for it, and loads a blank.
    static result<void> assign(Owner& owner, loaded&& from, const context& with) {
        const std::size_t arm = Field::arm_in(owner);
        if (!from) from.emplace(Field::blank_of(arm, with));
        if (from->index() == arm) {
            delete_owned<union_model>(owner, with);
            return Field::replace(owner, *from), result<void>();
        }
        delete_owned<stored>(from, with);
        static constexpr auto arms = Field::names();
        const std::string_view selector = fields_of<Owner>::names()[SelectorField].name;
        return make_diagnostic(errc::invalid_value, concat({"it does not go with the value of ", in_quotes(selector)}),
                               arm != no_index ? in_quotes(arms[arm].name) : "null",
                               in_quotes(arms[from->index()].name));
    }

    /// Sets the selector, and so gives the union a blank arm unless it has that one already.
    static void select(Owner& owner, member_type_of<Field::selector> value, const context& with) {
        fields_of<Owner>::template field_model<SelectorField>::assign(owner, std::move(value), with);
    }

    /// Exchanges the content of two unions, if they have one arm.
    static void exchange(Owner& a, Owner& b) {
        if (Field::arm_in(a) == Field::arm_in(b)) Field::exchange(a, b);
    }
};

/// `Plain` is the model that the member would have, and `Fields` are the unions that it selects for.
template <class Owner, auto Selector, class Plain, class... Fields>
struct selector_model : model<shape::adapted, Owner> {
    using saved = Plain;
    using stored = Plain;
    using loaded = typename Plain::type;
    static constexpr auto selector = Selector;
    static constexpr bool member_for_member = false;
    static constexpr bool has_fallback = false;

    template <class Object> static auto& member(Object& owner) {
        return as_base<owner_of<Selector>, Object>(owner).*Selector;
    }

    static const loaded& save(const Owner& owner, const context& /*with*/) { return member(owner); }
    static loaded start_from(const Owner& owner, const context& /*with*/) { return member(owner); }
    static loaded load(loaded& from, const context& /*with*/) { return from; }

    static void assign(Owner& owner, loaded&& from, const context& with) {
        ((differs<Fields>(owner, from) ? delete_owned<model_of_union<Fields>>(owner, with) : void()), ...);
        set(owner, from, with);
    }

    /// A union that the value gives another arm gets a blank one.
    static void set(Owner& owner, loaded from, const context& with) {
        std::tuple blanks{
            (differs<Fields>(owner, from) ? Fields::blank_of(Fields::arm_for(from), with) : union_value<Fields>())...};
        ((differs<Fields>(owner, from) ? Fields::replace(owner, std::get<union_value<Fields>>(blanks)) : void()), ...);
        member(owner) = from;
    }

    /// Exchanges two selectors. A union whose arm would change goes along with its selector.
    static void exchange(Owner& a, Owner& b) {
        ((differs<Fields>(a, member(b)) ? Fields::exchange(a, b) : void()), ...);
        std::swap(member(a), member(b));
    }

private:
    template <class Field>
    using model_of_union = union_model<Owner, Field, fields_of<Owner>::template index_of<Selector>()>;

    template <class Field> static bool differs(const Owner& owner, const loaded& value) {
        return Field::arm_in(owner) != Field::arm_for(value);
    }
};

template <class Model>
concept is_union = requires { Model::selector_field; };
template <class Model>
concept is_selector = requires { Model::selector; };

/// A number that the selector is too narrow for would stand for another.
template <class Selector, class Value> constexpr bool is_value_of([[maybe_unused]] Value value) {
    if constexpr (std::is_integral_v<Selector> && (std::is_integral_v<Value> || std::is_enum_v<Value>)) {
        return static_cast<Value>(static_cast<Selector>(value)) == value;
    } else {
        return std::is_same_v<Value, Selector>;
    }
}

template <class Field> constexpr bool has_repeated_value() {
    for (std::size_t i = 0; i != Field::values.size(); ++i) {
        for (std::size_t k = 0; k != i; ++k) {
            if (Field::values[i] == Field::values[k]) return true;
        }
    }
    return false;
}

template <class T>
concept can_be_arm = !std::is_const_v<T> && std::is_move_constructible_v<std::remove_all_extents_t<T>>;

template <class T, auto Selector> constexpr bool saves_selector() {
    if constexpr (std::is_base_of_v<owner_of<Selector>, T>) {
        return fields_of<T>::template index_of<Selector>() != no_index;
    } else {
        return false;
    }
}

/// False after a `static_assert`.
template <class T, class Via, auto Union, auto Selector, class... Whens>
constexpr bool is_sound_selection(const selection<Union, Selector, Whens...>* /*type*/) {
    using selector = member_type_of<Selector>;
    constexpr bool is_named = std::is_union_v<member_type_of<Union>> &&
                              (std::is_same_v<owner_of<Whens::pointer>, member_type_of<Union>> && ...);
    constexpr bool is_anonymous = (std::is_same_v<owner_of<Whens::pointer>, owner_of<Union>> && ...) &&
                                  (is_same_arm<Union, Whens::pointer> || ...);
    if constexpr (sizeof...(Whens) == 0 || !(is_named || is_anonymous)) {
        static_assert(never<T>,
                      "keepsake: .selected_by is for a union, and each when<...> names a member of it; for an "
                      "anonymous union, put it on one of those members");
    } else if constexpr (!(is_value_of<selector>(Whens::value) && ...) ||
                         !(std::is_integral_v<selector> || std::is_enum_v<selector>) ||
                         !saves_selector<T, Selector>()) {
        static_assert(never<T>,
                      "keepsake: a selector must be an enum or an integer that this class saves as a field<...>, and "
                      "each when<...> must have a value of its type");
    } else if constexpr (has_repeated_value<union_field<Via>>()) {
        static_assert(never<T>, "keepsake: two when<...> have the same value; remove one");
    } else if constexpr (!(can_be_arm<member_type_of<Whens::pointer>> && ...)) {
        static_assert(never<T>,
                      "keepsake: a load has to move the member that a when<...> names; drop its const, or hold it by "
                      "unique_ptr");
    } else {
        return true;
    }
    return false;
}

/// The union that a field is, by its own description or that of a base, as a list of one. Else the list is empty.
template <class T, class Plain> constexpr auto union_in() {
    if constexpr (is_union<Plain>) {
        return type_list<typename Plain::field>{};
    } else if constexpr (requires { typename Plain::selection_via; }) {
        using via = typename Plain::selection_via;
        if constexpr (is_sound_selection<T, via>(&via::get())) {
            return type_list<union_field<via>>{};
        } else {
            return type_list<>{};
        }
    } else {
        return type_list<>{};
    }
}

template <class T, std::size_t... I> constexpr auto unions_among(std::index_sequence<I...> /*fields*/) {
    return (type_list<>{} + ... + union_in<T, typename fields_of<T>::template plain_model<I>>());
}

template <class T, std::size_t I, class... Fields> constexpr auto selected_by_field(type_list<Fields...> /*unions*/) {
    return (type_list<>{} + ... + std::conditional_t < fields_of<T>::template index_of<Fields::selector>() == I,
            type_list<Fields>, type_list < >> {});
}

template <class T, class Plain, class Field>
constexpr auto model_with_unions(type_list<Field> /*is*/, type_list<> /*selects*/) {
    return union_model<T, Field, fields_of<T>::template index_of<Field::selector>()>{};
}
template <class T, class Plain, class First, class... Rest>
constexpr auto model_with_unions(type_list<> /*is*/, type_list<First, Rest...> /*selects*/) {
    if constexpr (is_selector<Plain>) {
        return selector_model<T, First::selector, typename Plain::stored, First, Rest...>{};
    } else {
        return selector_model<T, First::selector, Plain, First, Rest...>{};
    }
}
template <class T, class Plain> constexpr Plain model_with_unions(type_list<> /*is*/, type_list<> /*selects*/) {
    return {};
}

/// Gives the model of field `I`, which would be `Plain` in a record with no union.
template <bool HasUnions> struct union_resolver {
    template <class T, std::size_t I, class Plain> using type = Plain;
};
template <> struct union_resolver<true> {
    template <class T> using unions = decltype(unions_among<T>(std::make_index_sequence<fields_of<T>::count>{}));

    template <class T, std::size_t I, class Plain>
    using type = decltype(model_with_unions<T, Plain>(union_in<T, Plain>(), selected_by_field<T, I>(unions<T>{})));
};

template <class T, std::size_t I, class Object, class Member>
KEEPSAKE_INLINE auto* target_of_field([[maybe_unused]] Object& object, [[maybe_unused]] Member* member) {
    constexpr bool is_field = I != fields_of<T>::count;
    using field = typename fields_of<T>::template field_model<is_field ? I : 0>;
    if constexpr (is_field && (is_union<field> || is_selector<field>)) {
        return __builtin_addressof(object);
    } else {
        return member;
    }
}

/// The same fields, but with the record in place of each union and each selector.
template <class T, class Object, std::size_t... I, class... Members>
KEEPSAKE_INLINE auto tie_with_unions(Object& object,
                                     const tied_members<std::index_sequence<I...>, Members...>& fields) {
    return detail::tie_addresses(target_of_field<T, I>(object, detail::tied_address<I>(fields))...);
}

}  // namespace keepsake::detail
