#pragma once

#include <tuple>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/reflect/versions.hpp>

// The members of a `describe<T>` are optional and found by name, so one that is nearly right would be passed over.

// A game may have macros of these names.
#pragma push_macro("VERSION")
#pragma push_macro("MIGRATIONS")
#pragma push_macro("VERSION_KEY")
#undef VERSION
#undef MIGRATIONS
#undef VERSION_KEY

namespace keepsake::detail {

// Each struct has a member's name and its likely misspellings. In a class that derives from it and from a description,
// a name that both have is ambiguous, so `all_found` notices a member of any kind, even a private one. If only one of
// `version`, `oldest_version` and `migrations` is misspelt, in whatever way, the chain has a gap, and that is refused.
// clang-format off
struct version_names {
    enum : char { version, Version, VERSION, versions, Versions, version_, _version, kVersion, k_version, s_version,
                  m_version, ver, current_version, currentVersion, CurrentVersion, save_version, saveVersion,
                  SaveVersion, data_version, format_version, schema_version, version_number, verison, verion, vesion,
                  verson, versoin, vresion };
    template <class P> static constexpr bool all_found = requires {
        P::version; P::Version; P::VERSION; P::versions; P::Versions; P::version_; P::_version; P::kVersion;
        P::k_version; P::s_version; P::m_version; P::ver; P::current_version; P::currentVersion; P::CurrentVersion;
        P::save_version; P::saveVersion; P::SaveVersion; P::data_version; P::format_version; P::schema_version;
        P::version_number; P::verison; P::verion; P::vesion; P::verson; P::versoin; P::vresion; };
};
struct migrations_names {
    enum : char { migrations, Migrations, MIGRATIONS, migrations_, _migrations, kMigrations, k_migrations, s_migrations,
                  m_migrations, migration_steps, migratons, migraitons, migartions, migrtions };
    template <class P> static constexpr bool all_found = requires {
        P::migrations; P::Migrations; P::MIGRATIONS; P::migrations_; P::_migrations; P::kMigrations; P::k_migrations;
        P::s_migrations; P::m_migrations; P::migration_steps; P::migratons; P::migraitons; P::migartions;
        P::migrtions; };
};
struct version_key_names {
    enum : char { version_key, Version_key, Version_Key, VERSION_KEY, versionKey, VersionKey, versionkey, version_keys };
    template <class P> static constexpr bool all_found = requires {
        P::version_key; P::Version_key; P::Version_Key; P::VERSION_KEY; P::versionKey; P::VersionKey; P::versionkey;
        P::version_keys; };
};
struct value_names {
    enum : char { value, Value, values, Values };
    template <class P> static constexpr bool all_found = requires {
        P::value; P::Value; P::values; P::Values; };
};
struct before_delete_names {
    enum : char { before_delete, beforeDelete, BeforeDelete, Before_delete, Before_Delete, beforedelete, before_delete_,
                  before_deletion, before_deleting, before_deleted, before_destroy, before_destruct, before_destruction,
                  before_discard, on_delete, pre_delete, befor_delete, before_delte, before_delet, bfore_delete };
    template <class P> static constexpr bool all_found = requires {
        P::before_delete; P::beforeDelete; P::BeforeDelete; P::Before_delete; P::Before_Delete; P::beforedelete;
        P::before_delete_; P::before_deletion; P::before_deleting; P::before_deleted; P::before_destroy;
        P::before_destruct; P::before_destruction; P::before_discard; P::on_delete; P::pre_delete; P::befor_delete;
        P::before_delte; P::before_delet; P::bfore_delete; };
};

template <class Member>
concept chain_type = is_chain<std::remove_const_t<Member>>;

/// These names may as well be those of a helper, so they count only if the member is a chain.
template <class D>
concept has_chain_by_another_name =
    chain_type<decltype(D::migration)> || chain_type<decltype(D::Migration)> || chain_type<decltype(D::migrate)> ||
    chain_type<decltype(D::migrators)> || chain_type<decltype(D::steps)> || chain_type<decltype(D::Steps)> ||
    chain_type<decltype(D::kSteps)> || chain_type<decltype(D::chain)> || chain_type<decltype(D::upgrade)> ||
    chain_type<decltype(D::upgrades)> || chain_type<decltype(D::Upgrades)> || chain_type<decltype(D::updates)> ||
    chain_type<decltype(D::changes)> || chain_type<decltype(D::conversions)> || chain_type<decltype(D::converters)> ||
    chain_type<decltype(D::history)> || chain_type<decltype(D::revisions)> || chain_type<decltype(D::patches)>;
// clang-format on

template <class Description, class Names> struct beside : Description, Names {};

/// Whether the description of `T` has any of the names.
template <class T, class Names>
concept uses_one_of = !std::is_final_v<describe<T>> && !Names::template all_found<beside<describe<T>, Names>>;

template <class T>
concept has_description = !requires { typename describe<T>::unspecialized; };

template <class T>
concept declares_before_delete = requires(T& object) { describe<T>::before_delete(object); };

template <class T> constexpr bool check_members_of_description() {
    constexpr bool version = versioned<T> || !uses_one_of<T, version_names>;
    constexpr bool migrations =
        declares_migrations<T> || !(uses_one_of<T, migrations_names> || has_chain_by_another_name<describe<T>>);
    constexpr bool key = declares_version_key<T> || !uses_one_of<T, version_key_names>;
    constexpr bool value = requires { describe<T>::value; } || !uses_one_of<T, value_names>;
    constexpr bool hook = declares_before_delete<T> || !uses_one_of<T, before_delete_names>;
    // Only the first fault is told, as the others may follow from it.
    if constexpr (!version) {
        static_assert(version, "keepsake: declare the version as a public `static constexpr int version`");
    } else if constexpr (!migrations) {
        static_assert(migrations,
                      "keepsake: declare the steps as a public `static constexpr auto migrations = "
                      "migration_chain(...)`");
    } else if constexpr (!key) {
        static_assert(key, "keepsake: declare the key as a public `static constexpr const char* version_key`");
    } else if constexpr (!value) {
        static_assert(value, "keepsake: declare the description as a public `static constexpr auto value`");
    } else if constexpr (!hook) {
        static_assert(hook, "keepsake: declare it as a public `static void before_delete(T& object)`");
    } else {
        check_chain<T>();
    }
    return version && migrations && key && value && hook && is_whole_chain<T>(migrations_of<T>());
}

/// Stops the build if `describe<T>` has a near miss, or a gap in its migrations. False then, so that no other check
/// adds an error.
template <class T> constexpr bool check_declarations() {
    if constexpr (requires { requires is_chain<std::remove_const_t<decltype(T::migrations)>>; } &&
                  !declares_migrations<T>) {
        static_assert(never<T>, "keepsake: `version` and `migrations` belong in describe<T>, not in the struct itself");
        return false;
    } else if constexpr (described<T> || declares_subclasses<T>::value || requires { describe<T>::version; }) {
        return check_members_of_description<T>();
    } else {
        // The model refuses a description that has none of the three.
        return !has_description<T>;
    }
}

// A migration can run only where the data says which version it has: in a save's header, or in an object that is
// `.versioned()`. Anywhere else old and new data look alike, so a type with migrations does not compile there.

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
        }(completed<T>::value.fields);
    }
}

}  // namespace keepsake::detail

#pragma pop_macro("VERSION_KEY")
#pragma pop_macro("MIGRATIONS")
#pragma pop_macro("VERSION")
