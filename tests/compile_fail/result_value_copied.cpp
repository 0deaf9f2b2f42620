// expect: would dangle if it left its result
#include <keepsake/json.hpp>

struct Unit {
    Unit* target = nullptr;
};

template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

struct World {
    std::vector<Unit> units;
};

World copy(const keepsake::result<World>& world) { return world.value_or({}); }
