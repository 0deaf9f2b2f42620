// expect: `static constexpr int version`
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = record();
    int version = 2;
};

auto write(const Item& item) { return keepsake::to_json(item); }
