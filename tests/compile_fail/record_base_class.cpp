// expect: a struct with a base class needs every member listed
#include <keepsake/json.hpp>

struct Base {
    int id;
};
struct T : Base {
    int hp;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
