#pragma once

#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/reflect/describe_record.hpp>

namespace keepsake {
namespace detail {

template <auto Get, auto Set> struct checked_bits;
template <class Owner, class Value, Value (*Get)(const Owner&), void (*Set)(Owner&, Value)>
struct checked_bits<Get, Set> {
    static result<void> set(Owner& owner, Value value) {
        const Value old = Get(owner);
        Set(owner, value);
        if (Get(owner) == value) return {};
        Set(owner, old);
        return error{.code = errc::out_of_range, .detail = "the value does not fit the bits of this bit-field"};
    }
};

}  // namespace detail

/// For `members`: a `property` for a bit-field, which no member pointer can name. `Value get(const T&)` reads it and
/// `void set(T&, Value)` assigns it. A load refuses a value that its bits cannot hold.
template <auto Get, auto Set>
    requires requires { &detail::checked_bits<Get, Set>::set; }
constexpr auto bit_field(std::string_view name) {
    return property<Get, &detail::checked_bits<Get, Set>::set>(name);
}

}  // namespace keepsake
