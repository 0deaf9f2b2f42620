#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/aggregate.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/member_names.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/reflect/layouts.hpp>

// The members that `members(...)` lists, and the check that it forgets none.

namespace keepsake::detail {

inline constexpr std::size_t no_index = ~std::size_t{};

template <std::size_t Count> constexpr std::size_t first_match(const std::array<bool, Count>& matches) {
    for (std::size_t i = 0; i != Count; ++i) {
        if (matches[i]) return i;
    }
    return no_index;
}

template <class T, auto... Pointers> struct listed_members {
    static constexpr std::size_t count = sizeof...(Pointers);

    static consteval std::array<printed_name, count> printed() { return {print_pointed<T, Pointers>()...}; }

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie([[maybe_unused]] Object& object) {
        return detail::tie_addresses(__builtin_addressof(as_base<owner_of<Pointers>, Object>(object).*Pointers)...);
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        return {detail::same_member(Pointer, Pointers)...};
    }
};

/// A type has these members once a `static_assert` has failed for it, so that no further error follows.
using no_members = listed_members<void>;

template <class T> inline constexpr std::size_t flat_size = 1;
template <class T, std::size_t N> inline constexpr std::size_t flat_size<T[N]> = N * flat_size<T>;

/// No member pointer can name a reference, so a list is not asked for those.
template <class T, std::size_t... Place>
constexpr std::size_t count_references(std::index_sequence<Place...> /*places*/) {
    if constexpr (initializer_count<T> == uncountable) {
        return (std::size_t{} + ... + std::size_t{!takes_at<T, to_anything, Place>});
    } else {
        return 0;
    }
}

/// How many members of `Owner` itself a list has, and how many initializers they take. A repeated one counts once.
template <class Owner, auto... Pointers> struct listed_in {
    template <auto Pointer> static constexpr std::size_t first_place() {
        return first_match(std::array<bool, sizeof...(Pointers)>{detail::same_member(Pointer, Pointers)...});
    }

    static constexpr std::size_t sum(const std::array<std::size_t, sizeof...(Pointers)>& sizes) {
        const std::array<std::size_t, sizeof...(Pointers)> places{
            (std::is_same_v<owner_of<Pointers>, Owner> ? first_place<Pointers>() : uncountable)...};
        std::size_t total = 0;
        for (std::size_t i = 0; i != places.size(); ++i) total += places[i] == i ? sizes[i] : 0;
        return total;
    }

    static constexpr std::size_t members = sum({(void(Pointers), 1)...});
    static constexpr std::size_t initializers = sum({flat_size<member_type_of<Pointers>>...});
};

/// Whether the list has every member that the aggregate `Owner` itself declares.
template <class Owner, auto... Pointers> constexpr bool lists_all_of() {
    using listed = listed_in<Owner, Pointers...>;
    constexpr std::size_t count = place_count<Owner>;
    if constexpr (count <= listed::initializers && count <= max_members) {
        return true;
    } else if constexpr (count <= max_members) {
        return count <=
               count_bases<Owner>() + count_references<Owner>(std::make_index_sequence<count>{}) + listed::initializers;
    } else if constexpr (constexpr std::size_t parts = count_bases<Owner>() + listed::members;
                         parts < most_braces && takes_braces<Owner, parts>) {
        return !takes_braces<Owner, parts + 1>;
    } else if constexpr (listed::initializers <= 32768) {
        // A member has no default constructor, or there are very many. Each element costs the compiler time.
        return !takes_count<Owner, count_bases<Owner>() + listed::initializers + 1, fill_for<Owner>>;
    } else {
        return true;
    }
}

template <class T, auto... Pointers> constexpr bool covers();

/// Converts to any base of `T` that neither the listed `Bases` nor the listed members account for.
template <class T, class Bases, auto... Pointers> struct to_unlisted_base_of;
template <class T, class... Bases, auto... Pointers> struct to_unlisted_base_of<T, type_list<Bases...>, Pointers...> {
    template <class U>
        requires std::is_base_of_v<U, T> && (!std::is_same_v<U, T>) && (!(std::is_base_of_v<U, Bases> || ...)) &&
                 (!covers<U, Pointers...>())
    operator U() const&& {
        only_for_unevaluated_use();
    }
};

template <class T, class Probe, std::size_t... Place>
constexpr bool has_such_base(std::index_sequence<Place...> /*places*/) {
    return (base_is_at<T, Probe, Place> || ...);
}

/// Whether the list has all of `T` and its bases. Of a class that cannot be asked, any one member will do.
template <class T, auto... Pointers> constexpr bool covers() {
    if constexpr (std::is_empty_v<T>) {
        return true;
    } else if constexpr (!std::is_aggregate_v<T>) {
        return (std::is_base_of_v<owner_of<Pointers>, T> || ...);
    } else {
        constexpr auto places = std::make_index_sequence<count_bases<T>()>{};
        return lists_all_of<T, Pointers...>() &&
               !has_such_base<T, to_unlisted_base_of<T, type_list<>, Pointers...>>(places);
    }
}

/// Whether the list has every member of `T` and its bases, as far as they are aggregates.
template <class T, auto... Pointers> constexpr bool list_covers() {
    return ((!std::is_aggregate_v<T> || covers<T, Pointers...>()) && ... && covers<owner_of<Pointers>, Pointers...>());
}

// A list may have `base<...>` or a property beside its members. A base stands for each of its fields in turn.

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

template <class Field>
concept names_member = std::is_member_object_pointer_v<decltype(Field::pointer)>;
template <class Field>
concept names_accessors = requires { Field::pointer.get; };
template <class Field>
concept is_inherited = requires { typename Field::base; };

template <class T> constexpr const auto& listed_fields();

/// What an inherited field is, by whichever path it comes: a member, or else a field of the class that lists it.
template <class Class, auto Which, bool IsVersion = false> struct field_origin {
    using owner = Class;
    static constexpr bool is_version = IsVersion;
};

template <class Base, std::size_t I> constexpr auto origin_of(const inherited_field<Base, I>* /*entry*/) {
    if constexpr (constexpr std::size_t at = fields_of<Base>::entry_of(I); at == no_index) {
        return field_origin<Base, I>{};
    } else {
        using entry = std::remove_cvref_t<decltype(std::get<at>(listed_fields<Base>()))>;
        if constexpr (names_member<entry>) {
            return field_origin<owner_of<entry::pointer>, entry::pointer>{};
        } else if constexpr (is_inherited<entry>) {
            return origin_of(static_cast<const entry*>(nullptr));
        } else {
            return field_origin<Base, I, std::is_same_v<entry, version_mark>>{};
        }
    }
}
template <class Entry> constexpr nothing origin_of(const Entry* /*entry*/) { return {}; }

/// Whether an entry stays, where several bases have it from one virtual base. The first does, but of a version the
/// last: migrations run from the last version to the first, and a base's must come before those of its subclasses.
template <std::size_t At, class Origin, class... Origins> constexpr bool stays() {
    if constexpr (!std::is_same_v<Origin, nothing>) {
        constexpr std::array is_same{std::is_same_v<Origin, Origins>...};
        for (std::size_t i = 0; i != is_same.size(); ++i) {
            if (is_same[i] && (Origin::is_version ? i > At : i < At)) return false;
        }
    }
    return true;
}

template <class T, class Origin>
concept has_once = std::is_same_v<Origin, nothing> || unambiguous_base<typename Origin::owner, T>;

template <bool Stays, class Entry> constexpr auto entry_if([[maybe_unused]] const Entry& entry) {
    if constexpr (Stays) {
        return std::tuple<Entry>(entry);
    } else {
        return std::tuple<>();
    }
}

template <class T, class... Entries> constexpr auto each_once(const std::tuple<Entries...>& all) {
    return [&]<class... Origins, std::size_t... At>(type_list<Origins...>, std::index_sequence<At...>) {
        static_assert((has_once<T, Origins> && ...),
                      "keepsake: this class has one base twice, so two members would have one key; derive from that "
                      "base virtually, or give describe<T> an adapter");
        return std::tuple_cat(entry_if<stays<At, Origins, Origins...>()>(std::get<At>(all))...);
    }(type_list<decltype(origin_of(static_cast<const Entries*>(nullptr)))...>{}, std::index_sequence_for<Entries...>{});
}

template <class T, class... Bases> constexpr auto spread_all(type_list<Bases...> /*direct*/) {
    const auto all =
        std::apply([](const auto&... one) { return std::tuple_cat(spread(one)...); }, completed<T>::value.fields);
    if constexpr (sizeof...(Bases) > 1) {
        return each_once<T>(all);
    } else {
        return all;
    }
}

template <class T> inline constexpr auto spread_fields = spread_all<T>(direct_bases<T>());

/// The entries of a description, with those of its bases.
template <class T> constexpr const auto& listed_fields() {
    if constexpr (std::is_same_v<decltype(direct_bases<T>()), type_list<>>) {
        return completed<T>::value.fields;
    } else {
        return spread_fields<T>;
    }
}

/// The type of the member that an entry of a description names, or void.
template <class Entry> struct listed_member : std::type_identity<void> {};
template <names_member Entry> struct listed_member<Entry> : std::type_identity<member_type_of<Entry::pointer>> {};

// NOLINTBEGIN(bugprone-sizeof-expression): a member may well be a pointer.
template <class Via> inline constexpr std::size_t size_of_arms = 0;
template <auto Union, auto Selector, class... Arms>
inline constexpr std::size_t size_of_arms<selection<Union, Selector, Arms...>> =
    (std::max)({std::size_t{}, sizeof(member_type_of<Arms::pointer>)...});

/// The bytes that an entry stands for. A member of an anonymous union stands for the others too.
template <names_member Entry>
inline constexpr std::size_t size_of_listed =
    (std::max)(sizeof(member_type_of<Entry::pointer>), size_of_arms<typename Entry::via_type>);
// NOLINTEND(bugprone-sizeof-expression)

/// An array that is `indexed_by` an enum, as the record that stands for it. Any other member stays, and is refused
/// later.
template <class Layout, class Member> KEEPSAKE_INLINE auto* view_as_indexed(Member* member) {
    if constexpr (fixed_list<std::remove_const_t<Member>>) {
        using seen = typename indexed_view<std::remove_const_t<Member>, Layout>::type;
        return reinterpret_cast<std::conditional_t<std::is_const_v<Member>, const seen, seen>*>(member);
    } else {
        return member;
    }
}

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
        if constexpr (is_indexed_layout<typename Field::via_type> && names_member<Field>) {
            return detail::view_as_indexed<typename Field::via_type>(
                __builtin_addressof(as_base<owner_of<Field::pointer>, Object>(object).*Field::pointer));
        } else if constexpr (names_member<Field>) {
            return __builtin_addressof(as_base<owner_of<Field::pointer>, Object>(object).*Field::pointer);
        } else if constexpr (is_inherited<Field>) {
            using base = typename Field::base;
            return detail::tied_address<Field::index>(fields_of<base>::tie(as_base<base, Object>(object)));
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
