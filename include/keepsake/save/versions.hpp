#pragma once

/// How a root type declares its version and migrations:
///
///     template <> struct keepsake::describe<Player> {
///         static constexpr int version = 3;
///         static constexpr auto migrations = migration_chain(from_version<1>(upgrade), from_version<2>(edit));
///     };
///
/// It may also give `oldest_version`, once early steps are dropped, and `version_key`, if plain files keep their
/// version under another key than "version".

#include <string>
#include <tuple>

#include <keepsake/reflect/describe.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {
namespace detail {

struct no_change {};

template <int From, class Change> struct migration_step {
    static constexpr int from = From;
    Change change;
};

template <class T>
concept versioned = requires { describe<T>::version; };

template <class T> constexpr int declared_version() {
    if constexpr (versioned<T>) return describe<T>::version;
    return 1;
}

template <class T> constexpr int oldest_version() {
    if constexpr (requires { describe<T>::oldest_version; }) return describe<T>::oldest_version;
    return 1;
}

}  // namespace detail

/// The step from version `From` to the next. `change` is a function or a lambda with one of these signatures, or with
/// a `result` of its return type if it can fail:
///
///     Next change(const Old&)    or    void change(value&)
///
/// With no `change`, the old data loads as it is.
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

/// For the calls that take no type. A type that declares no version has no version key, so a member of that name is
/// the game's own business.
template <class T> data_version data_version_of() {
    if constexpr (requires { describe<T>::version_key; }) {
        return {version_of<T>, std::string(describe<T>::version_key), detail::oldest_version<T>()};
    } else {
        return {version_of<T>, detail::versioned<T> ? "version" : "", detail::oldest_version<T>()};
    }
}

}  // namespace keepsake
