// expect: keepsake: this type's pointers lead into it, and would dangle if it left its persistent
#include <keepsake/save.hpp>

struct Unit {
    Unit* target = nullptr;
};
template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

Unit load() { return *keepsake::persistent<Unit>("unit.json"); }
