// expect: needs a virtual destructor
#include <keepsake/json.hpp>

struct Item {};
struct Sword : Item {};
using T = std::unique_ptr<Item>;

template <> struct keepsake::describe<Item> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged(tag<Sword>("sword"));
};
template <> struct keepsake::describe<Sword> {
    static constexpr auto value = members(base<Item>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
