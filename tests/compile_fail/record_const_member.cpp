// expect: a const member cannot be loaded
#include <keepsake/json.hpp>

struct T {
    const int id = 1;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
