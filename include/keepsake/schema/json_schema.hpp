#pragma once

#include <optional>

#include <keepsake/detail/schema/outline_operations.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/schema/builder.hpp>
#endif

namespace keepsake {

/// The JSON Schema (2020-12) of the files that `to_json` writes for a `T` with these options. It also allows aliases,
/// and fields that are left out unless they are required.
template <writable T> [[nodiscard]] value json_schema(const write_options& options = {}) {
    std::optional<int> version;
    if constexpr (requires { describe<T>::version; }) version = describe<T>::version;
    return detail::schema::build_schema(*detail::schema::outline_table_of<T>, options, version);
}

}  // namespace keepsake
