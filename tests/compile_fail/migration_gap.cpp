// expect: keepsake: a gap in the migrations
#include <keepsake/save/migrate.hpp>

struct Hero {
    int gold;
};

template <> struct keepsake::describe<Hero> {
    static constexpr int version = 4;
    static constexpr auto migrations = migration_chain(from_version<1>(), from_version<3>());
};

auto hero = keepsake::decode_save_as<Hero>("{}");
