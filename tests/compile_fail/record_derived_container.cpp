// expect: derives from a container
#include <keepsake/json.hpp>

struct T : std::vector<int> {
    int gold;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
