#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <keepsake/reflect/describe_record.hpp>

// A member is named as Boost.PFR does it: its address in an object that never exists is a template argument, and the
// compiler prints that. All of it runs in the compiler, where a plain loop costs far less than a library call.

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

namespace keepsake::detail {

/// A wrapper has linkage, even if `T` has none.
template <class T> struct fake_holder {
    T object;
};

// If MSVC's spelling of a local type does not show that it is one, its error C7631 quotes this variable.
#if defined(KEEPSAKE_NO_LOCAL_TYPES)
template <class T> extern fake_holder<T> keepsake_move_this_type_to_a_named_namespace;
template <class T> constexpr T& fake_object() { return keepsake_move_this_type_to_a_named_namespace<T>.object; }
#else
template <class T> extern fake_holder<T> never_defined;
template <class T> constexpr T& fake_object() { return never_defined<T>.object; }
#endif

struct printed_name {
    const char* text;
    std::size_t size;  ///< 0 if the compiler printed no member.
};

/// The last identifier of a signature, if it follows `::`, `.` or `->`.
constexpr printed_name last_identifier(const char* signature, std::size_t end) {
    std::size_t start = end;
    for (; start != 0; --start) {
        const char c = signature[start - 1];
        const bool in_name = (c >= 'a' && c <= 'z') || c == '_' || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                             c == '$' || c == '\\' || (c & 0x80) != 0;
        if (in_name) continue;
        if (start != end) return {signature + start, c == ':' || c == '.' || c == '>' ? end - start : 0};
        --end;
    }
    return {signature, 0};
}

/// Without `T`, MSVC may give the members of different types one signature.
template <class T, auto Member> consteval auto print_member() {
#if defined(_MSC_VER) && !defined(__clang__)
    return last_identifier(__FUNCSIG__, sizeof(__FUNCSIG__) - sizeof("(void)"));
#else
    return last_identifier(__PRETTY_FUNCTION__, sizeof(__PRETTY_FUNCTION__) - 1);
#endif
}

// Clang before 18 takes the address of a member as a template argument only inside a struct.
#if defined(__clang__)
template <class Member> struct address_argument {
    Member* address;
};
template <class Member> constexpr address_argument<Member> as_argument(Member* address) { return {address}; }
#else
template <class Member> constexpr Member* as_argument(Member* address) { return address; }
#endif

// GCC turns `object.*pointer` into an offset, which has no name, but prints the pointer itself by name. MSVC does not.
#if defined(__GNUC__) && !defined(__clang__)
inline constexpr bool names_pointed_addresses = false;
#else
inline constexpr bool names_pointed_addresses = true;
#endif

/// The name of a member of `T` or of a base. It is sought in an object of the class that declares it, which avoids
/// virtual bases, or in a `T` if that class is abstract.
template <class T, auto Pointer> consteval printed_name print_pointed() {
    using whole = std::conditional_t<std::is_abstract_v<owner_of<Pointer>>, T, owner_of<Pointer>>;
    if constexpr (names_pointed_addresses && !std::is_abstract_v<whole> &&
                  std::is_convertible_v<decltype(Pointer), member_type_of<Pointer> whole::*>) {
        return print_member<whole, detail::as_argument(__builtin_addressof(fake_object<whole>().*Pointer))>();
    } else {
        return print_member<whole, Pointer>();
    }
}

/// Holds copies of the names side by side, so that the program does not keep the signatures.
template <std::size_t Count, std::size_t Size> struct name_pool {
    char text[Size + 1]{};
    std::size_t starts[Count + 1]{};

    constexpr explicit name_pool(const printed_name* names) {
        for (std::size_t i = 0, at = 0; i != Count; starts[++i] = at) {
            for (std::size_t k = 0; k != names[i].size; ++k) text[at++] = names[i].text[k];
        }
    }
};

inline constexpr std::size_t unprinted = ~std::size_t{};

constexpr std::size_t total_size(const printed_name* names, std::size_t count) {
    std::size_t total = 0;
    for (std::size_t i = 0; i != count; ++i) {
        if (names[i].size == 0) return unprinted;
        total += names[i].size;
    }
    return total;
}

template <std::size_t Count>
constexpr std::array<std::string_view, Count> split_pool(const char* text, const std::size_t* starts) {
    std::array<std::string_view, Count> names{};
    for (std::size_t i = 0; i != Count; ++i) names[i] = {text + starts[i], starts[i + 1] - starts[i]};
    return names;
}

/// The names in `Members::printed()`.
template <class Members> class member_names {
    static consteval auto copy() {
        constexpr auto printed = Members::printed();
        constexpr std::size_t size = total_size(printed.data(), printed.size());
        static_assert(size != unprinted,
                      "keepsake: this compiler does not print the name of one of these members; give describe<T> an "
                      "adapter to a plain struct");
        return name_pool < Members::count, size != unprinted ? size : 0 > (printed.data());
    }
    static constexpr auto pool = copy();

public:
    static constexpr std::array<std::string_view, Members::count> all() {
        return split_pool<Members::count>(pool.text, pool.starts);
    }
};

}  // namespace keepsake::detail

#if defined(__clang__)
#pragma clang diagnostic pop
#endif
