#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <keepsake/detail/save/world/world_probe.hpp>
#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/guard/report.hpp>
#include <keepsake/save/migrate.hpp>

// All that a type's own code sees of the guard.

namespace keepsake::detail::guard {

using namespace schema;

struct guarded_type {
    data_version version;
    const schema::outline_table* current;
    /// The steps, from the oldest version on.
    std::vector<guarded_step> steps;
    result<void> (*load)(const save_file&, const read_options&);
    part_walker walk_parts;
};

template <class T> guarded_type guarded_type_of(part_walker walk_parts) {
    return {checked_version<T>(), schema::outline_table_of<T>, guarded_steps_of<T>(),
            [](const save_file& file, const read_options& how) {
                result<T> loaded = from_save<T>(file, how);
                if (loaded) delete_owned<model_of<T>>(*loaded, how.context);
                return result(loaded.status());
            },
            walk_parts};
}

/// Only checks, unless it is told what to `accept`.
guard_report run_guard(const guarded_type& type, const std::filesystem::path& path, const guard_options& options,
                       std::optional<accepting> accept);

}  // namespace keepsake::detail::guard
