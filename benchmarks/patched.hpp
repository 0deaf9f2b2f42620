// The world as two later builds of the game see it, for the benchmark and the tests.
#pragma once

#include <vector>

#include <keepsake/save.hpp>

#include "workloads.hpp"

namespace patched {

struct First {
    int coins{};
    std::vector<game::UnitSaveData> units;
};

/// Both migrations change one key of the root.
struct AtRoot {
    int gold{};
    std::vector<game::UnitSaveData> units;
};

/// The second migration changes one key of each unit.
struct InEachUnit {
    int gold{};
    std::vector<game::UnitSaveData> units;
};

inline void rename_coins(keepsake::value& save) { save.rename("coins", "gold"); }
inline void double_gold(keepsake::value& save) { save["gold"] = save["gold"].get<int>().value_or(0) * 2; }
inline void raise_levels(keepsake::value& save) {
    for (keepsake::value& unit : *save["units"].as_array()) unit["level"] = unit["level"].get<int>().value_or(0) + 1;
}

}  // namespace patched

template <> struct keepsake::describe<patched::AtRoot> {
    static constexpr int version = 3;
    static constexpr auto migrations =
        migration_chain(from_version<1>(patched::rename_coins), from_version<2>(patched::double_gold));
};

template <> struct keepsake::describe<patched::InEachUnit> {
    static constexpr int version = 3;
    static constexpr auto migrations =
        migration_chain(from_version<1>(patched::rename_coins), from_version<2>(patched::raise_levels));
};
