// expect: members(...) leaves out a member
#include <keepsake/json.hpp>

struct T {
    int hp;
    std::string& log;
    int mana;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = members(field<&T::hp>);
};

auto save(const T& object) { return keepsake::to_json(object); }
