// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct Base {
    int id;
};
struct T : Base {
    char tiles[1023][1023];
    bool lit;
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::id>, field<&T::tiles>, field<&T::hp>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
