#pragma once

#include <tuple>
#include <type_traits>

#include <keepsake/detail/reflect/declarations.hpp>
#include <keepsake/detail/reflect/member_pointer.hpp>

// A migration can run only where the data says which version it has: in a save's header, or in an object that is
// `.versioned()`. Anywhere else old and new data look alike, so a type with migrations does not compile there.

namespace keepsake::detail {

template <int... From, class... Change>
constexpr bool changes_data(const std::tuple<migration_step<From, Change>...>& /*steps*/) {
    return (!std::is_same_v<Change, no_change> || ...);
}

/// Whether data of an earlier version needs a step, or can no longer be read.
template <class T>
concept migrates = versioned<T> && (oldest_version<T>() > 1 || changes_data(migrations_of<T>()));

/// Checks a `T` that is nested, or is read with no header to give its version.
template <class T> constexpr void check_has_own_version() {
    if constexpr (!check_declarations<T>() || !migrates<T> || has_own_mark<T>) {
        return;
    } else if constexpr (described_record<T> || (std::is_aggregate_v<T> && !described<T>)) {
        static_assert(has_own_mark<T>,
                      "keepsake: this type's migrations would not run, as it is not the root of a save here; describe "
                      "it as record().versioned(n), where n is the version that released data has here");
    } else {
        static_assert(has_own_mark<T>,
                      "keepsake: this type's migrations would not run, as it is not the root of a save here and only a "
                      "struct can be .versioned(); move them to the struct that holds it, or that its adapter stores");
    }
}

template <class Field, class T>
concept member_of_migrating_base = !std::is_same_v<owner_of<Field::pointer>, T> &&
                                   std::is_base_of_v<owner_of<Field::pointer>, T> && migrates<owner_of<Field::pointer>>;

/// A base has no header even where its subclass is the root of a save.
template <class T> constexpr void check_versions_of_bases() {
    []<class... Bases>(type_list<Bases...>) {
        ((check_has_own_version<Bases>(), check_versions_of_bases<Bases>()), ...);
    }(direct_bases<T>());
    if constexpr (described_record<T>) {
        []<class... Fields>(const std::tuple<Fields...>&) {
            static_assert(!(member_of_migrating_base<Fields, T> || ...),
                          "keepsake: the migrations of a base would not run; list base<...> in place of its members");
        }(describe<T>::value.fields);
    }
}

}  // namespace keepsake::detail
