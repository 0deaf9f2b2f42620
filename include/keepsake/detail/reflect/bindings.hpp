#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <boost/pfr/core.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/detail/core/compiler.hpp>

// The members of one object, by address. `__builtin_addressof`, which every compiler has, binds no reference: GCC
// refuses one to a member of a packed struct, and an unoptimized build would pay a function for it.

namespace keepsake::detail {

template <std::size_t I, class Member> struct tied_one {
    Member* address;
};

template <class Indices, class... Members> struct tied_members;
template <std::size_t... I, class... Members>
struct tied_members<std::index_sequence<I...>, Members...> : tied_one<I, Members>... {};

template <class... Members> KEEPSAKE_INLINE constexpr auto tie_addresses(Members*... addresses) {
    return tied_members<std::index_sequence_for<Members...>, Members...>{{addresses}...};
}

/// One function for each place and type, whatever the struct.
template <std::size_t I, class Member> KEEPSAKE_INLINE constexpr Member* tied_address(const tied_one<I, Member>& one) {
    return one.address;
}

/// What binding gives for a struct with a bit-field.
struct without_address {};

/// A structured binding needs its own code for each number of members, and every file parses all of it. Past this
/// number Boost.PFR's take over, which are slower to compile and answer a bit-field with a raw error.
inline constexpr std::size_t most_bindings = 64;

template <std::size_t Count> struct bindings {
    template <class T> static constexpr auto tie(T& /*object*/) { return tie_addresses(); }
};

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"
#endif

// clang-format off
// Clang before 16 cannot name a binding in a requires-expression, and MSVC is not known to. They keep the raw error.
#if (defined(__clang__) && __clang_major__ < 16) || (defined(_MSC_VER) && !defined(__clang__))
#define KEEPSAKE_CAN_TIE(...) true
#else
#define KEEPSAKE_CAN_TIE(...) requires { detail::tie_addresses(__VA_ARGS__); }
#endif
#define KEEPSAKE_UNITS_1(f, p) f(p##1)
#define KEEPSAKE_UNITS_2(f, p) f(p##1), f(p##2)
#define KEEPSAKE_UNITS_3(f, p) f(p##1), f(p##2), f(p##3)
#define KEEPSAKE_UNITS_4(f, p) f(p##1), f(p##2), f(p##3), f(p##4)
#define KEEPSAKE_UNITS_5(f, p) f(p##1), f(p##2), f(p##3), f(p##4), f(p##5)
#define KEEPSAKE_UNITS_6(f, p) f(p##1), f(p##2), f(p##3), f(p##4), f(p##5), f(p##6)
#define KEEPSAKE_UNITS_7(f, p) f(p##1), f(p##2), f(p##3), f(p##4), f(p##5), f(p##6), f(p##7)
#define KEEPSAKE_UNITS_8(f, p) f(p##1), f(p##2), f(p##3), f(p##4), f(p##5), f(p##6), f(p##7), f(p##8)
#define KEEPSAKE_EIGHTS_0(f)
#define KEEPSAKE_EIGHTS_1(f) KEEPSAKE_EIGHTS_0(f) KEEPSAKE_UNITS_8(f, a_),
#define KEEPSAKE_EIGHTS_2(f) KEEPSAKE_EIGHTS_1(f) KEEPSAKE_UNITS_8(f, b_),
#define KEEPSAKE_EIGHTS_3(f) KEEPSAKE_EIGHTS_2(f) KEEPSAKE_UNITS_8(f, c_),
#define KEEPSAKE_EIGHTS_4(f) KEEPSAKE_EIGHTS_3(f) KEEPSAKE_UNITS_8(f, d_),
#define KEEPSAKE_EIGHTS_5(f) KEEPSAKE_EIGHTS_4(f) KEEPSAKE_UNITS_8(f, e_),
#define KEEPSAKE_EIGHTS_6(f) KEEPSAKE_EIGHTS_5(f) KEEPSAKE_UNITS_8(f, f_),
#define KEEPSAKE_EIGHTS_7(f) KEEPSAKE_EIGHTS_6(f) KEEPSAKE_UNITS_8(f, g_),
#define KEEPSAKE_EACH(f, eights, units) KEEPSAKE_EIGHTS_##eights(f) KEEPSAKE_UNITS_##units(f, z_)
#define KEEPSAKE_NAME(name) name
#define KEEPSAKE_BINDING(eights, units)                                                            \
    template <> struct bindings<(eights) * 8 + (units)> {                                          \
        template <class T> KEEPSAKE_INLINE static constexpr auto tie(T& object) {                  \
            [[maybe_unused]] auto& [KEEPSAKE_EACH(KEEPSAKE_NAME, eights, units)] = object;         \
            if constexpr (KEEPSAKE_CAN_TIE(KEEPSAKE_EACH(__builtin_addressof, eights, units))) {   \
                return detail::tie_addresses(KEEPSAKE_EACH(__builtin_addressof, eights, units));   \
            } else {                                                                               \
                return without_address{};                                                          \
            }                                                                                      \
        }                                                                                          \
    };
#define KEEPSAKE_BINDINGS(e)                                                                       \
    KEEPSAKE_BINDING(e, 1) KEEPSAKE_BINDING(e, 2) KEEPSAKE_BINDING(e, 3) KEEPSAKE_BINDING(e, 4)    \
    KEEPSAKE_BINDING(e, 5) KEEPSAKE_BINDING(e, 6) KEEPSAKE_BINDING(e, 7) KEEPSAKE_BINDING(e, 8)
KEEPSAKE_BINDINGS(0) KEEPSAKE_BINDINGS(1) KEEPSAKE_BINDINGS(2) KEEPSAKE_BINDINGS(3)
KEEPSAKE_BINDINGS(4) KEEPSAKE_BINDINGS(5) KEEPSAKE_BINDINGS(6) KEEPSAKE_BINDINGS(7)
static_assert(most_bindings == 8 * 8);
// clang-format on

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#endif

// Only these two functions use boost::pfr::detail. They drive its binder by our own count of the members.

/// A tuple of references, or void if this PFR has no binding for so many: before Boost 1.87 it stops at 100.
template <std::size_t Count, class T> KEEPSAKE_INLINE constexpr auto bind_with_pfr([[maybe_unused]] T& object) {
#if defined(BOOST_PFR_USE_CPP26) && BOOST_PFR_USE_CPP26
    // The compiler can bind a pack, so PFR takes no count.
    return boost::pfr::detail::tie_as_tuple(object);
#else
    using count = boost::pfr::detail::size_t_<Count>;
    if constexpr (!std::is_void_v<decltype(boost::pfr::detail::tie_as_tuple(object, count{}))>) {
        return boost::pfr::detail::tie_as_tuple(object, count{});
    }
#endif
}

/// The members of an aggregate, one for each `I`. Void if there are too many.
template <std::size_t... I, class T> KEEPSAKE_INLINE constexpr auto tie_with_pfr([[maybe_unused]] T& object) {
    if constexpr (!std::is_void_v<decltype(detail::bind_with_pfr<sizeof...(I)>(object))>) {
        const auto members = detail::bind_with_pfr<sizeof...(I)>(object);
        return detail::tie_addresses(__builtin_addressof(boost::pfr::detail::sequence_tuple::get<I>(members))...);
    }
}

}  // namespace keepsake::detail
