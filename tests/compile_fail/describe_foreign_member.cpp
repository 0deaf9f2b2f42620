// expect: is a member of another type
#include <keepsake/json.hpp>

struct Other {
    int hp;
};
struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&Other::hp>.skip());
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
