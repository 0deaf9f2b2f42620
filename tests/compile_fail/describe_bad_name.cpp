// expect: a name must be UTF-8 text
#include <keepsake/json.hpp>

struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::hp>.name(""));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
