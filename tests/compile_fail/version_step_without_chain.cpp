// expect: migration_chain(...)
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = from_version<1>();
};

auto write(const Item& item) { return keepsake::to_json(item); }
