// expect: `static constexpr auto value`
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 1;
    static constexpr auto Value = record(field<&Item::weight>.name("w"));
};

auto write(const Item& item) { return keepsake::to_json(item); }
