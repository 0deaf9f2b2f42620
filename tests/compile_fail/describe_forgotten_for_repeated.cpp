// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct T {
    int hp;
    int mana;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::hp>, field<&T::hp>.name("mana"));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
