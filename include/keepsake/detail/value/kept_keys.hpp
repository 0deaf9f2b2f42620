#pragma once

#include <concepts>
#include <type_traits>

#include <keepsake/detail/reflect/record_fields.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

template <class Member> value::object& refuse_to_keep_keys() {
    static_assert(never<Member>, "keepsake: .unknown_keys() needs a member of type keepsake::value::object");
    return refuse_to_keep_keys<Member>();
}

/// The member of `T` that is declared with `.unknown_keys()`.
template <class T, class Tied> auto& kept_keys(const Tied& members) {
    auto& member = fields_of<T>::unknown_keys(members);
    using type = std::remove_cvref_t<decltype(member)>;
    if constexpr (std::same_as<type, value::object>) {
        return member;
    } else {
        return refuse_to_keep_keys<type>();
    }
}

}  // namespace keepsake::detail
