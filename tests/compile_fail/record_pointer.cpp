// expect: a raw pointer cannot be saved
#include <keepsake/json.hpp>

struct T {
    int* target;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
