// expect: describe the class that this pointer shares with .identity()
#include <keepsake/json.hpp>

struct Unit {
    int hp = 0;
};
struct T {
    std::weak_ptr<Unit> target;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
