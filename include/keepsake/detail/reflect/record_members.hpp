#pragma once

#include <type_traits>

#include <keepsake/detail/reflect/forgotten_members.hpp>
#include <keepsake/detail/reflect/indexed_members.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/mixed_members.hpp>
#include <keepsake/detail/reflect/reflected_members.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/reflect/describe_record.hpp>

// Where a record's members come from: reflection, or a full list. Each source has `count`, `printed()` for their names,
// `tie(object)`, and `matches<Pointer>()`, which says of each member whether it is that one.

namespace keepsake::detail {

template <class T, class Field> constexpr bool belongs_to(const Field* /*field*/) {
    if constexpr (names_member<Field>) {
        return std::is_base_of_v<owner_of<Field::pointer>, T>;
    } else {
        return true;
    }
}
template <class T, class Base> constexpr bool belongs_to(const base_description<Base>* /*base*/) {
    return !std::is_same_v<T, Base> && std::is_convertible_v<T*, Base*>;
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
    static_assert(!forgets_member<T, Fields...>(),
                  "keepsake: members(...) leaves out a member of this class or its base; list it, with .skip() if it "
                  "is not saved or a property saves it, or write members(...).partial(), as for a reference");
}

template <class T, bool FullList, class... Fields>
constexpr auto choose_members(const std::tuple<Fields...>* /*fields*/) {
    if constexpr (!(belongs_to<T>(static_cast<const Fields*>(nullptr)) && ...)) {
        static_assert(
            never<T>,
            "keepsake: a field<...> in this describe<T> is a member of another type, or a base<...> is no public base");
        return no_members{};
    } else if constexpr (!(names_member<Fields> && ...)) {
        static_assert(FullList,
                      "keepsake: base<...> and property<...> need members(...), with every other member listed");
        check_list<T, Fields...>();
        return mix_members<T>(listed_fields<T>());
    } else if constexpr (FullList) {
        check_list<T, Fields...>();
        return with_indexed_arrays<Fields...>(listed_members<T, Fields::pointer...>{});
    } else {
        return with_indexed_arrays<Fields...>(reflect_members<T>());
    }
}

template <class T, bool FullList, names_member... Fields>
constexpr auto choose_members(const std::tuple<version_mark, Fields...>* /*fields*/) {
    using source = decltype(choose_members<T, FullList>(static_cast<const std::tuple<Fields...>*>(nullptr)));
    return std::conditional_t<std::is_same_v<source, no_members>, source, marked_members<source>>{};
}

template <class T> constexpr auto find_members() {
    if constexpr (described_record<T>) {
        return choose_members<T, description_of<T>::full_list>(&describe<T>::value.fields);
    } else if constexpr (is_indexed_array<T>) {
        return index_members(static_cast<const T*>(nullptr));
    } else {
        return reflect_members<T>();
    }
}

template <class T> using members_of = decltype(find_members<T>());

}  // namespace keepsake::detail
