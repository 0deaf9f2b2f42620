// expect: describe the class that this pointer shares with .identity()
#include <keepsake/json.hpp>

struct Item {
    virtual ~Item() = default;
};
struct Sword : Item {};
struct T {
    std::shared_ptr<Item> held;
};

template <> struct keepsake::describe<Item> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged(tag<Sword>("sword"));
};
template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(base<Item>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
