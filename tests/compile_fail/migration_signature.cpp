// expect: keepsake: a migration must be
#include <keepsake/save/migrate.hpp>

struct Hero {
    int gold;
};

template <> struct keepsake::describe<Hero> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](auto& json) { json.erase("coins"); }));
};

auto hero = keepsake::decode_save_as<Hero>("{}");
