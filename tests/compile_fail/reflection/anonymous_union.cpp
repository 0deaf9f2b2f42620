// expect: Door has an anonymous union
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class [[=ks::saved]] Door {
    union {
        int whole_ = 0;
        float part_;
    };
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
