// expect: mark Lock [[=ks::saved]], or describe it with record()
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class Lock {
    int pins_ = 0;
};
class [[=ks::saved]] Door {
    Lock lock_;
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
