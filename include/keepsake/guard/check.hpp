#pragma once

#include <filesystem>
#include <optional>

#include <keepsake/detail/guard/guarded_type.hpp>
#include <keepsake/guard/report.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/guard/run.hpp>
#endif

namespace keepsake {

/// Checks that saves of every shape in the file `snapshot`, and those in `options.old_saves`, still load as a `T` with
/// nothing lost. It writes no file, and a missing snapshot is a problem. To read worlds, include
/// <keepsake/save/world.hpp> before the call.
template <readable T, class Worlds = detail::part_walker_of<T>>
guard_report check_save_format(const std::filesystem::path& snapshot, const guard_options& options = {}) {
    return detail::guard::run_guard(detail::guard::guarded_type_of<T>(Worlds::walk), snapshot, options, std::nullopt);
}

/// Creates the snapshot, or adds the present shape of `T` to it. If the check finds a problem nothing is written,
/// unless `what` is `breaking_changes`: that gives up the shapes that no longer load, and warns of each loss.
template <readable T, class Worlds = detail::part_walker_of<T>>
guard_report accept_save_format(const std::filesystem::path& snapshot, const guard_options& options = {},
                                accepting what = accepting::safe_changes) {
    return detail::guard::run_guard(detail::guard::guarded_type_of<T>(Worlds::walk), snapshot, options, what);
}

}  // namespace keepsake
