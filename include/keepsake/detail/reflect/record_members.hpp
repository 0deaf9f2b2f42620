#pragma once

#include <type_traits>

#include <keepsake/detail/reflect/indexed_members.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/reflected_members.hpp>
#include <keepsake/reflect/describe_record.hpp>

// Where a record's members come from: reflection, or a full list. Each source has `count`, `printed()` for their names,
// `tie(object)`, and `matches<Pointer>()`, which says of each member whether it is that one.

namespace keepsake::detail {

template <class T, bool FullList, class Make, class... Fields>
constexpr auto choose_members(const record_description<FullList, Make, Fields...>& /*description*/) {
    if constexpr (!(std::is_base_of_v<owner_of<Fields::pointer>, T> && ...)) {
        static_assert(never<T>, "keepsake: a field<...> in this describe<T> is a member of another type");
        return no_members{};
    } else if constexpr (FullList) {
        return with_indexed_arrays<Fields...>(list_members<T, Fields::pointer...>());
    } else {
        return with_indexed_arrays<Fields...>(reflect_members<T>());
    }
}

template <class T> constexpr auto find_members() {
    if constexpr (described_record<T>) {
        return choose_members<T>(describe<T>::value);
    } else if constexpr (is_indexed_array<T>) {
        return index_members(static_cast<const T*>(nullptr));
    } else {
        return reflect_members<T>();
    }
}

template <class T> using members_of = decltype(find_members<T>());

}  // namespace keepsake::detail
