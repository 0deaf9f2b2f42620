#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/bindings.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/member_names.hpp>
#include <keepsake/detail/reflect/standard_types.hpp>
#include <keepsake/reflect/layouts.hpp>

// An array that is `indexed_by` an enum is a record whose members are its elements. Its owner hands out the array's
// address as that of an `indexed_array`, so it is read and written in place, and no format knows of it.

namespace keepsake::detail {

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

template <class Array, class Enum> constexpr auto index_members(const indexed_array<Array, Enum>* /*type*/) {
    return index_members<Array, Enum>(std::make_index_sequence<fixed_size_of<Array>>{});
}

/// `Source`, with the member at `Place` seen as an `indexed_array`.
template <class Source, std::size_t Place, class Enum> struct with_indexed_array : Source {
    template <class Object> KEEPSAKE_INLINE static auto tie(Object& object) { return view_all(Source::tie(object)); }

private:
    template <std::size_t I, class Member> KEEPSAKE_INLINE static auto* view(Member* member) {
        if constexpr (I == Place) {
            using seen = indexed_array<std::remove_const_t<Member>, Enum>;
            return reinterpret_cast<std::conditional_t<std::is_const_v<Member>, const seen, seen>*>(member);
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
        return view_indexed_arrays<with_indexed_array<Source, place, typename via::index>, Rest...>();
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

}  // namespace keepsake::detail
