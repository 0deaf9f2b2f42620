// expect: a member is listed twice
#include <keepsake/json.hpp>

struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::hp>.required(), field<&T::hp>.name("health"));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
