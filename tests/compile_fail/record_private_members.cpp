// expect: this class is not an aggregate
#include <keepsake/json.hpp>

class T {
    int hp_ = 0;

public:
    int hp() const { return hp_; }
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
