#pragma once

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

/// Compares two member pointers, or two addresses in one object. The types count, as an empty member may share its
/// address with another.
template <class A, class B> constexpr bool same_member(A /*a*/, B /*b*/) { return false; }
template <class Pointer> constexpr bool same_member(Pointer a, Pointer b) { return a == b; }

}  // namespace keepsake::detail
