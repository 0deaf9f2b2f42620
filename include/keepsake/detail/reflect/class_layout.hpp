#pragma once

#include <bit>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/reflect/member_names.hpp>

// What GCC and Clang will say at compile time of how a class lies in memory: offsets, vtable pointers and bases.

#if defined(__GNUC__) && !defined(_MSC_VER)
#define KEEPSAKE_SEES_LAYOUT

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

namespace keepsake::detail {

template <class T> union object_over_bytes {
    unsigned char bytes[sizeof(T)];
    T object;
};

/// An object that never exists, whose parts `offset_in` can place.
template <class T> constexpr T& laid_out() { return fake_object<object_over_bytes<T>>().object; }

/// Addresses cannot be subtracted in a constant expression, but they can be compared with those of the bytes.
template <class T> constexpr std::size_t offset_in(const volatile void* part) {
    std::size_t low = 0;
    for (std::size_t high = sizeof(T); high - low > 1;) {
        const std::size_t middle = (low + high) / 2;
        const volatile void* const byte = &fake_object<object_over_bytes<T>>().bytes[middle];
        // This form has Clang fold a comparison that it would else refuse.
        // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression)
        const bool is_before = __builtin_constant_p(part < byte) ? part < byte : part < byte;
        (is_before ? high : low) = middle;
    }
    return low;
}

template <class T> struct with_virtual_function : T {
    virtual void keepsake_probe() {}
};

/// A class with a virtual base has a vtable pointer too, and so does not grow when it gets a virtual function.
template <class T> constexpr bool has_vtable() {
    if constexpr (std::is_polymorphic_v<T> || std::is_final_v<T> || std::is_standard_layout_v<T> ||
                  std::is_trivially_copyable_v<T>) {
        return std::is_polymorphic_v<T>;
    } else {
        return sizeof(with_virtual_function<T>) == sizeof(T);
    }
}

template <class T, std::size_t Size> struct with_aligned_member : T {
    alignas(Size) char keepsake_probe[Size];
};

/// Whether some of `Base` may lie apart from the rest in a derived class, as a virtual base does: after all members.
template <class Base> constexpr bool may_be_scattered() {
    if constexpr (!has_vtable<Base>() || sizeof(Base) > 4096) {
        return has_vtable<Base>();
    } else {
        constexpr std::size_t size = std::bit_ceil(sizeof(Base));
        return sizeof(with_aligned_member<Base, size>) > 2 * size;
    }
}

/// What the bases of a class may add to it, beside their members. Neither is ever too low.
struct base_census {
    /// Vtable pointers beyond the first, which come of multiple inheritance.
    std::size_t more_vtables = 0;
    bool has_empty_base = false;
};

#if defined(__clang__)

/// Clang lists bases only to `__builtin_dump_struct`'s printer, which gets each one's name, a brace, its fields, and
/// another brace.
struct base_counter {
    base_census found{};
    std::string_view last{};
    std::string_view before_last{};

    constexpr void operator()(std::string_view format, const auto&... /*arguments*/) {
        constexpr std::string_view base_name = "%s%s";
        constexpr std::string_view closing = "%s}\n";
        if (format == base_name && last == closing) ++found.more_vtables;
        if (format == closing && before_last == base_name) found.has_empty_base = true;
        before_last = last;
        last = format;
    }
};

template <class T> constexpr base_census dump_bases() {
    base_counter counter;
    __builtin_dump_struct(__builtin_addressof(laid_out<T>()), counter);
    return counter.found;
}

template <int> struct census_sample_base {};
template <class T> struct census_sample : census_sample_base<0>, census_sample_base<1> {};

/// The printer's formats are not promised, and a reference or a bit-field cannot be given to it. Then this guesses.
template <class T> constexpr base_census census_of() {
    if constexpr (requires {
                      requires dump_bases<census_sample<T>>().more_vtables == 1;
                      typename std::integral_constant<bool, dump_bases<T>().has_empty_base>;
                  }) {
        return dump_bases<T>();
    } else {
        return {2, true};
    }
}

#else

template <class T> constexpr base_census census_of();

template <class... Bases> constexpr base_census census_among() {
    constexpr std::size_t vtables = (std::size_t{} + ... + std::size_t{has_vtable<Bases>()});
    return {((vtables > 1 ? vtables - 1 : 0) + ... + census_of<Bases>().more_vtables),
            ((std::is_empty_v<Bases> || census_of<Bases>().has_empty_base) || ...)};
}

template <class T> constexpr base_census census_of() { return census_among<__direct_bases(T)...>(); }

#endif

}  // namespace keepsake::detail

#pragma GCC diagnostic pop

#endif
