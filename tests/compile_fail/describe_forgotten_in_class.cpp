// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct Base {
    virtual ~Base() = default;
    int id = 0;
};
struct T : Base {
    std::string name;
    double hp = 1;
};

template <> struct keepsake::describe<Base> {
    static constexpr auto value = members(field<&Base::id>);
};
template <> struct keepsake::describe<T> {
    static constexpr auto value = members(base<Base>, field<&T::hp>);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
