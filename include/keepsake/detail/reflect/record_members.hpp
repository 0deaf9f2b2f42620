#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/reflect/forgotten_members.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/reflect/describe_record.hpp>
#include <keepsake/reflect/layouts.hpp>

#if defined(KEEPSAKE_REFLECTION)
#include <keepsake/detail/reflect/meta/members.hpp>
#endif
#if defined(KEEPSAKE_USE_PFR)
#include <keepsake/detail/reflect/pfr_members.hpp>
#endif

// Where a record's members come from: reflection, or a full list. Each source has `count`, `printed()` for their names,
// `tie(object)`, and `matches<Pointer>()`, which says of each member whether it is that one.

namespace keepsake::detail {

/// The members of an aggregate, found with no list.
template <class T, std::size_t... I> struct reflected_members {
    static constexpr std::size_t count = sizeof...(I);

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie(Object& object) {
        if constexpr (count <= most_bindings) {
            return bindings<count>::tie(object);
        } else {
            return detail::tie_with_pfr<I...>(object);
        }
    }

    static consteval std::array<printed_name, count> printed() {
        [[maybe_unused]] constexpr auto members = tie(fake_object<T>());
        return {print_member<T, detail::as_argument(detail::tied_address<I>(members))>()...};
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        [[maybe_unused]] const auto members = tie(fake_object<T>());
        [[maybe_unused]] const auto sought = __builtin_addressof(fake_object<T>().*Pointer);
        return {detail::same_member(sought, detail::tied_address<I>(members))...};
    }
};

// Names go into files, so a compiler that prints or compares members in some other way must stop here.
struct self_test {
    int first;
    int second_2;
};
template <class Members> consteval bool passes_self_test() {
    const auto names = member_names<Members>::all();
    const auto same = Members::template matches<&self_test::second_2>();
    return names[0] == "first" && names[1] == "second_2" && !same[0] && same[1];
}

template <class T> using self_test_for = std::conditional_t<never<T>, T, self_test>;

/// A program that PFR serves in full does not depend on our own way of naming.
template <class Test> constexpr auto check_own_names() {
    static_assert(passes_self_test<reflected_members<Test, 0, 1>>() &&
                      passes_self_test<listed_members<Test, &Test::first, &Test::second_2>>(),
                  "keepsake: this compiler names members in a way that is not known; use GCC, Clang or MSVC");
}

template <class Members, class T> using tied_type = decltype(Members::tie(std::declval<T&>()));

template <class T, std::size_t... I> constexpr auto reflect_counted(std::index_sequence<I...> /*members*/) {
    if constexpr (sizeof...(I) > max_members) {
        static_assert(never<T>,
                      "keepsake: reflection stops at 200 members; group some into a nested struct, or list them all "
                      "with members(...)");
        return no_members{};
    } else if constexpr (sizeof...(I) == 0 && !std::is_empty_v<T>) {
        static_assert(never<T>, "keepsake: reflection cannot see this struct's members; list them with members(...)");
        return no_members{};
    } else if constexpr (std::is_void_v<tied_type<reflected_members<T, I...>, T>>) {
        static_assert(never<T>,
                      "keepsake: with Boost.PFR before 1.87, reflection stops at 100 members; update it, group some "
                      "into a nested struct, or list them all with members(...)");
        return no_members{};
    } else if constexpr (std::is_same_v<tied_type<reflected_members<T, I...>, T>, without_address>) {
        static_assert(never<T>,
                      "keepsake: a bit-field cannot be reflected; give describe<T> members(...), and list it there "
                      "as bit_field<getter, setter>(key)");
        return no_members{};
#if defined(KEEPSAKE_USE_PFR)
    } else if constexpr (suits_pfr<T>()) {
        return pfr_members<T, I...>{};
#endif
    } else {
        check_own_names<self_test_for<T>>();
        return reflected_members<T, I...>{};
    }
}

/// The unions that neither have a description nor are one of these fields.
template <class... Fields> struct unsaid_unions {
    template <class U>
    static constexpr bool has =
        !described<U> &&
        !(std::is_same_v<U, std::remove_cv_t<std::remove_all_extents_t<member_type_of<Fields::pointer>>>> || ...);
};

/// `Fields` are those that its `record(...)` names.
template <class T, class... Fields> constexpr auto reflect_members() {
#if defined(KEEPSAKE_REFLECTION)
    return meta::members_of_aggregate<T>();
#else
    if constexpr (!std::is_aggregate_v<T>) {
        static_assert(never<T>,
                      "keepsake: record(...) is for aggregates; list every member of this class with members(...)");
        return no_members{};
    } else if constexpr (initializer_count<T> == uncountable) {
        static_assert(never<T>,
                      "keepsake: a reference member cannot be reflected; list the other members with members(...)");
        return no_members{};
    } else if constexpr (has_base<T>()) {
        static_assert(never<T>,
                      "keepsake: a struct with a base class needs every member listed: describe<T>::value = "
                      "members(base<Base>, field<&T::a>, ...)");
        return no_members{};
    } else if constexpr (has_union<T, unsaid_unions<Fields...>>) {
        // An anonymous one cannot be told from a named one, and binding it would be a raw error.
        static_assert(never<T>,
                      "keepsake: say what a union holds, with field<...>.selected_by<&T::kind>(when<...>, ...), or "
                      "convert it with .via(...), or .skip() it; for an anonymous union, do that in members(...)");
        return no_members{};
    } else if constexpr (constexpr std::size_t count =
                             count_members<T>(std::make_index_sequence<initializer_count<T>>{});
                         count == uncountable) {
        static_assert(never<T>,
                      "keepsake: beside a C array, each member needs a default constructor that is not explicit; use "
                      "std::array, or list every member with members(...)");
        return no_members{};
    } else {
        return reflect_counted<T>(std::make_index_sequence<count>{});
    }
#endif
}

// An array that is `indexed_by` an enum is a record whose members are its elements. Its owner hands out the array's
// address as that of an `indexed_array`, so it is read and written in place, and no format knows of it.

/// The elements of an `indexed_array`.
template <class Array, class Enum, std::size_t... I> struct indexed_members {
    static constexpr std::size_t count = sizeof...(I);

    template <class Object> KEEPSAKE_INLINE static auto tie(Object& object) {
        using array = std::conditional_t<std::is_const_v<Object>, const Array, Array>;
        [[maybe_unused]] auto* const first = std::data(*reinterpret_cast<array*>(&object));
        return detail::tie_addresses((first + I)...);
    }
};

/// An enum's table is ascending as unsigned, so the enumerators that are indices come first.
template <class Array, class Enum, std::size_t... I> class member_names<indexed_members<Array, Enum, I...>> {
public:
    static constexpr std::array<spellings, sizeof...(I)> all() {
        [[maybe_unused]] const auto names = enumerators_of<Enum>::names();
        return {names[I]...};
    }
};

template <class Array, class Enum, std::size_t... I> constexpr auto index_members(std::index_sequence<I...> /*all*/) {
    constexpr std::size_t last = sizeof...(I) - 1;
    if constexpr (sizeof...(I) == 0 || enum_table_of<Enum>.index_of(last) == last) {
        return indexed_members<Array, Enum, I...>{};
    } else {
        static_assert(never<Array>,
                      "keepsake: indexed_by would lose an element that no enumerator names; shorten the array, add an "
                      "enumerator for each gap or, if one was missed, give the enumeration(...) a .range()");
        return no_members{};
    }
}

template <class Array, class Enum, class Via>
constexpr auto index_members(const indexed_array<Array, Enum, Via>* /*type*/) {
    return index_members<Array, Enum>(std::make_index_sequence<fixed_size_of<Array>>{});
}

/// `Source`, with the member at `Place` seen as an `indexed_array`.
template <class Source, std::size_t Place, class Layout> struct with_indexed_array : Source {
    template <class Object> KEEPSAKE_INLINE static auto tie(Object& object) { return view_all(Source::tie(object)); }

private:
    template <std::size_t I, class Member> KEEPSAKE_INLINE static auto* view(Member* member) {
        if constexpr (I == Place) {
            return detail::view_as_indexed<Layout>(member);
        } else {
            return member;
        }
    }

    template <std::size_t... I, class... Members>
    KEEPSAKE_INLINE static auto view_all(const tied_members<std::index_sequence<I...>, Members...>& members) {
        return detail::tie_addresses(view<I>(detail::tied_address<I>(members))...);
    }
};

template <class Source> constexpr Source view_indexed_arrays() { return {}; }

/// `Source`, with each of these fields that is an array `indexed_by` an enum seen as such.
template <class Source, class Field, class... Rest> constexpr auto view_indexed_arrays() {
    using via = typename Field::via_type;
    if constexpr (!is_indexed_layout<via>) {
        return view_indexed_arrays<Source, Rest...>();
    } else if constexpr (Source::count == 0 || !fixed_list<member_type_of<Field::pointer>>) {
        return view_indexed_arrays<Source, Rest...>();
    } else {
        constexpr std::size_t place = first_match(Source::template matches<Field::pointer>());
        return view_indexed_arrays<with_indexed_array<Source, place, via>, Rest...>();
    }
}

/// A description with no such field pays for this one fold.
template <class... Fields, class Source> constexpr auto with_indexed_arrays(Source /*members*/) {
    if constexpr ((is_indexed_layout<typename Fields::via_type> || ...)) {
        return view_indexed_arrays<Source, Fields...>();
    } else {
        return Source{};
    }
}

template <class T, class Field> constexpr bool belongs_to(const Field* /*field*/) {
    if constexpr (names_member<Field>) {
        return std::is_base_of_v<owner_of<Field::pointer>, T>;
    } else {
        return true;
    }
}
template <class T, class Base> constexpr bool belongs_to(const base_description<Base>* /*base*/) {
    return !std::is_same_v<T, Base> && std::is_base_of_v<Base, T>;
}

template <class T, class... Fields> constexpr bool forgets_member() {
    if constexpr (!fully_listed<T>) {
        return false;
    } else if constexpr (!counts_agree<T, Fields...>()) {
        return true;
    } else if constexpr (std::is_aggregate_v<T> && !(names_accessors<Fields> || ...)) {
        // Counting is exact, except for a base that is no aggregate.
        if constexpr (has_base<T>() && initializer_count<T> != uncountable) return layout_shows_forgotten<T>();
        return false;
    } else {
        return layout_shows_forgotten<T>();
    }
}

/// Its type is deduced, so that it is compiled at once and gives the first error.
template <class T, class... Fields> constexpr auto check_list() {
    check_own_names<self_test_for<T>>();
#if defined(KEEPSAKE_REFLECTION)
    static_assert(meta::fault_of_list<T>().empty(), meta::fault_of_list<T>());
#else
    static_assert(!forgets_member<T, Fields...>(),
                  "keepsake: members(...) leaves out a member of this class or its base; list it, with .skip() if it "
                  "is not saved or a property saves it, or write members(...).partial(), as for a reference");
#endif
}

#if defined(KEEPSAKE_REFLECTION)
template <class T, class... Fields> constexpr auto list_members(meta::entry_list<Fields...> /*all*/) {
    if constexpr ((names_member<Fields> && ...)) {
        return with_indexed_arrays<Fields...>(listed_members<T, Fields::pointer...>{});
    } else {
        return mixed_members<T, Fields...>{};
    }
}
#endif

template <class T, bool FullList, class... Fields>
constexpr auto choose_members(const std::tuple<Fields...>* /*fields*/) {
    if constexpr (!(belongs_to<T>(static_cast<const Fields*>(nullptr)) && ...)) {
        static_assert(
            never<T>,
            "keepsake: a field<...> in this describe<T> is a member of another type, or a base<...> is no base of it");
        return no_members{};
#if defined(KEEPSAKE_REFLECTION)
    } else if constexpr (!FullList) {
        static_assert(meta::plan_of<T>.fault.empty(), meta::plan_of<T>.fault);
        if constexpr (meta::plan_of<T>.fault.empty()) {
            return list_members<T>(meta::entries_of<T>{});
        } else {
            return no_members{};
        }
#endif
    } else if constexpr (!(names_member<Fields> && ...)) {
        static_assert(FullList,
                      "keepsake: base<...> and property<...> need members(...), with every other member listed");
        check_list<T, Fields...>();
        return mix_members<T>(listed_fields<T>());
    } else if constexpr (FullList) {
        check_list<T, Fields...>();
        return with_indexed_arrays<Fields...>(listed_members<T, Fields::pointer...>{});
    } else {
        return with_indexed_arrays<Fields...>(reflect_members<T, Fields...>());
    }
}

template <class T, bool FullList, names_member... Fields>
#if defined(KEEPSAKE_REFLECTION)
    requires FullList
#endif
constexpr auto choose_members(const std::tuple<version_mark, Fields...>* /*fields*/) {
    using unmarked = decltype(choose_members<T, FullList>(static_cast<const std::tuple<Fields...>*>(nullptr)));
    return std::conditional_t<std::is_same_v<unmarked, no_members>, no_members, marked_members<unmarked>>{};
}

/// MSVC refuses an object that never exists if its type has no linkage, with the error C7631.
#if defined(KEEPSAKE_NO_LOCAL_TYPES)
constexpr bool is_in_local_scope(std::string_view spelled) {
    for (const std::string_view sign : {"`", "{anonymous}", "(anonymous", ")::", ") const::"}) {
        if (spelled.find(sign) != std::string_view::npos) return true;
    }
    return false;
}
template <class T>
concept unnameable =
    !std::is_empty_v<T> && !is_indexed_array<T> && (is_local_class<T> || is_in_local_scope(spelling::of<T>()));
#else
template <class T>
concept unnameable = false;
#endif

template <class T> constexpr auto find_members() {
    if constexpr (unnameable<T>) {
        static_assert(never<T>,
                      "keepsake: MSVC cannot name the members of a type that is inside a function or an unnamed "
                      "namespace; move it to a named namespace");
        return no_members{};
    } else if constexpr (described_record<T>) {
        return choose_members<T, description_of<T>::full_list>(&completed<T>::value.fields);
    } else if constexpr (is_indexed_array<T>) {
        return index_members(static_cast<const T*>(nullptr));
    } else {
        return reflect_members<T>();
    }
}

template <class T> using members_of = decltype(find_members<T>());

}  // namespace keepsake::detail
