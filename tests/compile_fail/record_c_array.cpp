// expect: beside a C array, each member needs a default constructor
// with reflection: mark Handle
#include <keepsake/json.hpp>

struct Handle {
    explicit Handle(int /*id*/) {}
};
struct T {
    char tag[8];
    Handle handle{1};
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
