// expect: keepsake: a migration of a versioned base class must be
#include <keepsake/json.hpp>

struct Item {
    int grams;
};
struct Sword : Item {
    int edge;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](const Item& old) { return old; }));
};
template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(base<Item>, field<&Sword::edge>);
};

auto sword = keepsake::from_json<Sword>("{}");
