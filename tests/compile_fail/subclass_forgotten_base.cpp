// expect: would lose the fields of its base
#include <keepsake/json.hpp>

struct Item {
    virtual ~Item() = default;
    int weight = 0;
};
struct Sword : Item {
    int damage = 0;
};
using T = std::unique_ptr<Item>;

template <> struct keepsake::describe<Item> {
    static constexpr auto value = members(field<&Item::weight>);
    static constexpr auto subclasses = tagged(tag<Sword>("sword"));
};
template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(field<&Sword::damage>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
