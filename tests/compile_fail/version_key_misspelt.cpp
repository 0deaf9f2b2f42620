// expect: version_key`
#include <keepsake/json.hpp>

struct Item {
    int weight = 0;
};

template <> struct keepsake::describe<Item> {
    static constexpr int version = 1;
    static constexpr const char* versionKey = "format";
};

auto write(const Item& item) { return keepsake::to_json(item); }
