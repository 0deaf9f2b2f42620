#pragma once

/// A root type's version, as the store sees it. <keepsake/reflect/versions.hpp> shows how to declare one.

#include <string>

#include <keepsake/reflect/versions.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {

/// For the calls that take no type. A type that declares no version has no version key, so a member of that name is
/// the game's own business.
template <class T> data_version data_version_of() {
    if constexpr (detail::declares_version_key<T>) {
        return {version_of<T>, std::string(describe<T>::version_key), detail::oldest_version<T>()};
    } else {
        return {version_of<T>, detail::versioned<T> ? "version" : "", detail::oldest_version<T>()};
    }
}

}  // namespace keepsake
