#pragma once

/// What can be kept of damaged JSON, for tools. It needs no struct and no simdjson.
/// tools/savetool/README.md has the rules.

#include <string>
#include <string_view>

#include <keepsake/json/text.hpp>

namespace keepsake {

struct rescue_options {
    /// The end may be missing, so nothing is placed by counting back from it.
    bool cut_short = false;
    /// Also keeps what follows a gap where its place is a guess, or its index changes.
    bool join = false;
    keepsake::limits limits{};
    /// The caller has the root's version, as from a save's header, and the load will get it. Otherwise damage that may
    /// have taken that version and left data fails with `errc::missing_field`, as the data would be migrated again.
    bool knows_version = false;
};

/// Compact JSON of each value that is whole and whose place is certain, in text that is cut short, stops being JSON, or
/// has gaps of the byte 00 or FF. It fails with `errc::damaged` if there is none. The warnings have paths, and are:
///
/// - `dropped_value` for what is lost;
/// - `broken_reference` for a pointer to a lost object, which is now null;
/// - `unclaimed_data` for whole values that have no certain place;
/// - `lossy_value` for values that have moved, or that `join` has placed.
result<std::string> rescue_json(std::string_view text, const rescue_options& options = {});

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/rescue-inl.hpp>
#endif
