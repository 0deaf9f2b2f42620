// expect: a struct with a base class needs every member listed
// with reflection: a struct with a base class is not saved unasked
#include <keepsake/json.hpp>

struct Base {
    int id;
};
struct T : Base {
    int hp;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
