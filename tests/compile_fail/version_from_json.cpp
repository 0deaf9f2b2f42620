// expect: describe it as record().versioned(n)
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

auto read(std::string_view text) { return keepsake::from_json<Item>(text); }
