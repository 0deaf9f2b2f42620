#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake {

/// The one customization point. A plain aggregate or enum needs none. Otherwise specialize it, before the type's first
/// use, with `static constexpr auto value =` one of `record(...)`, `members(...)`, `enumeration(...)`, `tagged(...)`
/// or an adapter. A base class adds `static constexpr auto subclasses = tagged(...)`.
///
/// A class whose destructor acts on the rest of the game adds `static void before_delete(T& object)`. A load calls that
/// once for each object that it discards or replaces, which may be partly read or moved from. It then calls those of
/// the object's bases and parts. A load never moves such an object, so it cannot be held by value in a variant, a
/// union, a tuple, a key or a container that is not standard, nor in any way behind a property or an adapter.
///
/// Put it in the type's header. If one source file sees it and another saves or loads the type without it, the program
/// stops at its start with a message that names the type.
///
/// An aggregate needs `members(...)` if it has more than 200 members (100 with Boost.PFR before 1.87), a bit-field, an
/// anonymous union, or both a C array and a member that `{}` cannot initialize. A C array of any size is one member.
template <class T> struct describe {
    using unspecialized = void;
};

namespace detail {

/// What has the `value` that describes `T`. C++26 reflection adds to the one in `describe<T>`, so read it from here.
#if defined(KEEPSAKE_REFLECTION)
template <class T> struct completion;
template <class T> using completed = completion<T>::type;
#else
template <class T> using completed = describe<T>;
#endif

template <class T>
concept described = requires { completed<T>::value; };

template <class T> using description_of = std::remove_const_t<decltype(completed<T>::value)>;

struct nothing {};

/// The base of a description whose adapter is the library's own, and so takes any value.
struct built_in {};

/// `as_base<Base, Object>(object)` is the part of an object that is of that class. Unlike a `static_cast`, a cast in
/// this form also leads to a private base, and like one it refuses a base that the object has twice.
template <class Base, class Object> using as_base = std::conditional_t<std::is_const_v<Object>, const Base, Base>&;

template <class Base, class T>
concept unambiguous_base = requires(T& object) { as_base<Base, T>(object); };

/// Calls a member function of `object`, or a function that takes it first.
template <class Function, class Owner, class Object, class... Arguments>
    requires std::is_function_v<Function> && std::is_base_of_v<Owner, Object>
constexpr auto call_on(Function Owner::* function, Object& object, Arguments&&... rest)
    -> decltype((as_base<Owner, Object>(object).*function)(static_cast<Arguments&&>(rest)...)) {
    return (as_base<Owner, Object>(object).*function)(static_cast<Arguments&&>(rest)...);
}
template <class Function, class Object, class... Arguments>
constexpr auto call_on(const Function& function, Object& object, Arguments&&... rest)
    -> decltype(function(object, static_cast<Arguments&&>(rest)...)) {
    return function(object, static_cast<Arguments&&>(rest)...);
}

/// The name that is written, and older ones that are still read.
struct spellings {
    static constexpr std::size_t max_aliases = 8;

    std::string_view name{};
    std::array<std::string_view, max_aliases> aliases{};
    std::size_t alias_count{};
    bool overflowed{};

    /// An empty name that was given is a misuse, and not this. Only a null pointer is ever compared: under GCC's
    /// sanitizers, comparing another is no constant expression.
    [[nodiscard]] constexpr bool unnamed() const { return name.empty() && name.data() == nullptr; }

    constexpr void add_alias(std::string_view alias) {
        overflowed = alias_count == max_aliases;
        if (!overflowed) aliases[alias_count++] = alias;
    }
};

/// Gives a description `.name()` and `.alias()`.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a constructor would stop descriptions being aggregates.
template <class Self> struct nameable {
    spellings names{};

    /// The name in the file, in place of the one in the code.
    [[nodiscard]] constexpr Self name(std::string_view text) const {
        Self copy = static_cast<const Self&>(*this);
        copy.names.name = text;
        return copy;
    }

    /// Another name that is read but never written. Up to 8.
    [[nodiscard]] constexpr Self alias(std::string_view text) const {
        Self copy = static_cast<const Self&>(*this);
        copy.names.add_alias(text);
        return copy;
    }
};

/// A string literal as a template argument.
template <std::size_t N> struct fixed_string {
    std::array<char, N> text{};

    constexpr fixed_string(const char (&literal)[N]) {
        for (std::size_t i = 0; i < N; ++i) text[i] = literal[i];
    }
    [[nodiscard]] constexpr std::string_view view() const { return {text.data(), N - 1}; }
};

}  // namespace detail
}  // namespace keepsake
