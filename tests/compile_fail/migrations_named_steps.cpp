// expect: declare the steps as a public
#include <keepsake/json.hpp>

struct Item {
    int grams = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = record();
    static constexpr int revision = 2;
    static constexpr auto steps = migration_chain(from_version<1>([](keepsake::value& item) { item.erase("kilos"); }));
};

auto save(const Item& item) { return keepsake::to_json(item); }
