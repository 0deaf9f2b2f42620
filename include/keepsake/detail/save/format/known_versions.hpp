#pragma once

// Whether this build knows the version in a header.

#include <string>

#include <keepsake/core/result.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

inline result<void> check_version(const save_header& header, const data_version& known) {
    if (header.version <= known.number) return {};
    return error{.code = errc::too_new,
                 .detail = concat({"the save is of version ", std::to_string(header.version),
                                   ", and this build knows versions up to ", std::to_string(known.number)})};
}

/// A load does not call this, as the save may hold no object of the newer kind.
inline result<void> check_revision(const save_header& header, const data_version& known) {
    if (header.version != known.number || header.revision <= known.revision.value_or(header.revision)) return {};
    return error{.code = errc::too_new, .detail = "the save is from a build with a newer version of a nested type"};
}

inline result<void> check_oldest(const save_header& header, int oldest) {
    if (header.version >= oldest) return {};
    return error{.code = errc::migration_failed,
                 .detail = concat({"the save is of version ", std::to_string(header.version),
                                   ", and this build's migrations start at ", std::to_string(oldest)})};
}

}  // namespace keepsake::detail
