// expect: for an anonymous union, do that in members(...)
// with reflection: an anonymous union cannot be reflected unasked
#include <keepsake/json.hpp>

struct T {
    int kind;
    union {
        int steps;
        float depth;
    };
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
