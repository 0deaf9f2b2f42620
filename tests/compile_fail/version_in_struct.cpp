// expect: belong in describe<T>
#include <keepsake/json.hpp>

struct Item {
    static constexpr int version = 2;
    static constexpr auto migrations = keepsake::migration_chain(keepsake::from_version<1>());
    int weight = 0;
};

auto write(const Item& item) { return keepsake::to_json(item); }
