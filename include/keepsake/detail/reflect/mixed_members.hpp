#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/reflect/describe_record.hpp>

// A list that has `base<...>` or a property beside its members. A base stands for each of its fields in turn.

namespace keepsake::detail {

template <class T> class fields_of;

template <class Base, std::size_t I> struct inherited_field {
    using base = Base;
    using via_type = nothing;
    static constexpr std::size_t index = I;

    spellings names{};
    field_flags flags{};
};

template <class Base, std::size_t... I> constexpr auto inherit(std::index_sequence<I...> /*fields*/) {
    using fields = fields_of<Base>;
    std::array<spellings, fields::count + 1> names{};
    std::array<field_flags, fields::count + 1> flags{};
    for (std::size_t i = 0; i != fields::count; ++i) {
        names[i] = spellings{fields::names()[i]};
        flags[i] = fields::flags()[i];
    }
    flags.back().holds_unknown_keys = true;
    return std::tuple<inherited_field<Base, I>...>({names[I], flags[I]}...);
}

template <class Field> constexpr auto spread(const Field& one) { return std::tuple<Field>(one); }
template <class Base> constexpr auto spread(const base_description<Base>& /*base*/) {
    return inherit<Base>(
        std::make_index_sequence<fields_of<Base>::count + (fields_of<Base>::keeps_unknown_keys ? 1 : 0)>{});
}

template <class T>
inline constexpr auto spread_fields =
    std::apply([](const auto&... one) { return std::tuple_cat(spread(one)...); }, describe<T>::value.fields);

/// The entries of a description, with those of its bases.
template <class T> constexpr const auto& listed_fields() {
    if constexpr (std::is_same_v<decltype(direct_bases<T>()), type_list<>>) {
        return describe<T>::value.fields;
    } else {
        return spread_fields<T>;
    }
}

template <class Field>
concept names_member = std::is_member_object_pointer_v<decltype(Field::pointer)>;
template <class Field>
concept names_accessors = requires { Field::pointer.get; };
template <class Field>
concept is_inherited = requires { typename Field::base; };

template <class T, class... Fields> struct mixed_members {
    static constexpr std::size_t count = sizeof...(Fields);

    static consteval std::array<printed_name, count> printed() { return {print<Fields>()...}; }

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie([[maybe_unused]] Object& object) {
        return detail::tie_addresses(locate<Fields>(object)...);
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() { return {is<Fields, Pointer>()...}; }

private:
    /// Only a member needs a printed name. Properties and inherited fields have theirs already.
    template <class Field> static consteval printed_name print() {
        if constexpr (names_member<Field>) {
            return print_pointed<T, Field::pointer>();
        } else {
            return {"-", 1};
        }
    }

    /// The target of a property is its owner.
    template <class Field, class Object> KEEPSAKE_INLINE static constexpr auto* locate(Object& object) {
        if constexpr (names_member<Field>) {
            return __builtin_addressof(object.*Field::pointer);
        } else if constexpr (is_inherited<Field>) {
            using base = typename Field::base;
            std::conditional_t<std::is_const_v<Object>, const base, base>& part = object;
            return detail::tied_address<Field::index>(fields_of<base>::tie(part));
        } else {
            return __builtin_addressof(object);
        }
    }

    template <class Field, auto Pointer> static consteval bool is() {
        if constexpr (names_member<Field>) {
            return detail::same_member(Pointer, Field::pointer);
        } else if constexpr (requires { requires std::is_base_of_v<owner_of<Pointer>, typename Field::base>; }) {
            return fields_of<typename Field::base>::template index_of<Pointer>() == Field::index;
        } else {
            return false;
        }
    }
};

template <class Field> struct plain_in : std::type_identity<type_list<>> {};
template <names_member Field> struct plain_in<Field> : std::type_identity<type_list<Field>> {};

template <class T, class... Plain> constexpr bool mixed_list_covers(type_list<Plain...> /*members*/) {
    using unlisted = to_unlisted_base_of<T, decltype(direct_bases<T>()), Plain::pointer...>;
    return lists_all_of<T, Plain::pointer...>() &&
           !has_such_base<T, unlisted>(std::make_index_sequence<count_bases<T>()>{});
}

template <class T, class... Fields>
constexpr mixed_members<T, Fields...> mix_members(const std::tuple<Fields...>& /*fields*/) {
    return {};
}

/// Whether the list has every member of `T`, as far as counting an aggregate's initializers can tell.
template <class T, class... Fields> constexpr bool counts_agree() {
    if constexpr ((names_member<Fields> && ...)) {
        return list_covers<T, Fields::pointer...>();
    } else if constexpr (std::is_aggregate_v<T> && !(names_accessors<Fields> || ...)) {
        return mixed_list_covers<T>((type_list<>{} + ... + typename plain_in<Fields>::type{}));
    } else {
        // A property may stand for any member.
        return true;
    }
}

}  // namespace keepsake::detail
