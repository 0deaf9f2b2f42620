// expect: a bit-field cannot be reflected
#include <keepsake/json.hpp>

struct T {
    float speed;
    unsigned level : 3;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
