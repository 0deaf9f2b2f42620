// expect: keepsake: this type's pointers lead into it, and would dangle once a restore function
#include <keepsake/scene.hpp>

struct Unit {
    Unit* target = nullptr;
};
template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

Unit unit;
const keepsake::component part("Unit", []() -> const Unit& { return unit; }, [](Unit loaded) { unit = loaded; });
