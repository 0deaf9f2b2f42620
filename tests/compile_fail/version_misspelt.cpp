// expect: `static constexpr int version`
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = record();
    static constexpr int Version = 2;
    static constexpr auto Migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

auto write(const Item& item) { return keepsake::to_json(item); }
