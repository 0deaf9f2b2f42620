// expect: an annotation on Door::id_ means nothing there
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
struct Door {
    [[=ks::fallback]] int id_ = 0;
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
