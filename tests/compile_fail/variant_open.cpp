// expect: .open() is for the `subclasses` of a base
#include <keepsake/json.hpp>

using Loot = std::variant<int, bool>;

template <> struct keepsake::describe<Loot> {
    static constexpr auto value = tagged().open();
};

auto text = keepsake::to_json(Loot());
