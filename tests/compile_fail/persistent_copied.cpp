// expect: keepsake: this type's pointers lead into it, so a copy
#include <keepsake/save.hpp>

struct Unit {
    Unit* target = nullptr;
};
template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

keepsake::persistent<Unit> copy_of(const keepsake::persistent<Unit>& unit) { return unit; }
