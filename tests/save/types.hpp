// A game's root type through three versions.
#pragma once

#include <cstdint>
#include <string>

#include <keepsake/save.hpp>
#include <storage/helpers.hpp>

namespace saves {

struct HeroV1 {
    int coins = 0;
    std::uint64_t seed = 0;
};

struct HeroV2 {
    int gold = 0;
    std::uint64_t seed = 0;
};

struct Hero {
    int gold = 0;
    std::uint64_t worldSeed = 0;
    float speed = 1;
    std::string name = "Ana";
};

inline ks::result<HeroV2> coins_to_gold(const HeroV1& old) {
    if (old.coins < 0) return ks::error{.code = errc::invalid_value, .detail = "debts are gone"};
    return HeroV2{old.coins, old.seed};
}

/// An in-memory store for a test case.
struct with_store {
    std::shared_ptr<ks::memory_storage> shared = std::make_shared<ks::memory_storage>();
    ks::storage& files = *shared;
    ks::save_store store{shared};
};

}  // namespace saves

template <> struct keepsake::describe<saves::HeroV2> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(saves::coins_to_gold));
};

template <> struct keepsake::describe<saves::Hero> {
    static constexpr int version = 3;
    static constexpr auto migrations =
        migration_chain(from_version<1>(saves::coins_to_gold),
                        from_version<2>([](keepsake::value& json) { json.rename("seed", "worldSeed"); }));
};
