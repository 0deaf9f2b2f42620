// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct First {
    int id;
};
struct Second {
    int mana;
};
struct T : First, Second {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::id>, field<&T::hp>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
