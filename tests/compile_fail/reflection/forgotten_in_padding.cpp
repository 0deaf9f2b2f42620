// expect: leaves out a member of this class or its base: Door::shut_;
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class Door {
    friend ks::describe<Door>;
    int id_ = 0;
    bool locked_ = false;
    bool shut_ = false;
};
template <> struct keepsake::describe<Door> {
    static constexpr auto value = members(field<&Door::id_>, field<&Door::locked_>);
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
