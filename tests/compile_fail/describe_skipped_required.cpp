// expect: a skipped field cannot be required
#include <keepsake/json.hpp>

struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::hp>.skip().required());
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
