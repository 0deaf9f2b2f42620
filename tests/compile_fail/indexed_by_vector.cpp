// expect: indexed_by is for a member that is a std::array or a C array
#include <keepsake/json.hpp>

enum class Skill { Mining, Fishing };
struct T {
    std::vector<int> xp;
};
template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::xp>.via(indexed_by<Skill>));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
