// expect: keepsake: .versioned(n) names the version of objects that were saved without one
#include <keepsake/json.hpp>

struct Item {
    int grams;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = record().versioned(2);
};

auto item = keepsake::from_json<Item>("{}");
