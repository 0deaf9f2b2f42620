// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct Base {
    int id;
};
struct Middle : Base {
    int mana;
};
struct T : Middle {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::id>, field<&T::hp>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
