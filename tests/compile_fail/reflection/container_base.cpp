// expect: Door cannot save its base std::vector<int>
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class [[=ks::saved]] Door : public std::vector<int> {
    int id_ = 0;
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
