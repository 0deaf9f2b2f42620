// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct Base {
    int id;
};
struct T : Base {
    char tag[8];
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::id>, field<&T::tag>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
