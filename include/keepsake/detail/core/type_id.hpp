#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <keepsake/detail/core/compiler.hpp>

// A type's identity, which needs no RTTI. Within one binary it is the address of a variable, which the linker makes
// unique. A DLL or a library with hidden visibility has its own copy of that variable, so between binaries it is the
// type's name.

namespace keepsake::detail {

// GCC leaves the function's own namespace out of a name, so that namespace holds no type.
namespace spelling {
template <class T> constexpr const char* of() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}
}  // namespace spelling

/// Whether a spelling shows something that only one file or function can name, so that others may be spelled alike.
constexpr bool is_private_spelling(std::string_view text) {
    for (const std::string_view sign : {"{anonymous}", "(anonymous", "`", "<unnamed", "(unnamed", "<lambda", "(lambda",
                                        ")::", " const::", " volatile::", "&::", "(& ", "<&", ", &"}) {
        if (text.find(sign) != std::string_view::npos) return true;
    }
    return false;
}

/// Clang spells a local class without its function. It does show that function in the name of a member, and the one
/// member that can be named in nearly any class is its assignment.
template <class T> inline constexpr bool is_local_class = false;
#if defined(__clang__)
/// Naming a copy assignment as a template's argument would define it, which may be deprecated. A cast that is not
/// evaluated defines nothing.
template <class T>
concept has_move_assignment = requires { static_cast<T& (T::*)(T&&)>(&T::operator=); };
template <class T> using move_assignment = std::integral_constant<T& (T::*)(T&&), &T::operator= >;

template <class T>
    requires(
                std::is_class_v<T> && std::string_view(spelling::of<T>()).find('<') == std::string_view::npos &&
                requires { sizeof(T); } && std::is_nothrow_move_assignable_v<T> && has_move_assignment<T> &&
                requires { typename move_assignment<T>; })
inline constexpr bool is_local_class<T> =
    std::string_view(spelling::of<move_assignment<T>>()).find(")::") != std::string_view::npos;

template <template <class...> class Template, class... Arguments>
inline constexpr bool is_local_class<Template<Arguments...>> = (is_local_class<Arguments> || ...);
#endif

KEEPSAKE_PER_BINARY inline char this_binary{};

/// With RTTI, the mangled name shows the function of any local type, which Clang's spelling leaves out.
#if defined(__clang__) && defined(KEEPSAKE_RTTI) && !defined(_MSC_VER)
template <class T> inline constexpr const std::type_info* pointer_type = &typeid(T*);
inline constexpr bool has_mangled_names = true;
#else
template <class T> inline constexpr const std::type_info* pointer_type = nullptr;
inline constexpr bool has_mangled_names = false;
#endif

/// Whether a type is local, though its mangled name does not start with the `Z` that says so. This spares asking
/// `is_local_class`, which defines a move assignment, and so may draw a warning about a member's deprecated copy.
template <class T> constexpr bool is_quietly_local() {
    if constexpr (has_mangled_names && std::string_view(spelling::of<T>()).find('<') == std::string_view::npos) {
        return false;
    } else {
        return is_local_class<T>;
    }
}

struct type_record {
    const char* binary;
    const char* signature;
    bool is_local;
    const std::type_info* pointer;
};

/// It is not const, so that a linker cannot fold two of them into one.
template <class T>
inline constinit type_record type_key{&this_binary, spelling::of<T>(), is_quietly_local<T>(), pointer_type<T>};

/// Equal for one type, also when two binaries made them. The type may be incomplete.
class type_id {
public:
    constexpr type_id() = default;
    constexpr explicit type_id(const type_record& record) : record_(&record) {}

    friend bool operator==(type_id a, type_id b) noexcept {
        if (a.record_ == b.record_) return true;
        return a.record_ != nullptr && b.record_ != nullptr && a.record_->binary != b.record_->binary &&
               have_one_public_name(*a.record_, *b.record_);
    }

private:
    KEEPSAKE_NOINLINE static bool have_one_public_name(const type_record& a, const type_record& b) noexcept {
        // What comes ahead of the name differs between GCC and Clang.
        const auto name_in = [](std::string_view text) {
            const std::size_t start = text.find("T = ");
            return start == std::string_view::npos ? text : text.substr(start);
        };
        const auto is_local = [](const type_record& one) {
            return one.is_local || (one.pointer != nullptr && std::string_view(one.pointer->name()).starts_with("PZ"));
        };
        if (a.pointer != nullptr && b.pointer != nullptr && std::string_view(a.pointer->name()) != b.pointer->name())
            return false;
        const std::string_view name = name_in(a.signature);
        return !is_local(a) && !is_local(b) && name == name_in(b.signature) && !is_private_spelling(name);
    }

    const type_record* record_ = nullptr;
};

template <class T> constexpr type_id type_id_of() { return type_id(type_key<std::remove_const_t<T>>); }

}  // namespace keepsake::detail
