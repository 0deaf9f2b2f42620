// expect: would dangle if it left its result
#include <keepsake/json.hpp>

struct Unit {
    Unit* target = nullptr;
};

template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

struct World {
    Unit player;
};

World read(std::string_view text) { return *keepsake::from_json<World>(text); }
