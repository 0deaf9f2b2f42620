// expect: descriptions_of cannot print
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
struct Door {
    [[=ks::via(ks::adapter{[](int x) { return -x; }, [](int x) { return -x; }})]] int id = 0;
};
const std::string& text = ks::descriptions_of<Door>();
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
