// expect: needs a public `static constexpr auto value
#include <keepsake/json.hpp>

struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto fields = record(field<&T::hp>.skip());
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
