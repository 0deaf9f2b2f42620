#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/blank.hpp>

// A struct has no default constructor if a member has neither that nor an initialiser. Its blank is then made with
// braces, which give values to its leading members, up to the last such one. Those lose any initialisers of their own,
// so a save must have them.

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

namespace keepsake::detail {

template <class T> inline constexpr std::size_t first_member_field = has_own_mark<T> ? 1 : 0;

template <class T, std::size_t I>
using leading_type = std::remove_const_t<typename fields_of<T>::template member_type<first_member_field<T> + I>>;

template <class T, std::size_t... I> constexpr std::size_t count_leading() {
    constexpr std::size_t next = sizeof...(I);
    constexpr std::size_t field = first_member_field<T> + next;
    if constexpr (requires(const context& with) { T{blank<leading_type<T, I>>(with)...}; }) {
        return next;
    } else if constexpr (field >= fields_of<T>::count) {
        return 0;
    } else if constexpr (fields_of<T>::member_of(field) != field || std::is_array_v<leading_type<T, next>>) {
        return 0;  // No save would make up for the initialiser of a skipped member.
    } else {
        return count_leading<T, I..., next>();
    }
}

template <class T> struct leading_members {
    /// 0 if braces cannot make it.
    static constexpr std::size_t count = count_leading<T>();

    static T make(const context& with) {
        return [&]<std::size_t... I>(std::index_sequence<I...> /*members*/) {
            return T{blank<leading_type<T, I>>(with)...};
        }(std::make_index_sequence<count>());
    }
};

}  // namespace keepsake::detail

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
