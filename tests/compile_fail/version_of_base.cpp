// expect: describe it as record().versioned(n)
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

struct Sword : Item {
    int damage = 0;
};

template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(base<Item>, field<&Sword::damage>);
};

auto write(const Sword& sword) { return keepsake::to_json(sword); }
