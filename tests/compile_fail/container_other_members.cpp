// expect: its other members would be lost
#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

struct T : std::vector<int> {
    T() = default;
    int gold = 0;
};

bool save(const T& object) { return keepsake::to_json(object) && keepsake::to_binary(object); }
