// expect: keepsake: merge() would take in pointers
#include <keepsake/save.hpp>

struct Unit {
    Unit* target = nullptr;
};
template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

struct Army {
    std::vector<Unit> units;
    void merge(Army& other) { units.insert(units.end(), other.units.begin(), other.units.end()); }
};

const keepsake::persistent<Army> army("army.json");
