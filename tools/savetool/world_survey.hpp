#pragma once

// Finds the parts of a damaged world, by its table and by its index, each of which may know what the other has lost.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "world_view.hpp"

namespace savetool {

struct surveyed_part {
    /// The numbers of its pairs of rows.
    std::set<std::int64_t> pairs;
    /// A later pair may be lost without a trace.
    bool may_lack_pair = false;
};

struct world_survey {
    /// By whether the key is one of the world's own, and then by the key, as the index has them.
    std::map<std::pair<bool, std::string>, surveyed_part> parts;
    /// A part may be lost along with its key.
    bool may_lack_keys = false;
};

/// It fails for anything but damage.
ks::result<world_survey> survey_world(sql::connection& db);

}  // namespace savetool

#endif
