// expect: a struct with a C array needs every member listed
#include <keepsake/json.hpp>

struct T {
    char tag[8];
    int hp;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
