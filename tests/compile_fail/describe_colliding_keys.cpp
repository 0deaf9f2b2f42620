// expect: two names or aliases in this describe<T> collide
#include <keepsake/json.hpp>

struct T {
    int hp;
    int health;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::health>.alias("hp"));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
