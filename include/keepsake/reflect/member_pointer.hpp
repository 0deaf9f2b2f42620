#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace keepsake::detail {

template <class Pointer> struct member_pointer_parts;
template <class Member, class Owner> struct member_pointer_parts<Member Owner::*> {
    using member = Member;
    using owner = Owner;
};

template <auto Pointer> using owner_of = typename member_pointer_parts<std::remove_const_t<decltype(Pointer)>>::owner;
template <auto Pointer>
using member_type_of = typename member_pointer_parts<std::remove_const_t<decltype(Pointer)>>::member;

template <class A, class B> constexpr bool same_member(A /*a*/, B /*b*/) { return false; }
template <class Pointer> constexpr bool same_member(Pointer a, Pointer b) { return a == b; }

template <auto Pointer> constexpr auto signature_with() {
#if defined(_MSC_VER) && !defined(__clang__)
    return std::string_view(__FUNCSIG__);
#else
    return std::string_view(__PRETTY_FUNCTION__);
#endif
}

/// The identifier after the last `::` of the signature, where every compiler prints `&Owner::member`.
template <auto Pointer> constexpr std::string_view find_member_name() {
    const std::string_view signature = signature_with<Pointer>();
    const std::string_view tail = signature.substr(signature.rfind("::") + 2);
    return tail.substr(0, tail.find_first_of("]>) ;"));
}

// A copy, so that the program does not keep the whole signature.
template <auto Pointer>
inline constexpr auto pointed_name_storage = [] {
    constexpr std::string_view name = find_member_name<Pointer>();
    std::array<char, name.size()> copy{};
    for (std::size_t i = 0; i < name.size(); ++i) copy[i] = name[i];
    return copy;
}();

template <auto Pointer> constexpr std::string_view pointed_name() {
    return {pointed_name_storage<Pointer>.data(), pointed_name_storage<Pointer>.size()};
}

}  // namespace keepsake::detail
