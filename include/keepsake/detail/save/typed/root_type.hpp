#pragma once

// A root type's version and migrations as data, for `read_save`.

#include <keepsake/detail/migration/steps.hpp>
#include <keepsake/detail/save/typed/read_save.hpp>
#include <keepsake/detail/save/typed/surplus.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save/versions.hpp>

namespace keepsake::detail {

/// `Data` is what is saved, where `T` only declares its version.
template <class T, class Data = T> data_version checked_version() {
    static_cast<void>(check_declarations<T>());
    data_version known = data_version_of<T>();
    if constexpr (has_own_mark<T>) known.is_in_body = type_version_of<T>.key == "$version";
    known.is_undeclared = known.key.empty() && !versioned<T> && !is_free_form<T>;
    const type_summary type = json_codec<Data>::summary();
    known.revision = type.revision;
    known.probe = probe_of(*type.table, known.number, type.has_json_in_binary);
    return known;
}

template <class T, class Data = T> inline constexpr root_type root_type_of{&checked_version<T, Data>, steps_of<T>};
template <has_own_mark T> inline constexpr root_type root_type_of<T, T>{&checked_version<T>, {}, true};

}  // namespace keepsake::detail
