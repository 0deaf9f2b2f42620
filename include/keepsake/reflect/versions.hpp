#pragma once

/// How a type declares its version and migrations:
///
///     template <> struct keepsake::describe<Player> {
///         static constexpr int version = 3;
///         static constexpr auto migrations = migration_chain(from_version<1>(upgrade), from_version<2>(edit));
///     };
///
/// It may also give `oldest_version`, once early steps are dropped, and `version_key`, if plain files keep their
/// version under another key than "version". A type with migrations that stands anywhere but at the root of a save
/// compiles only if its description is `.versioned()`.

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

struct no_change {};

template <int From, class Change> struct migration_step {
    static constexpr int from = From;
    Change change;
};

template <class Chain> inline constexpr bool is_chain = false;
template <int... From, class... Change>
inline constexpr bool is_chain<std::tuple<migration_step<From, Change>...>> = true;

template <class T>
concept whole_number = (std::integral<T> || std::is_enum_v<T>) && !std::same_as<T, bool> && !std::same_as<T, char>;

// Each of these holds only of a member that is public, static and of the right type.
template <class T>
concept versioned = requires {
    requires !requires { requires std::is_member_pointer_v<decltype(&describe<T>::version)>; };
    typename std::integral_constant<int, describe<T>::version>;
    requires whole_number<std::remove_const_t<decltype(describe<T>::version)>>;
};
template <class T>
concept declares_oldest_version = requires {
    requires !requires { requires std::is_member_pointer_v<decltype(&describe<T>::oldest_version)>; };
    typename std::integral_constant<int, describe<T>::oldest_version>;
    requires whole_number<std::remove_const_t<decltype(describe<T>::oldest_version)>>;
};
template <class T>
concept declares_migrations = is_chain<std::remove_const_t<decltype(describe<T>::migrations)>> &&
                              std::is_pointer_v<decltype(&describe<T>::migrations)>;
template <class T>
concept declares_version_key = std::constructible_from<std::string_view, decltype((describe<T>::version_key))> &&
                               std::is_pointer_v<decltype(&describe<T>::version_key)>;

template <class T> constexpr int declared_version() {
    if constexpr (versioned<T>) return describe<T>::version;
    return 1;
}

template <class T> constexpr int oldest_version() {
    if constexpr (declares_oldest_version<T>) return describe<T>::oldest_version;
    return 1;
}

template <class T> constexpr auto migrations_of() {
    if constexpr (declares_migrations<T>) {
        return describe<T>::migrations;
    } else {
        return std::tuple<>();
    }
}

template <class T, class... Step> constexpr bool is_whole_chain(const std::tuple<Step...>& /*steps*/) {
    int next = oldest_version<T>();
    const bool in_order = ((Step::from == next++) && ...);
    return in_order && oldest_version<T>() >= 1 && next == declared_version<T>();
}

/// Every use of a type's migrations goes through here, so a gap is found when the game is built, not when an old save
/// loads.
template <class T> constexpr void check_chain() {
    static_assert(is_whole_chain<T>(migrations_of<T>()),
                  "keepsake: a gap in the migrations: list one from_version<N> for each N from 1 (or oldest_version) "
                  "to version - 1, in order");
}

}  // namespace detail

/// The step from version `From` to the next. `change` is a function or a lambda with one of these signatures, or with
/// a `result` of its return type if it can fail:
///
///     Next change(const Old&)    or    void change(value&)
///
/// With no `change`, the old data loads as it is.
///
/// A step that edits a `value` sees enums and maps as the store writes them, and inner `.versioned()` objects of any
/// version. It pays only for the lists and objects that it looks into. A part that it keeps holds a copy of the file in
/// memory. Messages about what a step has made have paths, but no lines.
///
/// Subclasses: a base's steps apply to all its subclasses, before their own. They must edit a `value`, and may change a
/// tag that has a key, even one that no class has any more. A subclass with versions of its own needs its own key:
/// `.versioned(1, "$sword")`.
///
/// Pointers: a `.versioned()` object keeps its identity through any step. But a step that takes a struct sees that
/// object alone, so the load fails if it points to itself or outside itself, if something outside points to its parts,
/// or in the unity dialect if it points into a class hierarchy. Edit a `value` there. That has pointers as the file
/// does: `{"$ref":"1"}` leads to the object whose "$id" is "1", and in the unity dialect a hierarchy's objects are rows
/// under "references". The load fails if a step adds keys to a reference, or leaves no object or two with its id.
/// `to_value` numbers its objects from 1, so give a new one an id of its own, or that of the object that it replaces.
///
/// A `.versioned()` object of a newer version fails the load with `errc::too_new`, even with `salvage`. A save's header
/// records this, so an older build does not save over it. Plain files, scenes, registered classes and pimpl members
/// have no such record, so there a save sets the newer file aside.
template <int From, class Change = detail::no_change>
constexpr detail::migration_step<From, Change> from_version(Change change = {}) {
    return {change};
}

/// One step for each version before the type's own, oldest first.
template <int... From, class... Change> constexpr auto migration_chain(detail::migration_step<From, Change>... steps) {
    return std::tuple<decltype(steps)...>(steps...);
}

/// 1 unless the type declares another.
template <class T> inline constexpr int version_of = detail::declared_version<T>();

}  // namespace keepsake
