// expect: the base Fixture of Door is not marked
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class Fixture {
    int id_ = 0;
};
class [[=ks::saved]] Door : public Fixture {};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
