// expect: the step must take it by reference
#include <keepsake/save.hpp>

struct Unit {
    Unit* target = nullptr;
};

template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

struct World {
    Unit player;
};

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](World) { return Item{}; }));
};

auto load(const keepsake::save_store& store) { return store.load<Item>(1); }
