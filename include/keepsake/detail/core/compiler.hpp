#pragma once

#include <keepsake/version.hpp>

#if defined(__clang__) && __clang_major__ < 16
#error "keepsake: this Clang lacks parts of C++20 that keepsake needs; Clang 19 and GCC 12 are the oldest tested"
#endif

// These are hints to the optimizer, in the spelling of GCC and Clang or else of MSVC. Forced inlining is off in
// unoptimized builds, where it would only grow stack frames.
#if defined(__GNUC__) || defined(__clang__)
#if defined(__OPTIMIZE__)
#define KEEPSAKE_INLINE [[gnu::always_inline]] inline
#else
#define KEEPSAKE_INLINE inline
#endif
#define KEEPSAKE_NOINLINE [[gnu::noinline]]
#define KEEPSAKE_FLATTEN [[gnu::flatten]]
#define KEEPSAKE_COLD [[gnu::noinline, gnu::cold]]
#define KEEPSAKE_ASSUME(fact) ((fact) ? void() : __builtin_unreachable())
#else
#define KEEPSAKE_INLINE __forceinline
#define KEEPSAKE_NOINLINE __declspec(noinline)
#define KEEPSAKE_FLATTEN
#define KEEPSAKE_COLD __declspec(noinline)
#define KEEPSAKE_ASSUME(fact) void()
#endif

// Code that names no type of the game's is compiled in every file or, with KEEPSAKE_COMPILED, once, in keepsake.cpp.
// A header declares such functions, and includes their bodies only if KEEPSAKE_BODIES is defined.
#if !defined(KEEPSAKE_COMPILED)
#define KEEPSAKE_BODIES
#define KEEPSAKE_ONCE inline
#else
#define KEEPSAKE_ONCE
#endif

// Marks a variable of which each executable and shared library has its own.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define KEEPSAKE_PER_BINARY [[gnu::visibility("hidden")]]
#else
#define KEEPSAKE_PER_BINARY
#endif

#if defined(__cpp_rtti) || defined(_CPPRTTI)
#define KEEPSAKE_RTTI
#endif
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define KEEPSAKE_EXCEPTIONS
#endif

// C++26 reflection, as with GCC 16 and -freflection. A game may test this macro.
#if defined(__cpp_impl_reflection) && __cpp_impl_reflection >= 202506L
#define KEEPSAKE_REFLECTION
#endif

// Boost.PFR is tested on MSVC, so there it binds and names ordinary structs. Elsewhere our own code does, as PFR makes
// a file of many structs take a third longer to compile, or more. MSVC can name no member of a type without linkage.
#if defined(_MSC_VER) && !defined(__clang__) && !defined(KEEPSAKE_REFLECTION)
#if !defined(KEEPSAKE_USE_PFR)
#define KEEPSAKE_USE_PFR
#endif
#if !defined(KEEPSAKE_NO_LOCAL_TYPES)
#define KEEPSAKE_NO_LOCAL_TYPES
#endif
#endif

namespace keepsake::detail {

#if defined(KEEPSAKE_RTTI)
constexpr bool has_rtti = true;
#else
constexpr bool has_rtti = false;
#endif

/// False, but only once instantiated: for a `static_assert` in a discarded branch.
template <class...> inline constexpr bool never = false;

}  // namespace keepsake::detail
