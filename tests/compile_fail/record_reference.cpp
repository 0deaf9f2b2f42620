// expect: a reference member cannot be reflected
#include <keepsake/json.hpp>

struct T {
    int& hp;
};

auto save(const T& object) { return keepsake::to_json(object); }
