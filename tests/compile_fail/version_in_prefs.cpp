// expect: describe it as record().versioned(n)
#include <keepsake/save.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

auto read(const keepsake::prefs& settings) { return settings.get<Item>("item"); }
