// expect: describe it as record().versioned(n)
#include <keepsake/scene.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

keepsake::component component_of(Item& item) { return {"Item", item}; }
