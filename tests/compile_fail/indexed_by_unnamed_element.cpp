// expect: indexed_by would lose an element that no enumerator names
#include <keepsake/json.hpp>

enum class Skill { Mining, Fishing = 2, Count };
struct T {
    int xp[3];
};
template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::xp>.via(indexed_by<Skill>));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
