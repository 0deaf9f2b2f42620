// expect: leaves out a member of this class or its base: Fixture::id_, Door::mana_;
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
class Fixture {
    char id_ = 0;
};
class Door : public Fixture {
    int mana_ = 0;
    int hp_ = 0;

public:
    int hp() const { return hp_; }
    void set_hp(int hp) { hp_ = hp; }
};
template <> struct keepsake::describe<Door> {
    static constexpr auto value = members(property<&Door::hp, &Door::set_hp>("health"));
};
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
