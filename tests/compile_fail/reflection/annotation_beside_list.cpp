// expect: members(...) would pass over the annotation on Door::id
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
struct Door {
    [[=ks::skip]] int id = 0;
};
template <> struct keepsake::describe<Door> {
    static constexpr auto value = members(field<&Door::id>);
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
