#pragma once

#include <concepts>
#include <type_traits>

#include <keepsake/json/value.hpp>
#include <keepsake/reflect/record_fields.hpp>

namespace keepsake::detail {

/// The member of `T` that is declared with `.unknown_keys()`.
template <class T, class Tied> auto& kept_keys(const Tied& members) {
    auto& member = fields_of<T>::unknown_keys(members);
    if constexpr (std::same_as<std::remove_cvref_t<decltype(member)>, value::object>) {
        return member;
    } else {
        static_assert(never<T>, "keepsake: .unknown_keys() needs a member of type keepsake::value::object");
        static value::object never_used;
        return never_used;
    }
}

}  // namespace keepsake::detail
