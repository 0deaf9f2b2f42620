// expect: reading needs a default constructor
#include <keepsake/json.hpp>

struct T {
    explicit T(int start) : hp(start) {}
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::hp>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
